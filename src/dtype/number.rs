//! Single numbers of any real type, for the codecs that do arithmetic.

use super::{DataType, Float, named, numpy};
use crate::json::{self, Value};
use crate::prelude::*;
use core::fmt;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            // Through 64 bits where possible, as 128-bit conversions are library calls in wasm.
            Self::Int(value) => {
                i64::try_from(value).map_or_else(|_| value as f64, |small| small as f64)
            }
            Self::Float(value) => value,
        }
    }

    /// Equal, or both NaN.
    pub fn same(self, other: Self) -> bool {
        self == other || (self.float().is_nan() && other.float().is_nan())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) if value.is_nan() => f.write_str("NaN"),
            Self::Float(value) if value.is_infinite() => {
                f.write_str(if value > 0.0 { "Infinity" } else { "-Infinity" })
            }
            Self::Float(value) => json::from_float(value).fmt(f),
        }
    }
}

/// An integer or float type in a given byte order.
#[derive(Debug, Clone, PartialEq)]
pub struct Numeric {
    pub dtype: DataType,
    pub big_endian: bool,
    pub size: usize,
}

impl Numeric {
    pub fn new(dtype: &DataType, big_endian: bool) -> Result<Self> {
        use DataType::{Bool, DateTime, Int, TimeDelta, UInt};
        if !matches!(
            dtype,
            Bool | Int(_) | UInt(_) | DataType::Float(_) | DateTime(_) | TimeDelta(_)
        ) {
            fail!(
                Unsupported,
                "needs integers or floats, not {}",
                named::name(dtype)
            );
        }
        Ok(Self {
            dtype: dtype.clone(),
            big_endian,
            size: dtype.size(),
        })
    }

    /// From a NumPy spelling such as `"<f4"` or `"float32"`.
    pub fn parse(spelling: &Value) -> Result<Self> {
        let (dtype, big_endian) = numpy::parse(spelling)?;
        Self::new(&dtype, big_endian)
    }

    pub fn float(&self) -> Option<Float> {
        if let DataType::Float(float) = self.dtype {
            Some(float)
        } else {
            None
        }
    }

    /// The smallest and largest value of an integer type.
    pub fn range(&self) -> (i128, i128) {
        let values = 1i128 << (8 * self.size);
        match self.dtype {
            DataType::Bool => (0, 1),
            DataType::UInt(_) => (0, values - 1),
            _ => (-values / 2, values / 2 - 1),
        }
    }

    pub fn load_bits(&self, bytes: &[u8]) -> u64 {
        let bits = match *bytes {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes
                .first_chunk()
                .map_or(0, |&all| u64::from_le_bytes(all)),
        };
        if self.big_endian {
            bits.swap_bytes() >> (64 - 8 * self.size)
        } else {
            bits
        }
    }

    pub fn store_bits(&self, bits: u64, bytes: &mut [u8]) {
        let all = if self.big_endian {
            (bits << (64 - 8 * self.size)).to_be_bytes()
        } else {
            bits.to_le_bytes()
        };
        match bytes.len() {
            1 => bytes[0] = all[0],
            2 => bytes.copy_from_slice(&all[..2]),
            4 => bytes.copy_from_slice(&all[..4]),
            _ => bytes.copy_from_slice(&all),
        }
    }

    #[inline(never)]
    pub fn load(&self, bytes: &[u8]) -> Number {
        let (bits, unused) = (self.load_bits(bytes), 64 - 8 * self.size);
        match self.dtype {
            DataType::Float(float) => Number::Float(float.decode(bits)),
            DataType::Bool | DataType::UInt(_) => Number::Int(bits.into()),
            _ => Number::Int((((bits << unused) as i64) >> unused).into()),
        }
    }

    /// Stores as NumPy's `astype` does: floats round or truncate, integers wrap.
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
        let (min, max) = self.range();
        match (self.float(), number) {
            (Some(float), _) => {
                !number.float().is_finite() || float.round(number.float()).is_finite()
            }
            (None, Number::Int(value)) => (min..=max).contains(&value),
            (None, Number::Float(value)) => {
                value.is_finite() && (min..=max).contains(&(value as i128))
            }
        }
    }

    pub fn misfit(&self, number: Number) -> Error {
        error!(
            InvalidValue,
            "{number} does not fit in {}",
            named::name(&self.dtype)
        )
    }
}
