//! How the chunks of the arrays fall along one axis of a view.
//!
//! Around each position there are three ranges, each inside the next: its run, its band and its
//! region. For example, here is an array of 4 by 4 in chunks of 2 by 2, reshaped to one axis:
//!
//! ```text
//! chunk    a a b b a a b b c c d d c c d d
//! runs     |-| |-| |-| |-| |-| |-| |-| |-|
//! bands    |-------------| |-------------|
//! region   |-----------------------------|
//! ```
//!
//! This only decides the order of reading. Where chunks do not fall on a grid it is approximate,
//! and a chunk may be read again.

mod listed;
mod reshaped;

use self::listed::listed_localities;
use self::reshaped::reshaped_locality;
use super::concat::PartStarts;
use super::select::{PlacedChoice, input_point, placed_choices};
use super::tiled::MergedAxes;
use super::{Choice, Op, Progression, View};
use crate::index::unpermute;
use crate::prelude::*;
use core::ops::Range;

/// Which positions along an axis share chunks with a given one.
#[derive(Clone)]
pub(super) struct Locality {
    /// A hash that is the same for all positions that lie in the same chunks.
    pub chunk_id: u64,
    /// The neighbours that lie in the same chunks.
    pub run: Range<u64>,
    /// The least range that shares no chunk with positions outside it.
    pub band: Range<u64>,
    /// The positions that come from the same part of a concatenation.
    pub region: Range<u64>,
}

/// Mixes `value` into a hash.
fn mix(hash: u64, value: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (hash ^ value).wrapping_mul(GOLDEN_RATIO).rotate_left(29)
}

impl Locality {
    /// The locality of positions that have a chunk to themselves, on an axis of `axis_length`.
    fn of_chunk(positions: Range<u64>, axis_length: u64) -> Self {
        Self {
            chunk_id: positions.start,
            run: positions.clone(),
            band: positions,
            region: 0..axis_length,
        }
    }

    /// The locality along an axis that is not to be cut at all.
    fn of_whole_axis(axis_length: u64) -> Self {
        Self::of_chunk(0..axis_length, axis_length)
    }

    /// Converts each of its ranges to the positions of another axis.
    fn map_ranges(self, convert: &dyn Fn(&Range<u64>) -> Range<u64>) -> Self {
        Self {
            chunk_id: self.chunk_id,
            run: convert(&self.run),
            band: convert(&self.band),
            region: convert(&self.region),
        }
    }
}

impl View {
    /// The locality of `point` along `axis`.
    pub(super) fn locality(&self, point: &[u64], axis: usize) -> Locality {
        let length = self.shape[axis];
        match &self.op {
            Op::Array { chunks, .. } => {
                let start = point[axis] / chunks[axis] * chunks[axis];
                let end = (start + chunks[axis]).min(length);
                Locality::of_chunk(start..end, length)
            }
            Op::Select(input, choices) => selected_locality(input, choices, point, axis, length),
            Op::Transpose(input, order) => input.locality(&unpermute(point, order), order[axis]),
            Op::Reshape(input) => reshaped_locality(input, &self.shape, point, axis),
            Op::Concat {
                parts,
                axis: joined_axis,
            } => concatenated_locality(parts, *joined_axis, point, axis),
            Op::Tiled {
                of: input,
                axis: merged_axis,
                tiling,
            } => {
                let merged = MergedAxes::new(*merged_axis, &input.shape, tiling);
                if axis == *merged_axis {
                    return Locality::of_chunk(merged.tile_at(point[axis]).positions, length);
                }
                let input_point = with_zeros_for_axis(point, *merged_axis, tiling.lengths.len());
                input.locality(&input_point, merged.input_axis(axis))
            }
            Op::Spread {
                of: input,
                axis: spread_axis,
                ..
            } => {
                if axis == *spread_axis || input.shape.contains(&0) {
                    return Locality::of_whole_axis(length);
                }
                input.locality(&with_zeros_for_axis(point, *spread_axis, 1), axis)
            }
        }
    }
}

/// `point` with `count` zeros in place of its coordinate along `axis`.
fn with_zeros_for_axis(point: &[u64], axis: usize, count: usize) -> Vec<u64> {
    [&point[..axis], &vec![0; count], &point[axis + 1..]].concat()
}

fn concatenated_locality(
    parts: &[View],
    joined_axis: usize,
    point: &[u64],
    axis: usize,
) -> Locality {
    let starts = PartStarts::new(parts, joined_axis);
    let part = starts.part_at(point[joined_axis]);
    let part_start = starts.range(part).start;
    let mut part_point = point.to_vec();
    part_point[joined_axis] -= part_start;

    let shift = if axis == joined_axis { part_start } else { 0 };
    let mut locality = parts[part].locality(&part_point, axis);
    locality.chunk_id = mix(locality.chunk_id, shift);
    locality.map_ranges(&|range| range.start + shift..range.end + shift)
}

/// The locality along an axis of a selection from `input`. `length` is the length of that axis.
fn selected_locality(
    input: &View,
    choices: &[Choice],
    point: &[u64],
    axis: usize,
    length: u64,
) -> Locality {
    let input_point = input_point(choices, point);
    let mut kept = placed_choices(choices).filter(PlacedChoice::keeps_axis);
    let PlacedChoice { choice, input_axis } = kept.nth(axis).expect("each axis has a choice");
    match *choice {
        Choice::Range { start, step } => {
            let positions = Progression {
                start,
                step,
                count: length,
                aim: 0,
            };
            let locality = input.locality(&input_point, input_axis);
            locality.map_ranges(&|range| positions.indices_within(range))
        }
        Choice::Points(ref listed) => {
            let runs = listed
                .localities
                .get_or_init(|| listed_localities(listed, input, input_point, input_axis));
            runs[runs.partition_point(|locality| locality.run.end <= point[axis])].clone()
        }
        Choice::Index(_) => unreachable!("an index leaves no axis"),
    }
}
