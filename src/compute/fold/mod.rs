//! The ways of folding values into the cells of a reduction.
//!
//! A cell is a few 64-bit words, such as a sum and a count. Cells that were filled from different
//! blocks, perhaps on different threads, can be merged.

mod extreme;
mod mode;
mod moments;
mod order;
mod sum;
pub mod sum_kernels;
mod tally;

pub(super) use extreme::{FloatExtreme, IntegerExtreme, ValueRange};
pub(super) use mode::Mode;
pub(super) use moments::Moments;
pub use order::OrderKeys;
pub(super) use sum::{CompensatedSum, IntegerSum, Sum};
pub(super) use tally::{DigitTally, Histogram};

/// The lanes of some neighbouring elements.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub values: &'a [f64],
    /// The weight of each value. Only a weighted sum uses them.
    pub weights: &'a [f64],
    /// How many elements each value stands for. It is above 1 for an absent chunk's fill value.
    pub repeats: u64,
}

impl Batch<'_> {
    #[inline(always)]
    pub fn split_at(self, count: usize) -> (Self, Self) {
        let values = self.values.split_at(count);
        let weights = self.weights.split_at(count);
        let part = |values, weights| Self {
            values,
            weights,
            repeats: self.repeats,
        };
        (part(values.0, weights.0), part(values.1, weights.1))
    }
}

/// One method of reduction: what its cells hold, and how values are added to them.
pub(super) trait Fold {
    /// How many words a cell has.
    fn words(&self) -> usize;

    /// Turns a cell whose words are all zero into an empty cell, which holds no values.
    fn prepare(&self, _cell: &mut [f64]) {}

    /// Adds all the values to one cell.
    fn add_run(&self, cell: &mut [f64], run: Batch);

    /// Adds the `n`th value to the `n`th cell. `batch.repeats` must be 1.
    fn add_each(&self, cells: &mut [f64], mut batch: Batch) {
        for cell in cells.chunks_exact_mut(self.words()) {
            let (one, later) = batch.split_at(1);
            self.add_run(cell, one);
            batch = later;
        }
    }

    /// Adds the `n`th pair of values to the `n`th cell. `batch.repeats` must be 1.
    fn add_pairs(&self, cells: &mut [f64], mut batch: Batch) {
        for cell in cells.chunks_exact_mut(self.words()) {
            let (pair, later) = batch.split_at(2);
            self.add_run(cell, pair);
            batch = later;
        }
    }

    /// Merges the cell `other` into `cell`.
    fn merge(&self, cell: &mut [f64], other: &[f64]);

    /// Returns the cell's result as a lane. It may reorder the cell's words.
    fn finish(&self, cell: &mut [f64]) -> f64 {
        cell[0]
    }
}
