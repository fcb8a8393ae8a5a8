//! Reads the parts of a date from text: the date itself, the time of day and the time zone.
//!
//! The syntax is ISO 8601, loosened to what UDUNITS takes. So `2020-03-01T06:00Z`,
//! `2020/3/1 6:0 UTC` and `20200301T0600` are all the same time. So is `1 Mar 2020 06:00`, which
//! pandas takes.
//!
//! A run of digits is never split except in the compact forms. UDUNITS and cftime do split them,
//! and so take `01-01-2007` for the 20th of January in the year 1.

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

/// The number of the month whose English name starts with these three or more letters.
fn month_number(word: &str) -> Option<u8> {
    const NAMES: &[u8] =
        b"january february march april may june july august september october november december";
    let word = word.to_ascii_lowercase();
    let index = NAMES
        .split(|&byte| byte == b' ')
        .position(|name| name.starts_with(word.as_bytes()))?;
    (word.len() >= 3).then_some(index as u8 + 1)
}

/// Text that is being read from the front. A method returns `None` if the text is not as it should
/// be.
pub(super) struct Scanner<'a> {
    /// What has not been read yet.
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    /// Passes over the next character if it is one of `choices`, and returns whether it was.
    #[inline(never)]
    pub fn skip(&mut self, choices: &[char]) -> bool {
        let Some(rest) = self.rest.strip_prefix(choices) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Passes over all of the next characters that are among `choices`.
    #[inline(never)]
    pub fn skip_all(&mut self, choices: &[char]) {
        while self.skip(choices) {}
    }

    /// Reads an optional sign, as 1 or -1.
    pub fn sign(&mut self) -> i64 {
        let is_negative = self.rest.starts_with('-');
        self.skip(&['+', '-']);
        if is_negative { -1 } else { 1 }
    }

    /// How many digits come next.
    #[inline(never)]
    pub fn digits_ahead(&self) -> usize {
        self.rest.bytes().take_while(u8::is_ascii_digit).count()
    }

    /// Reads a number of one to `max_digits` digits, which must be at most 18.
    pub fn number(&mut self, max_digits: usize) -> Option<i64> {
        let (digits, rest) = self.rest.split_at(self.digits_ahead().min(max_digits));
        self.rest = rest;
        digits.parse().ok()
    }

    /// Reads the letters that come next, if any. All that is not ASCII counts as a letter.
    pub fn word(&mut self) -> &'a str {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
        let length = self.rest.bytes().take_while(is_letter).count();
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }

    /// Reads a number of two digits from a compact form, or else all of one or two digits.
    #[inline(never)]
    fn field(&mut self, is_compact: bool) -> Option<u8> {
        if !is_compact && self.digits_ahead() > 2 {
            return None;
        }
        Some(self.number(2)? as u8)
    }

    /// Reads a year, and the month and day if they follow. Eight digits in a row are all three, and
    /// a time of four or six digits may be joined to them.
    pub fn date(&mut self) -> Option<PartialDate> {
        const SEPARATORS: &[char] = &['-', '/'];
        let sign = self.sign();
        let digits = self.digits_ahead();
        let is_compact = matches!(digits, 8 | 12 | 14);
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
            // Fortran pads numbers with spaces, as in `2007- 1- 2`.
            self.skip(&[' ']);
            *field = Some(self.field(is_compact)?);
        }
        // `200701` could be a year, a year and a month, or a date with a short year.
        let is_ambiguous = digits > 4 && date.month.is_none();
        (!is_ambiguous).then_some(date)
    }

    /// Reads a date whose month is a word, such as `2-Jan-2007` or `January 2, 2007`, or one such
    /// as `2007.01.02` or `2007 01 02`. If there is none, nothing is read.
    pub fn spelled_date(&mut self) -> Option<PartialDate> {
        let mut ahead = Scanner { rest: self.rest };
        let mut year = None;
        let mut month = None;
        let mut day = None;
        let mut has_iso_separator = false;
        let mut has_word = false;
        for position in 0..3 {
            match ahead.digits_ahead() {
                0 if has_word && ahead.rest.is_empty() => break,
                0 if month.is_none() => {
                    month = Some(month_number(ahead.word())?);
                    has_word = true;
                }
                4 if year.is_none() => year = ahead.number(4),
                _ if position == 1 && year.is_some() && !has_iso_separator => {
                    month = Some(ahead.field(false)?);
                }
                _ if day.is_none() => day = Some(ahead.field(false)?),
                _ => return None,
            }
            // A number before a colon is an hour.
            if ahead.rest.starts_with(':') {
                return None;
            }
            if position < 2 {
                has_iso_separator |= ahead.skip(&['-', '/']);
                ahead.skip_all(&[' ', '.', ',']);
            }
        }
        // A year such as `0001` is refused, because pandas would move it into this century.
        let year = year.filter(|&year| year >= 1000)?;
        if month.is_none() || (has_iso_separator && !has_word) {
            return None;
        }
        self.rest = ahead.rest;
        Some(PartialDate { year, month, day })
    }

    /// Reads the time that may follow a date. Without one, the date stands for the whole day.
    pub fn time_of_day(&mut self) -> Option<TimeOfDay> {
        let mut time = TimeOfDay {
            since_midnight: 0,
            precision: DAY,
        };
        // cftime or pandas takes these between a date and its time as well.
        self.skip(&['-', ':', '/', ',']);
        self.skip_all(&[' ', 'T', 't', '_']);
        let is_compact = match self.digits_ahead() {
            0 => return Some(time),
            1 | 2 => false,
            4 | 6 => true,
            _ => return None,
        };

        // Hour 24 is the end of the day, and second 60 is a leap second.
        for (unit, max_count) in [(HOUR, 24), (MINUTE, 59), (SECOND, 60)] {
            let has_field = if is_compact || unit == HOUR {
                self.digits_ahead() > 0
            } else {
                self.skip(&[':'])
            };
            if !has_field {
                break;
            }
            let count = self.field(is_compact).filter(|&count| count <= max_count)?;
            time.since_midnight += unit * i128::from(count);
            time.precision = unit;
        }
        if time.since_midnight > DAY {
            return None;
        }
        if time.precision == SECOND && self.skip(&['.', ',']) {
            self.add_fraction(&mut time);
        }
        Some(time)
    }

    /// Reads a fraction of a second. As in pandas, its precision is a millisecond, a microsecond or
    /// a nanosecond, so `.5` is the same as `.500`. Digits beyond nanoseconds add nothing.
    fn add_fraction(&mut self, time: &mut TimeOfDay) {
        let mut place_value = SECOND as i64;
        let mut precision = place_value;
        while let Some(digit) = self.number(1) {
            place_value /= 10;
            time.since_midnight += i128::from(place_value * digit);
            if place_value < precision {
                precision = (precision / 1000).max(1);
            }
        }
        time.precision = precision.into();
    }

    /// Passes over text such as `Z` or ` (UTC)`, and returns whether there was any. Any other word
    /// is refused.
    fn skip_names_of_utc(&mut self) -> Option<bool> {
        let mut has_name = false;
        loop {
            self.skip_all(&[' ', '\t', '(', ')', ';']);
            match self.word().to_ascii_lowercase().as_str() {
                "" => return Some(has_name),
                "utc" | "ut" | "gmt" | "z" => has_name = true,
                _ => return None,
            }
        }
    }

    /// Reads all the rest as a time zone, and returns the nanoseconds that it is ahead of UTC.
    pub fn zone_offset(&mut self) -> Option<i128> {
        let mut names_utc = self.skip_names_of_utc()?;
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
        names_utc |= self.skip_names_of_utc()?;
        // `UTC+1` is east of Greenwich to most people, and west of it to POSIX and pandas.
        let is_ambiguous = names_utc && hours + minutes > 0;
        if hours >= 24 || minutes >= 60 || is_ambiguous || !self.rest.is_empty() {
            return None;
        }
        Some(i128::from(sign * (60 * hours + minutes)) * MINUTE)
    }
}
