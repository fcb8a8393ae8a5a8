//! `bitround`, `numcodecs.bitround`: keeps the leading bits of each number. Decoding changes nothing.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/bitround>

use super::*;
use crate::json::{self, Value};

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    use crate::dtype::{DataType, Numeric};
    let keep = json::length(json::required(config, "keepbits")?, "keepbits")?.min(64) as u32;
    let numeric = match chunk.dtype {
        DataType::Complex(float) => Numeric::new(&DataType::Float(float), chunk.big_endian)?,
        _ => chunk.numeric()?,
    };
    let fill = Numeric::new(&chunk.dtype, false)
        .ok()
        .map(|own| own.load(&chunk.fill));
    built(BitRound {
        numeric,
        keep,
        fill,
    })
}

#[cfg_attr(not(feature = "encode"), expect(dead_code))]
struct BitRound {
    numeric: crate::dtype::Numeric,
    keep: u32,
    /// Left as it is, so that unwritten cells still read as the fill value.
    fill: Option<crate::dtype::Number>,
}

impl Codec for BitRound {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        output.assign(input)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        use crate::dtype::Number;
        let Self {
            numeric,
            keep,
            fill,
        } = self;
        output.assign(input)?;
        for element in output.chunks_exact_mut(numeric.size) {
            match (numeric.load(element), numeric.float()) {
                (value, _) if Some(value) == *fill => {}
                (Number::Float(value), Some(float)) if value.is_finite() => {
                    let bits = round(
                        numeric.load_bits(element).into(),
                        float.mantissa_bits().saturating_sub(*keep),
                    );
                    numeric.store_bits(bits as u64, element);
                }
                (Number::Int(value), _) => {
                    let dropped =
                        (128 - value.unsigned_abs().leading_zeros()).saturating_sub(*keep);
                    let rounded = value.signum() * round(value.abs(), dropped);
                    let fits = numeric.holds(Number::Int(rounded));
                    numeric.store(
                        Number::Int(if fits {
                            rounded
                        } else {
                            value / (1 << dropped) * (1 << dropped)
                        }),
                        element,
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn keeps_positions(&self) -> bool {
        true
    }
}

/// Clears the low `dropped` bits, rounding to nearest with ties to even.
#[cfg(feature = "encode")]
fn round(bits: i128, dropped: u32) -> i128 {
    if dropped == 0 {
        bits
    } else {
        (bits + (bits >> dropped & 1) + (1 << (dropped - 1)) - 1) >> dropped << dropped
    }
}
