//! `scale_offset`: stores `(x - offset) * scale`, computed in the array's own type.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/scale_offset>

use super::{conversion::Conversion, *};
use crate::dtype::{Number, fill};
use crate::json::{self, Value};

struct ScaleOffset {
    types: Conversion,
    scale: Number,
    offset: Number,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let numeric = chunk.numeric()?;
    let parameter = |key, default: u64| {
        fill::parse_number(
            &numeric,
            json::member(config, key).unwrap_or(&default.into()),
        )
    };
    let (scale, offset) = (parameter("scale", 1)?, parameter("offset", 0)?);
    if scale.float() == 0.0 {
        fail!(InvalidMetadata, "\"scale\" cannot be 0");
    }
    let codec = ScaleOffset {
        types: Conversion {
            decoded: numeric.clone(),
            encoded: numeric.clone(),
        },
        scale,
        offset,
    };
    // Unsigned data with an offset commonly keeps the fill value 0, which has no encoded form.
    if let Ok(fill) = codec.forward(numeric.load(&chunk.fill)) {
        numeric.store(fill, &mut chunk.fill);
    }
    chunk.traits.refuses_values = true;
    built(codec)
}

impl ScaleOffset {
    fn forward(&self, value: Number) -> Result<Number> {
        let numeric = &self.types.decoded;
        let scaled = match (value, self.offset, self.scale, numeric.float()) {
            (Number::Int(value), Number::Int(offset), Number::Int(scale), _) => {
                Number::Int((value - offset).saturating_mul(scale))
            }
            (.., float) => {
                let shifted = value.float() - self.offset.float();
                Number::Float(
                    float.map_or(shifted, |float| float.round(shifted)) * self.scale.float(),
                )
            }
        };
        if numeric.holds(scaled) {
            Ok(scaled)
        } else {
            Err(numeric
                .misfit(scaled)
                .with_context(&format!("after scaling {value}")))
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
        let numeric = &self.types.decoded;
        self.types
            .decode(input, output, wanted.size, &mut |stored| match (
                stored,
                self.scale,
                self.offset,
            ) {
                (Number::Int(whole), Number::Int(scale), Number::Int(offset)) => {
                    let value = Number::Int(whole / scale + offset);
                    if whole % scale != 0 || !numeric.holds(value) {
                        fail!(
                            CorruptChunk,
                            "no value of the array's type is stored as {stored}"
                        );
                    }
                    Ok(value)
                }
                _ => {
                    let unscaled = stored.float() / self.scale.float();
                    Ok(Number::Float(
                        numeric
                            .float()
                            .map_or(unscaled, |float| float.round(unscaled))
                            + self.offset.float(),
                    ))
                }
            })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        self.types
            .encode(input, output, &mut |value| self.forward(value))
    }
}
