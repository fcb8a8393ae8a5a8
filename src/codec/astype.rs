//! Stores numbers as another type.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/astype.html>
//! - Names: `astype`, `numcodecs.astype`

#[cfg(feature = "encode")]
use super::conversion::FillValue;
use super::conversion::{Conversion, TypeKeys};
use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::json::Value;
use crate::prelude::*;

struct AsType {
    types: Conversion,
    #[cfg(feature = "encode")]
    fill: FillValue,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(feature = "encode")]
    let fill = FillValue::of(chunk);
    let types = Conversion::parse(config, TypeKeys::ASTYPE, chunk)?;
    chunk.traits.refuses_values = true;
    built(AsType {
        types,
        #[cfg(feature = "encode")]
        fill,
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
        // Storing a number in the decoded type is the whole conversion.
        self.types.decode(input, output, wanted.size, &mut Ok)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let encoded = &self.types.encoded;
        self.types.encode(input, output, &mut |value| {
            if encoded.holds(value) || self.fill.is(value) {
                Ok(value)
            } else {
                Err(encoded.misfit(value))
            }
        })
    }
}
