//! `delta`, `numcodecs.delta`: stores each element's difference from the one before.
//!
//! <https://numcodecs.readthedocs.io/en/stable/filter/delta.html>

use super::{conversion::Conversion, *};
use crate::dtype::Number;
use crate::json::Value;

struct Delta(Conversion, #[cfg(feature = "encode")] Option<Number>);

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(feature = "encode")]
    let fill = Conversion::fill(chunk);
    let types = Conversion::new(config, ["dtype", "astype"], chunk)?;
    chunk.traits.refuses_values |=
        types.decoded.float().is_some() || types.decoded != types.encoded;
    built(Delta(
        types,
        #[cfg(feature = "encode")]
        fill,
    ))
}

impl Delta {
    /// One step of NumPy's `cumsum`, which adds in the wider of the two types. Integers wrap when stored.
    fn add(&self, sum: Option<Number>, step: Number) -> Number {
        let floats = [self.0.decoded.float(), self.0.encoded.float()];
        match (
            sum,
            step,
            floats
                .into_iter()
                .flatten()
                .max_by_key(|float| float.size()),
        ) {
            (Some(Number::Int(sum)), Number::Int(step), None) => {
                Number::Int(sum.wrapping_add(step))
            }
            (Some(sum), _, Some(float)) => {
                let integers_need_more = floats[1].is_none() && self.0.encoded.size >= float.size();
                let total = sum.float() + step.float();
                Number::Float(if integers_need_more {
                    total
                } else {
                    float.round(total)
                })
            }
            _ => step,
        }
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
        let mut sum = None;
        self.0.decode(input, output, wanted.size, &mut |step| {
            Ok(*sum.insert(self.add(sum, step)))
        })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let Conversion { decoded, encoded } = &self.0;
        let stored_as = |numeric: &crate::dtype::Numeric, number| {
            let bytes = &mut [0; 8][..numeric.size];
            numeric.store(number, bytes);
            numeric.load(bytes)
        };
        let (mut previous, mut sum, mut largest) = (None::<Number>, None, 0f64);
        self.0.encode(input, output, &mut |value| {
            let step = match (previous.replace(value), value) {
                (None, _) => value,
                (Some(Number::Int(before)), Number::Int(now)) => {
                    stored_as(decoded, Number::Int(now - before))
                }
                (Some(before), _) => {
                    stored_as(decoded, Number::Float(value.float() - before.float()))
                }
            };
            // A NaN, an infinity or a step that is too large would spoil every element after it.
            let read_back = stored_as(
                decoded,
                *sum.insert(self.add(sum, stored_as(encoded, step))),
            );
            // So would a fill value that dwarfs the data, which is why it does not count towards their size.
            if !self.1.is_some_and(|fill| fill.same(value)) {
                largest = largest.max(value.float().abs());
            }
            let close = (read_back.float() - value.float()).abs()
                <= 0.01 * largest.max(value.float().abs());
            let rounded = decoded.float().is_some() && read_back.float().is_finite() && close;
            if !read_back.same(value) && !rounded {
                fail!(
                    InvalidValue,
                    "{value} would read back as {read_back}; this filter cannot store these values"
                );
            }
            Ok(step)
        })
    }
}
