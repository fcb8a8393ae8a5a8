//! Rounds floats to multiples of a power of two that keeps a number of decimal digits.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/quantize.html>
//! - Names: `quantize`, `numcodecs.quantize`

#[cfg(feature = "encode")]
use super::conversion::FillValue;
use super::conversion::{Conversion, TypeKeys};
use super::{Built, ChunkSpec, Codec, Context, Wanted, built, settings};
#[cfg(feature = "encode")]
use crate::dtype::Number;
use crate::json::Value;
use crate::prelude::*;

struct Quantize {
    types: Conversion,
    /// How many decimal digits are kept after the point.
    #[cfg(feature = "encode")]
    digits: i32,
    /// The fill value is not rounded, so that unwritten cells still read as it.
    #[cfg(feature = "encode")]
    fill: FillValue,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(feature = "encode")]
    let fill = FillValue::of(chunk);
    let types = Conversion::parse(config, TypeKeys::ARITHMETIC, chunk)?;
    if types.decoded.float().is_none() || types.encoded.float().is_none() {
        fail!(InvalidMetadata, "needs floating-point types");
    }
    // Every build checks this setting, although only encoding uses it.
    settings::required_number(config, "digits")?;
    chunk.traits.refuses_values |= types.encoded.size < types.decoded.size;
    built(Quantize {
        types,
        #[cfg(feature = "encode")]
        digits: settings::lenient_integer(config, "digits", 0),
        #[cfg(feature = "encode")]
        fill,
    })
}

impl Codec for Quantize {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        _: &mut Context,
    ) -> Result<()> {
        // The rounding cannot be undone, so only the type changes.
        self.types.decode(input, output, wanted.size, &mut Ok)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let fraction_bits = libm::ceil(f64::from(self.digits) * core::f64::consts::LOG2_10) as i32;
        let encoded = &self.types.encoded;
        self.types.encode(input, output, &mut |value| {
            let scaled = libm::scalbn(value.float(), fraction_bits);
            let rounded = if scaled.is_finite() && !self.fill.is(value) {
                Number::Float(libm::scalbn(libm::rint(scaled), -fraction_bits))
            } else {
                value
            };
            if encoded.holds(rounded) {
                Ok(rounded)
            } else {
                Err(encoded.misfit(value))
            }
        })
    }
}
