//! `lz4`, `numcodecs.lz4`: a `u32` length, then one LZ4 block.
//!
//! <https://numcodecs.readthedocs.io/en/stable/compression/lz4.html>

use super::*;
use crate::json::Value;

struct Lz4;

pub(super) fn build(_: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.compress();
    built(Lz4)
}

/// Returns the bytes written.
pub(super) fn decompress(block: &[u8], output: &mut [u8]) -> Result<usize> {
    lz4_flex::block::decompress_into(block, output).map_err(|cause| error!(CorruptChunk, "{cause}"))
}

/// Appends one block.
#[cfg(feature = "encode")]
pub(super) fn compress(input: &[u8], output: &mut Buffer) -> Result<()> {
    let start = output.len();
    let room = output.grow(lz4_flex::block::get_maximum_output_size(input.len()))?;
    let written = lz4_flex::block::compress_into(input, room).map_err(|cause| error!(LimitExceeded, "{cause}"))?;
    output.truncate(start + written);
    Ok(())
}

impl Codec for Lz4 {
    fn decode(&self, input: &[u8], output: &mut Buffer, wanted: Wanted, _: &mut Context) -> Result<()> {
        let Some((&length, block)) = input.split_first_chunk() else { fail!(CorruptChunk, "the header is cut short") };
        let length = wanted.size.check(u32::from_le_bytes(length).into())?;
        // One byte of LZ4 gives at most 255.
        if length / 255 > block.len() {
            fail!(CorruptChunk, "is too short for the {length} bytes that it claims");
        }
        Size::Exact(length).check(decompress(block, output.resize(length)?)? as u64).map(drop)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.assign(&(input.len() as u32).to_le_bytes())?;
        compress(input, output)
    }
}
