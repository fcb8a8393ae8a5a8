//! Writes the container with c-blosc's block sizes and levels, so that sizes match Python's.

use super::blosclz;
use super::header::{
    HEADER_SIZE, Header, Shuffle, WORD_SIZE, block_offset_position, can_split, flag, stream_format,
    write_word,
};
use super::settings::{BloscSettings, Compressor};
use crate::codec::deflate::{DeflateSettings, Wrapper, deflate};
use crate::codec::shuffle::{shuffle_bits, shuffle_bytes};
use crate::codec::{Context, MAX_CHUNK_BYTES, lz4};
use crate::prelude::*;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// Blosc does not compress a shorter chunk, or accept a shorter block size.
const MIN_COMPRESSED_LENGTH: usize = 128;

/// Replaces whatever `output` holds with the chunk for `input`.
pub fn encode(
    settings: &BloscSettings,
    input: &[u8],
    output: &mut Buffer,
    context: &mut Context,
) -> Result<()> {
    if input.len() > MAX_CHUNK_BYTES {
        fail!(
            LimitExceeded,
            "cannot hold more than {MAX_CHUNK_BYTES} bytes; use smaller chunks"
        );
    }
    let mut header = choose_header(settings, input.len());
    let should_compress = settings.level > 0 && input.len() >= MIN_COMPRESSED_LENGTH;
    if should_compress {
        write_blocks(settings, &header, input, output, context)?;
    }
    if !should_compress || output.len() > HEADER_SIZE + input.len() {
        header.flags |= flag::UNCOMPRESSED;
        output.resize(HEADER_SIZE)?;
        output.extend(input)?;
    }
    header.write(output);
    Ok(())
}

fn choose_header(settings: &BloscSettings, decoded_size: usize) -> Header {
    let format = match settings.compressor {
        Compressor::BloscLz => stream_format::BLOSCLZ,
        Compressor::Lz4 | Compressor::Lz4Hc => stream_format::LZ4,
        Compressor::Snappy => stream_format::SNAPPY,
        Compressor::Zlib => stream_format::ZLIB,
        Compressor::Zstd => stream_format::ZSTD,
    };
    let mut flags = format << flag::FORMAT_SHIFT;
    match settings.shuffle {
        Shuffle::None => {}
        Shuffle::Bytes => flags |= flag::BYTE_SHUFFLE,
        Shuffle::Bits => flags |= flag::BIT_SHUFFLE,
    }
    let block_size = choose_block_size(settings, decoded_size);
    if !should_split(settings, block_size) {
        flags |= flag::UNSPLIT;
    }
    Header {
        flags,
        type_size: settings.type_size,
        decoded_size,
        block_size,
    }
}

fn should_split(settings: &BloscSettings, block_size: usize) -> bool {
    settings.compressor != Compressor::Zstd && can_split(settings.type_size, block_size)
}

fn choose_block_size(settings: &BloscSettings, decoded_size: usize) -> usize {
    let type_size = settings.type_size;
    if decoded_size < type_size {
        return 1;
    }
    let mut block_size = match settings.block_size {
        Some(requested) => requested.clamp(MIN_COMPRESSED_LENGTH, 512 * MIB),
        None if decoded_size < 32 * KIB => decoded_size,
        None => block_size_for_level(settings),
    };
    // A block that is split grows, so that it is each of its streams that has about this size.
    if settings.level > 0 && should_split(settings, block_size) {
        let stream_size = block_size.min(256 * KIB);
        block_size = (stream_size * type_size).clamp(64 * KIB, MIB);
    }
    let whole_elements = block_size.min(decoded_size) / type_size;
    whole_elements.max(1) * type_size
}

fn block_size_for_level(settings: &BloscSettings) -> usize {
    const KIB_BY_LEVEL: [usize; 10] = [8, 16, 32, 64, 128, 128, 256, 256, 256, 256];
    let usual_size = KIB_BY_LEVEL[settings.level as usize] * KIB;
    if !settings.compressor.is_high_ratio() {
        usual_size
    } else if settings.level < BloscSettings::MAX_LEVEL {
        2 * usual_size
    } else {
        4 * usual_size
    }
}

/// Writes everything but the header, for which it leaves room.
fn write_blocks(
    settings: &BloscSettings,
    header: &Header,
    input: &[u8],
    output: &mut Buffer,
    context: &mut Context,
) -> Result<()> {
    let blocks = input.chunks(header.block_size);
    output.resize(HEADER_SIZE + WORD_SIZE * blocks.len())?;
    for (index, block) in blocks.enumerate() {
        let block_offset = output.len();
        write_word(output, block_offset_position(index), block_offset);
        context.with_buffer(|scratch, context| -> Result<()> {
            let shuffled = shuffle_block(header, block, scratch)?;
            let stream_length = block.len() / header.stream_count(block.len());
            for stream in shuffled.chunks(stream_length) {
                write_stream(settings, stream, output, context)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// The result is in `scratch`, or is `block` itself if that is not to be shuffled.
fn shuffle_block<'a>(
    header: &Header,
    block: &'a [u8],
    scratch: &'a mut Buffer,
) -> Result<&'a [u8]> {
    let length = block.len();
    match header.shuffle(length) {
        Shuffle::None => return Ok(block),
        Shuffle::Bytes => shuffle_bytes(header.type_size, block, scratch.resize(length)?),
        Shuffle::Bits => {
            let (shuffled, planes) = scratch.resize(2 * length)?.split_at_mut(length);
            shuffle_bits(header.type_size, block, shuffled, planes);
        }
    }
    Ok(&scratch[..length])
}

/// Appends a stream's length and then the stream, compressed if that makes it shorter.
fn write_stream(
    settings: &BloscSettings,
    stream: &[u8],
    output: &mut Buffer,
    context: &mut Context,
) -> Result<()> {
    let length_position = output.len();
    output.grow(WORD_SIZE)?;
    let start = output.len();
    compress_stream(settings, stream, output, context)?;
    // A stream as long as its content is read as not compressed.
    if output.len() - start >= stream.len() {
        output.truncate(start);
        output.extend(stream)?;
    }
    let length = output.len() - start;
    write_word(output, length_position, length);
    Ok(())
}

/// Appends the compressed form of `stream`.
fn compress_stream(
    settings: &BloscSettings,
    stream: &[u8],
    output: &mut Buffer,
    context: &mut Context,
) -> Result<()> {
    let level = settings.level;
    match settings.compressor {
        Compressor::BloscLz => blosclz::compress(stream, output),
        Compressor::Lz4 | Compressor::Lz4Hc => {
            lz4::compress(stream, lz4_acceleration(settings), output)
        }
        #[cfg(feature = "snappy")]
        Compressor::Snappy => compress_snappy(stream, output),
        #[cfg(not(feature = "snappy"))]
        Compressor::Snappy => unreachable!("without the feature, the settings choose LZ4"),
        Compressor::Zlib => {
            let wrapper = Wrapper::Zlib;
            deflate(stream, DeflateSettings { level, wrapper }, output)
        }
        Compressor::Zstd => {
            let checksum = false;
            output.extend(context.zstd.compress(stream, zstd_level(level), checksum))
        }
    }
}

/// c-blosc gives LZ4 an acceleration of 10 less the level. At the usual levels, that would leave
/// our output up to a quarter larger than its own, so only the low ones are accelerated.
fn lz4_acceleration(settings: &BloscSettings) -> usize {
    if settings.compressor.is_high_ratio() || settings.level >= 5 {
        1
    } else {
        10 - settings.level as usize
    }
}

/// Spreads Blosc's levels, from 1 to 9, over zstd's, from 1 to 22.
fn zstd_level(blosc_level: i32) -> i32 {
    match blosc_level {
        BloscSettings::MAX_LEVEL => 22,
        _ => 2 * blosc_level - 1,
    }
}

#[cfg(feature = "snappy")]
fn compress_snappy(stream: &[u8], output: &mut Buffer) -> Result<()> {
    let start = output.len();
    let room = output.grow(snap::raw::max_compress_len(stream.len()))?;
    let written = snap::raw::Encoder::new()
        .compress(stream, room)
        .map_err(|cause| error!(LimitExceeded, "{cause}"))?;
    output.truncate(start + written);
    Ok(())
}
