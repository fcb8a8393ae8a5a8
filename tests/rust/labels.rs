//! Exact keys, and the labels that a recoding must keep.

use crate::cf_coding::plain;
use crate::random;
use zarr_wasm::cf::{self, Calendar, Coding, KeyIndex, Kind, MISSING_KEY, TimeUnits};

fn keys_of(coding: &Coding, stored: &[u8]) -> Vec<i128> {
    let mut out = Vec::new();
    coding.decode_keys(stored, &mut out);
    let keys = out.as_chunks().0.iter();
    keys.map(|&key| i128::from_le_bytes(key)).collect()
}

#[test]
fn keys_are_found_where_a_scan_finds_them() {
    let large = 1 << 70;
    let choices = [-large - 1, -large, -1, 0, 3, large, large + 1, large + 4];
    for seed in 0..300 {
        let mut next = random(seed);
        let count = next(20);
        let mut key = || *choices.get(next(9) as usize).unwrap_or(&MISSING_KEY);
        let keys: Vec<i128> = (0..count).map(|_| key()).collect();
        let index = KeyIndex::new(&mut keys.iter().copied());
        let label = choices[next(8) as usize] + i128::from(next(3));

        let span = label..=label + 3;
        let within = (0..count as u32).filter(|&at| span.contains(&keys[at as usize]));
        let expected: Vec<u32> = within.collect();
        assert_eq!(index.within([label, label + 3]), expected, "seed {seed}");

        let present = keys.iter().filter(|&&key| key != MISSING_KEY);
        let nearest = present.min_by_key(|&&key| (key.abs_diff(label), -key));
        let found = index
            .neighbours(label)
            .first()
            .map(|&at| &keys[at as usize]);
        assert_eq!(found, nearest, "seed {seed}");
    }
}

#[test]
fn keys_keep_every_bit_of_a_masked_integer_and_of_a_time() {
    let stored = [u64::MAX - 1, u64::MAX].map(u64::to_le_bytes).concat();
    let masked = Coding {
        missing: u64::MAX.to_le_bytes().into(),
        ..plain(Kind::UInt(8))
    };
    let count = i128::from(u64::MAX - 1);
    assert_eq!(keys_of(&masked, &stored), [count, MISSING_KEY]);
    let units = TimeUnits::parse("microseconds since 1970-01-02", Calendar::Standard);
    let times = Coding {
        time: Some(units.unwrap()),
        ..masked
    };
    let instant = 86_400_000_000_000 + 1000 * count;
    assert_eq!(keys_of(&times, &stored), [instant, MISSING_KEY]);
}

#[test]
fn a_label_may_become_a_narrower_float_but_no_other_label() {
    let tenths = Coding {
        scale: 0.1,
        ..plain(Kind::Int(2))
    };
    for (label, target, is_kept) in [
        (48.1_f64, &plain(Kind::Float(4)), true),
        (48.0, &plain(Kind::Int(2)), true),
        (48.1, &plain(Kind::Int(2)), false),
        (48.1, &tenths, true),
        (48.11, &tenths, false),
    ] {
        let source = plain(Kind::Float(8));
        let stored = label.to_le_bytes();
        let mut recoded = Vec::new();
        source.recode(&stored, target, &mut recoded).unwrap();
        let checked = source.check_labels(&stored, target, &recoded);
        assert_eq!(checked.is_ok(), is_kept, "{label} as {target:?}");
    }
}

#[test]
fn a_fraction_of_a_second_has_the_precision_that_pandas_gives_it() {
    for (fraction, nanoseconds) in [
        ("5", 1_000_000),
        ("500", 1_000_000),
        ("5000", 1000),
        ("5000000", 1),
        ("5000000000", 1),
    ] {
        let text = format!("1970-01-01T00:00:00.{fraction}");
        let expected = 500_000_000..500_000_000 + nanoseconds;
        assert_eq!(cf::period(&text, Calendar::Standard), Ok(expected));
    }
}
