//! Decompresses one LZMA stream. js/core/unpack.ts makes an instance for each, and then drops it.
#![cfg(target_family = "wasm")]
#![no_std]

mod lzma;
mod range_decoder;

use core::arch::wasm32;

const PAGE_BYTES: usize = 1 << 16;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    wasm32::unreachable()
}

/// Makes a buffer out of new pages. It lasts as long as the instance.
// SAFETY: nothing else in the module is exported under this name.
#[unsafe(no_mangle)]
pub extern "C" fn allocate(length: usize) -> *mut u8 {
    let first_page = wasm32::memory_grow::<0>(length.div_ceil(PAGE_BYTES));
    assert!(first_page != usize::MAX);
    (first_page * PAGE_BYTES) as *mut u8
}

/// Fills the output from the input, and traps if it cannot.
///
/// # Safety
///
/// Each buffer must come from its own call of [`allocate`], with the length that is given here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn unpack(
    input: *const u8,
    input_length: usize,
    output: *mut u8,
    output_length: usize,
) {
    // SAFETY: the caller promises two separate buffers of these lengths.
    let input = unsafe { core::slice::from_raw_parts(input, input_length) };
    let output = unsafe { core::slice::from_raw_parts_mut(output, output_length) };
    lzma::decode(input, output);
}
