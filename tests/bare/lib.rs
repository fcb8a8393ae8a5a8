//! The core with no standard library at all. The tests compile this for wasm, to prove that the
//! core needs none.
#![cfg_attr(target_family = "wasm", no_std)]

use zarr_wasm::json;
use zarr_wasm::metadata::ArrayMetadata;

/// The number of axes of the array that a `zarr.json` or `.zarray` describes.
pub fn rank(document: &[u8]) -> zarr_wasm::Result<usize> {
    let metadata = ArrayMetadata::parse(&json::parse(document)?)?;
    Ok(metadata.shape.len())
}

#[cfg(target_family = "wasm")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
