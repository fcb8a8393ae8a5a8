//! Decodes the blocks that are wanted, and unshuffles only the wanted elements.

use super::blosclz;
use super::header::{
    HEADER_SIZE, Header, Shuffle, WORD_SIZE, block_offset_position, flag, read_word, stream_format,
};
use crate::codec::deflate::{Framing, inflate};
use crate::codec::shuffle::{unshuffle_bits, unshuffle_bytes};
use crate::codec::{Context, Size, Wanted, lz4};
use crate::prelude::*;
use core::ops::Range;

/// Decodes the chunk `input`.
pub fn decode(
    input: &[u8],
    output: &mut Buffer,
    wanted: Wanted,
    context: &mut Context,
) -> Result<()> {
    let header = Header::parse(input)?;
    let size = wanted.size.check(header.decoded_size as u64)?;
    if header.has(flag::UNCOMPRESSED) {
        let Some(data) = input[HEADER_SIZE..].get(..size) else {
            fail!(CorruptChunk, "is cut short")
        };
        return output.assign(data);
    }

    let everything = 0..size;
    let mut ranges_ahead = wanted.ranges.unwrap_or(core::slice::from_ref(&everything));
    // Only an empty chunk has the block size 0.
    let targets = output.resize(size)?.chunks_mut(header.block_size.max(1));
    for (index, target) in targets.enumerate() {
        let start = index * header.block_size;
        let end = start + target.len();
        let passed = ranges_ahead.partition_point(|range| range.end <= start);
        ranges_ahead = &ranges_ahead[passed..];
        let overlapping = ranges_ahead.partition_point(|range| range.start < end);
        if overlapping == 0 {
            continue;
        }
        let block = Block {
            header: &header,
            chunk: input,
            encoded_start: read_word(input, block_offset_position(index))?,
            decoded_start: start,
        };
        block.decode(&ranges_ahead[..overlapping], target, context)?;
    }
    Ok(())
}

/// One block of a chunk.
struct Block<'a> {
    header: &'a Header,
    /// The whole encoded chunk.
    chunk: &'a [u8],
    /// Where the block starts in the encoded chunk.
    encoded_start: usize,
    /// Where the block starts in the decoded chunk.
    decoded_start: usize,
}

impl Block<'_> {
    /// Decodes into `target` at least those bytes of the block that lie in `ranges` of the chunk.
    fn decode(
        &self,
        ranges: &[Range<usize>],
        target: &mut [u8],
        context: &mut Context,
    ) -> Result<()> {
        let length = target.len();
        let type_size = self.header.type_size;
        let shuffle = self.header.shuffle(length);
        let planes_length = match shuffle {
            Shuffle::None => return self.decompress(target, context),
            Shuffle::Bytes => 0,
            Shuffle::Bits => length,
        };
        context.with_buffer(|scratch, context| {
            let (shuffled, planes) = scratch.resize(length + planes_length)?.split_at_mut(length);
            self.decompress(shuffled, context)?;
            for range in ranges {
                let first = range.start.saturating_sub(self.decoded_start) / type_size;
                let end = (range.end - self.decoded_start).div_ceil(type_size);
                let elements = first..end.min(length / type_size);
                if shuffle == Shuffle::Bits {
                    unshuffle_bits(type_size, shuffled, target, elements, planes);
                } else {
                    unshuffle_bytes(type_size, shuffled, target, elements);
                }
            }
            Ok(())
        })
    }

    /// Decompresses the block's streams, one after another, to fill `target`.
    fn decompress(&self, target: &mut [u8], context: &mut Context) -> Result<()> {
        let stream_count = self.header.stream_count(target.len());
        if !target.len().is_multiple_of(stream_count) {
            fail!(CorruptChunk, "a block does not hold whole elements");
        }
        let mut position = self.encoded_start;
        for part in target.chunks_exact_mut(target.len() / stream_count) {
            let length = read_word(self.chunk, position)?;
            position += WORD_SIZE;
            let Some(stream) = self.chunk[position..].get(..length) else {
                fail!(CorruptChunk, "a block runs past the end")
            };
            position += length;
            decompress_stream(self.header.stream_format(), stream, part, context)?;
        }
        Ok(())
    }
}

/// Decompresses one stream, which must fill `target` exactly.
fn decompress_stream(
    format: u8,
    stream: &[u8],
    target: &mut [u8],
    context: &mut Context,
) -> Result<()> {
    // A stream as long as its content is not compressed.
    if stream.len() == target.len() {
        target.copy_from_slice(stream);
        return Ok(());
    }
    let written = match format {
        stream_format::BLOSCLZ => blosclz::decompress(stream, target),
        stream_format::LZ4 => Some(lz4::decompress(stream, target)?),
        #[cfg(feature = "snappy")]
        stream_format::SNAPPY => snap::raw::Decoder::new().decompress(stream, target).ok(),
        #[cfg(not(feature = "snappy"))]
        stream_format::SNAPPY => fail!(Unsupported, "needs the Cargo feature \"snappy\""),
        stream_format::ZLIB => inflate(stream, target, Framing::Wrapped, context)?,
        stream_format::ZSTD => context.zstd.decompress(stream, target)?,
        _ => fail!(CorruptChunk, "there is no compressor number {format}"),
    };
    let Some(written) = written else {
        fail!(CorruptChunk, "a block is damaged")
    };
    Size::Exact(target.len()).check(written as u64)?;
    Ok(())
}
