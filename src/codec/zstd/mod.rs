//! `zstd`: one or more Zstandard frames, with or without their sizes. Checksums are verified.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/zstd>
//!
//! There are two decoders behind one seam: [`small`] is long proven, and [`fast`] is about three times
//! as quick and also encodes.

#[cfg(feature = "fast-zstd")]
pub mod fast;
#[cfg(feature = "ruzstd")]
pub mod small;

#[cfg(feature = "fast-zstd")]
pub(super) use fast::State;
#[cfg(all(feature = "ruzstd", not(feature = "fast-zstd")))]
pub(super) use small::State;
#[cfg(not(any(feature = "ruzstd", feature = "fast-zstd")))]
compile_error!("enable a zstd decoder: the feature `ruzstd` or `fast-zstd`");

use super::*;
use crate::json::Value;

struct Zstd {
    #[cfg(feature = "encode")]
    settings: (i32, bool),
}

#[cfg_attr(not(feature = "encode"), expect(unused_variables))]
pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.compress();
    built(Zstd {
        #[cfg(feature = "encode")]
        settings: (
            options::setting(config, "level", 0),
            config["checksum"] == true,
        ),
    })
}

impl Codec for Zstd {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        #[cfg(feature = "fast-zstd")]
        if let (Size::Exact(size), Some([.., last])) = (wanted.size, wanted.ranges)
            && context
                .zstd
                .decompress_start(input, output.resize(size)?, last.end)?
        {
            return Ok(());
        }
        wanted.size.decode_with(input, output, &mut |room| {
            context.zstd.decompress(input, room)
        })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        output.assign(
            context
                .zstd
                .compress(input, self.settings.0, self.settings.1),
        )
    }
}
