//! The buffers through which chunks enter and leave wasm. They are reused from chunk to chunk.

use crate::Workspace;
use crate::prelude::*;
use core::cell::RefCell;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

/// All the reusable buffers of one wasm instance.
#[derive(Default)]
pub struct ScratchBuffers {
    pub workspace: Workspace,
    /// A stored chunk, a shard's index or a zip entry, which JavaScript fills in.
    pub stored: Buffer,
    /// Packed values to write, which JavaScript fills in.
    pub values: Buffer,
    pub output: OutputBuffers,
}

/// The buffers in which stored elements are converted to the form that the caller asked for.
#[derive(Default)]
pub struct OutputBuffers {
    /// The output of selecting fields, and the output of widening floats.
    pub layout: [Buffer; 2],
    /// The output of CF decoding or recoding.
    pub converted: Vec<u8>,
}

std::thread_local! {
    static SCRATCH: RefCell<ScratchBuffers> = RefCell::default();
}

/// Runs `job` with this instance's scratch buffers. It panics if calls are nested.
pub fn with_scratch<T>(job: impl FnOnce(&mut ScratchBuffers) -> T) -> T {
    SCRATCH.with_borrow_mut(job)
}

/// Gives JavaScript a view of bytes in wasm memory, without copying them.
///
/// `bytes` must outlive the call from JavaScript, so it must lie in a scratch buffer or in a buffer
/// that an exported object owns. The caller must not allocate before it returns the view, because
/// growing wasm's memory detaches every view of it.
pub fn view_of(bytes: &[u8]) -> Uint8Array {
    // SAFETY: the bytes outlive this call, as the comment above requires. Only another call into
    // wasm can change or move them, and `js/core` is done with a view before such a call.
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
