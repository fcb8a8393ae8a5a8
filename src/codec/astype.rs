//! `astype`, `numcodecs.astype`: stores numbers as another type.
//!
//! <https://numcodecs.readthedocs.io/en/stable/filter/astype.html>

use super::{conversion::Conversion, *};
use crate::json::Value;

struct AsType {
    types: Conversion,
    #[cfg(feature = "encode")]
    fill: Option<crate::dtype::Number>,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.traits.refuses_values = true;
    built(AsType {
        #[cfg(feature = "encode")]
        fill: Conversion::fill(chunk),
        types: Conversion::new(config, ["decode_dtype", "encode_dtype"], chunk)?,
    })
}

impl Codec for AsType {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        self.types.decode(input, output, wanted.size, &mut Ok)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let stored = &self.types.encoded;
        self.types.encode(input, output, &mut |value| {
            let allowed = stored.holds(value) || self.fill.is_some_and(|fill| fill.same(value));
            if allowed {
                Ok(value)
            } else {
                Err(stored.misfit(value))
            }
        })
    }
}
