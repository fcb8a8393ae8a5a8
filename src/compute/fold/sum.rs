//! Sums and means.

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
use super::sum_kernels::scalar as kernels;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use super::sum_kernels::simd as kernels;
use super::{Batch, Fold};
use crate::compute::lanes::Lane;

/// Adds integers in 64 bits, and wraps round as NumPy does. It serves signed and unsigned types
/// alike, since their sums have the same bits.
pub(in crate::compute) struct IntegerSum;

impl Fold for IntegerSum {
    fn words(&self) -> usize {
        1
    }

    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let values = run.values.iter().map(|&lane| u64::from_lane(lane));
        let total = values.fold(0, u64::wrapping_add).wrapping_mul(run.repeats);
        self.merge(cell, &[total.into_lane()]);
    }

    fn add_each(&self, cells: &mut [f64], batch: Batch) {
        for (cell, &value) in cells.iter_mut().zip(batch.values) {
            *cell = cell.to_bits().wrapping_add(value.to_bits()).into_lane();
        }
    }

    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        cell[0] = cell[0]
            .to_bits()
            .wrapping_add(other[0].to_bits())
            .into_lane();
    }
}

/// A plain float64 sum that skips NaN. A cell holds a sum and a count.
///
/// It is only for values of at most 32 bits, whose own precision is far coarser than the rounding
/// error of the sum.
pub(in crate::compute) struct Sum {
    pub gives_mean: bool,
}

impl Fold for Sum {
    fn words(&self) -> usize {
        2
    }

    #[inline(always)]
    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let total = kernels::total(run.values);
        self.merge(cell, &total.map(|word| word * run.repeats as f64));
    }

    fn add_each(&self, cells: &mut [f64], batch: Batch) {
        kernels::add_each(cells.as_chunks_mut().0, batch.values);
    }

    fn add_pairs(&self, cells: &mut [f64], batch: Batch) {
        kernels::add_pairs(cells.as_chunks_mut().0, batch.values.as_chunks().0);
    }

    #[inline(always)]
    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        cell[0] += other[0];
        cell[1] += other[1];
    }

    fn finish(&self, cell: &mut [f64]) -> f64 {
        if self.gives_mean {
            cell[0] / cell[1]
        } else {
            cell[0]
        }
    }
}

/// A sum, and the rounding error that it has gathered so far.
#[derive(Clone, Copy, Default)]
struct Total {
    sum: f64,
    lost: f64,
}

impl Total {
    /// Knuth's two-sum finds exactly what the addition rounds away.
    #[inline(always)]
    fn add(&mut self, value: f64) {
        let sum = self.sum + value;
        let added = sum - self.sum;
        self.lost += (self.sum - (sum - added)) + (value - added);
        self.sum = sum;
    }

    /// Adds this total to the one that is held in the first two `words`.
    #[inline(always)]
    fn add_to(self, words: &mut [f64]) {
        let mut total = Self {
            sum: words[0],
            lost: words[1] + self.lost,
        };
        total.add(self.sum);
        words[0] = total.sum;
        words[1] = total.lost;
    }

    fn of(words: &[f64]) -> Self {
        Self {
            sum: words[0],
            lost: words[1],
        }
    }

    /// The sum, corrected for rounding. An infinite sum is left as it is, because its correction is
    /// NaN.
    fn value(self) -> f64 {
        if self.sum.is_finite() {
            self.sum + self.lost
        } else {
            self.sum
        }
    }
}

/// A weighted sum whose error does not grow with the number of values. A cell is the [`Total`] of
/// the weighted values, and then that of their weights.
pub(in crate::compute) struct CompensatedSum {
    pub gives_mean: bool,
    pub skips_nan: bool,
}

impl CompensatedSum {
    /// What a value adds to each of the two totals.
    #[inline(always)]
    fn terms_of(&self, value: f64, weight: f64) -> [f64; 2] {
        if value.is_nan() & self.skips_nan {
            [0.0; 2]
        } else {
            [value * weight, weight]
        }
    }
}

impl Fold for CompensatedSum {
    fn words(&self) -> usize {
        4
    }

    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let mut totals = [Total::default(); 2];
        for (&value, &weight) in run.values.iter().zip(run.weights) {
            let terms = self.terms_of(value, weight * run.repeats as f64);
            totals[0].add(terms[0]);
            totals[1].add(terms[1]);
        }
        totals[0].add_to(&mut cell[..2]);
        totals[1].add_to(&mut cell[2..]);
    }

    fn add_each(&self, cells: &mut [f64], batch: Batch) {
        let pairs = batch.values.iter().zip(batch.weights);
        for (cell, (&value, &weight)) in cells.as_chunks_mut::<4>().0.iter_mut().zip(pairs) {
            let [sum, count] = self.terms_of(value, weight);
            self.merge(cell, &[sum, 0.0, count, 0.0]);
        }
    }

    #[inline(always)]
    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        Total::of(&other[..2]).add_to(&mut cell[..2]);
        Total::of(&other[2..]).add_to(&mut cell[2..]);
    }

    fn finish(&self, cell: &mut [f64]) -> f64 {
        let sum = Total::of(&cell[..2]).value();
        let weight = Total::of(&cell[2..]).value();
        match self.gives_mean {
            false => sum,
            true if weight == 0.0 => f64::NAN,
            true => sum / weight,
        }
    }
}
