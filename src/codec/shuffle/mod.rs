//! Byte and bit shuffles, which Blosc uses, and the codec that shuffles bytes.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/shuffle.html>
//! - Names: `shuffle`, `numcodecs.shuffle`
//!
//! A byte shuffle stores the first byte of every element, then every second byte, and so on: one
//! *plane* for each. A bit shuffle goes on to store each plane as eight *rows*, one for each bit.
//! Bytes after the last whole element are left as they are.
//!
//! Throughout, `width` is the size of an element in bytes, and the input and output are as long as
//! each other.

pub mod scalar;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub mod simd;

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use scalar as kernels;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use simd as kernels;

use super::{Built, ChunkSpec, Codec, Context, MAX_CHUNK_BYTES, Wanted, built, settings};
use crate::json::Value;
use crate::prelude::*;
use core::ops::Range;

/// Undoes a byte shuffle. It restores `elements`, and no others, to their places in `output`.
pub fn unshuffle_bytes(width: usize, input: &[u8], output: &mut [u8], elements: Range<usize>) {
    kernels::interleave(width, input, output, elements);
    copy_leftover(width, input, output);
}

/// Undoes a bit shuffle, for at least `elements`. The input must hold a multiple of 8 elements.
/// `planes` is scratch space as long as the input.
pub fn unshuffle_bits(
    width: usize,
    input: &[u8],
    output: &mut [u8],
    elements: Range<usize>,
    planes: &mut [u8],
) {
    let count = input.len() / width;
    let groups = elements.start / 8..elements.end.div_ceil(8);
    let rows_by_plane = input.chunks_exact(count).take(width);
    for (rows, plane) in rows_by_plane.zip(planes.chunks_exact_mut(count)) {
        kernels::rows_to_plane(rows, plane, groups.clone());
    }
    kernels::interleave(width, planes, output, elements);
    copy_leftover(width, input, output);
}

/// Writes the byte shuffle of `input` to `output`.
#[cfg(feature = "encode")]
pub fn shuffle_bytes(width: usize, input: &[u8], output: &mut [u8]) {
    kernels::deinterleave(width, input, output, 0..input.len() / width);
    copy_leftover(width, input, output);
}

/// Writes the bit shuffle of `input` to `output`. The input must hold a multiple of 8 elements.
/// `planes` is scratch space as long as the input.
#[cfg(feature = "encode")]
pub fn shuffle_bits(width: usize, input: &[u8], output: &mut [u8], planes: &mut [u8]) {
    let count = input.len() / width;
    kernels::deinterleave(width, input, planes, 0..count);
    let rows_by_plane = output.chunks_exact_mut(count).take(width);
    for (rows, plane) in rows_by_plane.zip(planes.chunks_exact(count)) {
        kernels::plane_to_rows(plane, rows, 0..count / 8);
    }
    copy_leftover(width, input, output);
}

/// Copies the bytes after the last whole element.
fn copy_leftover(width: usize, input: &[u8], output: &mut [u8]) {
    let start = input.len() / width * width;
    output[start..].copy_from_slice(&input[start..]);
}

struct ByteShuffle {
    /// The setting `elementsize`, which is at least 2 here.
    width: usize,
}

/// Whether `elementsize` is the string `"0"`, which is how netCDF asks for the size of an element.
///
/// The number 0 is different: to numcodecs it means no shuffle. netCDF writes that number too in
/// v2, but there the metadata's parser has already replaced it with the real size.
pub(crate) fn asks_for_item_size(config: &Value) -> bool {
    config["elementsize"] == "0"
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let item_size = chunk.dtype.size() as u64;
    let element_size = if asks_for_item_size(config) {
        item_size
    } else {
        settings::length(config, "elementsize", item_size)?
    };
    let width = element_size.min(MAX_CHUNK_BYTES as u64) as usize;
    chunk.become_bytes(chunk.size);
    if width <= 1 {
        return Ok(None);
    }
    built(ByteShuffle { width })
}

impl Codec for ByteShuffle {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        let all_elements = 0..input.len() / self.width;
        unshuffle_bytes(self.width, input, output.resize(input.len())?, all_elements);
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        if !input.len().is_multiple_of(self.width) {
            fail!(
                InvalidValue,
                "{} bytes are not a multiple of elementsize {}, which numcodecs needs",
                input.len(),
                self.width
            );
        }
        shuffle_bytes(self.width, input, output.resize(input.len())?);
        Ok(())
    }
}
