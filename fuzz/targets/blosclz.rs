#![no_main]

use zarr_wasm::Buffer;
use zarr_wasm::codec::blosc::blosclz::{compress, decompress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for room in [0, 100, 20_000] {
        assert!(decompress(bytes, &mut vec![0; room]).is_none_or(|written| written <= room));
    }
    if !bytes.is_empty() {
        let (mut packed, mut back) = (Buffer::default(), vec![0; bytes.len()]);
        compress(bytes, &mut packed).unwrap();
        assert_eq!(
            (decompress(&packed, &mut back), &back[..]),
            (Some(bytes.len()), bytes)
        );
    }
});
