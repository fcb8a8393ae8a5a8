//! The input is a stored chunk of variable-length strings.
#![no_main]

use zarr_wasm::Array;
use zarr_wasm_fuzz::{STRING_OPTIONS, check_round_trip, create_array};

thread_local!(static ARRAY: Array = create_array(STRING_OPTIONS));

libfuzzer_sys::fuzz_target!(|stored: &[u8]| {
    ARRAY.with(|array| check_round_trip(array, stored));
});
