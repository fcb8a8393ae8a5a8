//! Selections, chunk grids, and the strided copy between a chunk and packed elements.

mod elements;
mod grid;
mod offsets;
mod selection;

pub use elements::Elements;
pub use grid::{Cell, Edges, Grid};
pub use offsets::{Offsets, Run, for_each_run};
pub use selection::{Group, Pick, Selection, Selector};

use crate::prelude::*;

/// The number of elements in a shape, saturating.
pub fn product(shape: &[u64]) -> u64 {
    shape
        .iter()
        .fold(1, |all, &length| all.saturating_mul(length))
}

/// C-order strides, in elements.
pub fn strides(shape: &[u64]) -> Vec<u64> {
    (1..=shape.len())
        .map(|axis| product(&shape[axis..]))
        .collect()
}

/// `values` in the order that `order` lists their positions.
pub fn permute(values: &[u64], order: &[usize]) -> Vec<u64> {
    order.iter().map(|&axis| values[axis]).collect()
}

/// Undoes [`permute`].
pub fn unpermute(values: &[u64], order: &[usize]) -> Vec<u64> {
    let mut original = vec![0; values.len()];
    order
        .iter()
        .zip(values)
        .for_each(|(&axis, &value)| original[axis] = value);
    original
}

/// The coordinates of the `flat`th element of `shape` in C order.
pub fn unravel(mut flat: u64, shape: &[u64], coordinates: &mut [u64]) {
    for (coordinate, &length) in coordinates.iter_mut().zip(shape).rev() {
        *coordinate = flat % length;
        flat /= length;
    }
}

/// A shape as messages show it.
pub fn show(shape: &[u64]) -> String {
    crate::json::from_lengths(shape)
        .to_string()
        .replace(',', ", ")
}
