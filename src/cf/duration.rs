//! Lengths of time as text, in the forms that pandas' `Timedelta` takes.

use super::Calendar;
use super::scanner::Scanner;
use super::time::{HOUR, MICROSECOND, MILLISECOND, MINUTE, SECOND, unit_length};
use crate::prelude::*;

/// The most digits before a decimal point, and the most that count after one.
const MAX_WHOLE_DIGITS: usize = 18;
const MAX_FRACTION_DIGITS: usize = 18;

/// The nanoseconds in text such as `6h`, `-1.5 days`, `1h30min`, `1 days 06:00:00` or `PT6H`.
///
/// A sign applies to all the parts but a time on the clock that follows them. So `-1h30min` is
/// minus 90 minutes, and `-1 days +06:00:00`, as pandas and Python print it, is minus 18 hours.
///
/// ```
/// use zarr_wasm::cf::{Calendar, duration};
///
/// assert_eq!(duration("PT1M30S", Calendar::Standard)?, 90_000_000_000);
/// # Ok::<(), zarr_wasm::Error>(())
/// ```
pub fn duration(text: &str, calendar: Calendar) -> Result<i128> {
    let mut scanner = Scanner { rest: text.trim() };
    let sign = i128::from(scanner.sign());
    scanner.skip_all(&[' ']);
    let length = if scanner.skip(&['P']) {
        parse_iso(&mut scanner, calendar).map(|length| sign * length)
    } else {
        parse_parts(&mut scanner, sign, calendar)
    };
    let Some(length) = length else {
        fail!(
            InvalidValue,
            "\"{text}\" is not a duration, such as \"6h\", \"1.5 days\" or \"PT6H\""
        )
    };
    Ok(length)
}

/// A number without a sign, which is `whole + numerator / denominator`.
struct Decimal {
    whole: i128,
    numerator: i128,
    denominator: i128,
}

impl Decimal {
    /// Reads a number such as `6`, `1.5` or `.5`.
    fn scan(scanner: &mut Scanner) -> Option<Self> {
        let has_whole = scanner.digits_ahead() > 0;
        let whole = scanner.number(MAX_WHOLE_DIGITS).unwrap_or(0);
        let has_point = scanner.skip(&['.']);
        if !has_point && scanner.digits_ahead() > 0 {
            return None;
        }
        let digits = scanner.digits_ahead().min(MAX_FRACTION_DIGITS);
        let numerator = scanner.number(MAX_FRACTION_DIGITS).unwrap_or(0);
        scanner.rest = &scanner.rest[scanner.digits_ahead()..];
        (has_whole || digits > 0).then_some(Self {
            whole: whole.into(),
            numerator: numerator.into(),
            denominator: 10_i128.pow(digits as u32),
        })
    }

    /// The nanoseconds in this many units of `unit` nanoseconds, rounded to the nearest.
    fn times(&self, unit: i128) -> i128 {
        self.whole * unit + (self.numerator * unit + self.denominator / 2) / self.denominator
    }
}

/// Reads counts with units, and then perhaps a time on the clock.
fn parse_parts(scanner: &mut Scanner, sign: i128, calendar: Calendar) -> Option<i128> {
    if let Some(clock) = parse_clock(scanner.rest) {
        return Some(sign * clock);
    }
    let mut total: i128 = 0;
    loop {
        let count = Decimal::scan(scanner)?;
        scanner.rest = scanner.rest.trim_start();
        let unit = match scanner.word() {
            // Only a small `m` is minutes. Like pandas, this refuses `M`, which could mean months.
            "m" => MINUTE,
            "milli" | "millis" => MILLISECOND,
            "micro" | "micros" => MICROSECOND,
            "nano" | "nanos" => 1,
            name => unit_length(name, calendar)?,
        };
        total = total.checked_add(sign * count.times(unit))?;
        if scanner.rest.is_empty() {
            return Some(total);
        }
        scanner.skip_all(&[' ', ',']);
        let unsigned = scanner.rest.strip_prefix('+').unwrap_or(scanner.rest);
        if let Some(clock) = parse_clock(unsigned) {
            return total.checked_add(clock);
        }
    }
}

/// Reads all of `text` as hours, minutes and seconds, such as `06:30:00.5`. With only two fields
/// it would be unclear which they are.
fn parse_clock(text: &str) -> Option<i128> {
    let mut scanner = Scanner { rest: text };
    let mut total = 0;
    for unit in [HOUR, MINUTE] {
        total += unit * i128::from(scanner.number(MAX_WHOLE_DIGITS)?);
        if !scanner.skip(&[':']) {
            return None;
        }
    }
    total += Decimal::scan(&mut scanner)?.times(SECOND);
    scanner.rest.is_empty().then_some(total)
}

/// Reads what follows the `P` of ISO 8601, such as `1DT6H`.
fn parse_iso(scanner: &mut Scanner, calendar: Calendar) -> Option<i128> {
    let mut total: i128 = 0;
    let mut is_in_time = false;
    loop {
        is_in_time = is_in_time || scanner.skip(&['T']);
        let count = Decimal::scan(scanner)?;
        let (letter, rest) = scanner.rest.split_at_checked(1)?;
        scanner.rest = rest;
        let name = match (letter, is_in_time) {
            ("Y", false) => "year",
            ("M", false) => "month",
            ("W", false) => "week",
            ("D", false) => "day",
            ("H", true) => "hour",
            ("M", true) => "minute",
            ("S", true) => "second",
            _ => return None,
        };
        // Some writers spell out the years and months of every duration, as in `P0Y0M1D`.
        if count.whole != 0 || count.numerator != 0 {
            total = total.checked_add(count.times(unit_length(name, calendar)?))?;
        }
        if scanner.rest.is_empty() {
            return Some(total);
        }
    }
}
