//! Decodes PNG.
//!
//! - Specification: <https://www.w3.org/TR/png-3/>
//! - Name: `imagecodecs_png`

use super::{Sample, check_fits, corrupt};
use crate::chunk::Chunk;
use png::{BitDepth, DecodeOptions, Decoder, Transformations};
use std::io::Cursor;
use zarr_wasm::Result;
use zarr_wasm::json::Value;

/// All of the codec's settings are for encoding, so the configuration is not needed.
pub fn decode(_config: &Value, input: &[u8], chunk: &Chunk) -> Result<Vec<u8>> {
    let mut options = DecodeOptions::default();
    options.set_ignore_checksums(false);
    options.set_skip_ancillary_crc_failures(false);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = Decoder::new_with_options(Cursor::new(input), options);
    // A palette becomes RGB, a transparent colour becomes alpha, and 1 to 4 bits become 8.
    decoder.set_transformations(Transformations::EXPAND);

    // This reads no further than the start of the pixels.
    let mut reader = decoder.read_info().map_err(corrupt)?;
    let (width, height) = reader.info().size();
    let (color_type, bit_depth) = reader.output_color_type();
    let has_16_bits = bit_depth == BitDepth::Sixteen;
    let sample = Sample::Unsigned(if has_16_bits { 2 } else { 1 });
    let shape = [height as usize, width as usize, color_type.samples()];
    check_fits(chunk, &shape, sample)?;

    let mut bytes = vec![0; shape.iter().product::<usize>() * sample.size()];
    let frame = reader.next_frame(&mut bytes).map_err(corrupt)?;
    if frame.buffer_size() != bytes.len() {
        return Err(corrupt("its first frame does not fill the image"));
    }
    reader.finish().map_err(corrupt)?;
    if has_16_bits {
        // PNG is big-endian.
        for pair in bytes.as_chunks_mut::<2>().0 {
            pair.swap(0, 1);
        }
    }
    Ok(bytes)
}
