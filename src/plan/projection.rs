//! The part of a selection that falls in one chunk.

use crate::index::{Elements, Offsets, for_each_run, product};
use crate::prelude::*;
use core::ops::Range;

/// When only part of a chunk is decoded, that part is made of whole *granules* of this many
/// elements. It is the least number that the bit shuffle's SIMD kernel takes.
const GRANULE: u64 = 128;

/// How much of a chunk or stored object a selection covers, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    /// Some of its elements are not selected, so a write must read it first.
    Partial,
    /// It reaches beyond the edge of the array, and all of it that lies within the array is
    /// selected.
    InBounds,
    /// Every element is selected.
    Whole,
}

/// The selected elements of one chunk, and their places in the result of a read or in the value
/// of a write. It borrows nothing, so it can be handed to another thread.
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkProjection {
    /// The chunk's place in its shard's index.
    pub slot: u64,
    /// The chunk's shape.
    pub shape: Vec<u64>,
    /// Where the elements lie in the decoded chunk.
    pub source: Vec<Offsets>,
    /// Where the same elements, in the same order, lie in the result or the value.
    pub target: Vec<Offsets>,
    /// How much of the chunk is selected.
    pub cover: Cover,
}

impl ChunkProjection {
    /// How many elements are selected, counting repeats.
    pub fn count(&self) -> u64 {
        self.source
            .iter()
            .fold(1, |count, axis| count.saturating_mul(axis.count()))
    }

    /// The range of the chunk that the elements fill, if they lie side by side and in order.
    pub fn contiguous(&self) -> Option<Range<usize>> {
        let mut first = 0;
        let mut length = 1;
        for axis in self.source.iter().rev() {
            match *axis {
                Offsets::Stride { start, step, count } if count == 1 || step == length as i64 => {
                    first += start;
                    length *= count;
                }
                _ => return None,
            }
        }
        Some(first as usize..(first + length) as usize)
    }

    /// Ordered ranges of the decoded chunk that hold the elements, or `None` for all of it.
    pub fn byte_ranges(&self, elements: Elements) -> Option<Vec<Range<usize>>> {
        if elements.variable || self.cover == Cover::Whole {
            return None;
        }
        let chunk_elements = product(&self.shape);
        let byte_offset = |granule: usize| {
            let element = (granule as u64 * GRANULE).min(chunk_elements);
            element as usize * elements.size
        };
        let mut ranges = Vec::new();
        let mut start = 0;
        for stretch in self.needed_granules().chunk_by(|a, b| a == b) {
            let end = start + stretch.len();
            let is_needed = stretch[0];
            if is_needed {
                ranges.push(byte_offset(start)..byte_offset(end));
            }
            start = end;
        }
        Some(ranges)
    }

    /// For each granule of the chunk, whether it has to be decoded.
    fn needed_granules(&self) -> Vec<bool> {
        let mut needed = vec![false; product(&self.shape).div_ceil(GRANULE) as usize];
        let mut mark = |start: u64, end: u64| {
            needed[(start / GRANULE) as usize..end.div_ceil(GRANULE) as usize].fill(true);
        };
        for_each_run(&self.source, &mut |run| {
            // Gaps of at most a granule save next to nothing, so such a run is marked as a whole.
            if run.step.unsigned_abs() <= run.length + GRANULE {
                let last = run.stretch_start(run.count - 1);
                mark(run.start.min(last), run.start.max(last) + run.length);
            } else {
                for stretch in 0..run.count {
                    let start = run.stretch_start(stretch);
                    mark(start, start + run.length);
                }
            }
        });
        needed
    }
}
