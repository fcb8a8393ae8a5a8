//! Decodes the blocks that are wanted, and unshuffles only the wanted elements.

use super::{blosclz, header::*};
use crate::codec::{Context, Size, Wanted, deflate, lz4, shuffle};
use crate::prelude::*;

pub fn decode(
    input: &[u8],
    output: &mut Buffer,
    wanted: Wanted,
    context: &mut Context,
) -> Result<()> {
    let header = Header::parse(input)?;
    let size = wanted.size.check(header.size as u64)?;
    if header.flags & STORED != 0 {
        let stored = input[HEADER_SIZE..].get(..size);
        return output.assign(stored.ok_or_else(|| error!(CorruptChunk, "is cut short"))?);
    }
    let everything = 0..size;
    let mut ranges = wanted.ranges.unwrap_or(core::slice::from_ref(&everything));
    for (index, block) in output
        .resize(size)?
        .chunks_mut(header.block_size.max(1))
        .enumerate()
    {
        let (start, length) = (index * header.block_size, block.len());
        ranges = &ranges[ranges.partition_point(|range| range.end <= start)..];
        let touching = &ranges[..ranges.partition_point(|range| range.start < start + length)];
        if touching.is_empty() {
            continue;
        }
        let at = word_at(input, HEADER_SIZE.saturating_add(index.saturating_mul(4)))?;
        let kind = header.shuffle(length);
        if kind == Shuffle::None {
            decode_streams(&header, input, at, block, context)?;
            continue;
        }
        context.with_buffer(|scratch, context| {
            let room = if kind == Shuffle::Bits {
                2 * length
            } else {
                length
            };
            let (shuffled, planes) = scratch.resize(room)?.split_at_mut(length);
            decode_streams(&header, input, at, shuffled, context)?;
            for range in touching {
                let (from, to) = (range.start.saturating_sub(start), range.end - start);
                let elements =
                    from / header.width..to.div_ceil(header.width).min(length / header.width);
                match kind {
                    Shuffle::Bits => {
                        shuffle::unshuffle_bits(header.width, shuffled, block, elements, planes)
                    }
                    _ => shuffle::unshuffle_bytes(header.width, shuffled, block, elements),
                }
            }
            Ok::<(), Error>(())
        })?;
    }
    Ok(())
}

fn decode_streams(
    header: &Header,
    input: &[u8],
    mut at: usize,
    block: &mut [u8],
    context: &mut Context,
) -> Result<()> {
    let streams = header.streams(block.len());
    if !block.len().is_multiple_of(streams) {
        fail!(CorruptChunk, "a block does not hold whole elements");
    }
    for part in block.chunks_exact_mut(block.len() / streams) {
        let length = word_at(input, at)?;
        let Some(stream) = input[at + 4..].get(..length) else {
            fail!(CorruptChunk, "a block runs past the end")
        };
        at += 4 + length;
        if length == part.len() {
            part.copy_from_slice(stream);
            continue;
        }
        let written = match header.compressor() {
            BLOSCLZ => blosclz::decompress(stream, part),
            LZ4 => Some(lz4::decompress(stream, part)?),
            #[cfg(feature = "snappy")]
            SNAPPY => snap::raw::Decoder::new().decompress(stream, part).ok(),
            #[cfg(not(feature = "snappy"))]
            SNAPPY => fail!(Unsupported, "needs the Cargo feature \"snappy\""),
            ZLIB => deflate::inflate(stream, part)?,
            ZSTD => context.zstd.decompress(stream, part)?,
            code => fail!(CorruptChunk, "there is no compressor number {code}"),
        };
        Size::Exact(part.len())
            .check(written.ok_or_else(|| error!(CorruptChunk, "a block is damaged"))? as u64)?;
    }
    Ok(())
}
