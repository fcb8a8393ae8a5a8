//! The plug-ins of the rare codecs, whose decoders are in the main crate.

use crate::chunk::Chunk;
use zarr_wasm::codec::rare;
use zarr_wasm::json::Value;
use zarr_wasm::{Buffer, Result};

#[cfg(feature = "bz2")]
use rare::decode_bz2 as decode_into;
#[cfg(feature = "categorize")]
use rare::decode_categorize as decode_into;
#[cfg(feature = "json2")]
use rare::decode_json2 as decode_into;
#[cfg(feature = "lzma")]
use rare::decode_lzma as decode_into;
#[cfg(feature = "pcodec")]
use rare::decode_pcodec as decode_into;

pub fn decode(config: &Value, input: &[u8], chunk: &Chunk) -> Result<Vec<u8>> {
    let mut output = Buffer::default();
    decode_into(config, input, &mut output, chunk.size)?;
    Ok(output.to_vec())
}
