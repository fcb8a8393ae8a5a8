//! How a piece moves through a reshape. Evenly spaced elements stay so wherever they can, as a few
//! boxes.
//!
//! A reshape falls into independent *segments*. From `[6, 4, 5]` to `[2, 3, 20]` they are `[6]` to
//! `[2, 3]`, and `[4, 5]` to `[20]`. In each segment, the piece is *flattened* to positions in C
//! order, and these are then *unflattened* onto the input's axes.
//!
//! For example, the flat positions 3 to 16 in an input of 4 by 5 are three boxes:
//!
//! ```text
//! .  .  .  a  a     the end of a row
//! b  b  b  b  b     whole rows
//! b  b  b  b  b
//! c  c  .  .  .     the start of a row
//! ```

use super::piece::{PlacedBox, combine_factors};
use super::resolve::INPUT_AXES;
use super::{Factor, Piece, Points, Progression};
use crate::index::{permute, product, step_from, strides, unravel};
use crate::prelude::*;

/// If pieces would have fewer elements than this, it is cheaper to list the elements one by one.
pub(super) const MIN_PIECE_ELEMENTS: u64 = 128;
/// The number of the one axis that a segment has between being flattened and being unflattened.
const FLAT_AXIS: usize = 2 * INPUT_AXES;

/// The smallest sets of axes, of a reshaped view and of its input, that hold the same elements.
#[derive(Default)]
pub(super) struct Segment {
    pub view_axes: Vec<usize>,
    pub input_axes: Vec<usize>,
}

/// The segments of a reshape, in order. Axes of length 1 are in none.
pub(super) fn segments(view_shape: &[u64], input_shape: &[u64]) -> Vec<Segment> {
    let mut view_axes = (0..view_shape.len()).filter(|&axis| view_shape[axis] != 1);
    let mut input_axes = (0..input_shape.len()).filter(|&axis| input_shape[axis] != 1);
    let mut segments = Vec::new();
    let mut segment = Segment::default();
    loop {
        let view_size = product(&permute(view_shape, &segment.view_axes));
        let input_size = product(&permute(input_shape, &segment.input_axes));
        if view_size == input_size && view_size > 1 {
            segments.push(core::mem::take(&mut segment));
            continue;
        }
        // The side that has fewer elements so far takes its next axis.
        if input_size < view_size {
            let Some(axis) = input_axes.next() else { break };
            segment.input_axes.push(axis);
        } else {
            let Some(axis) = view_axes.next() else { break };
            segment.view_axes.push(axis);
        }
    }
    segments
}

/// Turns a piece of a reshaped view into pieces of its input.
pub(super) fn to_input(
    mut piece: Piece,
    view_shape: &[u64],
    input_shape: &[u64],
) -> Result<Vec<Piece>> {
    move_unit_axes(&mut piece, view_shape, input_shape)?;
    let mut pieces = vec![piece];
    for segment in segments(view_shape, input_shape) {
        let view_lengths = permute(view_shape, &segment.view_axes);
        let input_lengths = permute(input_shape, &segment.input_axes);
        let mut input_axes = segment.input_axes;
        for axis in &mut input_axes {
            *axis += INPUT_AXES;
        }
        for mut piece in core::mem::take(&mut pieces) {
            let factors = piece.take_factors(&segment.view_axes);
            for flat in flatten(factors, &segment.view_axes, &view_lengths)? {
                push_unflattened(&piece, flat, &input_axes, &input_lengths, &mut pieces)?;
            }
        }
    }
    Ok(pieces)
}

/// Takes the view's axes of length 1 out of a piece, and puts those of the input in.
fn move_unit_axes(piece: &mut Piece, view_shape: &[u64], input_shape: &[u64]) -> Result<()> {
    for axis in (0..view_shape.len()).filter(|&axis| view_shape[axis] == 1) {
        let factor = piece.take_factor(axis);
        if factor.axes().len() == 1 {
            // A list can hold the one position many times.
            piece.repeats.push(factor.aims());
        } else {
            let points = factor.into_points()?;
            let without_axis = points.replace_axis(axis, &[], &mut |_, _| {})?;
            piece.factors.push(Factor::Points(without_axis));
        }
    }
    for axis in (0..input_shape.len()).filter(|&axis| input_shape[axis] == 1) {
        let factor = Factor::Along(INPUT_AXES + axis, Progression::single(0));
        piece.factors.push(factor);
    }
    Ok(())
}

/// A factor on [`FLAT_AXIS`], and how far into the result it begins.
struct FlatFactor {
    output_offset: u64,
    factor: Factor,
}

/// Turns the factors on `axes`, which have these `lengths`, into factors on [`FLAT_AXIS`].
fn flatten(factors: Vec<Factor>, axes: &[usize], lengths: &[u64]) -> Result<Vec<FlatFactor>> {
    let strides = strides(lengths);
    if let Some(progressions) = progressions_along(&factors, axes)
        && let Some(rows) = flatten_box(&progressions, &strides)
    {
        return Ok(rows);
    }
    let points = flatten_points(combine_factors(factors)?, axes, &strides)?;
    Ok(vec![FlatFactor {
        output_offset: 0,
        factor: Factor::Points(points),
    }])
}

/// The progression along each of `axes`, or `None` if any of them is listed.
fn progressions_along(factors: &[Factor], axes: &[usize]) -> Option<Vec<Progression>> {
    let mut progressions = Vec::with_capacity(axes.len());
    for &axis in axes {
        match factors.iter().find(|factor| factor.axes() == [axis])? {
            Factor::Along(_, progression) => progressions.push(*progression),
            Factor::Points(_) => return None,
        }
    }
    Some(progressions)
}

/// Turns a box into rows of evenly spaced flat positions. Returns `None` if there would be several
/// short rows, which are cheaper to list.
fn flatten_box(progressions: &[Progression], strides: &[u64]) -> Option<Vec<FlatFactor>> {
    // From the last axis on, the row takes in each axis that continues it, both in the flat
    // positions and in the result.
    let mut row = Progression::single(0);
    let mut outer_axes = Vec::new();
    for (progression, &stride) in progressions.iter().zip(strides).rev() {
        row.start += progression.start * stride;
        if progression.count <= 1 {
            continue;
        }
        let flat = Progression {
            start: row.start,
            step: progression.step * stride as i64,
            ..*progression
        };
        if row.count == 1 {
            row = flat;
        } else if flat.step == row.step * row.count as i64 && flat.aim == row.aim * row.count {
            row.count *= flat.count;
        } else {
            outer_axes.push(flat);
        }
    }
    if !outer_axes.is_empty() && row.count < MIN_PIECE_ELEMENTS {
        return None;
    }

    // The row is repeated at each combination of positions along the other axes.
    let counts: Vec<u64> = outer_axes.iter().map(|axis| axis.count).collect();
    let mut indices = vec![0; counts.len()];
    let mut rows = Vec::new();
    for row_number in 0..product(&counts) {
        unravel(row_number, &counts, &mut indices);
        let mut output_offset = 0;
        let mut start = row.start;
        for (axis, &index) in outer_axes.iter().zip(&indices) {
            output_offset += index * axis.aim;
            start = step_from(start, axis.step, index);
        }
        rows.push(FlatFactor {
            output_offset,
            factor: Factor::Along(FLAT_AXIS, Progression { start, ..row }),
        });
    }
    Some(rows)
}

/// Replaces the coordinates along `axes` with one along [`FLAT_AXIS`]. Others are left as they are.
fn flatten_points(points: Points, axes: &[usize], strides: &[u64]) -> Result<Points> {
    let flattened_columns: Vec<usize> = axes.iter().map(|&axis| points.column(axis)).collect();
    let mut kept_columns = Vec::new();
    let mut new_axes = Vec::new();
    for (column, axis) in points.axes.iter().enumerate() {
        if !axes.contains(axis) {
            kept_columns.push(column);
            new_axes.push(*axis);
        }
    }
    new_axes.push(FLAT_AXIS);
    points.map(new_axes, &mut |point, out| {
        out.extend(kept_columns.iter().map(|&column| point[column]));
        let terms = flattened_columns.iter().zip(strides);
        out.push(terms.map(|(&column, stride)| point[column] * stride).sum());
    })
}

/// Appends the pieces that `base` makes with a flat factor, once that is moved onto `axes`, which
/// have these `lengths`.
fn push_unflattened(
    base: &Piece,
    flat: FlatFactor,
    axes: &[usize],
    lengths: &[u64],
    pieces: &mut Vec<Piece>,
) -> Result<()> {
    if let Factor::Along(_, progression) = flat.factor
        && let Some(boxes) = unflatten(progression, lengths)
    {
        for mut placed in boxes {
            placed.output_offset += flat.output_offset;
            pieces.push(base.with_box(axes, &placed));
        }
        return Ok(());
    }
    let convert = &mut |position, out: &mut _| push_coordinates(position, lengths, out);
    let points = flat.factor.into_points()?;
    let factor = Factor::Points(points.replace_axis(FLAT_AXIS, axes, convert)?);
    pieces.push(base.with_factor(flat.output_offset, factor));
    Ok(())
}

/// Appends the coordinates of the `flat`th element of `shape`.
pub(super) fn push_coordinates(flat: u64, shape: &[u64], point: &mut Vec<u64>) {
    let start = point.len();
    point.resize(start + shape.len(), 0);
    unravel(flat, shape, &mut point[start..]);
}

/// Flat positions as boxes in `shape`, or `None` if the boxes would be too many.
///
/// A *row* here is all that has one position along the first axis. The positions are cut into sets
/// of rows that are alike, and what they hold of one such row is unflattened in turn.
pub(super) fn unflatten(flat: Progression, shape: &[u64]) -> Option<Vec<PlacedBox>> {
    if shape.len() <= 1 {
        return Some(vec![PlacedBox {
            output_offset: 0,
            progressions: vec![flat; shape.len()],
        }]);
    }
    let row_shape = &shape[1..];
    let row_size = product(row_shape);
    let row_at = |position: u64| {
        let start = position / row_size * row_size;
        start..start + row_size
    };
    let mut boxes = Vec::new();
    let mut add_rows = |output_offset: u64, rows: Progression, within_row: Progression| {
        for mut placed in unflatten(within_row, row_shape)? {
            placed.output_offset += output_offset;
            placed.progressions.insert(0, rows);
            boxes.push(placed);
        }
        Some(())
    };

    let step = flat.step.unsigned_abs();
    if step.is_multiple_of(row_size) {
        // Each position is at the same place in a row of its own.
        let rows = Progression {
            start: flat.start / row_size,
            step: flat.step / row_size as i64,
            ..flat
        };
        add_rows(0, rows, Progression::single(flat.start % row_size))?;
    } else if row_size.is_multiple_of(step) {
        // There is a first row that may be partial, whole rows that are all alike, and a last row.
        let mut index = 0;
        while index < flat.count {
            let position = flat.at(index);
            let per_row = flat.indices_within(&row_at(position)).end - index;
            let is_whole_row = per_row == row_size / step;
            let remaining = flat.count - index;
            let rows = Progression {
                start: position / row_size,
                step: flat.step.signum(),
                count: if is_whole_row { remaining / per_row } else { 1 },
                aim: flat.aim * per_row,
            };
            let within_row = Progression {
                start: position % row_size,
                count: per_row,
                ..flat
            };
            add_rows(index * flat.aim, rows, within_row)?;
            index += rows.count * per_row;
        }
    } else if row_size / step >= MIN_PIECE_ELEMENTS {
        // Each row differs from the last, but is long enough to be a box of its own.
        for stretch in flat.split(&row_at) {
            let row = Progression::single(stretch.cell_start / row_size);
            add_rows(stretch.output_offset, row, stretch.progression)?;
        }
    } else {
        return None;
    }
    Some(boxes)
}
