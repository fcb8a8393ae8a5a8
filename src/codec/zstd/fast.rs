//! The `structured-zstd` back end.

use super::short_frame::shorten_frame;
use crate::prelude::*;
use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{self, ContentChecksum, FrameDecoder};
#[cfg(feature = "encode")]
use structured_zstd::encoding::{CompressionLevel, FrameCompressor};

/// The level that zstd means by 0.
#[cfg(feature = "encode")]
const DEFAULT_LEVEL: i32 = 3;

/// A decoder and an encoder. Each is made on first use, and kept from chunk to chunk.
#[derive(Default)]
pub struct State {
    decoder: Option<Box<FrameDecoder>>,
    /// The start of the frame that was last decoded in part.
    short_frame: Vec<u8>,
    #[cfg(feature = "encode")]
    encoder: Option<Encoder>,
    /// The frame that was last written.
    #[cfg(feature = "encode")]
    frame: Vec<u8>,
}

/// A compressor, and the level that it was made for.
#[cfg(feature = "encode")]
struct Encoder {
    level: i32,
    compressor: Box<FrameCompressor>,
}

impl State {
    fn decoder(&mut self) -> &mut FrameDecoder {
        self.decoder.get_or_insert_with(|| {
            let mut decoder = Box::new(FrameDecoder::new());
            decoder.set_content_checksum(ContentChecksum::Verify);
            decoder
        })
    }

    /// Decompresses every frame of `input`. Returns how many bytes it wrote, or `None` if they do
    /// not fit.
    pub fn decompress(&mut self, input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        match self.decoder().decode_all(input, output) {
            Ok(written) => Ok(Some(written)),
            Err(FrameDecoderError::TargetTooSmall) => Ok(None),
            Err(cause @ FrameDecoderError::ChecksumMismatch { .. }) => Err(damaged(cause)),
            // When a frame that does not state its size runs out of room, it fails with whatever
            // error its block meets.
            Err(_) if decompressed_bound(input) > output.len() as u64 => Ok(None),
            Err(cause) => Err(damaged(cause)),
        }
    }

    /// Decodes at least the first `needed` bytes and stops.
    ///
    /// Returns false if the input has to be decoded whole after all. That is so unless it is one
    /// whole frame of exactly the output's size, with no checksum to verify.
    pub fn decompress_start(
        &mut self,
        input: &[u8],
        output: &mut [u8],
        needed: usize,
    ) -> Result<bool> {
        let mut short_frame = core::mem::take(&mut self.short_frame);
        let is_shortened = shorten_frame(input, output.len(), needed, &mut short_frame);
        let outcome = is_shortened.then(|| self.decompress(&short_frame, output));
        self.short_frame = short_frame;
        let written = outcome.transpose()?.flatten();
        Ok(written.is_some_and(|written| written >= needed))
    }

    /// Compresses `input` to one frame that states its size. Level 0 is zstd's default, 3.
    #[cfg(feature = "encode")]
    pub fn compress(&mut self, input: &[u8], level: i32, checksum: bool) -> &[u8] {
        let level = match level {
            0 => DEFAULT_LEVEL,
            _ => level.clamp(CompressionLevel::MIN_LEVEL, CompressionLevel::MAX_LEVEL),
        };
        self.encoder.take_if(|encoder| encoder.level != level);
        let Encoder { compressor, .. } = self.encoder.get_or_insert_with(|| Encoder {
            level,
            compressor: Box::new(FrameCompressor::new(CompressionLevel::from_level(level))),
        });
        compressor.set_content_checksum(checksum);
        self.frame.clear();
        compressor.compress_independent_frame_into(input, &mut self.frame);
        &self.frame
    }
}

/// Gives the library's error a short message, since its own would add several KB to every download.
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

/// The most that the whole frames at the start of `frames` can decompress to.
fn decompressed_bound(mut frames: &[u8]) -> u64 {
    let mut total = 0u64;
    while let Ok(bound) = decoding::frame_decompressed_bound(frames)
        && let Ok(frame_length) = decoding::find_frame_compressed_size(frames)
    {
        total = total.saturating_add(bound);
        frames = &frames[frame_length..];
    }
    total
}
