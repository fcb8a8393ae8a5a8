//! The `structured-zstd` back end.

use crate::prelude::*;
use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{self, ContentChecksum, FrameContentSize, FrameDecoder};
#[cfg(feature = "encode")]
use structured_zstd::encoding::{CompressionLevel, FrameCompressor};

#[derive(Default)]
pub struct State {
    decoder: Option<Box<FrameDecoder>>,
    #[cfg(feature = "encode")]
    encoder: Option<(i32, Box<FrameCompressor>)>,
    #[cfg(feature = "encode")]
    frame: Vec<u8>,
}

/// The library's own messages would add several KB to every download.
fn damaged(cause: FrameDecoderError) -> Error {
    match cause {
        FrameDecoderError::ChecksumMismatch { .. } => {
            error!(CorruptChunk, "the checksum does not match")
        }
        FrameDecoderError::ReadFrameHeaderError(_) => {
            error!(CorruptChunk, "does not start with a zstd frame")
        }
        _ => error!(CorruptChunk, "the stream is damaged or cut short"),
    }
}

fn may_exceed(mut frames: &[u8], room: usize) -> bool {
    let mut most = 0u64;
    while let (Ok(bound), Ok(length)) = (
        decoding::frame_decompressed_bound(frames),
        decoding::find_frame_compressed_size(frames),
    ) {
        (most, frames) = (most.saturating_add(bound), &frames[length..]);
    }
    most > room as u64
}

impl State {
    fn decoder(&mut self) -> &mut FrameDecoder {
        self.decoder.get_or_insert_with(|| {
            let mut decoder = Box::new(FrameDecoder::new());
            decoder.set_content_checksum(ContentChecksum::Verify);
            decoder
        })
    }

    /// Returns the bytes written, or `None` if they do not fit.
    pub fn decompress(&mut self, input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        match self.decoder().decode_all(input, output) {
            Ok(written) => Ok(Some(written)),
            Err(FrameDecoderError::TargetTooSmall) => Ok(None),
            Err(cause @ FrameDecoderError::ChecksumMismatch { .. }) => Err(damaged(cause)),
            // A frame that does not state its size runs out of room with whatever error its block meets.
            Err(_) if may_exceed(input, output.len()) => Ok(None),
            Err(cause) => Err(damaged(cause)),
        }
    }

    /// Decodes at least the first `needed` bytes and stops. Returns false, having done nothing, unless
    /// the input is one whole frame of exactly the output's size with no checksum to verify.
    pub fn decompress_start(
        &mut self,
        mut input: &[u8],
        output: &mut [u8],
        needed: usize,
    ) -> Result<bool> {
        let Ok(header) = decoding::read_frame_header_info(input, false) else {
            return Ok(false);
        };
        // Going block by block copies everything once more, so it pays only when it saves enough.
        if needed + structured_zstd::MAX_BLOCK_SIZE as usize >= output.len()
            || header.content_checksum
            || header.content_size != FrameContentSize::Known(output.len() as u64)
            || decoding::find_frame_compressed_size(input).ok() != Some(input.len())
        {
            return Ok(false);
        }
        let (decoder, mut written) = (self.decoder(), 0);
        decoder.reset(&mut input).map_err(damaged)?;
        while written < needed {
            let cut = || damaged(FrameDecoderError::TargetTooSmall);
            let (&header, rest) = input.split_first_chunk().ok_or_else(cut)?;
            let (content, rest) = rest
                .split_at_checked(decoder.block_content_len(header).map_err(damaged)?.0)
                .ok_or_else(cut)?;
            written += decoder
                .decode_block(header, content, &mut output[written..])
                .map_err(damaged)?;
            input = rest;
        }
        Ok(true)
    }

    /// One frame that states its size. Level 0 is zstd's default, 3.
    #[cfg(feature = "encode")]
    pub fn compress(&mut self, input: &[u8], level: i32, checksum: bool) -> &[u8] {
        let level = if level == 0 {
            3
        } else {
            level.clamp(CompressionLevel::MIN_LEVEL, CompressionLevel::MAX_LEVEL)
        };
        self.encoder.take_if(|(kept, _)| *kept != level);
        let create = || {
            (
                level,
                Box::new(FrameCompressor::new(CompressionLevel::from_level(level))),
            )
        };
        let (_, encoder) = self.encoder.get_or_insert_with(create);
        encoder.set_content_checksum(checksum);
        self.frame.clear();
        encoder.compress_independent_frame_into(input, &mut self.frame);
        &self.frame
    }
}
