//! The rare codecs: `bz2`, `lzma`, `pcodec`, `json2` and `categorize`. They can be read but not
//! written.
//!
//! Few arrays need them, so each is compiled in only with the Cargo feature of the same name. An
//! array that needs a missing one still opens. Its chunks are then decoded by the caller's plug-in,
//! if [`CustomCodecs::provides_plugin`](super::CustomCodecs::provides_plugin) says that there is
//! one. The functions here are what such a plug-in is built from.

#[cfg(feature = "bz2")]
mod bz2;
#[cfg(feature = "categorize")]
mod categorize;
#[cfg(any(feature = "categorize", feature = "json2"))]
mod elements;
#[cfg(feature = "json2")]
mod json2;
#[cfg(feature = "lzma")]
mod lzma;
#[cfg(feature = "pcodec")]
mod pcodec;

#[cfg(feature = "bz2")]
pub use bz2::decode_bz2;
#[cfg(feature = "categorize")]
pub use categorize::decode_categorize;
#[cfg(feature = "json2")]
pub use json2::decode_json2;
#[cfg(feature = "lzma")]
pub use lzma::decode_lzma;
#[cfg(feature = "pcodec")]
pub use pcodec::decode_pcodec;

use super::custom::Custom;
use super::serializer::IMAGE_CODECS;
use super::{Built, ChunkSpec, Codec, Context, OutsideCodecs, Size, Wanted, built};
use crate::json::Value;
use crate::prelude::*;

/// The names of the rare compressors, without their `numcodecs.` prefix.
#[cfg(feature = "encode")]
pub(crate) const COMPRESSOR_NAMES: [&str; 3] = ["bz2", "lzma", "pcodec"];

/// A decoder that is compiled in. It takes the configuration, the input, the output and its size.
type Decoder = fn(&Value, &[u8], &mut Buffer, Size) -> Result<()>;

#[cfg(feature = "bz2")]
const BZ2: Option<Decoder> = Some(decode_bz2);
#[cfg(not(feature = "bz2"))]
const BZ2: Option<Decoder> = None;

#[cfg(feature = "lzma")]
const LZMA: Option<Decoder> = Some(decode_lzma);
#[cfg(not(feature = "lzma"))]
const LZMA: Option<Decoder> = None;

#[cfg(feature = "pcodec")]
const PCODEC: Option<Decoder> = Some(decode_pcodec);
#[cfg(not(feature = "pcodec"))]
const PCODEC: Option<Decoder> = None;

#[cfg(feature = "json2")]
const JSON2: Option<Decoder> = Some(decode_json2);
#[cfg(not(feature = "json2"))]
const JSON2: Option<Decoder> = None;

#[cfg(feature = "categorize")]
const CATEGORIZE: Option<Decoder> = Some(decode_categorize);
#[cfg(not(feature = "categorize"))]
const CATEGORIZE: Option<Decoder> = None;

pub(super) struct RareCodec {
    name: &'static str,
    /// `None` for an image codec, or if the codec's Cargo feature is off.
    decoder: Option<Decoder>,
    /// Calls the caller's plug-in, which stands in for a missing decoder.
    plugin: Custom,
}

pub(super) fn build_bz2(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build("bz2", BZ2, config, chunk)
}

pub(super) fn build_lzma(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build("lzma", LZMA, config, chunk)
}

pub(super) fn build_pcodec(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build("pcodec", PCODEC, config, chunk)
}

pub(super) fn build_json2(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let has_fixed_size = matches!(chunk.size, Size::Exact(_));
    let codec = build("json2", JSON2, config, chunk);
    // As indented text, numbers outgrow the bound that holds for a compressor.
    if has_fixed_size {
        const MAX_GROWTH: u64 = 16;
        chunk.size = chunk.size.map(|bytes| MAX_GROWTH * bytes);
    }
    codec
}

pub(super) fn build_categorize(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build("categorize", CATEGORIZE, config, chunk)
}

#[inline(never)]
fn build(
    name: &'static str,
    decoder: Option<Decoder>,
    config: &Value,
    chunk: &mut ChunkSpec,
) -> Built {
    built(RareCodec::new(name, decoder, config, chunk))
}

impl RareCodec {
    /// Makes the codec, and updates `chunk` to describe its output.
    #[inline(never)]
    pub(super) fn new(
        name: &'static str,
        decoder: Option<Decoder>,
        config: &Value,
        chunk: &mut ChunkSpec,
    ) -> Self {
        let plugin = Custom::new(name, config, chunk);
        chunk.traits.rare = Some(name);
        chunk.compress();
        Self {
            name,
            decoder,
            plugin,
        }
    }
}

impl Codec for RareCodec {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        if let Some(decode) = self.decoder {
            return decode(self.plugin.config(), input, output, wanted.size);
        }
        let custom_codecs = context.custom.as_ref();
        if !custom_codecs.is_some_and(|codecs| codecs.provides_plugin(self.name)) {
            if IMAGE_CODECS.contains(&self.name) {
                fail!(Unsupported, "needs a plug-in");
            }
            fail!(Unsupported, "needs the Cargo feature \"{}\"", self.name);
        }
        self.plugin.decode(input, output, wanted, context)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, _: &[u8], _: &mut Buffer, _: &mut Context) -> Result<()> {
        fail!(Unsupported, "can be read but not written")
    }

    fn list_outside_codecs(&self, names: &mut OutsideCodecs) {
        if !names.rare.contains(&self.name) {
            names.rare.push(self.name);
        }
    }
}
