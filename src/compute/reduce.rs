//! Folds the values of a program into the cells of a reduction, one block after another.

use super::bins::CellWalk;
use super::evaluate::BATCH_ELEMENTS;
use super::fold::{
    Batch, CompensatedSum, DigitTally, FloatExtreme, Fold, Histogram, IntegerExtreme, IntegerSum,
    Mode, Moments, OrderKeys, Sum, ValueRange,
};
use super::program::{FLOAT64, LaneKind};
use super::{Bins, Block, Evaluator, Program, Term, lanes};
use crate::dtype::DataType;
use crate::prelude::*;

/// What is worked out from the values of each cell.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// The sum. Without weights, integers are added exactly.
    Sum,
    /// The mean. It is NaN where there are no values, or where their weights add up to 0.
    Mean,
    /// The least value.
    Min,
    /// The greatest value.
    Max,
    /// The standard deviation.
    Std {
        /// NumPy's `ddof`, which is subtracted from the count to give the divisor.
        ddof: f64,
    },
    /// The commonest value.
    Mode {
        /// The most values that a cell gets.
        window_size: usize,
        /// The bits of an integer that marks a missing value, as NaN does among floats.
        mask: Option<u64>,
    },
    /// The least and the greatest value. The cell holds both as floats, and the caller reads it
    /// directly.
    Range,
    /// The number of values in each bin. The cell holds the counts, and the caller reads it
    /// directly.
    Histogram {
        /// The edges of the bins: at least two, in ascending order.
        edges: Vec<f64>,
    },
    /// One pass of the search for quantiles, which finds a value's [`OrderKeys`] key a few bits (a
    /// *digit*) at a time. For each of the `prefixes`, the cell counts the keys that start with it,
    /// by the digit that comes next.
    Digits {
        /// The leading bits that earlier passes have found, in ascending order.
        prefixes: Vec<u64>,
        /// The number of bits in each prefix.
        prefix_bits: u32,
        /// The number of bits in a digit.
        digit_bits: u32,
    },
}

/// A reduction of the terms of a program.
pub struct Reduction {
    /// What is worked out from the values.
    pub method: Method,
    /// Whether NaN is skipped. If it is not, one NaN makes the result NaN.
    pub skips_nan: bool,
    /// The values to reduce.
    pub values: Term,
    /// The weight of each value, for a sum or a mean. A weight may not be NaN.
    pub weights: Option<Term>,
}

/// Applies a [`Fold`] to many cells. The loops are compiled for each fold, so that there is one
/// dynamic call for a whole batch and none for each cell.
trait CellLoops {
    fn cell_words(&self) -> usize;
    fn prepare_all(&self, cells: &mut [f64]);
    fn add_batch(&self, walk: &CellWalk, start: usize, batch: Batch, cells: &mut [f64]);
    fn merge_all(&self, cells: &mut [f64], others: &[f64]);
    fn finish_all(&self, cells: &mut [f64], results: &mut [f64]);
}

impl<F: Fold> CellLoops for F {
    fn cell_words(&self) -> usize {
        self.words()
    }

    fn prepare_all(&self, cells: &mut [f64]) {
        for cell in cells.chunks_exact_mut(self.words()) {
            self.prepare(cell);
        }
    }

    fn add_batch(&self, walk: &CellWalk, start: usize, batch: Batch, cells: &mut [f64]) {
        walk.add(self, start, batch, cells);
    }

    fn merge_all(&self, cells: &mut [f64], others: &[f64]) {
        let others = others.chunks_exact(self.words());
        for (cell, other) in cells.chunks_exact_mut(self.words()).zip(others) {
            self.merge(cell, other);
        }
    }

    fn finish_all(&self, cells: &mut [f64], results: &mut [f64]) {
        for (result, cell) in results.iter_mut().zip(cells.chunks_exact_mut(self.words())) {
            *result = self.finish(cell);
        }
    }
}

fn extreme_fold(lanes: LaneKind, is_max: bool, skips_nan: bool) -> Box<dyn CellLoops> {
    match (lanes, is_max, skips_nan) {
        (LaneKind::Floats, true, true) => Box::new(FloatExtreme::<true, true>),
        (LaneKind::Floats, true, false) => Box::new(FloatExtreme::<true, false>),
        (LaneKind::Floats, false, true) => Box::new(FloatExtreme::<false, true>),
        (LaneKind::Floats, false, false) => Box::new(FloatExtreme::<false, false>),
        _ => Box::new(IntegerExtreme::new(is_max, lanes == LaneKind::Unsigned)),
    }
}

/// The fold of a reduction, and whether it takes integers as floats.
fn fold_for(reduction: &Reduction) -> (Box<dyn CellLoops>, bool) {
    let dtype = &reduction.values.dtype;
    let lanes = LaneKind::of(dtype);
    let keys = OrderKeys::of(dtype);
    let skips_nan = reduction.skips_nan;
    let is_weighted = reduction.weights.is_some();
    let gives_mean = reduction.method == Method::Mean;
    match reduction.method.clone() {
        Method::Sum if lanes != LaneKind::Floats && !is_weighted => (Box::new(IntegerSum), false),
        Method::Sum | Method::Mean if dtype.size() <= 4 && skips_nan && !is_weighted => {
            (Box::new(Sum { gives_mean }), true)
        }
        Method::Sum | Method::Mean => {
            let sum = CompensatedSum {
                gives_mean,
                skips_nan,
            };
            (Box::new(sum), true)
        }
        Method::Min => (extreme_fold(lanes, false, skips_nan), false),
        Method::Max => (extreme_fold(lanes, true, skips_nan), false),
        Method::Std { ddof } => (Box::new(Moments { ddof, skips_nan }), true),
        Method::Mode { window_size, mask } => {
            let mode = Mode {
                keys,
                window_size,
                mask: mask.map(f64::from_bits),
            };
            (Box::new(mode), false)
        }
        Method::Range => (Box::new(ValueRange), true),
        Method::Histogram { edges } => (Box::new(Histogram { edges }), true),
        Method::Digits {
            prefixes,
            prefix_bits,
            digit_bits,
        } => {
            let tally = DigitTally {
                keys,
                prefixes,
                prefix_bits,
                digit_bits,
            };
            (Box::new(tally), false)
        }
    }
}

/// Shrinks to a length of 1 each axis along which the values are constant and go to one cell.
/// Returns the new shape, and how many elements of the block each remaining element stands for.
///
/// An absent chunk is one repeated fill value, so this makes it cheap to reduce.
fn collapse_constant_axes(block: &Block, bins: &[Bins]) -> (Vec<usize>, u64) {
    let mut shape = block.shape.to_vec();
    let mut repeats = 1;
    for (axis, length) in shape.iter_mut().enumerate() {
        let is_constant = block
            .operands
            .iter()
            .all(|operand| operand.shape[axis] == 1);
        if is_constant && bins[axis].is_one_cell(*length) {
            repeats *= *length as u64;
            *length = 1;
        }
    }
    (shape, repeats)
}

/// A reduction that is ready to run. The caller owns the cells, as one list of 64-bit words in
/// which the cells are in C order.
pub struct Reducer {
    evaluator: Evaluator,
    values: Term,
    weights: Term,
    is_weighted: bool,
    fold: Box<dyn CellLoops>,
    /// Whether the fold's results are floats even where the values are integers.
    gives_floats: bool,
}

impl Reducer {
    /// The reduction's terms must be those of `program`.
    pub fn new(mut program: Program, reduction: Reduction) -> Result<Self> {
        let (fold, takes_floats) = fold_for(&reduction);
        let mut values = reduction.values;
        if takes_floats {
            values = program.cast(&values, &FLOAT64)?;
        }
        let weights = match &reduction.weights {
            Some(weights) => program.cast(weights, &FLOAT64)?,
            None => program.float(1.0),
        };
        Ok(Self {
            evaluator: Evaluator::new(program, &[&values, &weights])?,
            values,
            weights,
            is_weighted: reduction.weights.is_some(),
            fold,
            gives_floats: takes_floats,
        })
    }

    /// How many words a cell has.
    pub fn cell_words(&self) -> usize {
        self.fold.cell_words()
    }

    /// Replaces `cells` with `count` empty cells.
    pub fn reset(&self, cells: &mut Vec<f64>, count: usize) -> Result<()> {
        let words = count.saturating_mul(self.cell_words());
        cells.clear();
        if cells.try_reserve_exact(words).is_err() {
            fail!(
                LimitExceeded,
                "there is no memory to reduce to {count} values"
            );
        }
        cells.resize(words, 0.0);
        self.fold.prepare_all(cells);
        Ok(())
    }

    /// Folds a block into the cells, which have `cell_shape`. `bins` has an entry for each axis.
    pub fn add(
        &mut self,
        block: &Block,
        (bins, cell_shape): (&[Bins], &[usize]),
        cells: &mut [f64],
    ) -> Result<()> {
        let (shape, repeats) = collapse_constant_axes(block, bins);
        let block = Block {
            shape: &shape,
            operands: block.operands,
        };
        let count = block.count()?;
        let Some(walk) = CellWalk::new(&shape, bins, cell_shape) else {
            return Ok(());
        };
        self.evaluator.start(&block);
        // If the outermost axes are reduced, the block is a stack of layers that all go to the same
        // cells. Taking the same batch from each layer in turn keeps those cells in the cache.
        let layer_size = match count / walk.layer_count() {
            size @ BATCH_ELEMENTS.. => size,
            _ => count,
        };
        for offset in (0..layer_size).step_by(BATCH_ELEMENTS) {
            let length = (layer_size - offset).min(BATCH_ELEMENTS);
            for start in (offset..count).step_by(layer_size) {
                self.evaluator.run(&block, start..start + length)?;
                let batch = Batch {
                    values: &self.evaluator.lanes_of(&self.values)[..length],
                    weights: &self.evaluator.lanes_of(&self.weights)[..length],
                    repeats,
                };
                let find_nan = |found, weight: &f64| found | weight.is_nan();
                if self.is_weighted && batch.weights.iter().fold(false, find_nan) {
                    fail!(
                        InvalidValue,
                        "weights may not be NaN; replace those by 0, as where(isnan(w), 0, w) does"
                    );
                }
                self.fold.add_batch(&walk, start, batch, cells);
            }
        }
        Ok(())
    }

    /// Merges each cell of `others` into the matching one of `cells`.
    pub fn merge(&self, cells: &mut [f64], others: &[f64]) {
        self.fold.merge_all(cells, others);
    }

    /// Puts the result of each cell in `output`. `dtype` must be a float type if the values are
    /// floats. A mean that is wanted as an integer is rounded, with halves going to even numbers.
    pub fn finish(&self, cells: &mut [f64], dtype: &DataType, output: &mut Buffer) -> Result<()> {
        let words = self.cell_words();
        let bytes = output.resize(cells.len() / words * dtype.size())?;
        let batches = cells.chunks_mut(words.saturating_mul(BATCH_ELEMENTS));
        let mut results = [0.0; BATCH_ELEMENTS];
        for (batch, elements) in batches.zip(bytes.chunks_mut(dtype.size() * BATCH_ELEMENTS)) {
            self.fold.finish_all(batch, &mut results);
            if self.gives_floats {
                lanes::round_if_integers(dtype, &mut results);
            }
            lanes::store(dtype, &results, elements);
        }
        Ok(())
    }
}
