//! `cast_value`: converts numbers to another type, with stated rounding and overflow.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/cast_value>

use super::{conversion::Conversion, *};
use crate::dtype::{Float, Number, Numeric, Rounding, fill, named};
use crate::json::{self, Value};

#[derive(Clone, Copy, PartialEq)]
enum OutOfRange {
    Fail,
    Clamp,
    Wrap,
}

type ScalarMap = Vec<(Number, Number)>;

struct CastValue {
    types: Conversion,
    rounding: Rounding,
    out_of_range: OutOfRange,
    encode_map: ScalarMap,
    decode_map: ScalarMap,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    use Rounding::{NearestAway, NearestEven, TowardsNegative, TowardsPositive, TowardsZero};
    const ROUNDINGS: [&str; 5] = [
        "nearest-even",
        "nearest-away",
        "towards-zero",
        "towards-positive",
        "towards-negative",
    ];
    let decoded = chunk.numeric()?;
    let encoded = Numeric::new(&named::parse(json::required(config, "data_type")?)?, false)?;
    let codec = CastValue {
        rounding: [
            NearestEven,
            NearestAway,
            TowardsZero,
            TowardsPositive,
            TowardsNegative,
        ][options::choice(config, "rounding", &ROUNDINGS)?],
        out_of_range: match json::member(config, "out_of_range") {
            None => OutOfRange::Fail,
            _ => [OutOfRange::Clamp, OutOfRange::Wrap]
                [options::choice(config, "out_of_range", &["clamp", "wrap"])?],
        },
        encode_map: scalar_map(config, "encode", &decoded, &encoded)?,
        decode_map: scalar_map(config, "decode", &encoded, &decoded)?,
        types: Conversion { decoded, encoded },
    };
    let Conversion { decoded, encoded } = &codec.types;
    let fill = decoded.load(&chunk.fill);
    let Some(fill) = codec.cast(fill, &codec.encode_map, encoded) else {
        fail!(
            InvalidMetadata,
            "the fill value {fill} cannot be cast to {}",
            named::name(&encoded.dtype)
        )
    };
    chunk.retype(decoded, encoded)?;
    encoded.store(fill, &mut chunk.fill);
    chunk.traits.refuses_values = true;
    built(codec)
}

fn scalar_map(config: &Value, direction: &str, from: &Numeric, to: &Numeric) -> Result<ScalarMap> {
    let Some(pairs) =
        json::member(config, "scalar_map").and_then(|map| json::member(map, direction))
    else {
        return Ok(Vec::new());
    };
    let pair = |pair| match json::list(pair, "an entry of scalar_map")? {
        [key, value] => Ok((
            fill::parse_number(from, key)?,
            fill::parse_number(to, value)?,
        )),
        _ => fail!(
            InvalidMetadata,
            "an entry of scalar_map must be [input, output], not {pair}"
        ),
    };
    json::list(pairs, "scalar_map")?.iter().map(pair).collect()
}

impl CastValue {
    /// A number that `to` stores exactly or by wrapping, or `None` if the rules give none.
    fn cast(&self, value: Number, map: &ScalarMap, to: &Numeric) -> Option<Number> {
        if let Some((_, mapped)) = map.iter().find(|(key, _)| key.same(value)) {
            return Some(*mapped);
        }
        if let Some(float) = to.float() {
            let value = match value {
                Number::Int(whole) => self.round_integer(whole, float),
                Number::Float(value) => value,
            };
            let clamped =
                (self.out_of_range == OutOfRange::Clamp).then(|| float.saturated(value < 0.0));
            return float
                .encode(value, self.rounding)
                .or(clamped)
                .map(|code| Number::Float(float.decode(code)));
        }
        let whole = match value {
            Number::Int(whole) => whole,
            Number::Float(value) if !value.is_finite() => return None,
            // Doubles this large are multiples of 2^64, so they wrap to zero.
            Number::Float(value) if value.abs() > 1e37 && self.out_of_range == OutOfRange::Wrap => {
                0
            }
            Number::Float(value) => self.rounding.apply(value) as i128,
        };
        let (min, max) = to.range();
        match self.out_of_range {
            OutOfRange::Fail => (min..=max).contains(&whole).then_some(whole),
            OutOfRange::Clamp => Some(whole.clamp(min, max)),
            OutOfRange::Wrap => Some(whole),
        }
        .map(Number::Int)
    }

    /// Rounds to the precision of `float` in one step; going through float64 would round twice.
    fn round_integer(&self, whole: i128, float: Float) -> f64 {
        let dropped =
            (128 - whole.unsigned_abs().leading_zeros()).saturating_sub(float.mantissa_bits() + 1);
        if dropped == 0 {
            return Number::Int(whole).float();
        }
        // The last kept bit, the first dropped one and whether any follow decide every rounding.
        let (kept, rest, half) = (
            whole.abs() >> dropped,
            whole.abs() & ((1 << dropped) - 1),
            1 << (dropped - 1),
        );
        let quarters = if rest == 0 {
            0
        } else {
            2 + (rest - half).signum()
        };
        let tail = self
            .rounding
            .apply((whole.signum() * (4 * (kept & 1) + quarters)) as f64 / 4.0);
        ((whole.signum() * (kept & !1) + tail as i128) << dropped) as f64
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
        let to = &self.types.decoded;
        self.types
            .decode(input, output, wanted.size, &mut |stored| {
                let misfit = || Error {
                    kind: ErrorKind::CorruptChunk,
                    ..to.misfit(stored)
                };
                self.cast(stored, &self.decode_map, to).ok_or_else(misfit)
            })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let to = &self.types.encoded;
        self.types.encode(input, output, &mut |value| {
            self.cast(value, &self.encode_map, to)
                .ok_or_else(|| to.misfit(value))
        })
    }
}
