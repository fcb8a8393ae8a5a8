//! Permutes a chunk's axes.
//!
//! - Specification: <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/transpose/>
//! - Name: `transpose`
//!
//! At the head of a chain it costs nothing, because [`crate::Array`] folds it into the strides.

use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::index::{Elements, Offsets, permute, strides, unpermute};
use crate::json::{self, Value};
use crate::prelude::*;

struct Transpose {
    elements: Elements,
    decoded_shape: Vec<u64>,
    /// For each axis of the encoded chunk, the axis of the decoded chunk that it is.
    order: Vec<usize>,
}

/// Reads the `order` of a `transpose` codec, which must be a permutation of `rank` axes. It accepts
/// the `"C"` and `"F"` of early drafts too.
pub fn parse_order(config: &Value, rank: usize) -> Result<Vec<usize>> {
    let stated = json::required(config, "order")?;
    let order: Vec<usize> = match stated.as_str() {
        Some("C") => (0..rank).collect(),
        Some("F") => (0..rank).rev().collect(),
        _ => {
            // An axis that is too large must not wrap to a valid one where `usize` is narrow.
            let narrow = |&axis: &u64| axis.min(rank as u64) as usize;
            json::lengths(stated, "order")?.iter().map(narrow).collect()
        }
    };
    let is_permutation = order.len() == rank && (0..rank).all(|axis| order.contains(&axis));
    if !is_permutation {
        fail!(
            InvalidMetadata,
            "the transpose order {stated} is not a permutation of {rank} axes"
        );
    }
    Ok(order)
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.expect_elements()?;
    let codec = Transpose {
        elements: Elements::of(&chunk.dtype),
        decoded_shape: chunk.shape.clone(),
        order: parse_order(config, chunk.shape.len())?,
    };
    chunk.shape = codec.encoded_shape();
    built(codec)
}

impl Transpose {
    fn encoded_shape(&self) -> Vec<u64> {
        permute(&self.decoded_shape, &self.order)
    }
}

/// The offsets of every element of an array that has this shape and these strides.
fn all_offsets(shape: &[u64], strides: &[u64]) -> Vec<Offsets> {
    let origin = vec![0; shape.len()];
    Offsets::of_box(&origin, shape, strides)
}

impl Codec for Transpose {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        let input_strides = unpermute(&strides(&self.encoded_shape()), &self.order);
        let offsets = all_offsets(&self.decoded_shape, &input_strides);
        self.elements.gather(input, &offsets, output)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let input_strides = permute(&strides(&self.decoded_shape), &self.order);
        let offsets = all_offsets(&self.encoded_shape(), &input_strides);
        self.elements.gather(input, &offsets, output)
    }
}
