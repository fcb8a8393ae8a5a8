//! Data types, record layouts and fill values.
//!
//! In memory every element is little-endian. A variable-length element is a handle into a heap;
//! see [`crate::index::Elements`].
//!
//! A type has three spellings, each with a module: [`named`] for v3, [`numpy`] for v2, and
//! [`description`] for the JavaScript API.

mod byte_order;
pub mod description;
mod element_layout;
pub mod fill;
mod float;
pub mod named;
mod number;
pub mod numpy;
mod promotion;
mod record;

pub use byte_order::Swaps;
pub use element_layout::ElementLayout;
pub use float::{Float, Rounding};
pub use number::{Number, Numeric};
pub use promotion::promote;
pub use record::{Field, Record};

use crate::prelude::*;

/// A deprecated name of [`ElementLayout`].
#[deprecated(note = "renamed to `ElementLayout`")]
pub type Form = ElementLayout;

/// The largest element, which keeps sums and products of sizes far from overflow.
const MAX_ELEMENT_SIZE: u64 = crate::Limits::WIDEST.element_bytes;

/// The bytes that each character of a [`DataType::Utf32`] takes.
const UTF32_CHAR_SIZE: usize = 4;

/// The type of an array's elements, whichever format and byte order they are stored in.
#[derive(Debug, Clone, PartialEq)]
pub enum DataType {
    /// One byte, which is 0 for false.
    Bool,
    /// A signed integer of this many bytes.
    Int(usize),
    /// An unsigned integer of this many bytes.
    UInt(usize),
    /// A real number.
    Float(Float),
    /// A real part followed by an imaginary part.
    Complex(Float),
    /// NumPy's `datetime64`: a 64-bit count of units since 1970.
    DateTime(TimeUnit),
    /// NumPy's `timedelta64`: a 64-bit count of units.
    TimeDelta(TimeUnit),
    /// NumPy's `U`, of this many bytes (four to a character).
    Utf32(usize),
    /// NumPy's `S`: this many bytes, padded with NULs.
    Chars(usize),
    /// NumPy's `V` and Zarr's `r*`: this many opaque bytes.
    Raw(usize),
    /// UTF-8 text of any length.
    String,
    /// Bytes of any length.
    Bytes,
    /// A record of named fields.
    Struct(Record),
}

impl DataType {
    /// Bytes per element in memory. For a variable-length type, this is the size of a handle.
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

    /// Whether elements differ in length.
    pub fn is_variable(&self) -> bool {
        matches!(self, Self::String | Self::Bytes)
    }

    /// Whether this is a `datetime64` or a `timedelta64`.
    pub(crate) fn is_time(&self) -> bool {
        matches!(self, Self::DateTime(_) | Self::TimeDelta(_))
    }

    /// The float format of a type that JavaScript sees as float32 although it is narrower.
    pub fn narrow_float(&self) -> Option<Float> {
        match self {
            Self::Float(float) | Self::Complex(float) if float.is_narrow() => Some(*float),
            _ => None,
        }
    }
}

/// What a `datetime64` or `timedelta64` counts, such as steps of 10 `ms`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeUnit {
    /// NumPy's code for the base unit, from `Y` to `as`, or `generic`.
    pub name: &'static str,
    /// How many base units make one step.
    pub scale: u64,
}

impl TimeUnit {
    /// Checks a unit and its scale. `μs` is accepted for `us`.
    pub fn new(name: &str, scale: u64) -> Result<Self> {
        const UNITS: [&str; 14] = [
            "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic",
        ];
        /// NumPy keeps the scale in a C int.
        const MAX_SCALE: u64 = i32::MAX as u64;

        let ascii_name = if name == "μs" { "us" } else { name };
        match UNITS.iter().find(|&&unit| unit == ascii_name) {
            Some(name) if (1..=MAX_SCALE).contains(&scale) => Ok(Self { name, scale }),
            _ => fail!(InvalidMetadata, "{scale} \"{name}\" is not a unit of time"),
        }
    }
}

/// Refuses a size of 0, or one above [`MAX_ELEMENT_SIZE`].
fn checked_element_size(bytes: u64) -> Result<usize> {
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
