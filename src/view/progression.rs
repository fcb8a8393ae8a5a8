//! Evenly spaced positions along one axis, which go to evenly spaced places in the result.

use crate::index::step_from;
use core::ops::Range;

/// `count` evenly spaced positions along one axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progression {
    /// The first position.
    pub start: u64,
    /// The distance from one position to the next.
    pub step: i64,
    /// How many positions there are.
    pub count: u64,
    /// The output stride: the `n`th position goes `n * aim` elements further into the result.
    pub aim: u64,
}

/// The part of a progression that lies in one cell of an axis.
pub(super) struct Stretch {
    /// Where the cell starts.
    pub cell_start: u64,
    /// How much further into the result it begins than the whole progression does.
    pub output_offset: u64,
    /// Its positions, counted from the start of the cell.
    pub progression: Progression,
}

impl Progression {
    /// One position alone.
    pub fn single(start: u64) -> Self {
        Self {
            start,
            step: 1,
            count: 1,
            aim: 0,
        }
    }

    /// The `index`th position.
    pub fn at(&self, index: u64) -> u64 {
        step_from(self.start, self.step, index)
    }

    /// The indices at which it lies within `range`. For 1, 4, 7, 10 and `3..8`, they are `1..3`.
    pub(super) fn indices_within(&self, range: &Range<u64>) -> Range<u64> {
        let steps_to_cover = |distance: u64| {
            let steps = distance.div_ceil(self.step.unsigned_abs());
            steps.min(self.count)
        };
        let count_below = |bound: u64| steps_to_cover(bound.saturating_sub(self.start));
        let count_not_below = |bound: u64| steps_to_cover((self.start + 1).saturating_sub(bound));
        match self.step {
            1.. => count_below(range.start)..count_below(range.end),
            ..0 => count_not_below(range.end)..count_not_below(range.start),
            0 if range.contains(&self.start) => 0..self.count,
            0 => 0..0,
        }
    }

    /// Cuts it wherever it enters another cell. `cell_at` gives the cell that holds a position.
    pub(super) fn split(
        self,
        cell_at: &dyn Fn(u64) -> Range<u64>,
    ) -> impl Iterator<Item = Stretch> {
        let mut next_index = 0;
        core::iter::from_fn(move || {
            if next_index >= self.count {
                return None;
            }
            let first_index = next_index;
            let cell = cell_at(self.at(first_index));
            next_index = self.indices_within(&cell).end;
            Some(Stretch {
                cell_start: cell.start,
                output_offset: first_index * self.aim,
                progression: Self {
                    start: self.at(first_index) - cell.start,
                    count: next_index - first_index,
                    ..self
                },
            })
        })
    }
}
