#![no_main]

use zarr_wasm_fuzz::{BLOSC, array, exercise};

thread_local!(static ARRAY: zarr_wasm::Array = array(BLOSC));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ARRAY.with(|array| exercise(array, bytes)));
