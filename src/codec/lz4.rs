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

/// Appends one block: <https://github.com/lz4/lz4/blob/dev/doc/lz4_Block_format.md>
///
/// On 32-bit targets `lz4_flex` hashes four bytes, and on data with long runs its output is 15% larger
/// than liblz4's, so the matches are found here.
#[cfg(feature = "encode")]
pub(super) fn compress(input: &[u8], stride: usize, output: &mut Buffer) -> Result<()> {
    let start = output.len();
    let mut sink = matches::Sink::new(output.grow(input.len() + input.len() / 255 + 32)?);
    #[inline(always)]
    fn sequence(
        sink: &mut matches::Sink,
        input: &[u8],
        literals: Range<usize>,
        found: Option<(usize, usize)>,
    ) {
        let length = found.map_or(0, |(_, length)| length - 4);
        sink.byte((literals.len().min(15) << 4 | length.min(15)) as u8);
        literals
            .len()
            .checked_sub(15)
            .into_iter()
            .for_each(|more| sink.long_count(more));
        sink.literals(input, literals);
        if let Some((distance, _)) = found {
            (distance as u16)
                .to_le_bytes()
                .into_iter()
                .for_each(|byte| sink.byte(byte));
            length
                .checked_sub(15)
                .into_iter()
                .for_each(|more| sink.long_count(more));
        }
    }
    let rest = matches::find(
        input,
        stride,
        |distance, _| distance <= 0xffff,
        #[inline(always)]
        |literals, distance, length| sequence(&mut sink, input, literals, Some((distance, length))),
    );
    sequence(&mut sink, input, rest, None);
    let end = start + sink.written;
    output.truncate(end);
    Ok(())
}

impl Codec for Lz4 {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let Some((&length, block)) = input.split_first_chunk() else {
            fail!(CorruptChunk, "the header is cut short")
        };
        let length = wanted.size.check(u32::from_le_bytes(length).into())?;
        // One byte of LZ4 gives at most 255.
        if length / 255 > block.len() {
            fail!(
                CorruptChunk,
                "is too short for the {length} bytes that it claims"
            );
        }
        Size::Exact(length)
            .check(decompress(block, output.resize(length)?)? as u64)
            .map(drop)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.assign(&(input.len() as u32).to_le_bytes())?;
        compress(input, 1, output)
    }
}
