//! Compresses with the Blosc 1 container, and blosclz, lz4, lz4hc, snappy, zlib or zstd inside it.
//!
//! - Specification: <https://github.com/Blosc/c-blosc/blob/main/README_CHUNK_FORMAT.rst>
//! - Names: `blosc`, `numcodecs.blosc`
//!
//! The data is cut into *blocks*. After a 16-byte header come the offsets of the blocks, counted
//! from the start of the chunk. A block is shuffled, then stored as one *stream*, or as one for
//! each byte of the element. Each stream follows its length, and is compressed on its own.

pub mod blosclz;
mod decode;
#[cfg(feature = "encode")]
mod encode;
mod header;
#[cfg(feature = "encode")]
mod settings;

#[cfg(feature = "encode")]
pub(crate) use header::Shuffle;
#[cfg(feature = "encode")]
pub(crate) use settings::{BloscSettings, Compressor};

use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::json::Value;
use crate::prelude::*;

struct Blosc {
    /// Decoding needs no settings, because the header holds them.
    #[cfg(feature = "encode")]
    settings: BloscSettings,
    /// Whether the metadata names zlib. A chunk's header may still name another compressor.
    names_zlib: bool,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let codec = Blosc {
        #[cfg(feature = "encode")]
        settings: BloscSettings::parse(config, chunk.dtype.size()),
        names_zlib: config["cname"].as_str() == Some("zlib"),
    };
    chunk.compress();
    built(codec)
}

impl Codec for Blosc {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        decode::decode(input, output, wanted, context)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        encode::encode(&self.settings, input, output, context)
    }

    fn uses_deflate(&self) -> bool {
        self.names_zlib
    }
}
