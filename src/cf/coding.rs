//! Stored numbers to what they stand for, and back: masking, scaling and times.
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

use super::time::{MILLISECOND, without_trailing_zeros};
use super::{Kind, TimeUnits, format, milliseconds};
use crate::dtype::Number;
use crate::prelude::*;

/// Elements are decoded this many at a time, in passes that each stay in the processor's cache.
const BATCH_ELEMENTS: usize = 512;
/// NumPy's NaT, which xarray writes for a missing time if there is no fill value.
const NOT_A_TIME: [u8; 8] = i64::MIN.to_le_bytes();
/// A time in a message is clamped to this, which keeps the calendar's arithmetic from overflowing.
const MAX_SHOWN_INSTANT: i128 = 1 << 90;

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
enum Decoded {
    Missing,
    Number(Number),
    Instant(i128),
}

impl Coding {
    fn is_scaled(&self) -> bool {
        self.scale != 1.0 || self.offset != 0.0
    }

    /// Whether [`NOT_A_TIME`] means "missing".
    fn has_not_a_time(&self) -> bool {
        self.time.is_some() && self.kind == Kind::Int(8)
    }

    /// Appends floats of `size` bytes, with NaN for what is missing. Times become milliseconds
    /// since 1970.
    pub fn decode(&self, stored: &[u8], size: usize, out: &mut Vec<u8>) {
        let stored_size = self.kind.size();
        let start = out.len();
        out.resize(start + stored.len() / stored_size * size, 0);

        let mut missing = vec![0.0; self.missing.len() / stored_size];
        self.kind.load_floats(&self.missing, &mut missing);
        let mut buffer = [0.0; BATCH_ELEMENTS];
        let stored_batches = stored.chunks(BATCH_ELEMENTS * stored_size);
        let out_batches = out[start..].chunks_mut(BATCH_ELEMENTS * size);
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
    fn decode_element(&self, stored: &[u8]) -> Decoded {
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

    /// Appends the same values as `target` stores them. A value that it cannot hold is an error.
    pub fn recode(&self, stored: &[u8], target: &Self, out: &mut Vec<u8>) -> Result<()> {
        if let (Some(from), Some(to)) = (self.time, target.time)
            && from.calendar != to.calendar
            && !(from.calendar.is_real() && to.calendar.is_real())
        {
            fail!(
                InvalidValue,
                "times cannot move from one calendar to another"
            );
        }
        let elements = stored.chunks_exact(self.kind.size());
        let target_size = target.kind.size();
        let start = out.len();
        out.resize(start + elements.len() * target_size, 0);
        for (element, out) in elements.zip(out[start..].chunks_exact_mut(target_size)) {
            target.encode_element(self.decode_element(element), out)?;
        }
        Ok(())
    }

    /// Writes the stored element that stands for `value`.
    fn encode_element(&self, value: Decoded, out: &mut [u8]) -> Result<()> {
        let number = match (value, &self.time) {
            (Decoded::Missing, _) => return self.encode_missing(out),
            (Decoded::Number(number), _) => number,
            (Decoded::Instant(instant), Some(units)) => self.count_units(instant, units)?,
            (Decoded::Instant(instant), None) => Number::Float(milliseconds(instant)),
        };
        let packed = if self.is_scaled() {
            Number::Float((number.float() - self.offset) / self.scale)
        } else {
            number
        };
        let fits = self.kind.store(packed, out);
        if !fits {
            fail!(
                InvalidValue,
                "the value {} does not fit in the stored type and scaling",
                show_number(number)
            );
        }
        if self.is_scaled() && matches!(self.decode_element(out), Decoded::Missing) {
            fail!(
                InvalidValue,
                "the value {} would be stored as the fill value, and read as missing",
                show_number(number)
            );
        }
        Ok(())
    }

    /// Writes the stored element that means "missing".
    fn encode_missing(&self, out: &mut [u8]) -> Result<()> {
        if let Some(fill_value) = self.missing.get(..out.len()) {
            out.copy_from_slice(fill_value);
        } else if self.has_not_a_time() {
            out.copy_from_slice(&NOT_A_TIME);
        } else if self.kind.is_float() {
            self.kind.store(Number::Float(f64::NAN), out);
        } else {
            fail!(
                InvalidValue,
                "a value is missing, and integers cannot hold NaN; give a fillValue"
            );
        }
        Ok(())
    }

    /// How many `units` an instant is from their epoch. Plain integers cannot hold a fraction.
    fn count_units(&self, instant: i128, units: &TimeUnits) -> Result<Number> {
        let since_epoch = instant.saturating_sub(units.epoch);
        let count = since_epoch.div_euclid(units.step);
        let remainder = since_epoch.rem_euclid(units.step);
        if remainder == 0 {
            return Ok(Number::Int(count));
        }
        if self.kind.is_float() || self.is_scaled() {
            let fraction = remainder as f64 / units.step as f64;
            return Ok(Number::Float(count as f64 + fraction));
        }
        let shown_instant = instant.clamp(-MAX_SHOWN_INSTANT, MAX_SHOWN_INSTANT);
        fail!(
            InvalidValue,
            "the time {} is not a whole number of the stored units; store finer ones",
            format(shown_instant, units.calendar)
        )
    }
}

/// The nanoseconds in `count` units of `unit_length` nanoseconds.
///
/// No float is exactly a twenty-fourth, and yet so much of a day is meant to be an hour. So a time
/// that is within rounding error of a whole millisecond is taken as that millisecond.
fn nanoseconds_in(count: f64, unit_length: i128) -> i128 {
    const RELATIVE_ERROR: f64 = 4.0 * f64::EPSILON;
    const MIN_ERROR_MILLISECONDS: f64 = 1e-7;
    let milliseconds = count * (unit_length as f64 / MILLISECOND as f64);
    let whole = libm::rint(milliseconds);
    let fraction = milliseconds - whole;
    let error = (RELATIVE_ERROR * milliseconds.abs()).max(MIN_ERROR_MILLISECONDS);
    let nanoseconds = if fraction.abs() <= error {
        0.0
    } else {
        libm::rint(fraction * MILLISECOND as f64)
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

/// A number for a message, to six decimal places. It does without the standard formatters of floats
/// and of 128-bit integers, which are large.
#[cold]
fn show_number(number: Number) -> String {
    const MILLION: u128 = 1_000_000;
    let sign = if number.float() < 0.0 { "-" } else { "" };
    match number {
        Number::Int(integer) => format!("{sign}{}", show_digits(integer.unsigned_abs())),
        Number::Float(float) if float.abs() < 1e15 => {
            let millionths = libm::rint(float.abs() * MILLION as f64) as u128;
            let whole = (millionths / MILLION) as u64;
            let fraction = (millionths % MILLION) as u64;
            without_trailing_zeros(format!("{sign}{whole}.{fraction:06}"))
        }
        Number::Float(_) => "beyond 1e15".into(),
    }
}

/// The decimal digits of a number.
fn show_digits(number: u128) -> String {
    match u64::try_from(number) {
        Ok(small) => format!("{small}"),
        Err(_) => format!("{}{}", show_digits(number / 10), (number % 10) as u64),
    }
}
