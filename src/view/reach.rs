//! Which parts of its arrays a box of a view can depend on.
//!
//! The answer is a box around those elements, so it may hold others too. In return it lists no
//! element, and costs the same for a vast box as for a small one.

use super::concat::PartStarts;
use super::select::placed_choices;
use super::{Choice, Op, View, reshape};
use crate::index::{permute, step_from, strides, unravel};
use crate::prelude::*;
use core::ops::Range;

/// Takes the id of an array or a filler, and a box of it. A filler's box has no axes.
type Visit<'a> = dyn FnMut(u64, &[Range<u64>]) + 'a;

impl View {
    /// Visits boxes of the arrays that between them hold every element of this box of the view.
    pub fn reach(&self, bounds: &[Range<u64>], visit: &mut Visit) {
        if bounds.iter().any(Range::is_empty) {
            return;
        }
        match &self.op {
            Op::Array { id, .. } => visit(*id, bounds),
            Op::Select(input, choices) => input.reach(&selected_bounds(choices, bounds), visit),
            Op::Transpose(input, order) => {
                let mut input_bounds = bounds.to_vec();
                for (range, &input_axis) in bounds.iter().zip(order) {
                    input_bounds[input_axis] = range.clone();
                }
                input.reach(&input_bounds, visit);
            }
            Op::Reshape(input) => {
                input.reach(&reshaped_bounds(bounds, &self.shape, &input.shape), visit);
            }
            Op::Concat { parts, axis } => {
                let starts = PartStarts::new(parts, *axis);
                let Range { start, end } = bounds[*axis];
                let mut part_bounds = bounds.to_vec();
                for (number, part) in parts.iter().enumerate() {
                    let held = starts.range(number);
                    let within = |at: u64| at.clamp(held.start, held.end) - held.start;
                    part_bounds[*axis] = within(start)..within(end);
                    part.reach(&part_bounds, visit);
                }
            }
            Op::Tiled { of, axis, tiling } => {
                let axis_count = tiling.lengths.len();
                of.reach(&with_whole_axes(bounds, *axis, axis_count, of), visit);
            }
            Op::Spread {
                of, axis, filler, ..
            } => {
                visit(*filler, &[]);
                of.reach(&with_whole_axes(bounds, *axis, 1, of), visit);
            }
        }
    }
}

/// `bounds` with all of `count` axes of the input in place of `axis`.
fn with_whole_axes(
    bounds: &[Range<u64>],
    axis: usize,
    count: usize,
    input: &View,
) -> Vec<Range<u64>> {
    let mut input_bounds = bounds[..axis].to_vec();
    input_bounds.extend(input.shape[axis..][..count].iter().map(|&length| 0..length));
    input_bounds.extend_from_slice(&bounds[axis + 1..]);
    input_bounds
}

fn selected_bounds(choices: &[Choice], bounds: &[Range<u64>]) -> Vec<Range<u64>> {
    let mut input_bounds = Vec::new();
    let mut axis = 0;
    for placed in placed_choices(choices) {
        match placed.choice {
            Choice::Index(index) => input_bounds.push(*index..index + 1),
            Choice::Range { start, step } => {
                let first = step_from(*start, *step, bounds[axis].start);
                let last = step_from(*start, *step, bounds[axis].end - 1);
                input_bounds.push(first.min(last)..first.max(last) + 1);
            }
            Choice::Points(listed) => {
                for column in 0..listed.rank {
                    let mut least = u64::MAX;
                    let mut greatest = 0;
                    for point in bounds[axis].clone() {
                        let coordinate = listed.coordinates[point as usize * listed.rank + column];
                        least = least.min(coordinate);
                        greatest = greatest.max(coordinate);
                    }
                    input_bounds.push(least..greatest + 1);
                }
            }
        }
        axis += usize::from(placed.keeps_axis());
    }
    input_bounds
}

/// The box of a reshape's input that holds `bounds`. In each segment of the reshape, it is the box
/// around all that lies between the first and the last element in C order.
fn reshaped_bounds(bounds: &[Range<u64>], shape: &[u64], input_shape: &[u64]) -> Vec<Range<u64>> {
    let mut input_bounds: Vec<_> = input_shape.iter().map(|&length| 0..length).collect();
    for segment in reshape::segments(shape, input_shape) {
        let mut first_position = 0;
        let mut last_position = 0;
        let view_strides = strides(&permute(shape, &segment.view_axes));
        for (&axis, stride) in segment.view_axes.iter().zip(view_strides) {
            first_position += bounds[axis].start * stride;
            last_position += (bounds[axis].end - 1) * stride;
        }
        let input_lengths = permute(input_shape, &segment.input_axes);
        let mut first = vec![0; input_lengths.len()];
        let mut last = first.clone();
        unravel(first_position, &input_lengths, &mut first);
        unravel(last_position, &input_lengths, &mut last);
        for (index, &axis) in segment.input_axes.iter().enumerate() {
            input_bounds[axis] = first[index]..last[index] + 1;
            // Once the first and the last element differ along an axis, the elements between them
            // can be anywhere along the later axes. So those axes stay whole.
            if first[index] != last[index] {
                break;
            }
        }
    }
    input_bounds
}
