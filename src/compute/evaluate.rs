//! Runs a program on a block, one batch of elements at a time.

use super::arithmetic::{apply_function, apply_operator, floats_to_integers};
use super::lanes::{self, Lane, map};
use super::operand::Broadcast;
use super::program::{LaneKind, Step};
use super::{Block, Program, Term};
use crate::prelude::*;
use core::ops::Range;

/// The number of elements in a batch. At this size, the lanes of a few steps fit in the processor's
/// fastest cache.
pub(super) const BATCH_ELEMENTS: usize = 512;

/// A program with room for the values of its steps.
pub struct Evaluator {
    steps: Vec<Step>,
    /// The steps to run for each batch. Those that no result needs are left out, as are those that
    /// are the same for every element.
    varying: Vec<usize>,
    /// A batch of lanes for each step.
    lanes: Vec<[f64; BATCH_ELEMENTS]>,
    /// One for each operand of the current block.
    broadcasts: Vec<Broadcast>,
}

impl Evaluator {
    /// Prepares a program to run. `results` are the terms whose values will be asked for.
    pub fn new(Program { steps }: Program, results: &[&Term]) -> Result<Self> {
        let mut is_needed = vec![false; steps.len()];
        for result in results {
            is_needed[result.step] = true;
        }
        for (index, step) in steps.iter().enumerate().rev() {
            for argument in step.arguments() {
                is_needed[argument] |= is_needed[index];
            }
        }
        let mut evaluator = Self {
            lanes: vec![[0.0; BATCH_ELEMENTS]; steps.len()],
            steps,
            varying: Vec::new(),
            broadcasts: Vec::new(),
        };
        let no_block = Block {
            shape: &[],
            operands: &[],
        };
        let mut varies = vec![false; is_needed.len()];
        for index in (0..is_needed.len()).filter(|&index| is_needed[index]) {
            let step = &evaluator.steps[index];
            varies[index] = matches!(step, Step::Load { .. })
                || step.arguments().iter().any(|&argument| varies[argument]);
            if varies[index] {
                evaluator.varying.push(index);
            } else {
                evaluator.run_step(index, &no_block, 0..BATCH_ELEMENTS)?;
            }
        }
        Ok(evaluator)
    }

    /// Prepares to read a block's operands. Call this before running the block's first batch.
    pub(super) fn start(&mut self, block: &Block) {
        let operands = block.operands.iter();
        self.broadcasts = operands
            .map(|operand| Broadcast::new(block.shape, operand.shape))
            .collect();
    }

    fn run_step(&mut self, index: usize, block: &Block, batch: Range<usize>) -> Result<()> {
        let (earlier, rest) = self.lanes.split_at_mut(index);
        let output = &mut rest[0][..batch.len()];
        let value_of = |step: &usize| &earlier[*step][..batch.len()];
        match &self.steps[index] {
            Step::Load {
                operand,
                dtype,
                as_floats,
            } => {
                let bytes = block.operands[*operand].bytes;
                let size = lanes::operand_size(dtype);
                self.broadcasts[*operand].fill(batch.start, output, |first, row| {
                    let elements = &bytes[first * size..][..row.len() * size];
                    lanes::load(dtype, *as_floats, elements, row);
                });
            }
            Step::Constant(bits) => output.fill(bits.into_lane()),
            Step::IntegerToFloat(from, LaneKind::Unsigned) => {
                map(value_of(from), output, |x: u64| x as f64);
            }
            Step::IntegerToFloat(from, _) => map(value_of(from), output, |x: i64| x as f64),
            Step::FloatToInteger(from) => floats_to_integers(value_of(from), output)?,
            Step::Narrow(from, dtype) => lanes::narrow(dtype, value_of(from), output),
            Step::Function(from, function) => apply_function(*function, value_of(from), output),
            Step::Binary(operator, [left, right]) => {
                let inputs = [value_of(&left.0), value_of(&right.0)];
                apply_operator(*operator, inputs, [left.1, right.1], output)?;
            }
            Step::Where([condition, if_true, if_false]) => {
                let choices = value_of(if_true).iter().zip(value_of(if_false));
                let cases = value_of(condition).iter().zip(choices);
                for (result, (&holds, (&first, &second))) in output.iter_mut().zip(cases) {
                    *result = if bool::from_lane(holds) {
                        first
                    } else {
                        second
                    };
                }
            }
        }
        Ok(())
    }

    /// Computes the block's elements in the range `batch`, counted in C order. The range must be no
    /// longer than [`BATCH_ELEMENTS`].
    pub(super) fn run(&mut self, block: &Block, batch: Range<usize>) -> Result<()> {
        for position in 0..self.varying.len() {
            self.run_step(self.varying[position], block, batch.clone())?;
        }
        Ok(())
    }

    /// The lanes of one of the results. If the last batch was short, the lanes beyond it are stale.
    pub(super) fn lanes_of(&self, result: &Term) -> &[f64] {
        &self.lanes[result.step]
    }

    /// Computes `result` for every element of the block, and replaces `output` with those elements.
    pub fn write(&mut self, block: &Block, result: &Term, output: &mut Buffer) -> Result<()> {
        let count = block.count()?;
        let size = result.dtype.size();
        let bytes = output.resize(count.saturating_mul(size))?;
        self.start(block);
        for (index, elements) in bytes.chunks_mut(BATCH_ELEMENTS * size).enumerate() {
            let start = index * BATCH_ELEMENTS;
            self.run(block, start..start + elements.len() / size)?;
            lanes::store(&result.dtype, self.lanes_of(result), elements);
        }
        Ok(())
    }
}
