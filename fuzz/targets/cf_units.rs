#![no_main]

use zarr_wasm::cf::{Calendar, Coding, Kind, TimeUnits, duration, format, period};

// The input is a calendar and units, a line each, and then stored numbers.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
    let [name, text] = [(); 2].map(|()| String::from_utf8_lossy(lines.next().unwrap_or_default()));
    let (Ok(calendar), stored) = (Calendar::parse(&name), lines.next().unwrap_or_default()) else {
        return;
    };
    duration(&text, calendar).ok();
    if let Ok(found) = period(&text, calendar) {
        assert!(!found.is_empty());
    }
    let Ok(units) = TimeUnits::parse(&text, calendar) else {
        return;
    };
    let printed = format(units.epoch, calendar);
    assert!(
        period(&printed, calendar).map_or(printed.len() > 12, |again| again.start == units.epoch),
        "{printed}"
    );
    let coding = |kind| Coding {
        kind,
        missing: Vec::new(),
        scale: 1.0,
        offset: 0.0,
        time: Some(units),
    };
    for kind in [
        Kind::Int(8),
        Kind::UInt(8),
        Kind::Float(8),
        Kind::Float(4),
        Kind::Int(2),
    ] {
        coding(kind).decode(stored, 8, &mut Vec::new());
        coding(kind)
            .recode(stored, &coding(Kind::Int(4)), &mut Vec::new())
            .ok();
    }
});
