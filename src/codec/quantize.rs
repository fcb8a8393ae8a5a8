//! `quantize`, `numcodecs.quantize`: rounds floats to a power of two that keeps some decimal digits.
//!
//! <https://numcodecs.readthedocs.io/en/stable/filter/quantize.html>

use super::{conversion::Conversion, *};
use crate::json::Value;

struct Quantize {
    types: Conversion,
    #[cfg(feature = "encode")]
    digits: i32,
    /// Left as it is, so that unwritten cells still read as the fill value.
    #[cfg(feature = "encode")]
    fill: Option<crate::dtype::Number>,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(feature = "encode")]
    let fill = Conversion::fill(chunk);
    let types = Conversion::new(config, ["dtype", "astype"], chunk)?;
    if types.decoded.float().is_none() || types.encoded.float().is_none() {
        fail!(InvalidMetadata, "needs floating-point types");
    }
    chunk.traits.refuses_values |= types.encoded.size < types.decoded.size;
    options::number(config, "digits")?;
    built(Quantize {
        types,
        #[cfg(feature = "encode")]
        fill,
        #[cfg(feature = "encode")]
        digits: options::setting(config, "digits", 0),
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
        self.types.decode(input, output, wanted.size, &mut Ok)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        use crate::dtype::Number;
        let bits = libm::ceil(f64::from(self.digits) * core::f64::consts::LOG2_10) as i32;
        let stored = &self.types.encoded;
        self.types.encode(input, output, &mut |value| {
            let scaled = libm::scalbn(value.float(), bits);
            let rounded = if scaled.is_finite() && Some(value) != self.fill {
                Number::Float(libm::scalbn(libm::rint(scaled), -bits))
            } else {
                value
            };
            if stored.holds(rounded) {
                Ok(rounded)
            } else {
                Err(stored.misfit(value))
            }
        })
    }
}
