//! Counting values by where they lie, for histograms and quantiles. A cell is a list of counts.

use super::{Batch, Fold, OrderKeys};
use crate::prelude::*;

fn add_counts(cell: &mut [f64], other: &[f64]) {
    for (count, more) in cell.iter_mut().zip(other) {
        *count += more;
    }
}

/// Counts the values in each bin. As in NumPy, a bin includes its lower edge, and the last bin also
/// includes its upper edge.
pub(in crate::compute) struct Histogram {
    /// The edges of the bins: at least two, in ascending order.
    pub edges: Vec<f64>,
}

impl Fold for Histogram {
    fn words(&self) -> usize {
        self.edges.len() - 1
    }

    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let edges = &self.edges;
        let last_bin = self.words() - 1;
        let covered = edges[0]..=edges[last_bin + 1];
        let bins_per_unit = self.words() as f64 / (covered.end() - covered.start());
        for &value in run.values.iter().filter(|value| covered.contains(value)) {
            // The guess is right for even bins, unless rounding has moved the value past an edge.
            let mut bin = (((value - edges[0]) * bins_per_unit) as usize).min(last_bin);
            if value < edges[bin] || value >= edges[bin + 1] {
                bin = (edges.partition_point(|&edge| edge <= value) - 1).min(last_bin);
            }
            cell[bin] += run.repeats as f64;
        }
    }

    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        add_counts(cell, other);
    }
}

/// One pass of a radix selection. For each prefix, it counts the keys that start with it, by the
/// digit that comes next.
pub(in crate::compute) struct DigitTally {
    pub keys: OrderKeys,
    /// The leading bits that earlier passes have found, in ascending order.
    pub prefixes: Vec<u64>,
    pub prefix_bits: u32,
    pub digit_bits: u32,
}

impl Fold for DigitTally {
    fn words(&self) -> usize {
        self.prefixes.len() << self.digit_bits
    }

    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let later_bits = self.keys.bits - self.prefix_bits - self.digit_bits;
        for key in run.values.iter().filter_map(|&lane| self.keys.key_of(lane)) {
            let known = key >> later_bits;
            if let Ok(index) = self.prefixes.binary_search(&(known >> self.digit_bits)) {
                let digit = known as usize & ((1 << self.digit_bits) - 1);
                cell[(index << self.digit_bits) + digit] += run.repeats as f64;
            }
        }
    }

    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        add_counts(cell, other);
    }
}
