//! The floating-point formats that are narrower than float32.

use crate::random;
use half::f16;
use zarr_wasm::dtype::{Float, Rounding};

const FLOAT8_NAMES: [&str; 8] = [
    "float8_e3m4",
    "float8_e4m3",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e4m3b11fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e8m0fnu",
];

#[test]
fn float16_agrees_with_the_half_crate() {
    for code in 0..=u16::MAX {
        let expected = f16::from_bits(code).to_f64();
        let decoded = Float::F16.decode(code.into());
        assert!(decoded.to_bits() == expected.to_bits() || expected.is_nan());
    }

    let mut next = random(0);
    for _ in 0..=u16::MAX {
        // Fixing the top of the exponent gives magnitudes from 2^-25 up to 2^7, which takes in
        // all the subnormal numbers of float16.
        let bits = (next(1 << 32) as u32 & 0x8fff_ffff) | 0x3000_0000;
        let value = f32::from_bits(bits) * 64.0;
        let expected = u64::from(f16::from_f32(value).to_bits());
        assert_eq!(Float::F16.nearest(value.into()), expected, "{value}");
    }
}

#[test]
fn every_float8_code_survives_a_round_trip_and_brackets_its_neighbours() {
    for name in FLOAT8_NAMES {
        let float = Float::named(name).unwrap();
        for code in 0..256 {
            let value = float.decode(code);
            if value.is_nan() {
                continue;
            }
            let encoded = float.encode(value, Rounding::NearestEven);
            assert_eq!(encoded, Some(code), "{name}");

            let next_value = float.decode((code + 1) % 256);
            if value >= 0.0 && next_value > value && next_value.is_finite() {
                let midpoint = (value + next_value) / 2.0;
                let rounded_down = float.encode(midpoint, Rounding::TowardsZero);
                let rounded_up = float.encode(midpoint, Rounding::NearestAway);
                assert_eq!(rounded_down, Some(code), "{name}");
                assert_eq!(rounded_up, Some(code + 1), "{name}");
            }
        }
    }
}
