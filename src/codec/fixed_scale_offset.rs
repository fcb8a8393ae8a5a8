//! `fixedscaleoffset`, `numcodecs.fixedscaleoffset`: stores `round((x - offset) * scale)`.
//!
//! <https://numcodecs.readthedocs.io/en/stable/filter/fixedscaleoffset.html>
//!
//! As in NumPy, floats are computed in their own precision and integers as float64.

use super::{conversion::Conversion, *};
use crate::dtype::{Float, Number};
use crate::json::Value;

struct FixedScaleOffset {
    types: Conversion,
    scale: f64,
    offset: f64,
    #[cfg(feature = "encode")]
    fill: Option<Number>,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.traits.refuses_values = true;
    let (scale, offset) = (
        options::number(config, "scale")?,
        options::number(config, "offset")?,
    );
    if scale == 0.0 {
        fail!(InvalidMetadata, "\"scale\" cannot be 0");
    }
    built(FixedScaleOffset {
        #[cfg(feature = "encode")]
        fill: Conversion::fill(chunk),
        types: Conversion::new(config, ["dtype", "astype"], chunk)?,
        scale,
        offset,
    })
}

impl Codec for FixedScaleOffset {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let float = self.types.encoded.float().unwrap_or(Float::F64);
        let (scale, offset) = (float.round(self.scale), float.round(self.offset));
        self.types
            .decode(input, output, wanted.size, &mut |stored| {
                Ok(Number::Float(
                    float.round(float.round(stored.float() / scale) + offset),
                ))
            })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let (float, stored) = (
            self.types.decoded.float().unwrap_or(Float::F64),
            &self.types.encoded,
        );
        let (scale, offset) = (float.round(self.scale), float.round(self.offset));
        self.types.encode(input, output, &mut |value| {
            let scaled = Number::Float(libm::rint(
                float.round(float.round(value.float() - offset) * scale),
            ));
            match stored.holds(scaled) || self.fill.is_some_and(|fill| fill.same(value)) {
                true => Ok(scaled),
                false => Err(stored
                    .misfit(scaled)
                    .with_context(&format!("after scaling {value}"))),
            }
        })
    }
}
