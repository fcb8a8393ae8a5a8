//! The commonest value of a window, as a pyramid of labels needs it.

use super::{Batch, Fold, OrderKeys};
use crate::compute::lanes::Lane;

/// Finds the commonest value, ignoring NaN. A cell holds the number of values, and then their keys.
pub(in crate::compute) struct Mode {
    pub keys: OrderKeys,
    /// The most values that a cell gets.
    pub window_size: usize,
    /// The lane of an integer that marks a missing value. It is ignored as NaN is, and it is the
    /// result of a cell that has no other values.
    pub mask: Option<f64>,
}

fn push(cell: &mut [f64], key: f64) {
    cell[0] += 1.0;
    cell[cell[0] as usize] = key;
}

impl Fold for Mode {
    fn words(&self) -> usize {
        1 + self.window_size
    }

    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let mask = self.mask.map(f64::to_bits);
        let present = run
            .values
            .iter()
            .filter(|lane| Some(lane.to_bits()) != mask);
        for key in present.filter_map(|&lane| self.keys.key_of(lane)) {
            for _ in 0..run.repeats {
                push(cell, key.into_lane());
            }
        }
    }

    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        for &key in &other[1..=other[0] as usize] {
            push(cell, key);
        }
    }

    /// If several values are equally common, the result is the least of them.
    fn finish(&self, cell: &mut [f64]) -> f64 {
        let count = cell[0] as usize;
        let keys = &mut cell[1..][..count];
        keys.sort_unstable_by_key(|key| key.to_bits());
        let runs = keys.chunk_by(|a, b| a.to_bits() == b.to_bits());
        // In a tie `max_by_key` takes the last, so the runs are reversed to get the least.
        let longest = runs.rev().max_by_key(|run| run.len());
        let missing = self.mask.unwrap_or(f64::NAN);
        longest.map_or(missing, |run| self.keys.lane_of(run[0].to_bits()))
    }
}
