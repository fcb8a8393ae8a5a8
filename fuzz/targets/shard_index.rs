//! The input is a stored shard, with its index.
#![no_main]

use zarr_wasm::Array;
use zarr_wasm_fuzz::{SHARD_OPTIONS, check_round_trip, create_array};

thread_local!(static ARRAY: Array = create_array(SHARD_OPTIONS));

libfuzzer_sys::fuzz_target!(|stored: &[u8]| {
    ARRAY.with(|array| check_round_trip(array, stored));
});
