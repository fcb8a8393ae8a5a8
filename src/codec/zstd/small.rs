//! The `ruzstd` back end.

use crate::prelude::*;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::io::Read;

#[derive(Default)]
pub struct State(FrameDecoder);

impl State {
    /// Returns the bytes written, or `None` if they do not fit.
    pub fn decompress(&mut self, mut input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        let damaged = |cause: FrameDecoderError| error!(CorruptChunk, "{cause}");
        let (frame, mut written) = (&mut self.0, 0);
        while !input.is_empty() {
            match frame.reset(&mut input) {
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => {
                    input = input
                        .get(length as usize..)
                        .ok_or_else(|| damaged(FrameDecoderError::FailedToSkipFrame))?;
                    continue;
                }
                outcome => outcome.map_err(damaged)?,
            }
            while !frame.is_finished() {
                frame
                    .decode_blocks(&mut input, BlockDecodingStrategy::UptoBytes(1 << 20))
                    .map_err(damaged)?;
                written += frame
                    .read(&mut output[written..])
                    .map_err(|cause| error!(CorruptChunk, "{cause}"))?;
                if frame.can_collect() > 0 {
                    return Ok(None);
                }
            }
            if frame
                .get_checksum_from_data()
                .is_some_and(|stored| Some(stored) != frame.get_calculated_checksum())
            {
                fail!(CorruptChunk, "the checksum does not match");
            }
        }
        Ok(Some(written))
    }
}
