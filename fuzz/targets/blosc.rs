//! The input is a stored chunk that is compressed with Blosc.
#![no_main]

use zarr_wasm::Array;
use zarr_wasm_fuzz::{BLOSC_OPTIONS, check_round_trip, create_array};

thread_local!(static ARRAY: Array = create_array(BLOSC_OPTIONS));

libfuzzer_sys::fuzz_target!(|stored: &[u8]| {
    ARRAY.with(|array| check_round_trip(array, stored));
});
