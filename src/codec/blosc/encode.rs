//! Writes the container with c-blosc's block sizes and levels, so that sizes match Python's.

use super::{blosclz, header::*};
use crate::codec::{Context, MAX_CHUNK_BYTES, deflate, lz4, options::setting, shuffle};
use crate::json::{self, Value};
use crate::prelude::*;

pub struct Settings {
    compressor: u8,
    /// Whether the compressor is a slow one, which gets larger blocks.
    thorough: bool,
    level: i32,
    shuffle: u8,
    width: usize,
    block_size: usize,
}

impl Settings {
    pub fn new(config: &Value, element_size: usize) -> Self {
        let name = json::text(config, "cname").unwrap_or("lz4");
        let width = usize::try_from(setting(config, "typesize", 0))
            .ok()
            .filter(|&width| width > 0)
            .unwrap_or(element_size);
        Self {
            compressor: match name {
                "blosclz" => BLOSCLZ,
                "snappy" if cfg!(feature = "snappy") => SNAPPY,
                "zlib" => ZLIB,
                "zstd" => ZSTD,
                _ => LZ4,
            },
            thorough: matches!(name, "lz4hc" | "zlib" | "zstd"),
            level: setting(config, "clevel", 5).clamp(0, 9),
            shuffle: match (json::text(config, "shuffle"), setting(config, "shuffle", 1)) {
                (Some("noshuffle"), _) | (_, 0) => 0,
                (Some("bitshuffle"), _) | (_, 2) => BIT_SHUFFLE,
                (_, -1) if width == 1 => BIT_SHUFFLE,
                _ => BYTE_SHUFFLE,
            },
            width: if width > 255 { 1 } else { width },
            block_size: setting(config, "blocksize", 0).max(0) as usize,
        }
    }

    fn splits(&self, block_size: usize) -> bool {
        self.compressor != ZSTD && self.width <= 16 && block_size / self.width >= 128
    }

    fn header(&self, size: usize) -> Header {
        const KIB_BY_LEVEL: [usize; 10] = [8, 16, 32, 64, 128, 128, 256, 256, 256, 256];
        let mut block_size = match self.block_size {
            0 if size < 32 << 10 => size,
            0 if self.thorough => {
                KIB_BY_LEVEL[self.level as usize] << if self.level == 9 { 12 } else { 11 }
            }
            0 => KIB_BY_LEVEL[self.level as usize] << 10,
            asked => asked.clamp(128, 1 << 29),
        };
        if self.level > 0 && self.splits(block_size) {
            block_size = (block_size.min(1 << 18) * self.width).clamp(1 << 16, 1 << 20);
        }
        block_size = block_size.min(size);
        block_size = if size < self.width {
            1
        } else {
            (block_size / self.width).max(1) * self.width
        };
        let flags =
            self.compressor << 5 | self.shuffle | if self.splits(block_size) { 0 } else { UNSPLIT };
        Header {
            flags,
            width: self.width,
            size,
            block_size,
        }
    }
}

fn put_word(output: &mut [u8], at: usize, word: usize) {
    output[at..at + 4].copy_from_slice(&(word as u32).to_le_bytes());
}

pub fn encode(
    settings: &Settings,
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
    let mut header = settings.header(input.len());
    let compress = settings.level > 0 && input.len() >= 128;
    if compress {
        output.resize(HEADER_SIZE + 4 * input.len().div_ceil(header.block_size))?;
        for (index, block) in input.chunks(header.block_size).enumerate() {
            let start = output.len();
            put_word(output, HEADER_SIZE + 4 * index, start);
            context.with_buffer(|scratch, context| {
                let shuffled = shuffle_block(&header, block, scratch)?;
                let mut streams = shuffled.chunks(block.len() / header.streams(block.len()));
                streams.try_for_each(|stream| encode_stream(settings, stream, output, context))
            })?;
        }
    }
    if !compress || output.len() > HEADER_SIZE + input.len() {
        header.flags |= STORED;
        output.resize(HEADER_SIZE)?;
        output.extend(input)?;
    }
    output[..4].copy_from_slice(&[2, 1, header.flags, header.width as u8]);
    for (at, word) in [(4, header.size), (8, header.block_size), (12, output.len())] {
        put_word(output, at, word);
    }
    Ok(())
}

fn shuffle_block<'a>(
    header: &Header,
    block: &'a [u8],
    scratch: &'a mut Buffer,
) -> Result<&'a [u8]> {
    match header.shuffle(block.len()) {
        Shuffle::None => return Ok(block),
        Shuffle::Bytes => shuffle::shuffle_bytes(header.width, block, scratch.resize(block.len())?),
        Shuffle::Bits => {
            let (shuffled, planes) = scratch.resize(2 * block.len())?.split_at_mut(block.len());
            shuffle::shuffle_bits(header.width, block, shuffled, planes);
        }
    }
    Ok(&scratch[..block.len()])
}

fn encode_stream(
    settings: &Settings,
    stream: &[u8],
    output: &mut Buffer,
    context: &mut Context,
) -> Result<()> {
    output.grow(4)?;
    let (start, level) = (output.len(), settings.level);
    match settings.compressor {
        BLOSCLZ => blosclz::compress(stream, output)?,
        #[cfg(feature = "snappy")]
        SNAPPY => {
            let room = output.grow(snap::raw::max_compress_len(stream.len()))?;
            let written = snap::raw::Encoder::new()
                .compress(stream, room)
                .map_err(|cause| error!(LimitExceeded, "{cause}"))?;
            output.truncate(start + written);
        }
        ZLIB => deflate::deflate(stream, level, false, output)?,
        ZSTD => output.extend(context.zstd.compress(
            stream,
            if level == 9 { 22 } else { 2 * level - 1 },
            false,
        ))?,
        // c-blosc gives LZ4 an acceleration of 10 less the level. At the usual levels that would leave our
        // output up to a quarter larger than its own.
        _ => lz4::compress(
            stream,
            if settings.thorough || level >= 5 {
                1
            } else {
                10 - level as usize
            },
            output,
        )?,
    }
    // A stream as long as its content is read as stored.
    if output.len() - start >= stream.len() {
        output.truncate(start);
        output.extend(stream)?;
    }
    let length = output.len() - start;
    put_word(output, start - 4, length);
    Ok(())
}
