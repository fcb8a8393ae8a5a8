//! The DEFLATE plug-in of the `read` build. `js/core/deflate-plugin.ts` is its only caller.
//!
//! It serves gzip, zlib, Blosc and zip files, which are common, so it has a leaner interface than
//! the other plug-ins: it takes no configuration, and its output is not copied on the way out.

use js_sys::Uint8Array;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use zarr_wasm::codec::{inflate_bare, inflate_wrapped};
use zarr_wasm::{Buffer, Result};

thread_local! {
    static OUTPUT: RefCell<Buffer> = RefCell::default();
}

fn inflate_into(input: &[u8], room: &mut [u8], is_bare: bool) -> Result<Option<Uint8Array>> {
    let written = if is_bare {
        inflate_bare(input, room)?
    } else {
        inflate_wrapped(input, room)?
    };
    // SAFETY: only the next call can change or move these bytes, and the core copies them first.
    Ok(written.map(|length| unsafe { Uint8Array::view(&room[..length]) }))
}

/// Gives a view of the output, which is valid until the next call, or nothing if that is longer
/// than `most_bytes`. A refusal is thrown as the text `"CODE message"`.
#[wasm_bindgen]
pub fn inflate(
    input: &[u8],
    most_bytes: usize,
    is_bare: bool,
) -> std::result::Result<Option<Uint8Array>, String> {
    OUTPUT
        .with_borrow_mut(|output| inflate_into(input, output.resize(most_bytes)?, is_bare))
        .map_err(|error| format!("{} {}", error.kind.code(), error.message))
}
