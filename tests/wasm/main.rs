//! What exists only in wasm: the SIMD kernels and the bindings.
#![cfg(target_arch = "wasm32")]

use js_sys::JSON;
use wasm_bindgen_test::wasm_bindgen_test;
use zarr_wasm::codec::shuffle::{scalar, simd};
use zarr_wasm::compute::fold::sum_kernels;
use zarr_wasm::index::Offsets;
use zarr_wasm::json;
use zarr_wasm::plan::{ChunkProjection, Cover};
use zarr_wasm::wasm::{json_to_js, packed};

fn noise(length: usize) -> Vec<u8> {
    (0..length as u32)
        .map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8)
        .collect()
}

fn run(length: usize, kernel: impl Fn(&[u8], &mut [u8])) -> Vec<u8> {
    let mut output = vec![0; length];
    kernel(&noise(length), &mut output);
    output
}

#[wasm_bindgen_test]
fn the_byte_kernels_match_their_scalar_twins() {
    for (width, count) in (1..=9).flat_map(|width| [1, 15, 16, 17, 100].map(|count| (width, count)))
    {
        for part in [0..count, count / 3..count * 4 / 5] {
            for (fast, plain) in [
                (
                    simd::interleave as fn(_, &_, &mut _, _),
                    scalar::interleave as fn(_, &_, &mut _, _),
                ),
                (simd::deinterleave, scalar::deinterleave),
            ] {
                let length = width * count + width / 2;
                assert_eq!(
                    run(length, |from, to| fast(width, from, to, part.clone())),
                    run(length, |from, to| plain(width, from, to, part.clone()))
                );
            }
        }
    }
}

#[wasm_bindgen_test]
fn the_bit_kernels_match_their_scalar_twins() {
    for groups in [1, 15, 16, 17, 100] {
        for part in [0..groups, groups / 3..groups * 4 / 5] {
            for (fast, plain) in [
                (
                    simd::rows_to_plane as fn(&_, &mut _, _),
                    scalar::rows_to_plane as fn(&_, &mut _, _),
                ),
                (simd::plane_to_rows, scalar::plane_to_rows),
            ] {
                assert_eq!(
                    run(8 * groups, |from, to| fast(from, to, part.clone())),
                    run(8 * groups, |from, to| plain(from, to, part.clone()))
                );
            }
        }
    }
}

#[wasm_bindgen_test]
fn the_sum_kernels_round_as_their_scalar_twins_do() {
    let value_of = |byte: u8| match byte % 5 {
        0 => f64::NAN,
        _ => 1.3_f64.powi(i32::from(byte) - 128),
    };
    for count in [0, 1, 2, 3, 4, 7, 100, 1001] {
        let values: Vec<f64> = noise(count).into_iter().map(value_of).collect();
        assert_eq!(
            sum_kernels::simd::total(&values),
            sum_kernels::scalar::total(&values)
        );
        let mut fast = vec![[0.1, 2.0]; count];
        let mut plain = fast.clone();
        sum_kernels::simd::add_each(&mut fast, &values);
        sum_kernels::scalar::add_each(&mut plain, &values);
        assert_eq!(fast, plain);
        let pairs = values.as_chunks().0;
        sum_kernels::simd::add_pairs(&mut fast[..pairs.len()], pairs);
        sum_kernels::scalar::add_pairs(&mut plain[..pairs.len()], pairs);
        assert_eq!(fast, plain);
    }
}

#[wasm_bindgen_test]
fn a_projection_survives_its_trip_through_javascript() {
    let source = vec![
        Offsets::Stride {
            start: 9,
            step: -3,
            count: 2,
        },
        Offsets::List(vec![1, 0]),
    ];
    let target = vec![
        Offsets::Stride {
            start: 1 << 50,
            step: 2,
            count: 2,
        },
        Offsets::List(vec![0, 1]),
    ];
    let projection = ChunkProjection {
        slot: 7,
        shape: vec![4, 3],
        source,
        target,
        cover: Cover::InBounds,
    };
    let mut words = Vec::new();
    packed::push_projection(&mut words, &projection);
    assert_eq!(packed::unpack_projection(&words), projection);
    assert_eq!(words[0], words.len() as f64);
}

#[wasm_bindgen_test]
fn json_crosses_with_its_names_and_big_integers() {
    let text = r#"{"__proto__":[1.5,null,"é"],"b":true}"#;
    assert_eq!(
        JSON::stringify(&json_to_js(&json::parse(text.as_bytes()).unwrap())).unwrap(),
        text
    );
    assert!(json_to_js(&json::parse(b"9007199254740992").unwrap()).is_bigint());
}

/// `values::parse_float` has no new name, because `str::parse` does its job.
#[wasm_bindgen_test]
#[allow(deprecated)]
fn the_deprecated_float_parser_parses_as_rust_does() {
    use zarr_wasm::wasm::values;

    for text in [
        "1",
        "-0.0",
        "+.5e-3",
        "1e999",
        "NaN",
        "-inf",
        "Infinity",
        "",
        "0x10",
        "1e",
        " 1",
        "1_0",
        "0.1000000000000000055",
    ] {
        assert_eq!(
            values::parse_float(text).map(f64::to_bits),
            text.parse().ok().map(f64::to_bits),
            "{text}"
        );
    }
}
