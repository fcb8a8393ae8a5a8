//! The core on its own, natively.

mod cf;
mod cf_coding;
mod codecs;
mod compute;
mod floats;
mod label_index;
mod labels;
mod plans;
mod rechunk;
mod released;
mod view_model;
mod views;
mod workspace;
mod zstd;

use zarr_wasm::metadata::create;
use zarr_wasm::{Array, json};

/// A seeded xorshift generator. Each call gives a number below the bound that it is passed.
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
    let mut next = random(seed);
    let mut bytes = vec![0];
    while bytes.len() < length {
        let max_count = 1 << next(10);
        let max_distance = 1 << next(18);
        let distance = 1 + next((bytes.len() as u64).min(max_distance));
        let is_noise = next(4) == 0;
        for _ in 0..next(max_count) {
            let byte = if is_noise {
                next(256) as u8
            } else {
                bytes[bytes.len() - distance as usize]
            };
            bytes.push(byte);
        }
    }
    bytes.truncate(length);
    bytes
}

/// A new array, from the JSON of the options that `createArray` takes.
fn array(options: &str) -> Array {
    let options = json::parse(options.as_bytes()).unwrap();
    let node = create::array(&options, None, Vec::new()).unwrap();
    Array::new(node.array().unwrap(), Vec::new()).unwrap()
}
