//! Dates and day numbers.
//!
//! Day 0 is 1970-01-01 in each calendar, so the two calendars of real dates count as JavaScript
//! does. 1971-01-01 is day 365 in most calendars, and day 360 in that of 360 days.

use crate::prelude::*;

/// A CF calendar.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Calendar {
    /// Julian up to 1582-10-04, and Gregorian from the next day, 1582-10-15.
    Standard,
    /// Gregorian, also before 1582.
    ProlepticGregorian,
    /// Every fourth year is a leap year.
    Julian,
    /// Every year has 365 days.
    NoLeap,
    /// Every year has 366 days.
    AllLeap,
    /// Every month has 30 days.
    Day360,
}

/// Year, month and day. The year before 1 is 0.
pub type Date = (i64, u8, u8);

const LAST_JULIAN_DATE: Date = (1582, 10, 4);
const FIRST_GREGORIAN_DATE: Date = (1582, 10, 15);
/// The year that starts with day 0.
const EPOCH_YEAR: i64 = 1970;
/// In 1970 the Julian calendar was this many days behind.
const JULIAN_LAG_DAYS: i64 = 13;
/// Every calendar repeats its leap years after this many years.
const CYCLE_YEARS: i64 = 400;
/// The days in the eleven months other than February.
const DAYS_OUTSIDE_FEBRUARY: i64 = 337;

impl Calendar {
    /// Reads a variable's `calendar` attribute. An empty name is the standard calendar.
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

    /// Whether an instant means the same in both calendars. The two calendars of real dates name
    /// old days differently, but count them alike.
    #[inline]
    pub(crate) fn shares_instants_with(self, other: Self) -> bool {
        self == other || (self.is_real() && other.is_real())
    }

    /// Whether CF numbers the year before 1 as -1 in it.
    pub(super) fn skips_year_zero(self) -> bool {
        matches!(self, Self::Standard | Self::Julian)
    }

    /// The days from the start of year 0 to that of `year`. The standard calendar counts as
    /// Gregorian here, and the callers deal with its Julian dates.
    fn days_before_year(self, year: i64) -> i64 {
        let multiples_of = |period: i64| (year + period - 1).div_euclid(period);
        match self {
            Self::Standard | Self::ProlepticGregorian => {
                365 * year + multiples_of(4) - multiples_of(100) + multiples_of(400)
            }
            Self::Julian => 365 * year + multiples_of(4),
            Self::NoLeap => 365 * year,
            Self::AllLeap => 366 * year,
            Self::Day360 => 360 * year,
        }
    }

    fn month_length(self, year: i64, month: u8) -> i64 {
        match month {
            _ if self == Self::Day360 => 30,
            2 => {
                let year_length = self.days_before_year(year + 1) - self.days_before_year(year);
                year_length - DAYS_OUTSIDE_FEBRUARY
            }
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    /// The days from 1970-01-01 to `date`, or `None` if the calendar has no such date.
    pub fn day_number(self, date: Date) -> Option<i64> {
        if self == Self::Standard && date < FIRST_GREGORIAN_DATE {
            if date > LAST_JULIAN_DATE {
                return None;
            }
            return Some(Self::Julian.day_number(date)? + JULIAN_LAG_DAYS);
        }
        let (year, month, day) = date;
        let day = i64::from(day);
        if !(1..=12).contains(&month) || !(1..=self.month_length(year, month)).contains(&day) {
            return None;
        }
        let year_start = self.days_before_year(year) - self.days_before_year(EPOCH_YEAR);
        let days_before_month: i64 = (1..month).map(|month| self.month_length(year, month)).sum();
        Some(year_start + days_before_month + day - 1)
    }

    /// The date that is `day_number` days from 1970-01-01.
    pub fn date(self, day_number: i64) -> Date {
        if self == Self::Standard && Some(day_number) < self.day_number(FIRST_GREGORIAN_DATE) {
            return Self::Julian.date(day_number - JULIAN_LAG_DAYS);
        }
        let days = day_number + self.days_before_year(EPOCH_YEAR);
        // The mean length of a year gives an estimate, and the year after that is never too early.
        let mut year = (days * CYCLE_YEARS).div_euclid(self.days_before_year(CYCLE_YEARS)) + 1;
        while self.days_before_year(year) > days {
            year -= 1;
        }
        let mut month = 1;
        let mut days_left = days - self.days_before_year(year);
        while days_left >= self.month_length(year, month) {
            days_left -= self.month_length(year, month);
            month += 1;
        }
        (year, month, days_left as u8 + 1)
    }
}
