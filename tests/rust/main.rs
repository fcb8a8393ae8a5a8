//! The core on its own, natively.

mod cf;
mod codecs;
mod floats;
mod plans;
mod rechunk;
mod released;
mod view_model;
mod views;
mod zstd;

use zarr_wasm::metadata::create;
use zarr_wasm::{Array, json};

/// A seeded stream of numbers below a bound.
fn random(seed: u64) -> impl FnMut(u64) -> u64 {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    move |bound| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state >> 11) % bound
    }
}

/// Bytes with runs, repeats near and far, and noise.
fn sample(seed: u64, length: usize) -> Vec<u8> {
    let (mut next, mut bytes) = (random(seed), vec![0]);
    while bytes.len() < length {
        let (count, reach) = (1 << next(10), 1 << next(18));
        let distance = 1 + next((bytes.len() as u64).min(reach));
        let noisy = next(4) == 0;
        for _ in 0..next(count) {
            bytes.push(if noisy {
                next(256) as u8
            } else {
                bytes[bytes.len() - distance as usize]
            });
        }
    }
    bytes.truncate(length);
    bytes
}

fn array(options: &str) -> Array {
    let node = create::array(&json::parse(options.as_bytes()).unwrap(), None, Vec::new()).unwrap();
    Array::new(node.array().unwrap(), Vec::new()).unwrap()
}
