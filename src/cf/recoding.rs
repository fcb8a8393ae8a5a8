//! Converts stored values from one [`Coding`] to another, and refuses any that the target cannot
//! hold.

use super::coding::{Decoded, NOT_A_TIME};
use super::time::{MICROSECOND, without_trailing_zeros};
use super::{Coding, TimeUnits, format, milliseconds, packing_slack};
use crate::dtype::Number;
use crate::prelude::*;

/// A time in a message is clamped to this, which keeps the calendar's arithmetic from overflowing.
const MAX_SHOWN_INSTANT: i128 = 1 << 90;

impl Coding {
    /// Appends the same values as `target` stores them. A value that it cannot hold is an error.
    /// Numbers are rounded to the stored type, and times are not.
    pub fn recode(&self, stored: &[u8], target: &Self, out: &mut Vec<u8>) -> Result<()> {
        if let (Some(from), Some(to)) = (self.time, target.time)
            && !from.calendar.shares_instants_with(to.calendar)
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
            let value = self.decode_element(element);
            target.encode_element(value, out)?;
            self.check_time(value, target, out)?;
        }
        Ok(())
    }

    /// Checks that recoding has not changed any label. `stored` is in this coding, and `recoded` in
    /// `target`. A float may be rounded to a narrower float, because a look-up rounds in the same
    /// way. Any other change is an error.
    pub fn check_labels(&self, stored: &[u8], target: &Self, recoded: &[u8]) -> Result<()> {
        let elements = stored.chunks_exact(self.kind.size());
        for (element, recoded) in elements.zip(recoded.chunks_exact(target.kind.size())) {
            let value = self.decode_element(element);
            self.check_time(value, target, recoded)?;
            let Decoded::Number(label) = value else {
                continue;
            };
            if let Decoded::Number(held) = target.decode_element(recoded)
                && !self.is_same_label(label, target, held)
            {
                fail!(
                    InvalidValue,
                    "the label {} would become {}, as the stored type cannot hold such fractions \
                     or so many digits",
                    show_number(label),
                    show_number(held)
                );
            }
        }
        Ok(())
    }

    /// Whether `held`, which is what `label` reads back as from `target`, still counts as that
    /// label.
    fn is_same_label(&self, label: Number, target: &Self, held: Number) -> bool {
        match (label, held) {
            (Number::Int(_), Number::Int(_)) => label == held,
            (Number::Int(label), Number::Float(held)) if !target.is_scaled() => {
                held as i128 == label
            }
            _ if target.kind.is_float() => true,
            _ => {
                let slack_of = |coding: &Self| {
                    let slack = packing_slack(label.float(), coding.scale, coding.offset);
                    if coding.is_scaled() { slack } else { 0.0 }
                };
                (label.float() - held.float()).abs() <= slack_of(self).max(slack_of(target))
            }
        }
    }

    /// Refuses an element of `target` that reads as another time than `value`. A time that comes
    /// from a float is not exact to begin with, and may move by less than a microsecond.
    fn check_time(&self, value: Decoded, target: &Self, recoded: &[u8]) -> Result<()> {
        let (Decoded::Instant(instant), Some(units)) = (value, &target.time) else {
            return Ok(());
        };
        let is_exact = !self.kind.is_float() && !self.is_scaled();
        let least_refused = if is_exact { 1 } else { MICROSECOND as u128 };
        let outcome = match target.decode_element(recoded) {
            Decoded::Instant(held) if held.abs_diff(instant) < least_refused => return Ok(()),
            Decoded::Instant(held) => show_instant(held, units),
            _ => "the fill value".into(),
        };
        fail!(
            InvalidValue,
            "the time {} would become {outcome}, as the stored type cannot hold it",
            show_instant(instant, units)
        )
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
        fail!(
            InvalidValue,
            "the time {} is not a whole number of the stored units; \
             save the dataset with finer units in the encoding of its times",
            show_instant(instant, units)
        )
    }
}

/// A time for a message.
#[cold]
fn show_instant(instant: i128, units: &TimeUnits) -> String {
    format(
        instant.clamp(-MAX_SHOWN_INSTANT, MAX_SHOWN_INSTANT),
        units.calendar,
    )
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
