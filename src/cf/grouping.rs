//! Grouping instants by the calendar, as xarray's `groupby` and `resample` do.

use super::time::{DAY, HOUR};
use super::{Calendar, duration};
use crate::prelude::*;

/// The most periods that times may be resampled to.
pub const MAX_PERIODS: usize = 10_000_000;

/// The part of a date that times are grouped by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DatePart {
    /// The year as it is written, which in some calendars skips 0.
    Year,
    /// The season: 0 for December to February, 1 for March to May, and so on.
    Season,
    /// The month, from 1.
    Month,
    /// The day of the month, from 1.
    Day,
    /// The day of the year, from 1.
    DayOfYear,
    /// The hour of the day, from 0.
    Hour,
}

fn day_of(instant: i128) -> i64 {
    instant.div_euclid(DAY) as i64
}

fn first_day(calendar: Calendar, year: i64, month: u8) -> i64 {
    let day = calendar.day_number((year, month, 1));
    day.expect("every month has a first day")
}

impl DatePart {
    /// Reads xarray's name for a part, such as `month`.
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "year" => Self::Year,
            "season" => Self::Season,
            "month" => Self::Month,
            "day" => Self::Day,
            "dayofyear" => Self::DayOfYear,
            "hour" => Self::Hour,
            _ => fail!(
                InvalidValue,
                "times are grouped by year, season, month, day, dayofyear or hour, not \"{name}\""
            ),
        })
    }

    /// This part of the date of an instant.
    pub fn of(self, instant: i128, calendar: Calendar) -> i64 {
        let (year, month, day) = calendar.date(day_of(instant));
        match self {
            Self::Year if year <= 0 && calendar.skips_year_zero() => year - 1,
            Self::Year => year,
            Self::Season => i64::from(month % 12 / 3),
            Self::Month => month.into(),
            Self::Day => day.into(),
            Self::DayOfYear => day_of(instant) - first_day(calendar, year, 1) + 1,
            Self::Hour => (instant.rem_euclid(DAY) / HOUR) as i64,
        }
    }
}

/// The length of the periods that times are resampled to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Frequency {
    /// This many calendar months. A period of twelve starts in January.
    Months(i64),
    /// This many nanoseconds. Periods are counted from the midnight before the earliest time.
    Fixed(i128),
}

impl Frequency {
    /// Reads `year`, `month`, `day`, `hour`, or a duration such as `6h`.
    pub fn parse(text: &str) -> Result<Self> {
        let length = match text {
            "year" | "YS" => return Ok(Self::Months(12)),
            "month" | "MS" => return Ok(Self::Months(1)),
            "day" => Ok(DAY),
            "hour" => Ok(HOUR),
            _ => duration(text, Calendar::Standard),
        };
        match length {
            Ok(length @ 1..) => Ok(Self::Fixed(length)),
            _ => fail!(
                InvalidValue,
                "times are resampled to year, month, day, hour or a step such as \"6h\", \
                 not \"{text}\""
            ),
        }
    }

    /// The start of each period, from the period that holds `earliest` to the one that holds
    /// `latest`.
    pub fn period_starts(
        self,
        [earliest, latest]: [i128; 2],
        calendar: Calendar,
    ) -> Result<Vec<i128>> {
        let start_of = |index: i64| match self {
            Self::Months(count) => {
                let (year, month, _) = calendar.date(day_of(earliest));
                let first = (12 * year + i64::from(month) - 1).div_euclid(count);
                let months = (first + index) * count;
                let month = months.rem_euclid(12) as u8 + 1;
                i128::from(first_day(calendar, months.div_euclid(12), month)) * DAY
            }
            Self::Fixed(length) => {
                earliest - earliest.rem_euclid(DAY) % length + i128::from(index) * length
            }
        };
        if start_of(MAX_PERIODS as i64) <= latest {
            fail!(
                LimitExceeded,
                "resampling may give at most {MAX_PERIODS} periods"
            );
        }
        let starts = (0..).map(start_of);
        Ok(starts.take_while(|&start| start <= latest).collect())
    }
}
