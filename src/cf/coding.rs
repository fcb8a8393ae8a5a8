//! Decodes stored numbers to the values that they stand for, by masking, scaling and reading times.
//!
//! A stored number is first compared with the missing values. If it is none of them, it is
//! multiplied by the scale and the offset is added. In a time variable, the result then counts
//! units from the epoch.
//!
//! ```
//! use zarr_wasm::cf::{Coding, Kind};
//!
//! let coding =
//!     Coding { kind: Kind::UInt(1), missing: vec![255], scale: 0.5, offset: 10.0, time: None };
//! let mut bytes = Vec::new();
//! coding.decode(&[3, 255], 4, &mut bytes);
//! let (floats, _) = bytes.as_chunks();
//! assert_eq!(f32::from_le_bytes(floats[0]), 11.5);
//! assert!(f32::from_le_bytes(floats[1]).is_nan());
//! ```

use super::time::{MICROSECOND, MILLISECOND};
use super::{Kind, TimeUnits, milliseconds};
use crate::dtype::Number;
use crate::prelude::*;

/// Elements are decoded this many at a time, in passes that each stay in the processor's cache.
const BATCH_ELEMENTS: usize = 512;
/// NumPy's NaT, which xarray writes for a missing time if there is no fill value.
pub(super) const NOT_A_TIME: [u8; 8] = i64::MIN.to_le_bytes();
/// The key of a missing value, which no label has.
pub const MISSING_KEY: i128 = i128::MIN;

/// What a variable's stored numbers stand for.
#[derive(Debug, Clone, PartialEq)]
pub struct Coding {
    /// The type of the stored numbers.
    pub kind: Kind,
    /// The stored elements that mean "missing", side by side. The first is the one that is written.
    pub missing: Vec<u8>,
    /// The `scale_factor` attribute, or 1.
    pub scale: f64,
    /// The `add_offset` attribute, or 0.
    pub offset: f64,
    /// The units, if the numbers are times.
    pub time: Option<TimeUnits>,
}

/// What one stored element stands for.
#[derive(Clone, Copy)]
pub(super) enum Decoded {
    Missing,
    Number(Number),
    Instant(i128),
}

impl Coding {
    pub(super) fn is_scaled(&self) -> bool {
        self.scale != 1.0 || self.offset != 0.0
    }

    /// Whether [`NOT_A_TIME`] means "missing".
    pub(super) fn has_not_a_time(&self) -> bool {
        self.time.is_some() && self.kind == Kind::Int(8)
    }

    /// Appends floats of `size` bytes, with NaN for what is missing. Times become milliseconds
    /// since 1970.
    pub fn decode(&self, stored: &[u8], size: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + stored.len() / self.kind.size() * size, 0);
        self.decode_into(stored, size, &mut out[start..]);
    }

    /// Like [`decode`](Self::decode), into a slice of just the right length.
    pub fn decode_into(&self, stored: &[u8], size: usize, out: &mut [u8]) {
        let stored_size = self.kind.size();
        let mut missing = vec![0.0; self.missing.len() / stored_size];
        self.kind.load_floats(&self.missing, &mut missing);
        let mut buffer = [0.0; BATCH_ELEMENTS];
        let stored_batches = stored.chunks(BATCH_ELEMENTS * stored_size);
        let out_batches = out.chunks_mut(BATCH_ELEMENTS * size);
        for (stored, out) in stored_batches.zip(out_batches) {
            let values = &mut buffer[..stored.len() / stored_size];
            if self.time.is_some() {
                self.decode_times(stored, values);
            } else {
                self.decode_numbers(stored, &missing, values);
            }
            store_floats(values, size, out);
        }
    }

    /// Masks and scales a batch. `missing` holds the missing values as floats.
    fn decode_numbers(&self, stored: &[u8], missing: &[f64], values: &mut [f64]) {
        self.kind.load_floats(stored, values);
        if self.kind.fits_in_f64() {
            for &missing in missing {
                for value in values.iter_mut() {
                    *value = if *value == missing { f64::NAN } else { *value };
                }
            }
        } else {
            // Different 64-bit integers can become the same float, so their bits are compared.
            for &missing in self.missing.as_chunks().0 {
                for (value, &element) in values.iter_mut().zip(stored.as_chunks().0) {
                    let is_missing = u64::from_ne_bytes(element) == u64::from_ne_bytes(missing);
                    *value = if is_missing { f64::NAN } else { *value };
                }
            }
        }
        if self.is_scaled() {
            for value in values {
                *value = *value * self.scale + self.offset;
            }
        }
    }

    /// Decodes a batch of times to milliseconds.
    fn decode_times(&self, stored: &[u8], values: &mut [f64]) {
        for (value, element) in values.iter_mut().zip(stored.chunks_exact(self.kind.size())) {
            *value = match self.decode_element(element) {
                Decoded::Instant(instant) => milliseconds(instant),
                _ => f64::NAN,
            };
        }
    }

    /// Decodes one element, without rounding integers or times.
    pub(super) fn decode_element(&self, stored: &[u8]) -> Decoded {
        let mut number = self.kind.load(stored);
        let mut missing_values = self.missing.chunks(stored.len());
        let is_missing = missing_values.any(|missing| self.kind.load(missing) == number)
            || number.float().is_nan()
            || (self.has_not_a_time() && stored == NOT_A_TIME);
        if is_missing {
            return Decoded::Missing;
        }
        if self.is_scaled() {
            number = Number::Float(number.float() * self.scale + self.offset);
        }
        let Some(units) = &self.time else {
            return Decoded::Number(number);
        };
        let since_epoch = match number {
            Number::Int(count) => count.saturating_mul(units.step),
            Number::Float(count) if count.is_infinite() => return Decoded::Missing,
            Number::Float(count) => nanoseconds_in(count, units.step),
        };
        Decoded::Instant(units.epoch.saturating_add(since_epoch))
    }

    /// Appends each value as a little-endian `i128`: an instant, an integer, or [`MISSING_KEY`].
    /// Any other number is rounded toward zero.
    pub fn decode_keys(&self, stored: &[u8], out: &mut Vec<u8>) {
        for element in stored.chunks_exact(self.kind.size()) {
            let key = match self.decode_element(element) {
                Decoded::Missing => MISSING_KEY,
                Decoded::Instant(key) | Decoded::Number(Number::Int(key)) => key,
                Decoded::Number(Number::Float(float)) => float as i128,
            };
            out.extend_from_slice(&key.to_le_bytes());
        }
    }
}

/// How far a label may be from a value that was unpacked with this scale and offset, and still
/// match it. Some slack is needed because in floats 3 × 0.1 is not 0.3, and because the two
/// attributes are often only float32.
pub fn packing_slack(label: f64, scale: f64, offset: f64) -> f64 {
    const MAX_FRACTION_OF_SCALE: f64 = 0.01;
    let rounding_error = f64::from(f32::EPSILON) * (label.abs() + offset.abs());
    rounding_error.min(MAX_FRACTION_OF_SCALE * scale.abs())
}

/// The nanoseconds in `count` units of `unit_length` nanoseconds.
///
/// A float cannot hold 1/24 exactly, and yet 1/24 of a day is meant to be exactly an hour. So a
/// time that is within rounding error of a whole millisecond, or failing that of a whole
/// microsecond, is rounded to it.
fn nanoseconds_in(count: f64, unit_length: i128) -> i128 {
    const RELATIVE_ERROR: f64 = 2.0 * f64::EPSILON;
    const MIN_ERROR_NANOSECONDS: f64 = 0.1;
    if libm::rint(count) == count {
        return (count as i128).saturating_mul(unit_length);
    }
    let milliseconds = count * (unit_length as f64 / MILLISECOND as f64);
    let whole = libm::rint(milliseconds);
    let rest = (milliseconds - whole) * MILLISECOND as f64;
    let error = RELATIVE_ERROR * milliseconds.abs() * MILLISECOND as f64;
    let error = error.max(MIN_ERROR_NANOSECONDS);
    let in_whole_microseconds = libm::rint(rest / MICROSECOND as f64) * MICROSECOND as f64;
    let nanoseconds = if rest.abs() <= error {
        0.0
    } else if (rest - in_whole_microseconds).abs() <= error {
        in_whole_microseconds
    } else {
        libm::rint(rest)
    };
    (whole as i128)
        .saturating_mul(MILLISECOND)
        .saturating_add(nanoseconds as i128)
}

/// Writes `values` as little-endian floats of `size` bytes.
fn store_floats(values: &[f64], size: usize, out: &mut [u8]) {
    if size == size_of::<f32>() {
        for (bytes, &value) in out.as_chunks_mut().0.iter_mut().zip(values) {
            *bytes = (value as f32).to_le_bytes();
        }
    } else {
        for (bytes, &value) in out.as_chunks_mut().0.iter_mut().zip(values) {
            *bytes = value.to_le_bytes();
        }
    }
}
