//! Dates and day numbers. Day 0 is 1970-01-01, so the two calendars of real dates count as JavaScript does.

use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Calendar {
    /// Julian up to 1582-10-04, and Gregorian from the next day, 1582-10-15.
    Standard,
    ProlepticGregorian,
    Julian,
    NoLeap,
    AllLeap,
    Day360,
}

/// Year, month and day. The year before 1 is 0.
pub type Date = (i64, u8, u8);

const FIRST_GREGORIAN: Date = (1582, 10, 15);
/// In 1970 the Julian calendar was this many days behind.
const JULIAN_LAG: i64 = 13;

impl Calendar {
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name.trim().to_ascii_lowercase().as_str() {
            "standard" | "gregorian" | "" => Self::Standard,
            "proleptic_gregorian" => Self::ProlepticGregorian,
            "julian" => Self::Julian,
            "noleap" | "no_leap" | "365_day" => Self::NoLeap,
            "all_leap" | "366_day" => Self::AllLeap,
            "360_day" => Self::Day360,
            _ => fail!(Unsupported, "the calendar \"{name}\" is not supported"),
        })
    }

    /// Whether its day numbers are those of JavaScript's dates.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Standard | Self::ProlepticGregorian)
    }

    /// Whether CF numbers the year before 1 as -1 in it.
    pub(super) fn skips_year_zero(self) -> bool {
        matches!(self, Self::Standard | Self::Julian)
    }

    /// From the start of year 0.
    fn days_before(self, year: i64) -> i64 {
        let every = |years: i64| (year + years - 1).div_euclid(years);
        match self {
            Self::Standard | Self::ProlepticGregorian => {
                365 * year + every(4) - every(100) + every(400)
            }
            Self::Julian => 365 * year + every(4),
            Self::NoLeap => 365 * year,
            Self::AllLeap => 366 * year,
            Self::Day360 => 360 * year,
        }
    }

    fn month_length(self, year: i64, month: u8) -> u8 {
        match month {
            _ if self == Self::Day360 => 30,
            2 => (self.days_before(year + 1) - self.days_before(year) - 337) as u8,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    /// `None` if the calendar has no such date.
    pub fn day_number(self, date @ (year, month, day): Date) -> Option<i64> {
        if self == Self::Standard && date < FIRST_GREGORIAN {
            return Self::Julian
                .day_number(date)
                .filter(|_| date <= (1582, 10, 4))
                .map(|number| number + JULIAN_LAG);
        }
        ((1..=12).contains(&month) && (1..=self.month_length(year, month)).contains(&day)).then(
            || {
                let months: i64 = (1..month)
                    .map(|month| i64::from(self.month_length(year, month)))
                    .sum();
                self.days_before(year) - self.days_before(1970) + months + i64::from(day) - 1
            },
        )
    }

    pub fn date(self, number: i64) -> Date {
        if self == Self::Standard && Some(number) < self.day_number(FIRST_GREGORIAN) {
            return Self::Julian.date(number - JULIAN_LAG);
        }
        let days = number + self.days_before(1970);
        let mut year = (days * 400).div_euclid(self.days_before(400)) + 1;
        while self.days_before(year) > days {
            year -= 1;
        }
        let (mut month, mut rest) = (1, days - self.days_before(year));
        while rest >= self.month_length(year, month).into() {
            (month, rest) = (month + 1, rest - i64::from(self.month_length(year, month)));
        }
        (year, month, rest as u8 + 1)
    }
}
