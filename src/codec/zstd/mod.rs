//! Compresses with Zstandard. A chunk is one or more frames, with or without their sizes. Checksums
//! are verified.
//!
//! - Specification: <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/zstd>
//! - Names: `zstd`, `numcodecs.zstd`
//!
//! There are two back ends with the same interface. `small` is long proven, and `fast` is about
//! three times as quick and also encodes.

#[cfg(feature = "fast-zstd")]
pub mod fast;
#[cfg(feature = "fast-zstd")]
mod short_frame;
#[cfg(feature = "ruzstd")]
pub mod small;

#[cfg(feature = "fast-zstd")]
pub(super) use fast::State;
#[cfg(all(feature = "ruzstd", not(feature = "fast-zstd")))]
pub(super) use small::State;
#[cfg(not(any(feature = "ruzstd", feature = "fast-zstd")))]
compile_error!("enable a zstd decoder: the feature `ruzstd` or `fast-zstd`");

use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::json::Value;
use crate::prelude::*;

/// The settings for encoding. Decoding needs none.
#[cfg(feature = "encode")]
struct ZstdSettings {
    /// The compression level, where 0 is zstd's default.
    level: i32,
    /// Whether frames end with a checksum.
    checksum: bool,
}

#[cfg(feature = "encode")]
impl ZstdSettings {
    fn parse(config: &Value) -> Self {
        Self {
            level: super::settings::lenient_integer(config, "level", 0),
            checksum: config["checksum"] == true,
        }
    }
}

struct Zstd {
    #[cfg(feature = "encode")]
    settings: ZstdSettings,
}

#[cfg_attr(not(feature = "encode"), expect(unused_variables))]
pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.compress();
    built(Zstd {
        #[cfg(feature = "encode")]
        settings: ZstdSettings::parse(config),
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
        // Where only some ranges are wanted, try to stop after the last of them.
        #[cfg(feature = "fast-zstd")]
        if let super::Size::Exact(size) = wanted.size
            && let Some([.., last_range]) = wanted.ranges
        {
            let room = output.resize(size)?;
            let is_done = context.zstd.decompress_start(input, room, last_range.end)?;
            if is_done {
                return Ok(());
            }
        }
        let mut attempt = |room: &mut [u8]| context.zstd.decompress(input, room);
        wanted.size.decode_with(input, output, &mut attempt)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        let ZstdSettings { level, checksum } = self.settings;
        output.assign(context.zstd.compress(input, level, checksum))
    }
}
