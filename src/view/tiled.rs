//! Merges several axes into one that runs through them tile by tile. The tiles are in C order, and
//! so are the elements of each. If the tiles match the chunks, neighbours along the merged axis
//! share a chunk.
//!
//! For example, these are the positions of an input of 3 by 5 in tiles of 2 by 3:
//!
//! ```text
//!  0  1  2 |  6  7
//!  3  4  5 |  8  9
//! ---------+------
//! 10 11 12 | 13 14
//! ```

use super::reshape::{MIN_PIECE_ELEMENTS, push_coordinates, unflatten};
use super::resolve::INPUT_AXES;
use super::{Factor, Grain, Piece, Points, Progression};
use crate::index::product;
use crate::prelude::*;
use core::ops::Range;

/// One tile. Those at the edges are cut short.
pub(super) struct InputTile {
    /// Its positions along the merged axis.
    pub positions: Range<u64>,
    /// The coordinates of its first element in the input.
    origin: Vec<u64>,
    shape: Vec<u64>,
}

/// The axes of an input that a tiled view merges into one.
pub(super) struct MergedAxes<'a> {
    /// The first of them, which is also the number of the merged axis in the view.
    first_axis: usize,
    lengths: &'a [u64],
    tiling: &'a Grain,
}

impl<'a> MergedAxes<'a> {
    pub fn new(first_axis: usize, input_shape: &'a [u64], tiling: &'a Grain) -> Self {
        Self {
            first_axis,
            lengths: &input_shape[first_axis..][..tiling.lengths.len()],
            tiling,
        }
    }

    /// The axis of the input at which an axis of the view starts.
    pub fn input_axis(&self, view_axis: usize) -> usize {
        if view_axis > self.first_axis {
            view_axis + self.lengths.len() - 1
        } else {
            view_axis
        }
    }

    /// The tile that holds a position of the merged axis.
    pub fn tile_at(&self, position: u64) -> InputTile {
        let mut origin = Vec::new();
        let mut shape = Vec::new();
        // Each axis narrows the search to one slab of tiles, and this is the position within it.
        let mut offset = position;
        for (axis, &length) in self.lengths.iter().enumerate() {
            let tile_length = self.tiling.lengths[axis];
            let phase = self.tiling.phase[axis];
            let cross_section = product(&shape) * product(&self.lengths[axis + 1..]);
            let tile_index = (offset / cross_section + phase) / tile_length;
            let start = (tile_index * tile_length).saturating_sub(phase);
            let end = ((tile_index + 1) * tile_length - phase).min(length);
            origin.push(start);
            shape.push(end - start);
            offset -= start * cross_section;
        }
        let first_position = position - offset;
        InputTile {
            positions: first_position..first_position + product(&shape),
            origin,
            shape,
        }
    }

    /// The pieces that `base` makes with the boxes of each tile that `positions` pass through, or
    /// `None` if the boxes would be too small. The boxes are put on `axes`.
    fn to_boxes(&self, base: &Piece, positions: Progression, axes: &[usize]) -> Option<Vec<Piece>> {
        let positions_per_tile = product(&self.tiling.lengths) / positions.step.unsigned_abs();
        if positions_per_tile < MIN_PIECE_ELEMENTS {
            return None;
        }
        let mut pieces = Vec::new();
        for stretch in positions.split(&|position| self.tile_at(position).positions) {
            let tile = self.tile_at(stretch.cell_start);
            for mut placed in unflatten(stretch.progression, &tile.shape)? {
                placed.output_offset += stretch.output_offset;
                for (progression, start) in placed.progressions.iter_mut().zip(&tile.origin) {
                    progression.start += start;
                }
                pieces.push(base.with_box(axes, &placed));
            }
        }
        Some(pieces)
    }

    /// Replaces the points' coordinates along `merged_axis` with those in the input, along `axes`.
    fn to_points(&self, points: Points, merged_axis: usize, axes: &[usize]) -> Result<Points> {
        // Neighbours in a list are often in the same tile.
        let mut tile = self.tile_at(0);
        points.replace_axis(merged_axis, axes, &mut |position, out| {
            if !tile.positions.contains(&position) {
                tile = self.tile_at(position);
            }
            let first = out.len();
            push_coordinates(position - tile.positions.start, &tile.shape, out);
            for (coordinate, start) in out[first..].iter_mut().zip(&tile.origin) {
                *coordinate += start;
            }
        })
    }
}

/// Turns a piece of a view that is tiled along `axis` into pieces of its input.
pub(super) fn to_input(
    mut piece: Piece,
    axis: usize,
    input_shape: &[u64],
    tiling: &Grain,
) -> Result<Vec<Piece>> {
    let merged = MergedAxes::new(axis, input_shape, tiling);
    piece.renumber_axes(&|view_axis| INPUT_AXES + merged.input_axis(view_axis));
    let merged_axis = INPUT_AXES + axis;
    let input_axes: Vec<usize> = (merged_axis..merged_axis + tiling.lengths.len()).collect();
    let factor = piece.take_factor(merged_axis);
    if let Factor::Along(_, positions) = factor
        && let Some(pieces) = merged.to_boxes(&piece, positions, &input_axes)
    {
        return Ok(pieces);
    }
    let points = merged.to_points(factor.into_points()?, merged_axis, &input_axes)?;
    piece.factors.push(Factor::Points(points));
    Ok(vec![piece])
}
