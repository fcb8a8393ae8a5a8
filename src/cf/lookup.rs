//! Finds labels in a coordinate, as pandas does.

use crate::prelude::*;
use core::ops::Range;

pub struct Index {
    /// The values in ascending order with their positions. NaN is no label.
    sorted: Vec<(f64, u32)>,
    ascending: bool,
    descending: bool,
}

impl Index {
    pub fn new(values: &[f64]) -> Self {
        let mut sorted: Vec<(f64, u32)> = values.iter().map(|value| value + 0.0).zip(0..).collect();
        sorted.retain(|(value, _)| !value.is_nan());
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Self {
            sorted,
            ascending: values.is_sorted(),
            descending: values.iter().rev().is_sorted(),
        }
    }

    fn below(&self, label: f64) -> usize {
        self.sorted.partition_point(|(value, _)| *value < label)
    }

    fn up_to(&self, label: f64) -> usize {
        self.sorted.partition_point(|(value, _)| *value <= label)
    }

    /// The positions, in order, of the values from `low` to `high`.
    pub fn within(&self, [low, high]: [f64; 2]) -> Vec<u32> {
        let found = self
            .sorted
            .get(self.below(low)..self.up_to(high))
            .unwrap_or_default();
        let mut positions: Vec<u32> = found.iter().map(|(_, position)| *position).collect();
        positions.sort_unstable();
        positions
    }

    /// The positions of the values on either side, the nearer first. Of two as near, the larger is.
    pub fn neighbours(&self, label: f64) -> Vec<u32> {
        let above = self.below(label);
        let mut sides: Vec<_> = [Some(above), above.checked_sub(1)]
            .into_iter()
            .filter_map(|at| self.sorted.get(at?))
            .collect();
        if let [larger, smaller] = sides[..]
            && label - smaller.0 < larger.0 - label
        {
            sides.reverse();
        }
        sides.into_iter().map(|(_, position)| *position).collect()
    }

    /// The positions from one label to another, both included, in the coordinate's own direction. Each end is
    /// the least and the greatest value that it stands for. In an unsorted coordinate the ends must be there.
    pub fn range(
        &self,
        start: Option<[f64; 2]>,
        stop: Option<[f64; 2]>,
        length: u32,
    ) -> Result<Range<u32>> {
        let (count, edge) = (self.sorted.len(), |end: [f64; 2], last: bool| {
            let found = self.within(end);
            match (found.first(), found.last()) {
                (Some(&first), Some(&end)) if (end - first) as usize + 1 == found.len() => {
                    Ok(if last { end + 1 } else { first })
                }
                _ => fail!(
                    InvalidSelection,
                    "is not sorted, so each end of a range must be in it, and in one place"
                ),
            }
        });
        let (start, stop) = if self.ascending {
            (
                start.map(|[low, _]| self.below(low) as u32),
                stop.map(|[_, high]| self.up_to(high) as u32),
            )
        } else if self.descending {
            (
                start.map(|[_, high]| (count - self.up_to(high)) as u32),
                stop.map(|[low, _]| (count - self.below(low)) as u32),
            )
        } else {
            (
                start.map(|end| edge(end, false)).transpose()?,
                stop.map(|end| edge(end, true)).transpose()?,
            )
        };
        Ok(start.unwrap_or(0)..stop.unwrap_or(length).max(start.unwrap_or(0)))
    }
}
