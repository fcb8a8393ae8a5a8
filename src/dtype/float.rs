//! Binary floating-point formats from 8 to 64 bits, described by one table.
//!
//! A *code* is the bit pattern of a value, held in the low bits of a `u64`. Its *magnitude* is the
//! code without the sign bit.

use super::Number;
use crate::prelude::*;

/// A floating-point format, such as `float32` or `float8_e4m3fn`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Float(&'static Format);

#[derive(Debug, PartialEq)]
struct Format {
    name: &'static str,
    bits: u32,
    /// The bits of the fraction, not counting the implicit leading one.
    mantissa_bits: u32,
    /// What is added to an exponent to store it.
    bias: i32,
    specials: Specials,
}

impl Format {
    const fn new(
        name: &'static str,
        bits: u32,
        mantissa_bits: u32,
        bias: i32,
        specials: Specials,
    ) -> Self {
        Self {
            name,
            bits,
            mantissa_bits,
            bias,
            specials,
        }
    }
}

/// Which codes of a format stand for values that are not finite numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Specials {
    /// The largest exponent holds the infinities and the NaNs.
    Ieee,
    /// There are no infinities, and a magnitude of all ones is NaN.
    Finite,
    /// There are no infinities, and the code of negative zero is NaN.
    FiniteUnsignedZero,
    /// There is no sign, zero or infinity, and all ones is NaN.
    PowersOfTwo,
}

/// The columns are the name, bits, mantissa bits, bias and special values.
static FORMATS: [Format; 12] = [
    Format::new("float16", 16, 10, 15, Specials::Ieee),
    Format::new("float32", 32, 23, 127, Specials::Ieee),
    Format::new("float64", 64, 52, 1023, Specials::Ieee),
    Format::new("bfloat16", 16, 7, 127, Specials::Ieee),
    Format::new("float8_e3m4", 8, 4, 3, Specials::Ieee),
    Format::new("float8_e4m3", 8, 3, 7, Specials::Ieee),
    Format::new("float8_e5m2", 8, 2, 15, Specials::Ieee),
    Format::new("float8_e4m3fn", 8, 3, 7, Specials::Finite),
    Format::new("float8_e4m3fnuz", 8, 3, 8, Specials::FiniteUnsignedZero),
    Format::new("float8_e4m3b11fnuz", 8, 3, 11, Specials::FiniteUnsignedZero),
    Format::new("float8_e5m2fnuz", 8, 2, 16, Specials::FiniteUnsignedZero),
    Format::new("float8_e8m0fnu", 8, 0, 127, Specials::PowersOfTwo),
];

/// Which neighbour is taken for a value that lies between two.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rounding {
    /// The nearer, and in a tie the even one.
    NearestEven,
    /// The nearer, and in a tie the one further from zero.
    NearestAway,
    /// The one closer to zero.
    TowardsZero,
    /// The greater.
    TowardsPositive,
    /// The lesser.
    TowardsNegative,
}

impl Rounding {
    /// Rounds to a whole number.
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => libm::rint(value),
            Self::NearestAway => libm::round(value),
            Self::TowardsZero => libm::trunc(value),
            Self::TowardsPositive => libm::ceil(value),
            Self::TowardsNegative => libm::floor(value),
        }
    }
}

impl Float {
    /// IEEE 754 half precision.
    pub const F16: Self = Self(&FORMATS[0]);
    /// IEEE 754 single precision.
    pub const F32: Self = Self(&FORMATS[1]);
    /// IEEE 754 double precision.
    pub const F64: Self = Self(&FORMATS[2]);

    /// The format that has this name in Zarr v3.
    pub fn named(name: &str) -> Option<Self> {
        FORMATS.iter().find(|format| format.name == name).map(Self)
    }

    /// The format's name in Zarr v3.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Bytes per value.
    pub fn size(self) -> usize {
        self.0.bits as usize / 8
    }

    /// The bits of the fraction, not counting the implicit leading one.
    pub fn mantissa_bits(self) -> u32 {
        self.0.mantissa_bits
    }

    /// Whether the format is narrower than float32.
    pub(super) fn is_narrow(self) -> bool {
        self.0.bits < 32
    }

    fn has_infinities(self) -> bool {
        self.0.specials == Specials::Ieee
    }

    /// Whether a stored exponent of 0 stands for zero and the subnormal numbers.
    fn has_subnormals(self) -> bool {
        self.0.specials != Specials::PowersOfTwo
    }

    /// The mask of the sign bit, or 0 if there is none.
    fn sign_bit(self) -> u64 {
        match self.0.specials {
            Specials::PowersOfTwo => 0,
            _ => 1 << (self.0.bits - 1),
        }
    }

    /// The bit just above the fraction: the place of the implicit leading one.
    fn leading_one(self) -> u64 {
        1 << self.0.mantissa_bits
    }

    fn with_sign(self, magnitude: u64, negative: bool) -> u64 {
        magnitude | (self.sign_bit() * u64::from(negative))
    }

    /// The code of the largest finite value. Where there is an infinity, it is the next code.
    fn largest_finite(self) -> u64 {
        match self.0.specials {
            Specials::Ieee => self.sign_bit() - self.leading_one() - 1,
            // Only 8-bit formats are of these kinds.
            Specials::Finite => 0x7e,
            Specials::FiniteUnsignedZero => 0x7f,
            Specials::PowersOfTwo => 0xfe,
        }
    }

    /// The code that the fill value `"NaN"` stands for.
    pub fn nan(self) -> u64 {
        let first_special = self.largest_finite() + 1;
        if self.has_infinities() {
            let quiet_bit = self.leading_one() >> 1;
            first_special | quiet_bit
        } else {
            first_special
        }
    }

    /// What a value beyond the range saturates to: infinity, or else the end of the range.
    pub fn saturated(self, negative: bool) -> u64 {
        match self.0.specials {
            Specials::PowersOfTwo if negative => 0,
            Specials::Ieee => self.with_sign(self.largest_finite() + 1, negative),
            _ => self.with_sign(self.largest_finite(), negative),
        }
    }

    /// The value of a code.
    #[inline]
    pub fn decode(self, code: u64) -> f64 {
        match self.0.bits {
            64 => f64::from_bits(code),
            32 => f32::from_bits(code as u32).into(),
            _ => self.decode_narrow(code),
        }
    }

    fn decode_narrow(self, code: u64) -> f64 {
        let magnitude = code & !self.sign_bit();
        let absolute = if self.has_infinities() && magnitude == self.largest_finite() + 1 {
            f64::INFINITY
        } else if magnitude > self.largest_finite() || code == self.nan() {
            return f64::NAN;
        } else {
            self.decode_finite(magnitude)
        };
        let is_negative = code != magnitude;
        if is_negative { -absolute } else { absolute }
    }

    fn decode_finite(self, magnitude: u64) -> f64 {
        let stored_exponent = (magnitude >> self.0.mantissa_bits) as i32;
        let fraction = magnitude & (self.leading_one() - 1);
        // The significand is taken as a whole number, so the exponent is lower by its bits.
        let exponent_offset = self.0.bias + self.0.mantissa_bits as i32;
        if stored_exponent == 0 && self.has_subnormals() {
            libm::scalbn(fraction as f64, 1 - exponent_offset)
        } else {
            let significand = self.leading_one() | fraction;
            libm::scalbn(significand as f64, stored_exponent - exponent_offset)
        }
    }

    /// The code of `value` after rounding, or `None` if it is beyond the format's range.
    pub fn encode(self, value: f64, rounding: Rounding) -> Option<u64> {
        if self.0.bits == 64 {
            return Some(value.to_bits());
        }
        if value.is_nan() {
            return Some(self.nan());
        }
        if value.is_infinite() {
            return self.has_infinities().then(|| self.saturated(value < 0.0));
        }
        if self.0.bits == 32 && rounding == Rounding::NearestEven {
            let single = value as f32;
            return single.is_finite().then(|| single.to_bits().into());
        }
        if self.0.specials == Specials::PowersOfTwo && value <= 0.0 {
            return None;
        }
        let magnitude = self.rounded_magnitude(value, rounding);
        if magnitude > self.largest_finite() {
            return None;
        }
        let is_unsigned_zero = magnitude == 0 && self.0.specials == Specials::FiniteUnsignedZero;
        Some(self.with_sign(magnitude, value.is_sign_negative() && !is_unsigned_zero))
    }

    /// The magnitude that a finite value rounds to, which may be above the largest finite one.
    fn rounded_magnitude(self, value: f64, rounding: Rounding) -> u64 {
        let mantissa_bits = self.0.mantissa_bits;
        let min_exponent = i32::from(self.has_subnormals()) - self.0.bias;
        let exponent = binary_exponent(value).max(min_exponent);
        let scaled = libm::scalbn(value, mantissa_bits as i32 - exponent);
        let significand = rounding.apply(scaled).abs() as u64;
        let exponent_field = ((exponent + self.0.bias) as u64) << mantissa_bits;
        // Adding the significand and taking away its leading one lets a value that rounded up
        // carry into the exponent. A subnormal has no leading one, so it borrows, which is right.
        (exponent_field + significand).saturating_sub(self.leading_one())
    }

    /// The code nearest to `value`. Overflow gives infinity, or NaN in a format that has none.
    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        match self.0.bits {
            64 => value.to_bits(),
            32 => (value as f32).to_bits().into(),
            _ => match self.encode(value, Rounding::NearestEven) {
                Some(code) => code,
                None if self.has_infinities() => self.saturated(value < 0.0),
                None => self.nan(),
            },
        }
    }

    /// `value` as this format holds it.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.nearest(value))
    }

    /// Converts elements of a format narrower than float32 to float32, which holds them exactly.
    pub fn widen(self, codes: &[u8], output: &mut Buffer) -> Result<()> {
        let count = codes.len() / self.size();
        let output = output.resize(count.saturating_mul(size_of::<f32>()))?;
        let (singles, _) = output.as_chunks_mut::<4>();
        let (two_byte_codes, _) = codes.as_chunks::<2>();
        if self == Self::F16 {
            for (single, &code) in singles.iter_mut().zip(two_byte_codes) {
                *single = half::f16::from_le_bytes(code).to_f32().to_le_bytes();
            }
        } else if self.size() == 2 {
            // A bfloat16 is the upper half of a float32.
            for (single, &[low, high]) in singles.iter_mut().zip(two_byte_codes) {
                *single = [0, 0, low, high];
            }
        } else {
            let table: [f32; 256] =
                core::array::from_fn(|code| self.decode_narrow(code as u64) as f32);
            for (single, &code) in singles.iter_mut().zip(codes) {
                *single = table[code as usize].to_le_bytes();
            }
        }
        Ok(())
    }

    /// Rounds values to packed elements of this format, refusing any beyond its range.
    pub fn narrow(self, values: &[f64]) -> Result<Vec<u8>> {
        let mut codes = Vec::with_capacity(values.len() * self.size());
        for &value in values {
            let Some(code) = self.encode(value, Rounding::NearestEven) else {
                fail!(
                    InvalidValue,
                    "{} does not fit in {}",
                    Number::Float(value),
                    self.name()
                )
            };
            codes.extend_from_slice(&code.to_le_bytes()[..self.size()]);
        }
        Ok(codes)
    }
}

/// The exponent that is stored in a float64, without its bias.
fn binary_exponent(value: f64) -> i32 {
    const MANTISSA_BITS: u32 = 52;
    const EXPONENT_MASK: u64 = 0x7ff;
    const BIAS: i32 = 1023;
    ((value.to_bits() >> MANTISSA_BITS) & EXPONENT_MASK) as i32 - BIAS
}
