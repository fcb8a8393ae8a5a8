//! Decompresses one LZMA stream. js/core/unpack.ts makes an instance for each, and then drops it.
#![cfg(target_family = "wasm")]
#![no_std]

extern crate alloc;

use core::alloc::{GlobalAlloc, Layout};
use core::arch::wasm32;
use lzma_rust2::{LzmaReader, Read};

const PAGE_BYTES: usize = 1 << 16;

/// Gives each allocation new pages, and frees nothing. One stream needs only a few allocations.
struct NewPages;

// SAFETY: new pages overlap nothing, and are aligned beyond what any type here needs.
unsafe impl GlobalAlloc for NewPages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match wasm32::memory_grow::<0>(layout.size().div_ceil(PAGE_BYTES)) {
            usize::MAX => core::ptr::null_mut(),
            first_page => (first_page * PAGE_BYTES) as *mut u8,
        }
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[global_allocator]
static ALLOCATOR: NewPages = NewPages;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    wasm32::unreachable()
}

/// Makes a buffer, which lasts as long as the instance.
// SAFETY: nothing else in the module is exported under this name.
#[unsafe(no_mangle)]
pub extern "C" fn allocate(length: usize) -> *mut u8 {
    alloc::vec![0; length].leak().as_mut_ptr()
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
    let reader = LzmaReader::new_mem_limit(input, u32::MAX, None);
    let outcome = reader.and_then(|mut reader| reader.read_exact(output));
    assert!(outcome.is_ok());
}
