//! Single numbers of any real type, for the codecs that do arithmetic.

use super::{DataType, Float, named, numpy};
use crate::json::{self, Value};
use crate::prelude::*;
use core::fmt;

/// The exact value of an element of a [`Numeric`] type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    /// An integer, a count of time units, or a boolean.
    Int(i128),
    /// A float of any format.
    Float(f64),
}

impl Number {
    /// The nearest float64.
    pub fn float(self) -> f64 {
        match self {
            // This goes through 64 bits if it can, as 128-bit conversions are calls in wasm.
            Self::Int(value) => match i64::try_from(value) {
                Ok(small) => small as f64,
                Err(_) => value as f64,
            },
            Self::Float(value) => value,
        }
    }

    /// Whether the two are equal, or both NaN.
    pub fn same(self, other: Self) -> bool {
        self == other || (self.float().is_nan() && other.float().is_nan())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => value.fmt(formatter),
            Self::Float(f64::INFINITY) => formatter.write_str("Infinity"),
            Self::Float(f64::NEG_INFINITY) => formatter.write_str("-Infinity"),
            Self::Float(value) if value.is_nan() => formatter.write_str("NaN"),
            Self::Float(value) => json::from_float(value).fmt(formatter),
        }
    }
}

/// An integer or float type in a given byte order. Booleans and times count as integers.
#[derive(Debug, Clone, PartialEq)]
pub struct Numeric {
    /// The type of the elements.
    pub dtype: DataType,
    /// The byte order in which elements are loaded and stored.
    pub big_endian: bool,
    /// Bytes per element: 1, 2, 4 or 8.
    pub size: usize,
}

impl Numeric {
    /// Refuses a type that is not a real number.
    pub fn new(dtype: &DataType, big_endian: bool) -> Result<Self> {
        match dtype {
            DataType::Bool
            | DataType::Int(_)
            | DataType::UInt(_)
            | DataType::Float(_)
            | DataType::DateTime(_)
            | DataType::TimeDelta(_) => Ok(Self {
                dtype: dtype.clone(),
                big_endian,
                size: dtype.size(),
            }),
            _ => fail!(
                Unsupported,
                "needs integers or floats, not {}",
                named::name(dtype)
            ),
        }
    }

    /// As [`Self::new`], in the byte order that elements have in memory.
    pub(crate) fn little_endian(dtype: &DataType) -> Result<Self> {
        Self::new(dtype, false)
    }

    /// Reads a NumPy spelling such as `"<f4"` or `"float32"`.
    pub fn parse(spelling: &Value) -> Result<Self> {
        let (dtype, big_endian) = numpy::parse(spelling)?;
        Self::new(&dtype, big_endian)
    }

    /// The format of a float type, or `None` for an integer type.
    pub fn float(&self) -> Option<Float> {
        match self.dtype {
            DataType::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The smallest and largest value of an integer type.
    pub fn range(&self) -> (i128, i128) {
        let value_count = 1i128 << (8 * self.size);
        match self.dtype {
            DataType::Bool => (0, 1),
            DataType::UInt(_) => (0, value_count - 1),
            _ => (-value_count / 2, value_count / 2 - 1),
        }
    }

    /// How many high bits of a `u64` an element leaves unused.
    fn unused_bits(&self) -> usize {
        64 - 8 * self.size
    }

    /// The bits of one element, as the low bits of the result.
    pub fn load_bits(&self, bytes: &[u8]) -> u64 {
        let bits = match *bytes {
            [byte] => byte.into(),
            [b0, b1] => u16::from_le_bytes([b0, b1]).into(),
            [b0, b1, b2, b3] => u32::from_le_bytes([b0, b1, b2, b3]).into(),
            _ => match bytes.first_chunk() {
                Some(&word) => u64::from_le_bytes(word),
                None => 0,
            },
        };
        if self.big_endian {
            bits.swap_bytes() >> self.unused_bits()
        } else {
            bits
        }
    }

    /// The inverse of [`Self::load_bits`]. Bits that the element has no room for are dropped.
    pub fn store_bits(&self, bits: u64, bytes: &mut [u8]) {
        let word = if self.big_endian {
            (bits << self.unused_bits()).to_be_bytes()
        } else {
            bits.to_le_bytes()
        };
        // A copy of a constant length compiles to one store, where any other calls `memcpy`.
        match bytes.len() {
            1 => bytes[0] = word[0],
            2 => bytes.copy_from_slice(&word[..2]),
            4 => bytes.copy_from_slice(&word[..4]),
            _ => bytes.copy_from_slice(&word),
        }
    }

    /// The value of one element.
    #[inline(never)]
    pub fn load(&self, bytes: &[u8]) -> Number {
        let bits = self.load_bits(bytes);
        match self.dtype {
            DataType::Float(float) => Number::Float(float.decode(bits)),
            DataType::Bool | DataType::UInt(_) => Number::Int(bits.into()),
            _ => {
                let unused_bits = self.unused_bits();
                let sign_extended = ((bits << unused_bits) as i64) >> unused_bits;
                Number::Int(sign_extended.into())
            }
        }
    }

    /// Stores one element as NumPy's `astype` does: floats round or truncate, and integers wrap.
    #[inline(never)]
    pub fn store(&self, number: Number, bytes: &mut [u8]) {
        let bits = match (&self.dtype, number) {
            (DataType::Float(float), _) => float.nearest(number.float()),
            (DataType::Bool, _) => (number.float() != 0.0).into(),
            (_, Number::Int(value)) => value as u64,
            (_, Number::Float(value)) if value < 0.0 => value as i64 as u64,
            (_, Number::Float(value)) => value as u64,
        };
        self.store_bits(bits, bytes);
    }

    /// Whether [`Self::store`] keeps the number, apart from rounding.
    pub fn holds(&self, number: Number) -> bool {
        if let Some(float) = self.float() {
            let value = number.float();
            return !value.is_finite() || float.round(value).is_finite();
        }
        let (min, max) = self.range();
        match number {
            Number::Int(value) => (min..=max).contains(&value),
            Number::Float(value) => value.is_finite() && (min..=max).contains(&(value as i128)),
        }
    }

    /// The error for a number that this type does not hold.
    pub fn misfit(&self, number: Number) -> Error {
        error!(
            InvalidValue,
            "{number} does not fit in {}",
            named::name(&self.dtype)
        )
    }
}
