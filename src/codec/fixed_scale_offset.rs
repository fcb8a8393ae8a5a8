//! Stores `round((x - offset) * scale)`.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/fixedscaleoffset.html>
//! - Names: `fixedscaleoffset`, `numcodecs.fixedscaleoffset`
//!
//! As in NumPy, floats are computed in their own precision and integers as float64.

#[cfg(feature = "encode")]
use super::conversion::FillValue;
use super::conversion::{Conversion, TypeKeys};
use super::{Built, ChunkSpec, Codec, Context, Wanted, built, settings};
use crate::dtype::{Float, Number};
use crate::json::Value;
use crate::prelude::*;

struct FixedScaleOffsetSettings {
    scale: f64,
    offset: f64,
}

impl FixedScaleOffsetSettings {
    fn parse(config: &Value) -> Result<Self> {
        let scale = settings::required_number(config, "scale")?;
        let offset = settings::required_number(config, "offset")?;
        if scale == 0.0 {
            fail!(InvalidMetadata, "\"scale\" cannot be 0");
        }
        Ok(Self { scale, offset })
    }
}

struct FixedScaleOffset {
    settings: FixedScaleOffsetSettings,
    types: Conversion,
    #[cfg(feature = "encode")]
    fill: FillValue,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let settings = FixedScaleOffsetSettings::parse(config)?;
    #[cfg(feature = "encode")]
    let fill = FillValue::of(chunk);
    let types = Conversion::parse(config, TypeKeys::ARITHMETIC, chunk)?;
    chunk.traits.refuses_values = true;
    built(FixedScaleOffset {
        settings,
        types,
        #[cfg(feature = "encode")]
        fill,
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
        let precision = self.types.encoded.float().unwrap_or(Float::F64);
        let scale = precision.round(self.settings.scale);
        let offset = precision.round(self.settings.offset);
        let mut restore = |stored: Number| {
            let unscaled = precision.round(stored.float() / scale);
            Ok(Number::Float(precision.round(unscaled + offset)))
        };
        self.types.decode(input, output, wanted.size, &mut restore)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let Conversion { decoded, encoded } = &self.types;
        let precision = decoded.float().unwrap_or(Float::F64);
        let scale = precision.round(self.settings.scale);
        let offset = precision.round(self.settings.offset);
        self.types.encode(input, output, &mut |value| {
            let shifted = precision.round(value.float() - offset);
            let scaled = precision.round(shifted * scale);
            let rounded = Number::Float(libm::rint(scaled));
            if encoded.holds(rounded) || self.fill.is(value) {
                return Ok(rounded);
            }
            let error = encoded.misfit(rounded);
            Err(error.with_context(&format!("after scaling {value}")))
        })
    }
}
