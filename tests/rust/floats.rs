use crate::random;
use zarr_wasm::dtype::{Float, Rounding};

#[test]
fn float16_agrees_with_the_half_crate() {
    let mut next = random(0);
    for code in 0..=u16::MAX {
        let expected = half::f16::from_bits(code).to_f64();
        assert!(
            Float::F16.decode(code.into()).to_bits() == expected.to_bits() || expected.is_nan()
        );
        let value = f32::from_bits(next(1 << 32) as u32 & 0x8fff_ffff | 0x3000_0000) * 64.0;
        assert_eq!(
            Float::F16.nearest(value.into()),
            u64::from(half::f16::from_f32(value).to_bits()),
            "{value}"
        );
    }
}

#[test]
fn every_float8_code_survives_a_round_trip_and_brackets_its_neighbours() {
    for name in [
        "e3m4",
        "e4m3",
        "e4m3fn",
        "e4m3fnuz",
        "e4m3b11fnuz",
        "e5m2",
        "e5m2fnuz",
        "e8m0fnu",
    ] {
        let float = Float::named(&format!("float8_{name}")).unwrap();
        for code in (0..256).filter(|&code| !float.decode(code).is_nan()) {
            assert_eq!(
                float.encode(float.decode(code), Rounding::NearestEven),
                Some(code),
                "{name}"
            );
            let (low, high) = (float.decode(code), float.decode((code + 1) % 256));
            if low >= 0.0 && high > low && high.is_finite() {
                let rounded = |rounding| float.encode((low + high) / 2.0, rounding);
                assert_eq!(
                    [
                        rounded(Rounding::TowardsZero),
                        rounded(Rounding::NearestAway)
                    ],
                    [Some(code), Some(code + 1)]
                );
            }
        }
    }
}
