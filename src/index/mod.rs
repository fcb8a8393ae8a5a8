//! Selections, chunk grids, and the strided copy between a chunk and packed elements.
//!
//! A read uses the types in this order:
//!
//! 1. A [`Selection`] is the user's selectors, checked against the array's shape.
//! 2. The [`Grid`] says which chunk holds each selected position.
//! 3. [`Offsets`] say where the selected elements lie within one chunk.
//! 4. [`Elements`] copies them out of the chunk, a [`Run`] at a time.

mod elements;
mod grid;
mod offsets;
mod selection;
pub(crate) mod sort;

pub use elements::Elements;
pub use grid::{Cell, Edges, Grid};
pub use offsets::{Offsets, Run, for_each_run};
pub(crate) use selection::last_position;
pub use selection::{Group, Pick, Selection, Selector};

use crate::prelude::*;
use core::ops::Range;

/// The number of elements in a shape, or `u64::MAX` if there are more.
pub fn product(shape: &[u64]) -> u64 {
    shape
        .iter()
        .fold(1, |count, &length| count.saturating_mul(length))
}

/// C-order strides, in elements. Those of `[2, 3, 4]` are `[12, 4, 1]`.
pub fn strides(shape: &[u64]) -> Vec<u64> {
    (0..shape.len())
        .map(|axis| product(&shape[axis + 1..]))
        .collect()
}

/// `values` in the order that `order` lists their positions.
pub fn permute(values: &[u64], order: &[usize]) -> Vec<u64> {
    order.iter().map(|&axis| values[axis]).collect()
}

/// Undoes [`permute`].
pub fn unpermute(values: &[u64], order: &[usize]) -> Vec<u64> {
    let mut original = vec![0; values.len()];
    for (&axis, &value) in order.iter().zip(values) {
        original[axis] = value;
    }
    original
}

/// Writes the coordinates of the `flat`th element of `shape`, counting in C order.
pub fn unravel(mut flat: u64, shape: &[u64], coordinates: &mut [u64]) {
    for (coordinate, &length) in coordinates.iter_mut().zip(shape).rev() {
        *coordinate = flat % length;
        flat /= length;
    }
}

/// A shape as messages show it, such as `[2, 3]`.
pub fn show(shape: &[u64]) -> String {
    crate::json::from_lengths(shape)
        .to_string()
        .replace(',', ", ")
}

/// The position that is `count` steps on from `start`. The step may be negative.
#[inline]
pub(crate) fn step_from(start: u64, step: i64, count: u64) -> u64 {
    start.wrapping_add_signed(step * count as i64)
}

/// The shape of a box that is given as a range for each axis.
pub(crate) fn box_shape(bounds: &[Range<u64>]) -> Vec<u64> {
    bounds.iter().map(|range| range.end - range.start).collect()
}
