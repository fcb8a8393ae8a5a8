//! Stores the first element, and then each element's difference from the one before.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/delta.html>
//! - Names: `delta`, `numcodecs.delta`

#[cfg(feature = "encode")]
use super::conversion::FillValue;
use super::conversion::{Conversion, TypeKeys};
use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
#[cfg(feature = "encode")]
use crate::dtype::Numeric;
use crate::dtype::{Float, Number};
use crate::json::Value;
use crate::prelude::*;

/// How far off a float may read back, as a fraction of the largest magnitude up to that element.
#[cfg(feature = "encode")]
const TOLERANCE: f64 = 0.01;

struct Delta {
    types: Conversion,
    sum_type: SumType,
    #[cfg(feature = "encode")]
    fill: FillValue,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(feature = "encode")]
    let fill = FillValue::of(chunk);
    let types = Conversion::parse(config, TypeKeys::ARITHMETIC, chunk)?;
    // Integers of one type wrap both ways, and so always read back exactly.
    let is_lossless = types.decoded.float().is_none() && types.decoded == types.encoded;
    chunk.traits.refuses_values |= !is_lossless;
    built(Delta {
        sum_type: SumType::of(&types),
        types,
        #[cfg(feature = "encode")]
        fill,
    })
}

/// The type in which NumPy's `cumsum` adds up the differences: the wider of the filter's two.
#[derive(Clone, Copy)]
enum SumType {
    /// Both types are integers. The sums wrap when they are stored.
    Integer,
    /// Each sum is rounded to this float.
    Float(Float),
    /// The differences are integers too wide for the decoded float, so the sums are not rounded.
    Unrounded,
}

impl SumType {
    fn of(types: &Conversion) -> Self {
        match (types.decoded.float(), types.encoded.float()) {
            (None, None) => Self::Integer,
            (Some(decoded), None) if types.encoded.size >= decoded.size() => Self::Unrounded,
            (Some(decoded), None) => Self::Float(decoded),
            (Some(decoded), Some(encoded)) if decoded.size() > encoded.size() => {
                Self::Float(decoded)
            }
            (_, Some(encoded)) => Self::Float(encoded),
        }
    }
}

/// NumPy's `cumsum`, one element at a time.
struct RunningSum {
    sum_type: SumType,
    /// `None` before the first element.
    sum: Option<Number>,
}

impl RunningSum {
    fn new(sum_type: SumType) -> Self {
        Self {
            sum_type,
            sum: None,
        }
    }

    /// Adds a difference, and returns the sum so far.
    fn add(&mut self, difference: Number) -> Number {
        let new_sum = match (self.sum_type, self.sum, difference) {
            (SumType::Integer, Some(Number::Int(sum)), Number::Int(difference)) => {
                Number::Int(sum.wrapping_add(difference))
            }
            (SumType::Float(float), Some(sum), _) => {
                Number::Float(float.round(sum.float() + difference.float()))
            }
            (SumType::Unrounded, Some(sum), _) => Number::Float(sum.float() + difference.float()),
            _ => difference,
        };
        self.sum = Some(new_sum);
        new_sum
    }
}

impl Codec for Delta {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        let mut sum = RunningSum::new(self.sum_type);
        let mut restore = |difference| Ok(sum.add(difference));
        self.types.decode(input, output, wanted.size, &mut restore)
    }

    /// Decodes as it goes, and refuses a value that would not read back. A NaN, an infinity or a
    /// difference that is too large would spoil every element after it.
    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let Conversion { decoded, encoded } = &self.types;
        let mut previous = None;
        let mut sum = RunningSum::new(self.sum_type);
        let mut largest_magnitude = 0f64;
        self.types.encode(input, output, &mut |value| {
            let difference = match previous {
                Some(previous) => cast(subtract(value, previous), decoded),
                None => value,
            };
            previous = Some(value);

            // A fill value that is far larger than the data would spoil the later elements too. So
            // it is not allowed to raise the tolerance.
            let magnitude = value.float().abs();
            if !self.fill.is(value) {
                largest_magnitude = largest_magnitude.max(magnitude);
            }

            let decoders_sum = sum.add(cast(difference, encoded));
            let read_back = cast(decoders_sum, decoded);
            let error = (read_back.float() - value.float()).abs();
            let is_only_rounded = decoded.float().is_some()
                && read_back.float().is_finite()
                && error <= TOLERANCE * largest_magnitude.max(magnitude);
            if !read_back.same(value) && !is_only_rounded {
                fail!(
                    InvalidValue,
                    "{value} would read back as {read_back}; this filter cannot store these values"
                );
            }
            Ok(difference)
        })
    }
}

#[cfg(feature = "encode")]
fn subtract(left: Number, right: Number) -> Number {
    match (left, right) {
        (Number::Int(left), Number::Int(right)) => Number::Int(left - right),
        _ => Number::Float(left.float() - right.float()),
    }
}

/// What `number` becomes when it is stored as the type `to`.
#[cfg(feature = "encode")]
fn cast(number: Number, to: &Numeric) -> Number {
    let bytes = &mut [0; 8][..to.size];
    to.store(number, bytes);
    to.load(bytes)
}
