#![no_main]

use zarr_wasm_fuzz::{STRINGS, array, exercise};

thread_local!(static ARRAY: zarr_wasm::Array = array(STRINGS));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ARRAY.with(|array| exercise(array, bytes)));
