//! Rounds each number to its leading bits, so that it compresses better. Decoding changes nothing.
//!
//! - Specification: <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/bitround>
//! - Names: `bitround`, `numcodecs.bitround`

use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::dtype::{DataType, Number, Numeric};
use crate::json::{self, Value};
use crate::prelude::*;

#[cfg_attr(not(feature = "encode"), expect(dead_code))]
struct BitRound {
    /// The type of an element, or of each half of a complex one.
    numeric: Numeric,
    /// How many bits are kept of a float's mantissa, or of an integer's magnitude.
    kept_bits: u32,
    /// The fill value is not rounded, so that unwritten cells still read as it.
    fill: Option<Number>,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let keepbits = json::length(json::required(config, "keepbits")?, "keepbits")?;
    let numeric = match chunk.dtype {
        DataType::Complex(float) => Numeric::new(&DataType::Float(float), chunk.big_endian)?,
        _ => chunk.numeric()?,
    };
    built(BitRound {
        numeric,
        kept_bits: keepbits.min(u64::BITS.into()) as u32,
        fill: chunk.fill_number(),
    })
}

impl Codec for BitRound {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        output.assign(input)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let numeric = &self.numeric;
        output.assign(input)?;
        for element in output.chunks_exact_mut(numeric.size) {
            let value = numeric.load(element);
            if Some(value) == self.fill {
                continue;
            }
            match (value, numeric.float()) {
                (Number::Float(value), Some(float)) if value.is_finite() => {
                    let dropped_bits = float.mantissa_bits().saturating_sub(self.kept_bits);
                    let rounded = round_off_bits(numeric.load_bits(element).into(), dropped_bits);
                    numeric.store_bits(rounded as u64, element);
                }
                (Number::Int(value), _) => numeric.store(self.round_integer(value), element),
                // NaNs and infinities stay as they are.
                _ => {}
            }
        }
        Ok(())
    }

    fn keeps_positions(&self) -> bool {
        true
    }
}

#[cfg(feature = "encode")]
impl BitRound {
    /// Rounds to nearest, or towards zero if the type cannot hold the nearest.
    fn round_integer(&self, value: i128) -> Number {
        let significant_bits = u128::BITS - value.unsigned_abs().leading_zeros();
        let dropped_bits = significant_bits.saturating_sub(self.kept_bits);
        let nearest = Number::Int(value.signum() * round_off_bits(value.abs(), dropped_bits));
        if self.numeric.holds(nearest) {
            return nearest;
        }
        let step = 1 << dropped_bits;
        Number::Int(value / step * step)
    }
}

/// Clears the low `dropped_bits` bits, rounding to nearest with ties to even.
#[cfg(feature = "encode")]
fn round_off_bits(bits: i128, dropped_bits: u32) -> i128 {
    if dropped_bits == 0 {
        return bits;
    }
    let last_kept_bit = (bits >> dropped_bits) & 1;
    let just_under_half = (1 << (dropped_bits - 1)) - 1;
    let kept = (bits + just_under_half + last_kept_bit) >> dropped_bits;
    kept << dropped_bits
}
