//! Times as text: CF's units, and ISO dates of any precision.
//!
//! Instants and lengths of time are in nanoseconds. Instants count from 1970-01-01 in their own
//! calendar.

use super::Calendar;
use super::scanner::Scanner;
use crate::dtype::Number;
use crate::prelude::*;
use core::ops::Range;

pub(super) const MICROSECOND: i128 = 1000;
pub(super) const MILLISECOND: i128 = 1000 * MICROSECOND;
pub(super) const SECOND: i128 = 1000 * MILLISECOND;
pub(super) const MINUTE: i128 = 60 * SECOND;
pub(super) const HOUR: i128 = 60 * MINUTE;
pub(super) const DAY: i128 = 24 * HOUR;

/// The length of a unit, by any of its UDUNITS names. Months and years have a length only in some
/// calendars.
pub(super) fn unit_length(name: &str, calendar: Calendar) -> Option<i128> {
    let name = name.to_ascii_lowercase();
    // The `s` of a symbol such as `ms` does not make it a plural. Unicode has two characters for
    // micro: the micro sign and the Greek mu.
    let singular = name
        .strip_suffix('s')
        .filter(|stem| stem.len() > 1 && *stem != "µ" && *stem != "μ");
    Some(match (singular.unwrap_or(&name), calendar) {
        ("nanosecond" | "nanosec" | "nsec" | "ns", _) => 1,
        ("microsecond" | "microsec" | "usec" | "us" | "µs" | "μs", _) => MICROSECOND,
        ("millisecond" | "millisec" | "msec" | "ms", _) => MILLISECOND,
        ("second" | "sec" | "s", _) => SECOND,
        ("minute" | "min", _) => MINUTE,
        ("hour" | "hr" | "h", _) => HOUR,
        ("day" | "d", _) => DAY,
        ("week" | "w", _) => 7 * DAY,
        ("month", Calendar::Day360) => 30 * DAY,
        ("year", Calendar::Day360) => 360 * DAY,
        ("year" | "common_year", Calendar::NoLeap) => 365 * DAY,
        _ => return None,
    })
}

/// An instant or a duration in milliseconds, with any fraction.
pub fn milliseconds(instant: i128) -> f64 {
    let whole = Number::Int(instant.div_euclid(MILLISECOND)).float();
    let nanoseconds = instant.rem_euclid(MILLISECOND) as u32;
    whole + f64::from(nanoseconds) / MILLISECOND as f64
}

/// The instants that a date stands for: `2020-03` is all of that month.
pub fn period(text: &str, calendar: Calendar) -> Result<Range<i128>> {
    let Some(period) = parse_period(text, calendar) else {
        fail!(
            InvalidValue,
            "\"{text}\" is not a date of the calendar, such as \"2020-03-01T12:00\""
        )
    };
    Ok(period)
}

fn parse_period(text: &str, calendar: Calendar) -> Option<Range<i128>> {
    let midnight = |date| Some(i128::from(calendar.day_number(date)?) * DAY);
    let mut scanner = Scanner { rest: text.trim() };
    let date = scanner.spelled_date().or_else(|| scanner.date())?;
    let mut year = date.year;
    if year <= 0 && calendar.skips_year_zero() {
        if year == 0 {
            return None;
        }
        year += 1;
    }
    let mut start = midnight((year, date.month.unwrap_or(1), date.day.unwrap_or(1)))?;
    let end = match (date.month, date.day) {
        (_, Some(_)) => {
            let time = scanner.time_of_day()?;
            start += time.since_midnight;
            start + time.precision
        }
        (Some(month @ ..12), None) => midnight((year, month + 1, 1))?,
        _ => midnight((year + 1, 1, 1))?,
    };
    let zone_offset = scanner.zone_offset()?;
    // Other programs read the `+01:00` of `2020-03-01+01:00` as a time of day, and the `06` of
    // `2020-03 06` as a day, so neither is taken for a zone here. A zone west of UTC after a full
    // date is safe, because both readings give the same instant.
    let has_time = end - start < DAY;
    let is_ambiguous = if date.day.is_some() {
        !has_time && zone_offset > 0
    } else {
        zone_offset != 0
    };
    if is_ambiguous {
        return None;
    }
    Some(start - zone_offset..end - zone_offset)
}

/// An instant as ISO text. A time of midnight is left out, and so are zeros at the end of a
/// fraction of a second.
pub fn format(instant: i128, calendar: Calendar) -> String {
    let (mut year, month, day) = calendar.date(instant.div_euclid(DAY) as i64);
    if year <= 0 && calendar.skips_year_zero() {
        year -= 1;
    }
    let sign = if year < 0 { "-" } else { "" };
    let date = format!("{sign}{:04}-{month:02}-{day:02}", year.unsigned_abs());
    let since_midnight = instant.rem_euclid(DAY) as u64;
    if since_midnight == 0 {
        return date;
    }
    let hour = since_midnight / HOUR as u64;
    let minute = since_midnight / MINUTE as u64 % 60;
    let second = since_midnight / SECOND as u64 % 60;
    let nanoseconds = since_midnight % SECOND as u64;
    without_trailing_zeros(format!(
        "{date}T{hour:02}:{minute:02}:{second:02}.{nanoseconds:09}"
    ))
}

/// Drops the zeros at the end of a decimal fraction, and its point if no digit is left.
pub(super) fn without_trailing_zeros(mut text: String) -> String {
    while text.ends_with('0') {
        text.pop();
    }
    if text.ends_with('.') {
        text.pop();
    }
    text
}

/// What the attributes `units` and `calendar` say of a time variable's numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeUnits {
    /// The calendar that its instants are in.
    pub calendar: Calendar,
    /// The instant that 0 stands for.
    pub epoch: i128,
    /// The nanoseconds that 1 adds.
    pub step: i128,
}

impl TimeUnits {
    /// Reads text such as `days since 1970-1-1 0:0:0`.
    pub fn parse(units: &str, calendar: Calendar) -> Result<Self> {
        let Some(parsed) = parse_units(units, calendar) else {
            fail!(
                InvalidValue,
                "\"{units}\" are not units of time, such as \"days since 1970-01-01\""
            )
        };
        Ok(parsed)
    }
}

fn parse_units(text: &str, calendar: Calendar) -> Option<TimeUnits> {
    let (unit, rest) = text.trim().split_once(char::is_whitespace)?;
    let (preposition, epoch) = rest.trim_start().split_once(char::is_whitespace)?;
    let is_known = |known: &&str| preposition.eq_ignore_ascii_case(known);
    if !["since", "after", "from", "ref", "@"].iter().any(is_known) {
        return None;
    }
    Some(TimeUnits {
        calendar,
        step: unit_length(unit, calendar)?,
        epoch: parse_period(epoch, calendar)?.start,
    })
}
