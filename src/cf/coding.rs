//! Stored numbers to what they stand for, and back: masking, scaling and times.

use super::{TimeUnits, format, milliseconds};
use crate::dtype::Number;
use crate::prelude::*;

const NANOSECONDS_PER_MS: f64 = 1e6;

/// How the stored bytes are read. `_Unsigned` is the caller's choice of kind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Int(usize),
    UInt(usize),
    Float(usize),
}

/// Runs `$body` with `$type` as the kind's Rust type.
macro_rules! typed {
    ($kind:expr, $type:ident => $body:expr) => {
        typed!($kind, $type => $body; Int(1) i8, Int(2) i16, Int(4) i32, Int(_) i64, UInt(1) u8, UInt(2) u16,
            UInt(4) u32, UInt(_) u64, Float(4) f32, Float(_) f64)
    };
    ($kind:expr, $type:ident => $body:expr; $($name:ident($size:pat) $rust:ty),*) => {
        match $kind {
            $(Kind::$name($size) => {
                type $type = $rust;
                $body
            })*
        }
    };
}

impl Kind {
    pub fn size(self) -> usize {
        typed!(self, T => size_of::<T>())
    }

    fn load(self, bytes: &[u8]) -> Number {
        typed!(self, T => {
            let value = T::from_le_bytes(bytes.as_chunks().0[0]);
            #[allow(clippy::unnecessary_cast, reason = "needed for all the other types")]
            if let Self::Float(_) = self { Number::Float(value as f64) } else { Number::Int(value as i128) }
        })
    }

    /// False if it does not fit. Floats are rounded to integers as NumPy does.
    fn store(self, number: Number, out: &mut [u8]) -> bool {
        let (float, is_float) = (number.float(), matches!(self, Self::Float(_)));
        let whole = match number {
            Number::Int(whole) => whole,
            _ if is_float => 0,
            _ => libm::rint(float) as i128,
        };
        #[allow(clippy::unnecessary_cast, reason = "needed for all the other types")]
        let fits = typed!(self, T => {
            let value = if is_float { float as T } else { whole as T };
            out.copy_from_slice(&value.to_le_bytes());
            if is_float { (value as f64).is_finite() == float.is_finite() } else { value as i128 == whole }
        });
        fits
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Coding {
    pub kind: Kind,
    /// The stored elements that mean "missing", side by side. The first is the one that is written.
    pub missing: Vec<u8>,
    pub scale: f64,
    pub offset: f64,
    pub time: Option<TimeUnits>,
}

enum Meaning {
    Missing,
    Plain(Number),
    Instant(i128),
}

impl Coding {
    fn is_scaled(&self) -> bool {
        (self.scale, self.offset) != (1.0, 0.0)
    }

    /// NumPy's NaT, which xarray writes for a missing time if there is no fill value.
    fn not_a_time(&self) -> Option<[u8; 8]> {
        (self.time.is_some() && self.kind == Kind::Int(8)).then_some(i64::MIN.to_le_bytes())
    }

    fn meaning(&self, stored: &[u8]) -> Meaning {
        let mut number = self.kind.load(stored);
        let is_listed = self
            .missing
            .chunks(stored.len())
            .any(|missing| self.kind.load(missing) == number);
        if is_listed
            || number.float().is_nan()
            || self.not_a_time().is_some_and(|missing| missing == stored)
        {
            return Meaning::Missing;
        } else if self.is_scaled() {
            number = Number::Float(number.float() * self.scale + self.offset);
        }
        let Some(TimeUnits { epoch, step, .. }) = self.time else {
            return Meaning::Plain(number);
        };
        let since = match number {
            Number::Int(count) => count.saturating_mul(step),
            Number::Float(count) if count.is_infinite() => return Meaning::Missing,
            Number::Float(count) => {
                // A twenty-fourth of a day is no float, and is meant to be an hour all the same.
                let ms = count * (step as f64 / NANOSECONDS_PER_MS);
                let (whole, error) = (libm::rint(ms), (4.0 * f64::EPSILON * ms.abs()).max(1e-7));
                let fraction = if (ms - whole).abs() <= error {
                    0.0
                } else {
                    libm::rint((ms - whole) * NANOSECONDS_PER_MS)
                };
                (whole as i128)
                    .saturating_mul(1_000_000)
                    .saturating_add(fraction as i128)
            }
        };
        Meaning::Instant(epoch.saturating_add(since))
    }

    /// Appends floats of `size` bytes, with NaN for what is missing. Times are milliseconds since 1970.
    pub fn decode(&self, stored: &[u8], size: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + stored.len() / self.kind.size() * size, 0);
        let out = &mut out[start..];
        if self.time.is_some() {
            let values =
                stored
                    .chunks_exact(self.kind.size())
                    .map(|element| match self.meaning(element) {
                        Meaning::Instant(instant) => milliseconds(instant),
                        _ => f64::NAN,
                    });
            return put(values, size, out);
        }
        let (scale, offset) = (
            self.scale,
            if self.is_scaled() { self.offset } else { -0.0 },
        );
        #[allow(clippy::unnecessary_cast, reason = "needed for all the other types")]
        {
            typed!(self.kind, T => {
                let missing: Vec<T> = self.missing.as_chunks().0.iter().map(|&bytes| T::from_le_bytes(bytes)).collect();
                let numbers = stored.as_chunks().0.iter().map(|&bytes| T::from_le_bytes(bytes));
                let is_missing = |number: T| missing.iter().fold(false, |found, &one| found | (one == number));
                put(numbers.map(|number| if is_missing(number) { f64::NAN } else { number as f64 * scale + offset }), size, out)
            })
        }
    }

    fn count_of(
        &self,
        instant: i128,
        TimeUnits {
            epoch,
            step,
            calendar,
        }: TimeUnits,
    ) -> Result<Number> {
        let since = instant.saturating_sub(epoch);
        match (since.div_euclid(step), since.rem_euclid(step)) {
            (count, 0) => Ok(Number::Int(count)),
            (count, rest) if matches!(self.kind, Kind::Float(_)) || self.is_scaled() => {
                Ok(Number::Float(count as f64 + rest as f64 / step as f64))
            }
            _ => {
                let time = format(instant.clamp(-(1 << 90), 1 << 90), calendar);
                fail!(
                    InvalidValue,
                    "the time {time} is not a whole number of the stored units; store finer ones"
                )
            }
        }
    }

    fn store(&self, meaning: Meaning, out: &mut [u8]) -> Result<()> {
        let number = match (meaning, self.time) {
            (Meaning::Plain(number), _) => number,
            (Meaning::Instant(instant), Some(units)) => self.count_of(instant, units)?,
            (Meaning::Instant(instant), None) => Number::Float(milliseconds(instant)),
            (Meaning::Missing, _) => {
                match (self.missing.get(..out.len()), self.not_a_time(), self.kind) {
                    (Some(missing), ..) => out.copy_from_slice(missing),
                    (_, Some(missing), _) => out.copy_from_slice(&missing),
                    (.., Kind::Float(_)) => _ = self.kind.store(Number::Float(f64::NAN), out),
                    _ => fail!(
                        InvalidValue,
                        "a value is missing, and integers cannot hold NaN; give a fillValue"
                    ),
                }
                return Ok(());
            }
        };
        let packed = if self.is_scaled() {
            Number::Float((number.float() - self.offset) / self.scale)
        } else {
            number
        };
        if !self.kind.store(packed, out) {
            fail!(
                InvalidValue,
                "the value {} does not fit in the stored type and scaling",
                shown(number)
            );
        } else if self.is_scaled() && matches!(self.meaning(out), Meaning::Missing) {
            fail!(
                InvalidValue,
                "the value {} would be stored as the fill value, and read as missing",
                shown(number)
            );
        }
        Ok(())
    }

    /// Appends the same values as `target` stores them. What it cannot hold is an error.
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
        let (start, size) = (out.len(), target.kind.size());
        out.resize(start + stored.len() / self.kind.size() * size, 0);
        let mut pairs = stored
            .chunks_exact(self.kind.size())
            .zip(out[start..].chunks_exact_mut(size));
        pairs.try_for_each(|(element, out)| target.store(self.meaning(element), out))
    }
}

/// Without the float formatter, which is large.
fn shown(number: Number) -> String {
    match number {
        Number::Int(whole) => whole.to_string(),
        Number::Float(value) if value.abs() < 1e15 => {
            let millionths = libm::rint(value.abs() * 1e6) as u128;
            let text = format!(
                "{}{}.{:06}",
                if value < 0.0 { "-" } else { "" },
                millionths / 1_000_000,
                millionths % 1_000_000
            );
            text.trim_end_matches('0').trim_end_matches('.').into()
        }
        Number::Float(_) => "beyond 1e15".into(),
    }
}

fn put(values: impl Iterator<Item = f64>, size: usize, out: &mut [u8]) {
    if size == 4 {
        out.as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(out, value)| *out = (value as f32).to_le_bytes());
    } else {
        out.as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(out, value)| *out = value.to_le_bytes());
    }
}
