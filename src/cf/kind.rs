//! The types that CF numbers are stored as, and their little-endian bytes.
//!
//! Only the small loops here are compiled once for each type. The rest of the coding works on
//! `f64` or on [`Number`], and so is compiled once.
#![allow(clippy::unnecessary_cast, reason = "the other types need each cast")]

use crate::dtype::Number;

/// How stored bytes are read, with the size of an element. The caller applies the `_Unsigned`
/// attribute by its choice of kind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A signed integer of 1, 2, 4 or 8 bytes.
    Int(usize),
    /// An unsigned integer of 1, 2, 4 or 8 bytes.
    UInt(usize),
    /// A float of 4 or 8 bytes.
    Float(usize),
}

/// Evaluates `$body` with `$type` as a name for the kind's Rust type.
#[rustfmt::skip]
macro_rules! with_type {
    ($kind:expr, $type:ident => $body:expr) => {
        match $kind {
            Kind::Int(1) => { type $type = i8; $body }
            Kind::Int(2) => { type $type = i16; $body }
            Kind::Int(4) => { type $type = i32; $body }
            Kind::Int(_) => { type $type = i64; $body }
            Kind::UInt(1) => { type $type = u8; $body }
            Kind::UInt(2) => { type $type = u16; $body }
            Kind::UInt(4) => { type $type = u32; $body }
            Kind::UInt(_) => { type $type = u64; $body }
            Kind::Float(4) => { type $type = f32; $body }
            Kind::Float(_) => { type $type = f64; $body }
        }
    };
}

impl Kind {
    /// The size of an element in bytes.
    pub fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether an `f64` holds each of its values exactly.
    pub(super) fn fits_in_f64(self) -> bool {
        self.is_float() || self.size() < size_of::<f64>()
    }

    /// Reads one element, exactly.
    pub(super) fn load(self, bytes: &[u8]) -> Number {
        with_type!(self, T => {
            let value = T::from_le_bytes(bytes.as_chunks().0[0]);
            if self.is_float() {
                Number::Float(value as f64)
            } else {
                Number::Int(value as i128)
            }
        })
    }

    /// Reads as many elements as `floats` has room for, each as the nearest `f64`.
    #[inline(never)]
    pub(super) fn load_floats(self, bytes: &[u8], floats: &mut [f64]) {
        with_type!(self, T => {
            for (float, &element) in floats.iter_mut().zip(bytes.as_chunks().0) {
                *float = T::from_le_bytes(element) as f64;
            }
        })
    }

    /// Writes one element, and returns whether the number fits. Floats are rounded to integers as
    /// NumPy rounds them, with halves going to the even side.
    pub(super) fn store(self, number: Number, out: &mut [u8]) -> bool {
        if self.is_float() {
            return store_float(number.float(), out);
        }
        let integer = match number {
            Number::Int(integer) => integer,
            Number::Float(float) => libm::rint(float) as i128,
        };
        with_type!(self, T => {
            let value = integer as T;
            out.copy_from_slice(&value.to_le_bytes());
            value as i128 == integer
        })
    }
}

/// Writes a float of the size of `out`. It fits unless a finite value becomes infinite.
fn store_float(value: f64, out: &mut [u8]) -> bool {
    if out.len() == size_of::<f32>() {
        let narrow = value as f32;
        out.copy_from_slice(&narrow.to_le_bytes());
        narrow.is_finite() == value.is_finite()
    } else {
        out.copy_from_slice(&value.to_le_bytes());
        true
    }
}
