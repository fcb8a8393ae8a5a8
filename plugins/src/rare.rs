//! The plug-in of a rare codec, which decodes a chunk. `js/core/plugins.ts` is its only caller.

use wasm_bindgen::prelude::*;
use zarr_wasm::codec::{Size, rare};
use zarr_wasm::{Buffer, json};

#[cfg(feature = "bz2")]
use rare::decode_bz2 as decode_chunk;
#[cfg(feature = "categorize")]
use rare::decode_categorize as decode_chunk;
#[cfg(feature = "json2")]
use rare::decode_json2 as decode_chunk;
#[cfg(feature = "lzma")]
use rare::decode_lzma as decode_chunk;
#[cfg(feature = "pcodec")]
use rare::decode_pcodec as decode_chunk;

/// Decodes `input` to at most `most_bytes`. A refusal is thrown as the text `"CODE message"`.
#[wasm_bindgen]
pub fn decode(
    config_json: &str,
    input: &[u8],
    most_bytes: usize,
    is_size_exact: bool,
) -> Result<Vec<u8>, String> {
    let size = if is_size_exact {
        Size::Exact(most_bytes)
    } else {
        Size::AtMost(most_bytes)
    };
    let mut output = Buffer::default();
    json::parse(config_json.as_bytes())
        .and_then(|config| decode_chunk(&config, input, &mut output, size))
        .map_err(|error| format!("{} {}", error.kind.code(), error.message))?;
    Ok(output.to_vec())
}
