//! Stores `(x - offset) * scale`, computed in the array's own type.
//!
//! - Specification:
//!   <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/scale_offset>
//! - Name: `scale_offset`

use super::conversion::Conversion;
use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::dtype::{Number, Numeric, fill};
use crate::json::{self, Value};
use crate::prelude::*;

/// Both settings are numbers of the array's type, and are spelled as its fill values are.
struct ScaleOffsetSettings {
    scale: Number,
    offset: Number,
}

impl ScaleOffsetSettings {
    fn parse(config: &Value, numeric: &Numeric) -> Result<Self> {
        let number = |key, default: u64| {
            let default = Value::from(default);
            fill::parse_number(numeric, json::member(config, key).unwrap_or(&default))
        };
        let scale = number("scale", 1)?;
        let offset = number("offset", 0)?;
        if scale.float() == 0.0 {
            fail!(InvalidMetadata, "\"scale\" cannot be 0");
        }
        Ok(Self { scale, offset })
    }
}

struct ScaleOffset {
    settings: ScaleOffsetSettings,
    /// Both types are the array's.
    types: Conversion,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let numeric = chunk.numeric()?;
    let codec = ScaleOffset {
        settings: ScaleOffsetSettings::parse(config, &numeric)?,
        types: Conversion {
            decoded: numeric.clone(),
            encoded: numeric.clone(),
        },
    };
    // Unsigned data with an offset commonly keeps the fill value 0, which has no encoded form.
    if let Ok(fill) = codec.encode_number(numeric.load(&chunk.fill)) {
        numeric.store(fill, &mut chunk.fill);
    }
    chunk.traits.refuses_values = true;
    built(codec)
}

impl ScaleOffset {
    fn encode_number(&self, value: Number) -> Result<Number> {
        let ScaleOffsetSettings { scale, offset } = self.settings;
        let scaled = match (value, scale, offset) {
            (Number::Int(value), Number::Int(scale), Number::Int(offset)) => {
                Number::Int((value - offset).saturating_mul(scale))
            }
            _ => {
                let shifted = self.round_to_array_type(value.float() - offset.float());
                Number::Float(shifted * scale.float())
            }
        };
        if !self.types.encoded.holds(scaled) {
            let error = self.types.encoded.misfit(scaled);
            return Err(error.with_context(&format!("after scaling {value}")));
        }
        Ok(scaled)
    }

    fn decode_number(&self, stored: Number) -> Result<Number> {
        let ScaleOffsetSettings { scale, offset } = self.settings;
        match (stored, scale, offset) {
            (Number::Int(scaled), Number::Int(scale), Number::Int(offset)) => {
                let value = Number::Int(scaled / scale + offset);
                if scaled % scale != 0 || !self.types.decoded.holds(value) {
                    fail!(
                        CorruptChunk,
                        "no value of the array's type is stored as {stored}"
                    );
                }
                Ok(value)
            }
            _ => {
                let unscaled = self.round_to_array_type(stored.float() / scale.float());
                Ok(Number::Float(unscaled + offset.float()))
            }
        }
    }

    /// Rounds an intermediate result. The final one is rounded when it is stored.
    fn round_to_array_type(&self, value: f64) -> f64 {
        match self.types.decoded.float() {
            Some(float) => float.round(value),
            None => value,
        }
    }
}

impl Codec for ScaleOffset {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let mut restore = |stored| self.decode_number(stored);
        self.types.decode(input, output, wanted.size, &mut restore)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let mut scale = |value| self.encode_number(value);
        self.types.encode(input, output, &mut scale)
    }
}
