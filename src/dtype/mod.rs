//! Data types, record layouts and fill values.
//!
//! In memory every element is little-endian. A variable-length element is a handle into a heap;
//! see [`crate::index::Elements`].

mod byte_order;
pub mod description;
mod element_layout;
pub mod fill;
mod float;
pub mod named;
mod number;
pub mod numpy;
mod record;

pub use byte_order::Swaps;
pub use element_layout::ElementLayout;
pub use float::{Float, Rounding};
pub use number::{Number, Numeric};
pub use record::{Field, Record};

use crate::prelude::*;

#[deprecated(note = "renamed to `ElementLayout`")]
pub type Form = ElementLayout;

/// The largest element, which keeps sums and products of sizes far from overflow.
const MAX_ELEMENT_SIZE: u64 = crate::Limits::WIDEST.element_bytes;

#[derive(Debug, Clone, PartialEq)]
pub enum DataType {
    Bool,
    /// Signed, of this many bytes.
    Int(usize),
    UInt(usize),
    Float(Float),
    Complex(Float),
    DateTime(TimeUnit),
    TimeDelta(TimeUnit),
    /// NumPy's `U`, of this many bytes (four to a character).
    Utf32(usize),
    /// NumPy's `S`: bytes padded with NULs.
    Chars(usize),
    /// NumPy's `V` and Zarr's `r*`.
    Raw(usize),
    String,
    Bytes,
    Struct(Record),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeUnit {
    pub name: &'static str,
    pub scale: u64,
}

impl TimeUnit {
    pub fn new(name: &str, scale: u64) -> Result<Self> {
        const UNITS: [&str; 14] = [
            "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic",
        ];
        match UNITS
            .iter()
            .find(|&&unit| unit == name || (unit, name) == ("us", "μs"))
        {
            // NumPy keeps the scale in a C int.
            Some(name) if (1..=i32::MAX as u64).contains(&scale) => Ok(Self { name, scale }),
            _ => fail!(InvalidMetadata, "{scale} \"{name}\" is not a unit of time"),
        }
    }
}

impl DataType {
    /// Bytes per element in memory.
    pub fn size(&self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int(size)
            | Self::UInt(size)
            | Self::Utf32(size)
            | Self::Chars(size)
            | Self::Raw(size) => *size,
            Self::Float(float) => float.size(),
            Self::Complex(float) => 2 * float.size(),
            Self::DateTime(_) | Self::TimeDelta(_) | Self::String | Self::Bytes => 8,
            Self::Struct(record) => record.size,
        }
    }

    pub fn is_variable(&self) -> bool {
        matches!(self, Self::String | Self::Bytes)
    }

    /// The float kind of a type that JavaScript sees as float32 although it is narrower.
    pub fn narrow_float(&self) -> Option<Float> {
        match self {
            Self::Float(float) | Self::Complex(float) if float.size() < 4 => Some(*float),
            _ => None,
        }
    }
}

fn element_size(bytes: u64) -> Result<usize> {
    match bytes {
        0 => fail!(
            Unsupported,
            "a data type of 0 bytes cannot be stored; give it a length"
        ),
        1..=MAX_ELEMENT_SIZE => Ok(bytes as usize),
        _ => fail!(
            LimitExceeded,
            "an element of {bytes} bytes is above the limit of {MAX_ELEMENT_SIZE}"
        ),
    }
}
