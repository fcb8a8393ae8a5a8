//! Times as text: CF's units, ISO dates of any precision, and durations.
//!
//! An instant is the nanoseconds from 1970-01-01 in its own calendar.

use super::Calendar;
use crate::prelude::*;
use core::ops::Range;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// The nanoseconds in a unit, by any of its UDUNITS names. Months and years have a length only in some calendars.
fn unit(name: &str, calendar: Calendar) -> Option<i128> {
    let name = name.to_ascii_lowercase();
    let singular = name
        .strip_suffix('s')
        .filter(|stem| stem.len() > 1 && *stem != "µ" && *stem != "μ");
    Some(match (singular.unwrap_or(&name), calendar) {
        ("nanosecond" | "nanosec" | "nsec" | "ns", _) => 1,
        ("microsecond" | "microsec" | "usec" | "us" | "µs" | "μs", _) => 1000,
        ("millisecond" | "millisec" | "msec" | "ms", _) => 1_000_000,
        ("second" | "sec" | "s", _) => SECOND,
        ("minute" | "min", _) => 60 * SECOND,
        ("hour" | "hr" | "h", _) => 3600 * SECOND,
        ("day" | "d", _) => DAY,
        ("week" | "w", _) => 7 * DAY,
        ("month", Calendar::Day360) => 30 * DAY,
        ("year", Calendar::Day360) => 360 * DAY,
        ("year" | "common_year", Calendar::NoLeap) => 365 * DAY,
        _ => return None,
    })
}

pub fn milliseconds(instant: i128) -> f64 {
    crate::dtype::Number::Int(instant.div_euclid(1_000_000)).float()
        + f64::from(instant.rem_euclid(1_000_000) as u32) / 1e6
}

/// Text that is being read from the front.
struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn eat(&mut self, choices: &[char]) -> bool {
        self.0
            .strip_prefix(choices)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn sign(&mut self) -> i64 {
        let is_negative = self.0.starts_with('-');
        self.eat(&['+', '-']);
        if is_negative { -1 } else { 1 }
    }

    fn digits(&self) -> usize {
        self.0.bytes().take_while(u8::is_ascii_digit).count()
    }

    /// A number of one to `most` digits.
    fn number(&mut self, most: usize) -> Option<i64> {
        let (digits, rest) = self.0.split_at(self.digits().min(most));
        self.0 = rest;
        digits.parse().ok()
    }

    /// The fields that are given, of year, month and day. Eight digits in a row are all three.
    fn date(&mut self) -> Option<Vec<i64>> {
        let sign = self.sign();
        if self.digits() == 8 {
            return Some(vec![
                sign * self.number(4)?,
                self.number(2)?,
                self.number(2)?,
            ]);
        }
        let mut fields = vec![sign * self.number(7)?];
        while fields.len() < 3 && self.eat(&['-', '/']) {
            fields.push(self.number(2)?);
        }
        Some(fields)
    }

    /// The time of day, and the length of its last digit.
    fn time(&mut self) -> Option<(i128, i128)> {
        let (mut time, mut last) = (0, DAY);
        for (length, limit) in [(3600 * SECOND, 24), (60 * SECOND, 59), (SECOND, 60)] {
            if last < DAY && !self.eat(&[':']) && self.digits() == 0 {
                return Some((time, last));
            }
            (time, last) = (
                time + length * i128::from(self.number(2).filter(|&field| field <= limit)?),
                length,
            );
        }
        if self.eat(&['.', ',']) {
            while let Some(digit) = self.number(1) {
                time += last / 10 * i128::from(digit);
                last = (last / 10).max(1);
            }
        }
        Some((time, last))
    }

    /// How far the time zone is ahead of UTC.
    fn zone(&mut self) -> Option<i128> {
        let rest = self.0.trim_start();
        let named = ["UTC", "utc", "GMT", "Z", "z"]
            .iter()
            .find_map(|name| rest.strip_prefix(name));
        self.0 = named.unwrap_or(rest).trim_start();
        if self.0.is_empty() {
            return Some(0);
        }
        let sign = self.sign();
        let hours = self
            .number(if self.digits() == 3 { 1 } else { 2 })
            .filter(|&hours| hours < 24)?;
        let minutes = if self.eat(&[':']) || self.digits() > 0 {
            self.number(2)?
        } else {
            0
        };
        (self.0.is_empty() && minutes < 60)
            .then(|| i128::from(sign * (60 * hours + minutes)) * 60 * SECOND)
    }
}

/// The instants that a date stands for: `2020-03` is all of that month.
pub fn period(text: &str, calendar: Calendar) -> Result<Range<i128>> {
    let read = || {
        let mut scanner = Scanner(text.trim());
        let fields = scanner.date()?;
        let year = fields[0] + i64::from(fields[0] < 0 && calendar.skips_year_zero());
        let [month, day] = [1, 2].map(|at| fields.get(at).map_or(1, |&field| field as u8));
        let instant = |date| {
            calendar
                .day_number(date)
                .map(|number| i128::from(number) * DAY)
        };
        let start = instant((year, month, day))?;
        let rest = Scanner(scanner.0.trim_start_matches([' ', 'T', 't', '_']));
        let (time, length) = match fields.len() {
            3 if rest.digits() > 0 => {
                scanner = rest;
                scanner.time()?
            }
            3 => (0, DAY),
            2 if month < 12 => (0, instant((year, month + 1, 1))? - start),
            _ => (0, instant((year + 1, 1, 1))? - start),
        };
        let start = start + time - scanner.zone()?;
        Some(start..start + length)
    };
    read().ok_or_else(|| {
        error!(
            InvalidValue,
            "\"{text}\" is not a date of the calendar, such as \"2020-03-01T12:00\""
        )
    })
}

/// ISO text, as far as it is not zero.
pub fn format(instant: i128, calendar: Calendar) -> String {
    let ((year, month, day), time) = (
        calendar.date(instant.div_euclid(DAY) as i64),
        instant.rem_euclid(DAY),
    );
    let year = year - i64::from(year <= 0 && calendar.skips_year_zero());
    let date = format!(
        "{}{:04}-{month:02}-{day:02}",
        if year < 0 { "-" } else { "" },
        year.abs()
    );
    let (seconds, fraction) = ((time / SECOND) as u32, (time % SECOND) as u32);
    let clock = format!(
        "{date}T{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    );
    match (seconds, fraction) {
        (0, 0) => date,
        (_, 0) => clock,
        _ => format!("{clock}.{fraction:09}")
            .trim_end_matches('0')
            .into(),
    }
}

/// The nanoseconds in text such as `6h` or `2 days`.
pub fn duration(text: &str, calendar: Calendar) -> Result<i128> {
    let mut scanner = Scanner(text.trim());
    match (scanner.number(15), unit(scanner.0.trim(), calendar)) {
        (Some(count), Some(unit)) => Ok(i128::from(count) * unit),
        _ => fail!(
            InvalidValue,
            "\"{text}\" is not a duration, such as \"6h\" or \"2 days\""
        ),
    }
}

/// What `units` and `calendar` say of a time variable's numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeUnits {
    pub calendar: Calendar,
    /// The instant that 0 stands for, and the nanoseconds that 1 adds.
    pub epoch: i128,
    pub step: i128,
}

impl TimeUnits {
    /// From text such as `days since 1970-1-1 0:0:0`.
    pub fn parse(units: &str, calendar: Calendar) -> Result<Self> {
        let read = || {
            let (name, rest) = units.trim().split_once(char::is_whitespace)?;
            let (word, date) = rest.trim_start().split_once(char::is_whitespace)?;
            ["since", "after", "from", "ref"]
                .iter()
                .find(|known| word.eq_ignore_ascii_case(known))?;
            Some(Self {
                calendar,
                step: unit(name, calendar)?,
                epoch: period(date, calendar).ok()?.start,
            })
        };
        read().ok_or_else(|| {
            error!(
                InvalidValue,
                "\"{units}\" are not units of time, such as \"days since 1970-01-01\""
            )
        })
    }
}
