//! Reads the parts of a date from text: the date itself, the time of day and the time zone.
//!
//! The syntax is ISO 8601, loosened to what UDUNITS takes. So `2020-03-01T06:00Z`,
//! `2020/3/1 6:0 UTC` and `20200301T0600` are all the same time.

use super::time::{DAY, HOUR, MINUTE, SECOND};

/// A date, as far as its text gives it.
pub(super) struct PartialDate {
    /// The year as it is written, which in some calendars skips 0.
    pub year: i64,
    pub month: Option<u8>,
    /// There is a day only if there is a month.
    pub day: Option<u8>,
}

/// A time of day, in nanoseconds.
pub(super) struct TimeOfDay {
    pub since_midnight: i128,
    /// What the last digit counts: an hour for `06`, and a minute for `06:30`.
    pub precision: i128,
}

/// Text that is being read from the front. A method returns `None` if the text is not as it should
/// be.
pub(super) struct Scanner<'a> {
    /// What has not been read yet.
    pub rest: &'a str,
}

impl Scanner<'_> {
    /// Passes over the next character if it is one of `choices`, and returns whether it was.
    fn skip(&mut self, choices: &[char]) -> bool {
        let Some(rest) = self.rest.strip_prefix(choices) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Reads an optional sign, as 1 or -1.
    fn sign(&mut self) -> i64 {
        let is_negative = self.rest.starts_with('-');
        self.skip(&['+', '-']);
        if is_negative { -1 } else { 1 }
    }

    /// How many digits come next.
    fn digits_ahead(&self) -> usize {
        self.rest.bytes().take_while(u8::is_ascii_digit).count()
    }

    /// Reads a number of one to `max_digits` digits, which must be at most 18.
    pub fn number(&mut self, max_digits: usize) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(self.digits_ahead().min(max_digits));
        self.rest = rest;
        digits.parse().ok()
    }

    /// Reads a number of one or two digits.
    fn field(&mut self) -> Option<u8> {
        Some(self.number(2)? as u8)
    }

    /// Reads a year, and the month and day if they follow. Eight digits in a row are all three.
    pub fn date(&mut self) -> Option<PartialDate> {
        const SEPARATORS: &[char] = &['-', '/'];
        let sign = self.sign();
        let is_compact = self.digits_ahead() == 8;
        let year_digits = if is_compact { 4 } else { 7 };
        let mut date = PartialDate {
            year: sign * self.number(year_digits)?,
            month: None,
            day: None,
        };
        for field in [&mut date.month, &mut date.day] {
            let has_field = is_compact || self.skip(SEPARATORS);
            if !has_field {
                break;
            }
            *field = Some(self.field()?);
        }
        Some(date)
    }

    /// Reads the time that may follow a date. Without one, the date stands for the whole day.
    pub fn time_of_day(&mut self) -> Option<TimeOfDay> {
        let mut time = TimeOfDay {
            since_midnight: 0,
            precision: DAY,
        };
        let after_separator = self.rest.trim_start_matches([' ', 'T', 't', '_']);
        if !after_separator.starts_with(|first: char| first.is_ascii_digit()) {
            return Some(time);
        }
        self.rest = after_separator;

        // Hour 24 is the end of the day, and second 60 is a leap second.
        for (unit, max_count) in [(HOUR, 24), (MINUTE, 59), (SECOND, 60)] {
            let has_colon = self.skip(&[':']);
            if !has_colon && self.digits_ahead() == 0 {
                return Some(time);
            }
            let count = self.field().filter(|&count| count <= max_count)?;
            time.since_midnight += unit * i128::from(count);
            time.precision = unit;
        }
        if self.skip(&['.', ',']) {
            // Digits beyond nanoseconds are read, and add nothing.
            while let Some(digit) = self.number(1) {
                let place_value = time.precision / 10;
                time.since_midnight += place_value * i128::from(digit);
                time.precision = place_value.max(1);
            }
        }
        Some(time)
    }

    /// Reads all the rest as a time zone, and returns the nanoseconds that it is ahead of UTC.
    pub fn zone_offset(&mut self) -> Option<i128> {
        let rest = self.rest.trim_start();
        let after_name = ["UTC", "utc", "GMT", "Z", "z"]
            .iter()
            .find_map(|name| rest.strip_prefix(name));
        self.rest = after_name.unwrap_or(rest).trim_start();
        if self.rest.is_empty() {
            return Some(0);
        }
        let sign = self.sign();
        // In `530`, only the first digit is the hour.
        let hour_digits = if self.digits_ahead() == 3 { 1 } else { 2 };
        let hours = self.number(hour_digits)?;
        let has_colon = self.skip(&[':']);
        let has_minutes = has_colon || self.digits_ahead() > 0;
        let minutes = if has_minutes { self.number(2)? } else { 0 };
        if hours >= 24 || minutes >= 60 || !self.rest.is_empty() {
            return None;
        }
        Some(i128::from(sign * (60 * hours + minutes)) * MINUTE)
    }
}
