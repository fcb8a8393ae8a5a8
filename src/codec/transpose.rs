//! `transpose`: permutes a chunk's axes.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/transpose/>
//!
//! At the head of a chain it costs nothing, because [`crate::Array`] folds it into the strides.

use super::*;
use crate::index::{Elements, Offsets, permute, strides, unpermute};
use crate::json::{self, Value};

struct Transpose {
    elements: Elements,
    shape: Vec<u64>,
    order: Vec<usize>,
}

/// Accepts the `"C"` and `"F"` of early drafts too.
pub fn parse_order(config: &Value, rank: usize) -> Result<Vec<usize>> {
    let given = json::required(config, "order")?;
    let order: Vec<usize> = match given.as_str() {
        Some("C") => (0..rank).collect(),
        Some("F") => (0..rank).rev().collect(),
        _ => json::lengths(given, "order")?
            .iter()
            .map(|&axis| axis.min(rank as u64) as usize)
            .collect(),
    };
    if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
        fail!(
            InvalidMetadata,
            "the transpose order {given} is not a permutation of {rank} axes"
        );
    }
    Ok(order)
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.expect_elements()?;
    let (order, shape) = (parse_order(config, chunk.shape.len())?, chunk.shape.clone());
    chunk.shape = permute(&shape, &order);
    built(Transpose {
        elements: Elements::of(&chunk.dtype),
        shape,
        order,
    })
}

impl Transpose {
    fn copy(
        &self,
        input: &[u8],
        shape: &[u64],
        strides: &[u64],
        output: &mut Buffer,
    ) -> Result<()> {
        self.elements.gather(
            input,
            &Offsets::of_box(&vec![0; shape.len()], shape, strides),
            output,
        )
    }
}

impl Codec for Transpose {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        self.copy(
            input,
            &self.shape,
            &unpermute(&strides(&permute(&self.shape, &self.order)), &self.order),
            output,
        )
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        self.copy(
            input,
            &permute(&self.shape, &self.order),
            &permute(&strides(&self.shape), &self.order),
            output,
        )
    }
}
