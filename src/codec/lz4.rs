//! Compresses with LZ4. A chunk is its decoded length as a `u32`, and then one LZ4 block.
//!
//! - Specifications: <https://numcodecs.readthedocs.io/en/stable/compression/lz4.html> and
//!   <https://github.com/lz4/lz4/blob/dev/doc/lz4_Block_format.md>
//! - Names: `lz4`, `numcodecs.lz4`

use super::{Built, ChunkSpec, Codec, Context, Size, Wanted, built};
use crate::json::Value;
use crate::prelude::*;

#[cfg(feature = "encode")]
pub(super) use encoder::compress;

/// One byte of LZ4 decodes to at most this many.
const MAX_RATIO: usize = 255;

struct Lz4;

pub(super) fn build(_: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.compress();
    built(Lz4)
}

/// Decompresses one block, and returns how many bytes it wrote.
pub(super) fn decompress(block: &[u8], output: &mut [u8]) -> Result<usize> {
    lz4_flex::block::decompress_into(block, output).map_err(|cause| error!(CorruptChunk, "{cause}"))
}

impl Codec for Lz4 {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let Some((&header, block)) = input.split_first_chunk() else {
            fail!(CorruptChunk, "the header is cut short")
        };
        let length = wanted.size.check(u32::from_le_bytes(header).into())?;
        if length / MAX_RATIO > block.len() {
            fail!(
                CorruptChunk,
                "is too short for the {length} bytes that it claims"
            );
        }
        let written = decompress(block, output.resize(length)?)?;
        Size::Exact(length).check(written as u64)?;
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.assign(&(input.len() as u32).to_le_bytes())?;
        let acceleration = 1;
        compress(input, acceleration, output)
    }
}

/// On 32-bit targets `lz4_flex` hashes four bytes, and on data with long runs its output is 15%
/// larger than liblz4's. So blocks are written here, from the crate's own search for matches.
#[cfg(feature = "encode")]
mod encoder {
    use crate::codec::matches::{self, Match, Writer};
    use crate::prelude::*;
    use core::ops::Range;

    /// The length of the shortest match, which is subtracted from each that is stored.
    const MIN_MATCH_LENGTH: usize = 4;
    const MAX_DISTANCE: usize = u16::MAX as usize;
    /// The largest count in either half of a token. It says that the count continues afterwards.
    const MAX_TOKEN_COUNT: usize = 15;

    /// Appends one block to `output`. A higher `acceleration` is faster and finds fewer matches.
    pub fn compress(input: &[u8], acceleration: usize, output: &mut Buffer) -> Result<()> {
        let start = output.len();
        let worst_case_and_slack = input.len() + input.len() / 255 + 32;
        let mut writer = Writer::new(output.grow(worst_case_and_slack)?);
        let last_literals = matches::find(
            input,
            acceleration,
            |candidate| candidate.distance <= MAX_DISTANCE,
            #[inline(always)]
            |literals, found| write_sequence(&mut writer, input, literals, Some(found)),
        );
        write_sequence(&mut writer, input, last_literals, None);
        let end = start + writer.written;
        output.truncate(end);
        Ok(())
    }

    /// Writes a token, literals and a match. Only the last sequence of a block has no match.
    #[inline(always)]
    fn write_sequence(
        writer: &mut Writer,
        input: &[u8],
        literals: Range<usize>,
        found: Option<Match>,
    ) {
        let literal_count = literals.len();
        let match_count = found.map_or(0, |found| found.length - MIN_MATCH_LENGTH);
        let token = (literal_count.min(MAX_TOKEN_COUNT) << 4) | match_count.min(MAX_TOKEN_COUNT);
        writer.byte(token as u8);
        if literal_count >= MAX_TOKEN_COUNT {
            writer.long_count(literal_count - MAX_TOKEN_COUNT);
        }
        writer.literals(input, literals);
        if let Some(found) = found {
            writer.pair((found.distance as u16).to_le_bytes());
            if match_count >= MAX_TOKEN_COUNT {
                writer.long_count(match_count - MAX_TOKEN_COUNT);
            }
        }
    }
}
