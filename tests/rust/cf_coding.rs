//! Decoding and recoding by the CF conventions. The figures are from xarray 2026.12.0 and
//! NumPy 2.5.5, as each test says.

use zarr_wasm::cf::{Calendar, Coding, Kind, TimeUnits};
use zarr_wasm::{ErrorKind, Result};

/// The little-endian bytes of a list of numbers.
macro_rules! bytes {
    ($($number:expr),*) => {
        [$($number.to_le_bytes()),*].concat()
    };
}

pub fn plain(kind: Kind) -> Coding {
    Coding {
        kind,
        missing: Vec::new(),
        scale: 1.0,
        offset: 0.0,
        time: None,
    }
}

fn times(kind: Kind, units: &str, calendar: Calendar) -> Coding {
    Coding {
        time: Some(TimeUnits::parse(units, calendar).unwrap()),
        ..plain(kind)
    }
}

/// Hundredths of a degree Celsius that stand for kelvins, with two values that mean "missing".
fn packed_temperature() -> Coding {
    Coding {
        missing: bytes![-32767i16, -32768i16],
        scale: 0.01,
        offset: 273.15,
        ..plain(Kind::Int(2))
    }
}

/// The decoded values, with `None` for NaN so that they can be compared.
fn decoded(coding: &Coding, stored: &[u8]) -> Vec<Option<f64>> {
    let mut out = Vec::new();
    coding.decode(stored, 8, &mut out);
    let values = out.as_chunks().0.iter().copied().map(f64::from_le_bytes);
    values
        .map(|value| (!value.is_nan()).then_some(value))
        .collect()
}

fn recoded(source: &Coding, stored: &[u8], target: &Coding) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    source.recode(stored, target, &mut out)?;
    Ok(out)
}

/// The message with which a recoding is refused.
fn refusal(source: &Coding, stored: &[u8], target: &Coding) -> String {
    let error = recoded(source, stored, target).unwrap_err();
    assert_eq!(error.kind, ErrorKind::InvalidValue);
    error.message
}

#[test]
fn packed_values_are_masked_and_scaled_as_xarray_does() {
    let stored = bytes![-32767i16, -32768i16, 0i16, 1i16, 12345i16, 32767i16];
    let expected = [
        None,
        None,
        Some(273.15),
        Some(273.15999999999997),
        Some(396.59999999999997),
        Some(600.8199999999999),
    ];
    assert_eq!(decoded(&packed_temperature(), &stored), expected);
}

#[test]
fn every_kind_is_masked_scaled_and_recoded_with_its_own_sign_and_width() {
    macro_rules! check {
        ($($kind:expr => $type:ty),*) => {$(
            let stored = bytes![<$type>::MIN, 7 as $type, 100 as $type, <$type>::MAX];
            let masked = Coding { missing: bytes![7 as $type], ..plain($kind) };
            let least = <$type>::MIN as f64;
            let expected = [Some(least), None, Some(100.0), Some(<$type>::MAX as f64)];
            assert_eq!(decoded(&masked, &stored), expected, "{:?}", $kind);
            assert_eq!(recoded(&masked, &stored, &masked).unwrap(), stored, "{:?}", $kind);
            let scaled = Coding { scale: 0.5, offset: -3.0, ..masked };
            let expected = expected.map(|value| Some(value? * 0.5 - 3.0));
            assert_eq!(decoded(&scaled, &stored), expected, "{:?}", $kind);
        )*};
    }
    check!(Kind::Int(1) => i8, Kind::Int(2) => i16, Kind::Int(4) => i32, Kind::Int(8) => i64);
    check!(Kind::UInt(1) => u8, Kind::UInt(2) => u16, Kind::UInt(4) => u32, Kind::UInt(8) => u64);
    check!(Kind::Float(4) => f32, Kind::Float(8) => f64);
}

#[test]
fn masking_compares_integers_exactly_even_where_floats_cannot() {
    let coding = Coding {
        missing: bytes![i64::MAX],
        ..plain(Kind::Int(8))
    };
    let stored = bytes![i64::MAX, i64::MAX - 1];
    assert_eq!(decoded(&coding, &stored), [None, Some(i64::MAX as f64)]);
}

#[test]
fn decoding_appends_floats_of_the_size_asked_for_and_keeps_negative_zero() {
    let mut out = vec![9];
    plain(Kind::Float(8)).decode(&bytes![0.1f64, -0.0f64], 4, &mut out);
    assert_eq!(out, [vec![9], bytes![0.1f32, -0.0f32]].concat());
}

#[test]
fn times_decode_to_the_milliseconds_that_xarray_gives() {
    let days = times(Kind::Float(8), "days since 2000-01-01", Calendar::Standard);
    assert_eq!(
        decoded(&days, &bytes![0f64, 1.5f64, -0.25f64, f64::NAN]),
        [
            Some(946684800000.0),
            Some(946814400000.0),
            Some(946663200000.0),
            None
        ]
    );
    let hours = times(Kind::Int(8), "hours since 2000-01-01", Calendar::Standard);
    assert_eq!(
        decoded(&hours, &bytes![0i64, 36i64, i64::MIN]),
        [Some(946684800000.0), Some(946814400000.0), None]
    );
}

#[test]
fn hours_that_are_stored_as_fractions_of_a_day_stay_whole() {
    let days = times(Kind::Float(8), "days since 1900-01-01", Calendar::Standard);
    let hours = times(Kind::Int(4), "hours since 1900-01-01", Calendar::Standard);
    for hour in (0..100).chain(1_000_000..1_000_100i32) {
        let stored = bytes![f64::from(hour) / 24.0];
        assert_eq!(recoded(&days, &stored, &hours), Ok(bytes![hour]));
    }
}

#[test]
fn recoding_packs_values_and_times_as_xarray_does() {
    let kelvins = bytes![273.15f64, 280f64, 250.126f64, f64::NAN];
    assert_eq!(
        recoded(&plain(Kind::Float(8)), &kelvins, &packed_temperature()),
        Ok(bytes![0i16, 685i16, -2302i16, -32767i16])
    );
    let days = times(Kind::Float(4), "days since 2000-01-01", Calendar::Standard);
    let calendar = Calendar::ProlepticGregorian;
    let hours = times(Kind::Int(8), "hours since 1999-12-31", calendar);
    assert_eq!(
        recoded(&days, &bytes![0f32, 1.5f32, f32::NAN], &hours),
        Ok(bytes![24i64, 60i64, i64::MIN])
    );
}

#[test]
fn recoding_rounds_halves_to_even_as_numpy_does() {
    let stored = bytes![0.5f64, 1.5f64, 2.5f64, -0.5f64, -1.5f64, 2.6f64];
    assert_eq!(
        recoded(&plain(Kind::Float(8)), &stored, &plain(Kind::Int(1))),
        Ok(bytes![0i8, 2i8, 2i8, 0i8, -2i8, 3i8])
    );
}

#[test]
fn recoding_refuses_a_value_that_does_not_fit_and_names_it() {
    let float = plain(Kind::Float(8));
    let byte = plain(Kind::UInt(1));
    let cases = [
        (plain(Kind::Int(2)), bytes![256i16], &byte, "256"),
        (plain(Kind::Int(2)), bytes![-1i16], &byte, "-1"),
        (
            plain(Kind::UInt(8)),
            bytes![u64::MAX],
            &plain(Kind::Int(8)),
            "18446744073709551615",
        ),
        (float.clone(), bytes![-1.25f64], &byte, "-1.25"),
        (float.clone(), bytes![1e14f64], &byte, "100000000000000"),
        (float.clone(), bytes![700f64], &packed_temperature(), "700"),
        (
            float,
            bytes![1e39f64],
            &plain(Kind::Float(4)),
            "beyond 1e15",
        ),
    ];
    for (source, stored, target, shown) in cases {
        assert_eq!(
            refusal(&source, &stored, target),
            format!("the value {shown} does not fit in the stored type and scaling")
        );
    }
}

#[test]
fn recoding_refuses_to_lose_or_to_invent_a_missing_value() {
    let float = plain(Kind::Float(8));
    assert_eq!(
        refusal(&float, &bytes![f64::NAN], &plain(Kind::Int(4))),
        "a value is missing, and integers cannot hold NaN; give a fillValue"
    );
    assert_eq!(
        refusal(&float, &bytes![-54.52f64], &packed_temperature()),
        "the value -54.52 would be stored as the fill value, and read as missing"
    );
}

#[test]
fn recoding_refuses_to_round_a_time_or_to_change_its_calendar() {
    let hours = times(Kind::Int(4), "hours since 2000-01-01", Calendar::Standard);
    let days = times(Kind::Int(4), "days since 2000-01-01", Calendar::Standard);
    assert_eq!(
        refusal(&hours, &bytes![36i32], &days),
        "the time 2000-01-02T12:00:00 is not a whole number of the stored units; \
         save the dataset with finer units in the encoding of its times"
    );
    let no_leap = times(Kind::Int(4), "hours since 2000-01-01", Calendar::NoLeap);
    assert_eq!(
        refusal(&hours, &bytes![36i32], &no_leap),
        "times cannot move from one calendar to another"
    );
}
