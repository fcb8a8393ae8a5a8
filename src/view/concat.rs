//! Finds positions in the parts of a concatenation.

use super::View;
use crate::prelude::*;
use core::ops::Range;

/// Where each part of a concatenation starts, followed by where the last one ends.
/// For parts of 3, 0 and 4 elements, that is `[0, 3, 3, 7]`.
pub(super) struct PartStarts(Vec<u64>);

impl PartStarts {
    pub fn new(parts: &[View], axis: usize) -> Self {
        let mut starts = Vec::with_capacity(parts.len() + 1);
        let mut end = 0;
        starts.push(0);
        for part in parts {
            end += part.shape[axis];
            starts.push(end);
        }
        Self(starts)
    }

    /// The part that holds `position`. An empty part starts where the next one does, and so is
    /// never found.
    pub fn part_at(&self, position: u64) -> usize {
        let starts = &self.0[..self.0.len() - 1];
        starts.partition_point(|&start| start <= position) - 1
    }

    /// The positions that a part holds.
    pub fn range(&self, part: usize) -> Range<u64> {
        self.0[part]..self.0[part + 1]
    }
}
