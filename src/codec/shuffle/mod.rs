//! Byte and bit shuffles, and the codec `shuffle`, `numcodecs.shuffle`.
//!
//! <https://numcodecs.readthedocs.io/en/stable/filter/shuffle.html>
//!
//! A byte shuffle stores the first byte of every element, then every second byte, and so on: one
//! *plane* for each. A bit shuffle goes on to store each plane as eight rows, one for each bit.
//! Bytes after the last whole element are left as they are.

pub mod scalar;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub mod simd;

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use scalar as kernels;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use simd as kernels;

use super::*;
use crate::json::{self, Value};

fn copy_leftover(width: usize, input: &[u8], output: &mut [u8]) {
    let whole = input.len() / width * width;
    output[whole..].copy_from_slice(&input[whole..]);
}

/// Restores `elements`, and no others, to their places in `output`.
pub fn unshuffle_bytes(width: usize, input: &[u8], output: &mut [u8], elements: Range<usize>) {
    kernels::interleave(width, input, output, elements);
    copy_leftover(width, input, output);
}

/// Restores at least `elements`. The input must hold a multiple of 8 elements.
pub fn unshuffle_bits(
    width: usize,
    input: &[u8],
    output: &mut [u8],
    elements: Range<usize>,
    planes: &mut [u8],
) {
    let count = input.len() / width;
    for (rows, plane) in input
        .chunks_exact(count)
        .zip(planes.chunks_exact_mut(count))
        .take(width)
    {
        kernels::rows_to_plane(rows, plane, elements.start / 8..elements.end.div_ceil(8));
    }
    kernels::interleave(width, planes, output, elements);
    copy_leftover(width, input, output);
}

#[cfg(feature = "encode")]
pub fn shuffle_bytes(width: usize, input: &[u8], output: &mut [u8]) {
    kernels::deinterleave(width, input, output, 0..input.len() / width);
    copy_leftover(width, input, output);
}

/// The input must hold a multiple of 8 elements.
#[cfg(feature = "encode")]
pub fn shuffle_bits(width: usize, input: &[u8], output: &mut [u8], planes: &mut [u8]) {
    let count = input.len() / width;
    kernels::deinterleave(width, input, planes, 0..count);
    for (plane, rows) in planes
        .chunks_exact(count)
        .zip(output.chunks_exact_mut(count))
        .take(width)
    {
        kernels::plane_to_rows(plane, rows, 0..count / 8);
    }
    copy_leftover(width, input, output);
}

struct Shuffle(usize);

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let given = json::member(config, "elementsize")
        .map(|size| json::length(size, "elementsize"))
        .transpose()?;
    let width = given.map_or(chunk.dtype.size(), |size| {
        size.min(MAX_CHUNK_BYTES as u64) as usize
    });
    chunk.become_bytes(chunk.size);
    if width > 1 {
        built(Shuffle(width))
    } else {
        Ok(None)
    }
}

impl Codec for Shuffle {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        unshuffle_bytes(
            self.0,
            input,
            output.resize(input.len())?,
            0..input.len() / self.0,
        );
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        if !input.len().is_multiple_of(self.0) {
            fail!(
                InvalidValue,
                "{} bytes are not a multiple of elementsize {}, which numcodecs needs",
                input.len(),
                self.0
            );
        }
        shuffle_bytes(self.0, input, output.resize(input.len())?);
        Ok(())
    }
}
