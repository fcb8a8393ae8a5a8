//! `blosc`: the Blosc 1 container, with blosclz, lz4, lz4hc, snappy, zlib or zstd inside.
//!
//! <https://github.com/Blosc/c-blosc/blob/main/README_CHUNK_FORMAT.rst>
//!
//! After a 16-byte header come the offsets of the blocks, counted from the start of the chunk. A block
//! is shuffled, then stored as one stream or as one for each byte of the element.

pub mod blosclz;
mod decode;
#[cfg(feature = "encode")]
mod encode;
mod header;

use super::*;
use crate::json::Value;

struct Blosc {
    #[cfg(feature = "encode")]
    settings: encode::Settings,
}

#[cfg_attr(not(feature = "encode"), expect(unused_variables))]
pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let codec = Blosc {
        #[cfg(feature = "encode")]
        settings: encode::Settings::new(config, chunk.dtype.size()),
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
}
