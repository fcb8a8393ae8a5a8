//! Binary floating-point formats from 8 to 64 bits, described by one table.

use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Float(&'static Format);

#[derive(Debug, PartialEq)]
struct Format {
    name: &'static str,
    bits: u32,
    mantissa: u32,
    bias: i32,
    specials: Specials,
}

/// How a format spends its codes on values that are not finite numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Specials {
    Ieee,
    /// No infinities; all ones is NaN.
    Finite,
    /// No infinities; the code of negative zero is NaN.
    FiniteUnsignedZero,
    /// No sign, zero or infinities; all ones is NaN.
    PowersOfTwo,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    TowardsZero,
    TowardsPositive,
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

const fn format(
    name: &'static str,
    bits: u32,
    mantissa: u32,
    bias: i32,
    specials: Specials,
) -> Format {
    Format {
        name,
        bits,
        mantissa,
        bias,
        specials,
    }
}

static FORMATS: [Format; 12] = [
    format("float16", 16, 10, 15, Specials::Ieee),
    format("float32", 32, 23, 127, Specials::Ieee),
    format("float64", 64, 52, 1023, Specials::Ieee),
    format("bfloat16", 16, 7, 127, Specials::Ieee),
    format("float8_e3m4", 8, 4, 3, Specials::Ieee),
    format("float8_e4m3", 8, 3, 7, Specials::Ieee),
    format("float8_e5m2", 8, 2, 15, Specials::Ieee),
    format("float8_e4m3fn", 8, 3, 7, Specials::Finite),
    format("float8_e4m3fnuz", 8, 3, 8, Specials::FiniteUnsignedZero),
    format("float8_e4m3b11fnuz", 8, 3, 11, Specials::FiniteUnsignedZero),
    format("float8_e5m2fnuz", 8, 2, 16, Specials::FiniteUnsignedZero),
    format("float8_e8m0fnu", 8, 0, 127, Specials::PowersOfTwo),
];

impl Float {
    pub const F16: Self = Self(&FORMATS[0]);
    pub const F32: Self = Self(&FORMATS[1]);
    pub const F64: Self = Self(&FORMATS[2]);

    pub fn named(name: &str) -> Option<Self> {
        FORMATS.iter().find(|format| format.name == name).map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn size(self) -> usize {
        self.0.bits as usize / 8
    }

    pub fn mantissa_bits(self) -> u32 {
        self.0.mantissa
    }

    fn sign(self) -> u64 {
        if self.0.specials == Specials::PowersOfTwo {
            0
        } else {
            1 << (self.0.bits - 1)
        }
    }

    /// The code of the largest finite value.
    fn largest(self) -> u64 {
        match self.0.specials {
            Specials::Ieee => self.sign() - (1 << self.0.mantissa) - 1,
            Specials::Finite => 0x7e,
            Specials::FiniteUnsignedZero => 0x7f,
            Specials::PowersOfTwo => 0xfe,
        }
    }

    /// The code that the fill value `"NaN"` stands for.
    pub fn nan(self) -> u64 {
        match self.0.specials {
            Specials::Ieee => (self.largest() + 1) | 1 << (self.0.mantissa - 1),
            _ => self.largest() + 1,
        }
    }

    /// What a value beyond the range saturates to: infinity, or else the end of the range.
    pub fn saturated(self, negative: bool) -> u64 {
        match (self.0.specials, negative) {
            (Specials::PowersOfTwo, true) => 0,
            (specials, _) => {
                (self.largest() + u64::from(specials == Specials::Ieee))
                    | (self.sign() * u64::from(negative))
            }
        }
    }

    #[inline]
    pub fn decode(self, code: u64) -> f64 {
        match self.0.bits {
            64 => f64::from_bits(code),
            32 => f32::from_bits(code as u32).into(),
            _ => self.decode_narrow(code),
        }
    }

    fn decode_narrow(self, code: u64) -> f64 {
        let &Format {
            mantissa,
            bias,
            specials,
            ..
        } = self.0;
        let magnitude = code & !self.sign();
        let (exponent, fraction) = (
            (magnitude >> mantissa) as i32,
            magnitude & ((1 << mantissa) - 1),
        );
        let value = if specials == Specials::Ieee && magnitude == self.largest() + 1 {
            f64::INFINITY
        } else if magnitude > self.largest() || code == self.nan() {
            return f64::NAN;
        } else if exponent == 0 && specials != Specials::PowersOfTwo {
            libm::scalbn(fraction as f64, 1 - bias - mantissa as i32)
        } else {
            libm::scalbn(
                (fraction | 1 << mantissa) as f64,
                exponent - bias - mantissa as i32,
            )
        };
        if code == magnitude { value } else { -value }
    }

    /// The code of `value` after rounding, or `None` if it is beyond the format's range.
    pub fn encode(self, value: f64, rounding: Rounding) -> Option<u64> {
        let &Format {
            bits,
            mantissa,
            bias,
            specials,
            ..
        } = self.0;
        if bits == 64 {
            return Some(value.to_bits());
        } else if value.is_nan() {
            return Some(self.nan());
        } else if value.is_infinite() {
            return (specials == Specials::Ieee).then(|| self.saturated(value < 0.0));
        } else if bits == 32 && rounding == Rounding::NearestEven {
            return (value as f32)
                .is_finite()
                .then(|| (value as f32).to_bits().into());
        } else if specials == Specials::PowersOfTwo && value <= 0.0 {
            return None;
        }
        let smallest = i32::from(specials != Specials::PowersOfTwo) - bias;
        let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(smallest);
        let steps = rounding
            .apply(libm::scalbn(value, mantissa as i32 - exponent))
            .abs() as u64;
        // The leading one of `steps` carries into the exponent, which also makes subnormals come out right.
        let magnitude =
            ((((exponent + bias) as u64) << mantissa) + steps).saturating_sub(1 << mantissa);
        let signed =
            value.is_sign_negative() && (magnitude > 0 || specials != Specials::FiniteUnsignedZero);
        (magnitude <= self.largest()).then(|| magnitude | (self.sign() * u64::from(signed)))
    }

    /// The code nearest to `value`, overflowing as IEEE arithmetic does.
    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        match self.0.bits {
            64 => value.to_bits(),
            32 => (value as f32).to_bits().into(),
            _ => self
                .encode(value, Rounding::NearestEven)
                .unwrap_or_else(|| match self.0.specials {
                    Specials::Ieee => self.saturated(value < 0.0),
                    _ => self.nan(),
                }),
        }
    }

    /// `value` as this format holds it.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.nearest(value))
    }

    /// Converts elements of a format narrower than float32 to float32, which holds them all exactly.
    pub fn widen(self, codes: &[u8], out: &mut Buffer) -> Result<()> {
        let wide = out
            .resize((codes.len() / self.size()).saturating_mul(4))?
            .as_chunks_mut::<4>()
            .0;
        let pairs = codes.as_chunks::<2>().0;
        if self == Self::F16 {
            wide.iter_mut().zip(pairs).for_each(|(to, &from)| {
                *to = half::f16::from_le_bytes(from).to_f32().to_le_bytes()
            });
        } else if self.size() == 2 {
            wide.iter_mut()
                .zip(pairs)
                .for_each(|(to, from)| *to = [0, 0, from[0], from[1]]);
        } else {
            let table: [f32; 256] =
                core::array::from_fn(|code| self.decode_narrow(code as u64) as f32);
            wide.iter_mut()
                .zip(codes)
                .for_each(|(to, &from)| *to = table[from as usize].to_le_bytes());
        }
        Ok(())
    }

    /// Rounds values to this format, refusing any beyond its range.
    pub fn narrow(self, values: &[f64]) -> Result<Vec<u8>> {
        let mut codes = Vec::with_capacity(values.len() * self.size());
        for &value in values {
            let Some(code) = self.encode(value, Rounding::NearestEven) else {
                fail!(
                    InvalidValue,
                    "{} does not fit in {}",
                    super::Number::Float(value),
                    self.name()
                )
            };
            codes.extend_from_slice(&code.to_le_bytes()[..self.size()]);
        }
        Ok(codes)
    }
}
