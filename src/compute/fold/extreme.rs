//! Least and greatest values.

use super::{Batch, Fold};
use crate::compute::lanes::{Lane, update};

/// How many running extremes are kept side by side, which lets the compiler use SIMD.
const RUNNING_EXTREMES: usize = 8;

/// The extreme of `start` and the values. `better` chooses the more extreme of two.
#[inline(always)]
fn best_of(start: f64, values: &[f64], better: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<RUNNING_EXTREMES>();
    let mut best = start;
    if let Some((&(mut leaders), later)) = groups.split_first() {
        for group in later {
            for (leader, &value) in leaders.iter_mut().zip(group) {
                *leader = better(*leader, value);
            }
        }
        best = leaders.into_iter().fold(best, &better);
    }
    rest.iter().fold(best, |best, &value| better(best, value))
}

/// Implements [`Fold`] for a type that has the methods `empty` and `better`.
macro_rules! fold_by_comparing {
    () => {
        fn words(&self) -> usize {
            1
        }

        fn prepare(&self, cell: &mut [f64]) {
            cell[0] = self.empty();
        }

        #[inline(always)]
        fn add_run(&self, cell: &mut [f64], run: Batch) {
            cell[0] = best_of(cell[0], run.values, |best, value| self.better(best, value));
        }

        fn add_each(&self, cells: &mut [f64], batch: Batch) {
            update(batch.values, cells, |best, value| self.better(best, value));
        }

        fn merge(&self, cell: &mut [f64], other: &[f64]) {
            cell[0] = self.better(cell[0], other[0]);
        }
    };
}

/// Finds the greatest float if `IS_MAX` is set, and otherwise the least.
pub(in crate::compute) struct FloatExtreme<const IS_MAX: bool, const SKIPS_NAN: bool>;

impl<const IS_MAX: bool, const SKIPS_NAN: bool> FloatExtreme<IS_MAX, SKIPS_NAN> {
    fn empty(&self) -> f64 {
        match (SKIPS_NAN, IS_MAX) {
            (true, _) => f64::NAN,
            (false, true) => f64::NEG_INFINITY,
            (false, false) => f64::INFINITY,
        }
    }

    /// The more extreme of the two. If NaN is skipped, any value replaces it. Otherwise NaN
    /// replaces any value.
    #[inline(always)]
    fn better(&self, best: f64, value: f64) -> f64 {
        let is_beyond = if IS_MAX { value > best } else { value < best };
        let wins_by_nan = if SKIPS_NAN { best } else { value }.is_nan();
        if is_beyond | wins_by_nan { value } else { best }
    }
}

impl<const IS_MAX: bool, const SKIPS_NAN: bool> Fold for FloatExtreme<IS_MAX, SKIPS_NAN> {
    fold_by_comparing!();
}

/// Finds the least or the greatest integer, signed or unsigned.
///
/// All four cases are a search for the greatest `i64` once some bits are flipped. Flipping every
/// bit reverses the order, and flipping the top bit makes unsigned integers sort as signed ones.
pub(in crate::compute) struct IntegerExtreme {
    flipped_bits: i64,
}

impl IntegerExtreme {
    pub fn new(is_max: bool, is_unsigned: bool) -> Self {
        let for_direction = if is_max { 0 } else { -1 };
        let for_sign = if is_unsigned { i64::MIN } else { 0 };
        Self {
            flipped_bits: for_direction ^ for_sign,
        }
    }

    fn empty(&self) -> f64 {
        (i64::MIN ^ self.flipped_bits).into_lane()
    }

    #[inline(always)]
    fn better(&self, best: f64, value: f64) -> f64 {
        let rank = |lane| i64::from_lane(lane) ^ self.flipped_bits;
        if rank(value) > rank(best) {
            value
        } else {
            best
        }
    }
}

impl Fold for IntegerExtreme {
    fold_by_comparing!();
}

/// A cell is the least and the greatest float that is not NaN, or two NaNs if there is none.
pub(in crate::compute) struct ValueRange;

impl ValueRange {
    const LEAST: FloatExtreme<false, true> = FloatExtreme;
    const GREATEST: FloatExtreme<true, true> = FloatExtreme;
}

impl Fold for ValueRange {
    fn words(&self) -> usize {
        2
    }

    fn prepare(&self, cell: &mut [f64]) {
        cell.fill(f64::NAN);
    }

    fn add_run(&self, cell: &mut [f64], run: Batch) {
        Self::LEAST.add_run(&mut cell[..1], run);
        Self::GREATEST.add_run(&mut cell[1..], run);
    }

    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        Self::LEAST.merge(&mut cell[..1], &other[..1]);
        Self::GREATEST.merge(&mut cell[1..], &other[1..]);
    }
}
