//! Converts numbers to another type, with stated rules for rounding and overflow.
//!
//! - Specification:
//!   <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/cast_value>
//! - Name: `cast_value`

use super::conversion::Conversion;
use super::{Built, ChunkSpec, Codec, Context, Wanted, built, settings};
use crate::dtype::{Float, Number, Numeric, Rounding, fill, named};
use crate::json::{self, Value};
use crate::prelude::*;
use core::cmp::Ordering;

/// The first is the default.
const ROUNDINGS: [(&str, Rounding); 5] = [
    ("nearest-even", Rounding::NearestEven),
    ("nearest-away", Rounding::NearestAway),
    ("towards-zero", Rounding::TowardsZero),
    ("towards-positive", Rounding::TowardsPositive),
    ("towards-negative", Rounding::TowardsNegative),
];

/// Doubles above this are multiples of 2^64, so they wrap to zero in every integer type.
const WRAPS_TO_ZERO_ABOVE: f64 = 1e37;

/// What to do with a number that the target type cannot hold.
#[derive(Clone, Copy, PartialEq)]
enum OutOfRange {
    Fail,
    Clamp,
    Wrap,
}

impl OutOfRange {
    fn parse(config: &Value) -> Result<Self> {
        if json::member(config, "out_of_range").is_none() {
            return Ok(Self::Fail);
        }
        let choices = [("clamp", Self::Clamp), ("wrap", Self::Wrap)];
        settings::choice(config, "out_of_range", choices)
    }
}

/// An entry of `scalar_map`: a number that is replaced rather than converted.
struct Replacement {
    input: Number,
    output: Number,
}

/// The codec, which is no more than its settings.
struct CastValue {
    types: Conversion,
    rounding: Rounding,
    out_of_range: OutOfRange,
    encode_map: Vec<Replacement>,
    decode_map: Vec<Replacement>,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let codec = CastValue::parse(config, chunk.numeric()?)?;
    let Conversion { decoded, encoded } = &codec.types;
    let fill = decoded.load(&chunk.fill);
    let Some(encoded_fill) = codec.cast(fill, &codec.encode_map, encoded) else {
        fail!(
            InvalidMetadata,
            "the fill value {fill} cannot be cast to {}",
            named::name(&encoded.dtype)
        )
    };
    chunk.retype(decoded, encoded)?;
    encoded.store(encoded_fill, &mut chunk.fill);
    chunk.traits.refuses_values = true;
    built(codec)
}

/// Reads one half of `scalar_map`. `direction` is `"encode"` or `"decode"`.
fn parse_scalar_map(
    config: &Value,
    direction: &str,
    from: &Numeric,
    to: &Numeric,
) -> Result<Vec<Replacement>> {
    let scalar_map = json::member(config, "scalar_map");
    let Some(entries) = scalar_map.and_then(|map| json::member(map, direction)) else {
        return Ok(Vec::new());
    };
    let mut replacements = Vec::new();
    for entry in json::list(entries, "scalar_map")? {
        let [input, output] = json::list(entry, "an entry of scalar_map")? else {
            fail!(
                InvalidMetadata,
                "an entry of scalar_map must be [input, output], not {entry}"
            )
        };
        replacements.push(Replacement {
            input: fill::parse_number(from, input)?,
            output: fill::parse_number(to, output)?,
        });
    }
    Ok(replacements)
}

impl CastValue {
    fn parse(config: &Value, decoded: Numeric) -> Result<Self> {
        let encoded_dtype = named::parse(json::required(config, "data_type")?)?;
        let encoded = Numeric::new(&encoded_dtype, false)?;
        Ok(Self {
            rounding: settings::choice(config, "rounding", ROUNDINGS)?,
            out_of_range: OutOfRange::parse(config)?,
            encode_map: parse_scalar_map(config, "encode", &decoded, &encoded)?,
            decode_map: parse_scalar_map(config, "decode", &encoded, &decoded)?,
            types: Conversion { decoded, encoded },
        })
    }

    /// A number that `to` stores exactly or by wrapping, or `None` if the rules give none.
    fn cast(&self, value: Number, map: &[Replacement], to: &Numeric) -> Option<Number> {
        if let Some(replacement) = map.iter().find(|entry| entry.input.same(value)) {
            return Some(replacement.output);
        }
        match to.float() {
            Some(float) => self.cast_to_float(value, float).map(Number::Float),
            None => self.cast_to_integer(value, to).map(Number::Int),
        }
    }

    fn cast_to_float(&self, value: Number, float: Float) -> Option<f64> {
        let value = match value {
            Number::Int(integer) => self.round_integer(integer, float),
            Number::Float(value) => value,
        };
        let bits = match float.encode(value, self.rounding) {
            Some(bits) => bits,
            None if self.out_of_range == OutOfRange::Clamp => float.saturated(value < 0.0),
            None => return None,
        };
        Some(float.decode(bits))
    }

    fn cast_to_integer(&self, value: Number, to: &Numeric) -> Option<i128> {
        let wraps = self.out_of_range == OutOfRange::Wrap;
        let integer = match value {
            Number::Int(integer) => integer,
            Number::Float(value) if !value.is_finite() => return None,
            Number::Float(value) if wraps && value.abs() > WRAPS_TO_ZERO_ABOVE => 0,
            Number::Float(value) => self.rounding.apply(value) as i128,
        };
        let (min, max) = to.range();
        match self.out_of_range {
            OutOfRange::Fail => (min..=max).contains(&integer).then_some(integer),
            OutOfRange::Clamp => Some(integer.clamp(min, max)),
            // It wraps when it is stored.
            OutOfRange::Wrap => Some(integer),
        }
    }

    /// Rounds to the precision of `float` in one step. Going through float64 would round twice.
    fn round_integer(&self, integer: i128, float: Float) -> f64 {
        let significant_bits = u128::BITS - integer.unsigned_abs().leading_zeros();
        let dropped_bits = significant_bits.saturating_sub(float.mantissa_bits() + 1);
        if dropped_bits == 0 {
            return Number::Int(integer).float();
        }
        let sign = integer.signum();
        let kept = integer.abs() >> dropped_bits;
        let dropped = integer.abs() & ((1 << dropped_bits) - 1);

        // The last kept bit, the first dropped one and whether any follow decide every rounding.
        // So a small float stands in for the integer: that bit, and some quarters after the point.
        let half = 1 << (dropped_bits - 1);
        let quarters = match dropped.cmp(&half) {
            Ordering::Less if dropped == 0 => 0,
            Ordering::Less => 1,
            Ordering::Equal => 2,
            Ordering::Greater => 3,
        };
        let stand_in = (sign * (4 * (kept & 1) + quarters)) as f64 / 4.0;
        let rounded = sign * (kept & !1) + self.rounding.apply(stand_in) as i128;
        (rounded << dropped_bits) as f64
    }
}

impl Codec for CastValue {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let decoded = &self.types.decoded;
        let mut restore = |stored| {
            let value = self.cast(stored, &self.decode_map, decoded);
            value.ok_or_else(|| Error {
                kind: ErrorKind::CorruptChunk,
                ..decoded.misfit(stored)
            })
        };
        self.types.decode(input, output, wanted.size, &mut restore)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let encoded = &self.types.encoded;
        self.types.encode(input, output, &mut |value| {
            let stored = self.cast(value, &self.encode_map, encoded);
            stored.ok_or_else(|| encoded.misfit(value))
        })
    }
}
