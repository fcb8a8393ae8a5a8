//! What the rare codecs share: they only decode, and only in builds with their feature.

use super::*;
use crate::json::Value;

pub(super) type Decode = fn(&Value, &[u8], &mut Buffer, Size) -> Result<()>;

struct ReadOnly {
    name: &'static str,
    config: Value,
    decode: Option<Decode>,
}

/// Without `decode` the array still opens, and its traits tell the caller which build it needs.
pub(super) fn build(
    name: &'static str,
    decode: Option<Decode>,
    config: &Value,
    chunk: &mut ChunkSpec,
) -> Built {
    chunk.traits.rare = Some(name);
    chunk.compress();
    built(ReadOnly {
        name,
        config: config.clone(),
        decode,
    })
}

impl Codec for ReadOnly {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let Some(decode) = self.decode else {
            fail!(Unsupported, "needs the Cargo feature \"{}\"", self.name)
        };
        decode(&self.config, input, output, wanted.size)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, _: &[u8], _: &mut Buffer, _: &mut Context) -> Result<()> {
        fail!(Unsupported, "can be read but not written")
    }
}
