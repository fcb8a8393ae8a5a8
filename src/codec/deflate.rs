//! Compresses with DEFLATE, in the wrapper of gzip or of zlib. A gzip chunk may hold several
//! members.
//!
//! - Specification: <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/gzip/>
//! - Names: `gzip` and `zlib`, each with or without `numcodecs.`
//!
//! The npm package's `read` build leaves the decompressor to a plug-in; see [`inflate`].

#[cfg(feature = "encode")]
use super::settings;
use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::json::Value;
use crate::prelude::*;
use zlib_rs::{Inflate, InflateFlush, Status};

/// The base-2 logarithm of DEFLATE's largest window. zlib is told which wrapper to use by a number
/// that is added to it.
const WINDOW_BITS: u8 = 15;
/// Added to the window bits, this makes the decoder take either wrapper.
const DETECT_WRAPPER: u8 = 32;
/// Added to the window bits, this makes the encoder write gzip's wrapper in place of zlib's.
#[cfg(feature = "encode")]
const WRITE_GZIP: u8 = 16;

/// The header and trailer that are written around a DEFLATE stream.
#[derive(Clone, Copy)]
pub(super) enum Wrapper {
    Gzip,
    Zlib,
}

/// The settings for encoding. Decoding needs none.
#[cfg(feature = "encode")]
#[derive(Clone, Copy)]
pub(super) struct DeflateSettings {
    /// From 0 to 9, or -1 for zlib's default.
    pub level: i32,
    pub wrapper: Wrapper,
}

struct Deflate {
    #[cfg(feature = "encode")]
    settings: DeflateSettings,
}

pub(super) fn build_gzip(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, Wrapper::Gzip, chunk)
}

pub(super) fn build_zlib(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, Wrapper::Zlib, chunk)
}

#[cfg_attr(not(feature = "encode"), expect(unused_variables))]
fn build(config: &Value, wrapper: Wrapper, chunk: &mut ChunkSpec) -> Built {
    chunk.compress();
    built(Deflate {
        #[cfg(feature = "encode")]
        settings: DeflateSettings {
            level: settings::lenient_integer(config, "level", 1),
            wrapper,
        },
    })
}

impl Codec for Deflate {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        let mut attempt = |room: &mut [u8]| inflate(input, room, Framing::Wrapped, context);
        wanted.size.decode_with(input, output, &mut attempt)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.truncate(0);
        deflate(input, self.settings, output)
    }

    fn uses_deflate(&self) -> bool {
        true
    }
}

/// Whether the streams to be decoded have a wrapper.
#[derive(Clone, Copy)]
pub enum Framing {
    Wrapped,
    Bare,
}

/// Decompresses with the built-in decoder, or with the plug-in in a build that has none. Returns
/// how many bytes it wrote, or `None` if they do not fit.
pub(crate) fn inflate(
    input: &[u8],
    output: &mut [u8],
    framing: Framing,
    context: &mut Context,
) -> Result<Option<usize>> {
    if !cfg!(deflate_plugin) {
        return inflate_streams(input, output, framing);
    }
    let Some(codecs) = &mut context.custom else {
        fail!(Unsupported, "no custom codecs were supplied")
    };
    codecs.inflate(input, output, framing)
}

/// Decompresses streams in either wrapper, since some writers put one under the other's name.
/// Returns how many bytes it wrote, or `None` if they do not fit.
pub fn inflate_wrapped(input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
    inflate_streams(input, output, Framing::Wrapped)
}

/// Decompresses bare DEFLATE, as zip files hold it. Returns how many bytes it wrote, or `None` if
/// they do not fit.
pub fn inflate_bare(input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
    inflate_streams(input, output, Framing::Bare)
}

#[inline(never)]
pub(super) fn inflate_streams(
    mut input: &[u8],
    output: &mut [u8],
    framing: Framing,
) -> Result<Option<usize>> {
    let has_header = matches!(framing, Framing::Wrapped);
    let window_bits = match framing {
        Framing::Wrapped => WINDOW_BITS + DETECT_WRAPPER,
        Framing::Bare => WINDOW_BITS,
    };
    let mut written = 0;
    loop {
        let mut stream = Inflate::new(has_header, window_bits);
        let status = stream.decompress(input, &mut output[written..], InflateFlush::Finish);
        input = &input[stream.total_in() as usize..];
        written += stream.total_out() as usize;
        match status {
            // Like Python, allow zero padding at the end.
            Ok(Status::StreamEnd) if input.iter().all(|&byte| byte == 0) => {
                return Ok(Some(written));
            }
            // Another stream follows.
            Ok(Status::StreamEnd) => {}
            Ok(_) if input.is_empty() => fail!(CorruptChunk, "the stream is cut short"),
            Ok(_) => return Ok(None),
            Err(cause) => {
                let message = stream.error_message().unwrap_or(cause.as_str());
                fail!(CorruptChunk, "{message}")
            }
        }
    }
}

/// Appends the compressed form of `input` to `output`.
#[cfg(feature = "encode")]
pub(super) fn deflate(input: &[u8], settings: DeflateSettings, output: &mut Buffer) -> Result<()> {
    /// Enough for either wrapper.
    const WRAPPER_ROOM: usize = 32;

    // zlib-rs trades much size for speed at level 1. Its level 2 is the match for zlib's level 1.
    let level = match settings.level {
        1 => 2,
        level => level.clamp(-1, 9),
    };
    let window_bits = match settings.wrapper {
        Wrapper::Gzip => WINDOW_BITS + WRITE_GZIP,
        Wrapper::Zlib => WINDOW_BITS,
    };
    let config = zlib_rs::DeflateConfig {
        window_bits: window_bits.into(),
        ..zlib_rs::DeflateConfig::new(level)
    };
    let start = output.len();
    let room = output.grow(zlib_rs::compress_bound(input.len()) + WRAPPER_ROOM)?;
    let (compressed, status) = zlib_rs::compress_slice(room, input, config);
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
