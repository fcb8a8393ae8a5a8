//! The entry of a plug-in that decodes whole chunks. `js/core/plugins.ts` is its only caller.

use wasm_bindgen::prelude::*;
use zarr_wasm::codec::Size;
use zarr_wasm::json;

#[cfg(feature = "image")]
use crate::image::decode as decode_chunk;
#[cfg(feature = "rare")]
use crate::rare::decode as decode_chunk;

/// What a chunk is like on the decoded side of the codec.
#[allow(dead_code, reason = "no one plug-in needs every field")]
pub struct Chunk<'a> {
    pub shape: &'a [u32],
    /// Zarr v3's name for the data type.
    pub dtype: &'a str,
    pub size: Size,
}

/// Decodes `input` to at most `most_bytes`. A refusal is thrown as the text `"CODE message"`.
#[wasm_bindgen]
pub fn decode(
    config_json: &str,
    input: &[u8],
    shape: &[u32],
    dtype: &str,
    most_bytes: usize,
    is_size_exact: bool,
) -> Result<Vec<u8>, String> {
    let size = if is_size_exact {
        Size::Exact(most_bytes)
    } else {
        Size::AtMost(most_bytes)
    };
    let chunk = Chunk { shape, dtype, size };
    json::parse(config_json.as_bytes())
        .and_then(|config| decode_chunk(&config, input, &chunk))
        .map_err(|error| format!("{} {}", error.kind.code(), error.message))
}
