//! The buffers through which chunks enter and leave wasm. They are reused from chunk to chunk.

use crate::Workspace;
use crate::prelude::*;
use core::cell::RefCell;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[derive(Default)]
pub struct ScratchBuffers {
    pub workspace: Workspace,
    /// A stored chunk, a shard's index or a zip entry, which JavaScript fills in.
    pub stored: Buffer,
    /// Packed values to write, which JavaScript fills in.
    pub values: Buffer,
    pub output: OutputBuffers,
}

/// Where packed elements are turned into what the caller asked for.
#[derive(Default)]
pub struct OutputBuffers {
    /// For choosing fields and widening floats.
    pub layout: [Buffer; 2],
    /// For CF decoding and recoding.
    pub converted: Vec<u8>,
}

std::thread_local! {
    static SCRATCH: RefCell<ScratchBuffers> = RefCell::default();
}

pub fn with_scratch<T>(job: impl FnOnce(&mut ScratchBuffers) -> T) -> T {
    SCRATCH.with_borrow_mut(job)
}

/// Shows JavaScript the bytes of a scratch buffer without copying them.
pub fn view_of(bytes: &[u8]) -> Uint8Array {
    // SAFETY: the bytes are in a scratch buffer, which only another call can change or move, and
    // `js/core` is done with a view before it makes another call.
    unsafe { Uint8Array::view(bytes) }
}

/// Sizes the buffer for stored bytes, and returns it to be filled.
#[wasm_bindgen(js_name = storedBuffer)]
pub fn stored_buffer(length: f64) -> Result<Uint8Array> {
    with_scratch(|scratch| Ok(view_of(scratch.stored.resize(length as usize)?)))
}

/// Sizes the buffer for values to write, and returns it to be filled.
#[cfg(feature = "encode")]
#[wasm_bindgen(js_name = valuesBuffer)]
pub fn values_buffer(length: f64) -> Result<Uint8Array> {
    with_scratch(|scratch| Ok(view_of(scratch.values.resize(length as usize)?)))
}
