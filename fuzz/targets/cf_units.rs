//! The input is a line with a calendar, a line of text, and then stored numbers. The text is tried
//! as a duration, as a date and as time units.
#![no_main]

use zarr_wasm::cf::{Calendar, Coding, Kind, TimeUnits, duration, format, period};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
    let calendar_name = String::from_utf8_lossy(lines.next().unwrap_or_default());
    let text = String::from_utf8_lossy(lines.next().unwrap_or_default());
    let stored = lines.next().unwrap_or_default();

    let Ok(calendar) = Calendar::parse(&calendar_name) else {
        return;
    };
    let _ = duration(&text, calendar);
    if let Ok(instants) = period(&text, calendar) {
        assert!(!instants.is_empty());
    }
    if let Ok(units) = TimeUnits::parse(&text, calendar) {
        check_epoch_round_trip(units, calendar);
        convert_stored_numbers(units, stored);
    }
});

/// A printed epoch must parse back to the same instant. Only a long one may be refused.
fn check_epoch_round_trip(units: TimeUnits, calendar: Calendar) {
    const LONGEST_THAT_MUST_PARSE: usize = 12;
    let printed = format(units.epoch, calendar);
    match period(&printed, calendar) {
        Ok(instants) => assert_eq!(instants.start, units.epoch, "{printed}"),
        Err(_) => assert!(printed.len() > LONGEST_THAT_MUST_PARSE, "{printed}"),
    }
}

/// Decodes and recodes the bytes as each kind of number. That may fail, but must not panic.
fn convert_stored_numbers(units: TimeUnits, stored: &[u8]) {
    let coding = |kind| Coding {
        kind,
        missing: Vec::new(),
        scale: 1.0,
        offset: 0.0,
        time: Some(units),
    };
    let kinds = [
        Kind::Int(8),
        Kind::UInt(8),
        Kind::Float(8),
        Kind::Float(4),
        Kind::Int(2),
    ];
    for kind in kinds {
        coding(kind).decode(stored, size_of::<f64>(), &mut Vec::new());
        let _ = coding(kind).recode(stored, &coding(Kind::Int(4)), &mut Vec::new());
    }
}
