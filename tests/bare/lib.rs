//! The core with no standard library at all. The tests compile it for wasm to prove that it can be.
#![cfg_attr(target_family = "wasm", no_std)]

/// The number of axes of the array that a `zarr.json` or `.zarray` describes.
pub fn rank(document: &[u8]) -> zarr_wasm::Result<usize> {
    Ok(
        zarr_wasm::metadata::ArrayMetadata::parse(&zarr_wasm::json::parse(document)?)?
            .shape
            .len(),
    )
}

#[cfg(target_family = "wasm")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
