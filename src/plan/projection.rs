//! The share of a selection that falls in one chunk.

use crate::index::{Elements, Offsets, Run, for_each_run, product};
use crate::prelude::*;
use core::ops::Range;

/// How much of a chunk or stored object a selection covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    Partial,
    /// All that lies within the array, of a chunk that reaches beyond it.
    InBounds,
    Whole,
}

/// Self-contained, so that it can be handed to another thread.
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
    pub cover: Cover,
}

impl ChunkProjection {
    pub fn count(&self) -> u64 {
        self.source
            .iter()
            .fold(1, |all, axis| all.saturating_mul(axis.count()))
    }

    /// The elements' place in the chunk, if they are neighbours there and in order.
    pub fn contiguous(&self) -> Option<Range<usize>> {
        let (mut first, mut length) = (0, 1);
        for axis in self.source.iter().rev() {
            match *axis {
                Offsets::Stride { start, step, count } if count == 1 || step == length as i64 => {
                    (first, length) = (first + start, length * count)
                }
                _ => return None,
            }
        }
        Some(first as usize..(first + length) as usize)
    }

    /// Ordered ranges of the decoded chunk that hold the elements, or `None` for all of it.
    pub fn byte_ranges(&self, elements: Elements) -> Option<Vec<Range<usize>>> {
        // 128 elements are the least that the bit shuffle's SIMD kernel takes.
        const GRANULE: u64 = 128;
        if elements.variable || self.cover == Cover::Whole {
            return None;
        }
        let total = product(&self.shape);
        let mut needed = vec![false; total.div_ceil(GRANULE) as usize];
        let mut mark = |from: u64, to: u64| {
            needed[(from / GRANULE) as usize..to.div_ceil(GRANULE) as usize].fill(true)
        };
        for_each_run(
            &self.source,
            &mut |Run {
                      start,
                      length,
                      count,
                      step,
                  }| {
                let nth = |index: u64| start.wrapping_add_signed(step * index as i64);
                if step.unsigned_abs() <= length + GRANULE {
                    mark(
                        start.min(nth(count - 1)),
                        start.max(nth(count - 1)) + length,
                    );
                } else {
                    (0..count).for_each(|index| mark(nth(index), nth(index) + length));
                }
            },
        );
        let byte = |granule: usize| (granule as u64 * GRANULE).min(total) as usize * elements.size;
        let (mut ranges, mut at) = (Vec::new(), 0);
        for stretch in needed.chunk_by(|a, b| a == b) {
            ranges.extend(stretch[0].then(|| byte(at)..byte(at + stretch.len())));
            at += stretch.len();
        }
        Some(ranges)
    }
}
