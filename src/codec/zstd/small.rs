//! The `ruzstd` back end.

use crate::prelude::*;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::io::Read;

/// About how much is decoded into the library's own buffer before it is copied to the output.
const BATCH_BYTES: usize = 1 << 20;

/// A decoder that keeps its allocations from chunk to chunk.
#[derive(Default)]
pub struct State {
    decoder: FrameDecoder,
}

impl State {
    /// Decompresses every frame of `input`. Returns how many bytes it wrote, or `None` if they do
    /// not fit.
    pub fn decompress(&mut self, mut input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        let mut written = 0;
        while !input.is_empty() {
            match self.decoder.reset(&mut input) {
                Ok(()) => match self.decompress_frame(&mut input, &mut output[written..])? {
                    Some(length) => written += length,
                    None => return Ok(None),
                },
                // The library reports a skippable frame as an error, having read its header.
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => match input.get(length as usize..) {
                    Some(rest) => input = rest,
                    None => return Err(damaged(FrameDecoderError::FailedToSkipFrame)),
                },
                Err(cause) => return Err(damaged(cause)),
            }
        }
        Ok(Some(written))
    }

    /// Decompresses the frame whose header has just been read, and removes it from `input`.
    fn decompress_frame(&mut self, input: &mut &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        let decoder = &mut self.decoder;
        let mut written = 0;
        while !decoder.is_finished() {
            decoder
                .decode_blocks(&mut *input, BlockDecodingStrategy::UptoBytes(BATCH_BYTES))
                .map_err(damaged)?;
            written += decoder
                .read(&mut output[written..])
                .map_err(|cause| error!(CorruptChunk, "{cause}"))?;
            let has_more_than_fits = decoder.can_collect() > 0;
            if has_more_than_fits {
                return Ok(None);
            }
        }
        let stored_checksum = decoder.get_checksum_from_data();
        if stored_checksum.is_some() && stored_checksum != decoder.get_calculated_checksum() {
            fail!(CorruptChunk, "the checksum does not match");
        }
        Ok(Some(written))
    }
}

fn damaged(cause: FrameDecoderError) -> Error {
    error!(CorruptChunk, "{cause}")
}
