//! CF's calendars and times as text. The figures are from cftime 1.6.7 and pandas 3.1.2, as each
//! test says.

use zarr_wasm::ErrorKind;
use zarr_wasm::cf::{self, Calendar, TimeUnits};

const CALENDARS: [Calendar; 6] = [
    Calendar::Standard,
    Calendar::ProlepticGregorian,
    Calendar::Julian,
    Calendar::NoLeap,
    Calendar::AllLeap,
    Calendar::Day360,
];
const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// The length of a month, by the rules as a schoolbook gives them.
fn month_length(calendar: Calendar, year: i64, month: u8) -> u8 {
    let is_gregorian_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let is_leap = match calendar {
        Calendar::Day360 => return 30,
        Calendar::Standard if year > 1582 => is_gregorian_leap,
        Calendar::ProlepticGregorian => is_gregorian_leap,
        Calendar::Standard | Calendar::Julian => year % 4 == 0,
        Calendar::NoLeap => false,
        Calendar::AllLeap => true,
    };
    let february = if is_leap { 29 } else { 28 };
    [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][usize::from(month) - 1]
}

#[test]
fn calendars_are_known_by_each_of_their_names() {
    let names = [
        &["standard", " Gregorian ", ""][..],
        &["proleptic_gregorian"],
        &["JULIAN"],
        &["noleap", "no_leap", "365_day"],
        &["all_leap", "366_day"],
        &["360_day"],
    ];
    for (calendar, names) in CALENDARS.into_iter().zip(names) {
        for name in names {
            assert_eq!(Calendar::parse(name), Ok(calendar));
        }
    }
    let error = Calendar::parse("lunar").unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unsupported);
}

#[test]
fn dates_have_the_day_numbers_that_cftime_gives() {
    #[rustfmt::skip]
    let cases = [
        ("-4000-03-01", [-2180105, -2180438, -2180118, -2178991, -2184960, -2149140]),
        ("-0001-12-30", [-719166, -719530, -719179, -719052, -721022, -709201]),
        ("0001-01-01", [-719164, -719162, -719177, -718685, -720654, -708840]),
        ("1582-10-04", [-141428, -141438, -141441, -141344, -141731, -139407]),
        ("1582-10-15", [-141427, -141427, -141430, -141333, -141720, -139396]),
        ("1900-03-01", [-25508, -25508, -25508, -25491, -25560, -25140]),
        ("2000-03-01", [11017, 11017, 11017, 11009, 11040, 10860]),
        ("9999-12-30", [2932895, 2932895, 2932955, 2930948, 2938978, 2890799]),
    ];
    for (text, day_numbers) in cases {
        for (calendar, day_number) in CALENDARS.into_iter().zip(day_numbers) {
            let start = day_number * DAY;
            let expected = Ok(start..start + DAY);
            assert_eq!(cf::period(text, calendar), expected, "{calendar:?}");
            assert_eq!(cf::format(start, calendar), text, "{calendar:?}");
        }
    }
}

#[test]
fn each_date_follows_the_one_before_and_no_other_date_exists() {
    for calendar in CALENDARS {
        for first_year in [-5, 1578, 1896, 1996] {
            let mut day_number = calendar.day_number((first_year, 1, 1)).unwrap();
            let months = (first_year..first_year + 9)
                .flat_map(|year| (1..=12).map(move |month| (year, month)));
            for (year, month) in months {
                for day in 0..=32 {
                    let date = (year, month, day);
                    let is_skipped = calendar == Calendar::Standard
                        && ((1582, 10, 5)..(1582, 10, 15)).contains(&date);
                    if is_skipped || day == 0 || day > month_length(calendar, year, month) {
                        assert_eq!(calendar.day_number(date), None, "{calendar:?} {date:?}");
                        continue;
                    }
                    assert_eq!(calendar.day_number(date), Some(day_number), "{calendar:?}");
                    assert_eq!(calendar.date(day_number), date, "{calendar:?}");
                    day_number += 1;
                }
            }
        }
    }
}

#[test]
fn time_units_give_the_times_that_cftime_gives() {
    #[rustfmt::skip]
    let cases = [
        ("days since 1970-1-1 0:0:0", "standard", 18322, "2020-03-01"),
        ("hours since 1800-01-01 00:00:0.0", "standard", 1929612, "2020-02-17T12:00:00"),
        ("hours since 1-1-1 00:00:0.0", "standard", 17067072, "1948-01-01"),
        ("hours since 1-1-1 00:00:0.0", "proleptic_gregorian", 17067072, "1948-01-03"),
        ("seconds since 1992-10-8 15:15:42.5 -06:00", "standard", 100, "1992-10-08T21:17:22.5"),
        ("minutes since 2000-01-01T00:00:00Z", "julian", -90, "1999-12-31T22:30:00"),
        ("Days since 1850-01-01", "noleap", 60000, "2014-05-21"),
        ("d since 1850-01-01", "all_leap", 59, "1850-02-29"),
        ("months since 1960-01-01", "360_day", 25, "1962-02-01"),
        ("common_years since 0001-01-01", "noleap", 1999, "2000-01-01"),
        ("msec since 2020-02-28 23:59:59", "standard", 1250, "2020-02-29T00:00:00.25"),
        ("microseconds since 2020-01-01 05:30 +05:30", "standard", 7, "2020-01-01T00:00:00.000007"),
        ("days since 1582-10-01", "standard", 4, "1582-10-15"),
        ("days since 0001-01-01", "julian", -1, "-0001-12-31"),
        ("days since 0001-01-01", "noleap", -1, "0000-12-31"),
    ];
    for (text, calendar, count, expected) in cases {
        let units = TimeUnits::parse(text, Calendar::parse(calendar).unwrap()).unwrap();
        let instant = units.epoch + count * units.step;
        assert_eq!(cf::format(instant, units.calendar), expected, "{text}");
    }
}

#[test]
fn units_without_a_fixed_length_or_a_valid_epoch_are_refused() {
    for text in [
        "kelvin",
        "days",
        "days since",
        "days until 2000-01-01",
        "metres since 2000-01-01",
        "months since 2000-01-01",
        "years since 2000-01-01",
        "days since 2001-02-29",
    ] {
        let error = TimeUnits::parse(text, Calendar::Standard).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidValue, "{text}");
    }
}

#[test]
fn a_date_stands_for_the_period_that_pandas_gives() {
    // The bounds are in microseconds.
    #[rustfmt::skip]
    let cases = [
        ("2020", 1577836800000000, 1609459200000000),
        ("2020-02", 1580515200000000, 1583020800000000),
        ("2021-12", 1638316800000000, 1640995200000000),
        ("2020-02-29", 1582934400000000, 1583020800000000),
        ("20200229", 1582934400000000, 1583020800000000),
        ("2020/2/9", 1581206400000000, 1581292800000000),
        ("2020-03-01T12", 1583064000000000, 1583067600000000),
        ("2020-03-01 12:30", 1583065800000000, 1583065860000000),
        ("2020-03-01T12:30:15", 1583065815000000, 1583065816000000),
        ("2020-03-01T12:30:15.250", 1583065815250000, 1583065815251000),
        ("1969-12-31T23:59:59.999999", -1, 0),
    ];
    for (text, start, end) in cases {
        let expected = Ok(start * 1000..end * 1000);
        assert_eq!(cf::period(text, Calendar::Standard), expected, "{text}");
    }
}

#[test]
fn a_time_zone_moves_a_time_as_it_does_in_pandas() {
    for (text, seconds) in [
        ("2020-03-01T12:00Z", 1583064000),
        ("2020-03-01T12:00:00 UTC", 1583064000),
        ("2020-03-01T12:00+05:30", 1583044200),
        ("2020-03-01 12:00 -0800", 1583092800),
    ] {
        let period = cf::period(text, Calendar::Standard).unwrap();
        assert_eq!(period.start, seconds * SECOND, "{text}");
    }
}

#[test]
fn text_that_is_no_date_of_the_calendar_is_refused() {
    for text in [
        "",
        "soon",
        "2020-13",
        "2020-02-30",
        "1582-10-10",
        "2020-03-01T25",
        "2020-03-01T12:60",
        "2020-03-01T12:00+24:00",
        "2020-03-01T12:00 tomorrow",
    ] {
        let error = cf::period(text, Calendar::Standard).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidValue, "{text}");
    }
}

#[test]
fn durations_are_as_long_as_in_pandas() {
    for (text, nanoseconds) in [
        ("6h", 21600000000000),
        ("2 days", 172800000000000),
        ("90min", 5400000000000),
        ("1W", 604800000000000),
        ("15 s", 15000000000),
        ("250ms", 250000000),
        ("7us", 7000),
        ("3ns", 3),
        ("1 hour", 3600000000000),
        ("1m", 60000000000),
        ("1 milli", 1000000),
        ("+6h", 21600000000000),
        ("- 6h", -21600000000000),
        ("1.5h", 5400000000000),
        ("1h,30m", 5400000000000),
        ("-1h30min", -5400000000000),
        ("-06:00:00", -21600000000000),
        ("100:00:00", 360000000000000),
        ("1 days 06:00:00", 108000000000000),
        ("-1 days +06:00:00", -64800000000000),
        ("-1 day, 6:00:00", -64800000000000),
        ("PT6H", 21600000000000),
        ("PT0.5S", 500000000),
        ("P1W", 604800000000000),
        ("P1DT0H0M0S", 86400000000000),
        ("-P1DT6H", -108000000000000),
    ] {
        let duration = cf::duration(text, Calendar::Standard);
        assert_eq!(duration, Ok(nanoseconds), "{text}");
    }
}

#[test]
fn a_duration_needs_a_count_and_a_unit_of_fixed_length() {
    assert_eq!(cf::duration("2 months", Calendar::Day360), Ok(60 * DAY));
    assert_eq!(cf::duration("P1M", Calendar::Day360), Ok(30 * DAY));
    assert_eq!(cf::duration("P0Y0M1D", Calendar::Standard), Ok(DAY));
    #[rustfmt::skip]
    let refused = [
        "", "6", "h", ".h", "2 months", "1M", "P1M", "P", "PT", "P1H", "P1DT", "06:30", "1h30",
        "1h -30min", "1 days -06:00:00", "1,000s", "1e3s", "1.5.5h", "1000000000000000000000s",
    ];
    for text in refused {
        let error = cf::duration(text, Calendar::Standard).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidValue, "{text}");
    }
}
