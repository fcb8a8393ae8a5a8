//! Standard deviations. They are computed from deviations about the mean, because a plain sum of
//! squares loses precision when the mean is large.

use super::{Batch, Fold};

/// A cell is a count, a mean, and the sum of the squared deviations from that.
pub(in crate::compute) struct Moments {
    /// NumPy's `ddof`, which is subtracted from the count to give the divisor.
    pub ddof: f64,
    pub skips_nan: bool,
}

impl Moments {
    fn counts(&self, value: f64) -> bool {
        !(self.skips_nan && value.is_nan())
    }
}

impl Fold for Moments {
    fn words(&self) -> usize {
        3
    }

    /// Finds the mean in one pass and the deviations in a second. The sum of the deviations then
    /// corrects the mean for its rounding error.
    fn add_run(&self, cell: &mut [f64], run: Batch) {
        let values = || run.values.iter().filter(|&&value| self.counts(value));
        let (count, sum) = values().fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
        let mean = sum / count;
        let mut deviations = 0.0;
        let mut squares = 0.0;
        for value in values() {
            deviations += value - mean;
            squares += (value - mean) * (value - mean);
        }
        let shift = deviations / count;
        let repeats = run.repeats as f64;
        let squares = (squares - deviations * shift) * repeats;
        self.merge(cell, &[count * repeats, mean + shift, squares]);
    }

    /// This is Welford's method.
    fn add_each(&self, cells: &mut [f64], batch: Batch) {
        let cells = cells.as_chunks_mut().0.iter_mut();
        for ([count, mean, squares], &value) in cells.zip(batch.values) {
            if self.counts(value) {
                let deviation = value - *mean;
                *count += 1.0;
                *mean += deviation / *count;
                *squares += deviation * (value - *mean);
            }
        }
    }

    /// This is the method of Chan, Golub and LeVeque.
    fn merge(&self, cell: &mut [f64], other: &[f64]) {
        if other[0] == 0.0 {
            return;
        }
        if cell[0] == 0.0 {
            return cell.copy_from_slice(other);
        }
        let share = other[0] / (cell[0] + other[0]);
        let difference = other[1] - cell[1];
        cell[2] += other[2] + difference * difference * cell[0] * share;
        cell[1] += difference * share;
        cell[0] += other[0];
    }

    fn finish(&self, cell: &mut [f64]) -> f64 {
        let freedom = cell[0] - self.ddof;
        if freedom <= 0.0 {
            return f64::NAN;
        }
        // Rounding may leave the squares of equal values a little below zero.
        let squares = if cell[2] < 0.0 { 0.0 } else { cell[2] };
        libm::sqrt(squares / freedom)
    }
}
