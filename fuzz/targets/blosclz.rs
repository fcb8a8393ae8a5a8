//! The input is used both as a BloscLZ stream to decompress and as data to compress.
#![no_main]

use zarr_wasm::Buffer;
use zarr_wasm::codec::blosc::blosclz::{compress, decompress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for capacity in [0, 100, 20_000] {
        let written = decompress(bytes, &mut vec![0; capacity]);
        assert!(written.is_none_or(|written| written <= capacity));
    }
    if !bytes.is_empty() {
        check_round_trip(bytes);
    }
});

fn check_round_trip(bytes: &[u8]) {
    let mut compressed = Buffer::default();
    compress(bytes, &mut compressed).unwrap();
    let mut restored = vec![0; bytes.len()];
    assert_eq!(decompress(&compressed, &mut restored), Some(bytes.len()));
    assert_eq!(restored, bytes);
}
