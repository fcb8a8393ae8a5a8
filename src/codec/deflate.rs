//! `gzip` and `zlib`: DEFLATE in its two wrappers. A gzip chunk may hold several members.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/gzip/>

use super::*;
use crate::json::Value;
use zlib_rs::{Inflate, InflateFlush, Status};

struct Deflate {
    #[cfg(feature = "encode")]
    settings: (i32, bool),
}

pub(super) fn build_gzip(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, chunk, true)
}

pub(super) fn build_zlib(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, chunk, false)
}

#[cfg_attr(not(feature = "encode"), expect(unused_variables))]
fn build(config: &Value, chunk: &mut ChunkSpec, gzip: bool) -> Built {
    chunk.compress();
    built(Deflate {
        #[cfg(feature = "encode")]
        settings: (options::setting(config, "level", 1), gzip),
    })
}

/// Returns the bytes written, or `None` if they do not fit. Takes either wrapper, since some writers
/// put one under the other's name.
pub(super) fn inflate(input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
    inflate_streams(input, output, true)
}

/// Bare DEFLATE, as zip files hold it. Returns the bytes written, or `None` if they do not fit.
pub fn inflate_bare(input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
    inflate_streams(input, output, false)
}

#[inline(never)]
fn inflate_streams(mut input: &[u8], output: &mut [u8], wrapped: bool) -> Result<Option<usize>> {
    const EITHER_WRAPPER: u8 = 32 + 15;
    let mut written = 0;
    loop {
        let mut stream = Inflate::new(wrapped, if wrapped { EITHER_WRAPPER } else { 15 });
        let status = stream.decompress(input, &mut output[written..], InflateFlush::Finish);
        input = &input[stream.total_in() as usize..];
        written += stream.total_out() as usize;
        match status {
            // Like Python, allow zero padding at the end.
            Ok(Status::StreamEnd) if input.iter().all(|&byte| byte == 0) => {
                return Ok(Some(written));
            }
            Ok(Status::StreamEnd) => {}
            Ok(_) if input.is_empty() => fail!(CorruptChunk, "the stream is cut short"),
            Ok(_) => return Ok(None),
            Err(cause) => fail!(
                CorruptChunk,
                "{}",
                stream.error_message().unwrap_or(cause.as_str())
            ),
        }
    }
}

/// Appends the compressed form of `input`.
#[cfg(feature = "encode")]
pub(super) fn deflate(input: &[u8], level: i32, gzip: bool, output: &mut Buffer) -> Result<()> {
    // zlib-rs trades much size for speed at level 1. Its level 2 is the match for zlib's level 1.
    let level = if level == 1 { 2 } else { level.clamp(-1, 9) };
    let config = zlib_rs::DeflateConfig {
        window_bits: if gzip { 16 + 15 } else { 15 },
        ..zlib_rs::DeflateConfig::new(level)
    };
    let start = output.len();
    let (compressed, status) = zlib_rs::compress_slice(
        output.grow(zlib_rs::compress_bound(input.len()) + 32)?,
        input,
        config,
    );
    if status != zlib_rs::ReturnCode::Ok {
        fail!(
            LimitExceeded,
            "there is no memory to compress {} bytes",
            input.len()
        );
    }
    let end = start + compressed.len();
    output.truncate(end);
    Ok(())
}

impl Codec for Deflate {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        wanted
            .size
            .decode_with(input, output, &mut |room| inflate(input, room))
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.truncate(0);
        deflate(input, self.settings.0, self.settings.1, output)
    }
}
