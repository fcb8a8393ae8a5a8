//! The operands of a block, and how they are broadcast to the block's shape.

use crate::prelude::*;

/// The elements that one input has in a block, little-endian and in C order.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    /// The elements. Floats that are narrower than float32 must have been widened to it.
    pub bytes: &'a [u8],
    /// The block's shape, but with 1 for each axis along which the elements are repeated.
    pub shape: &'a [usize],
}

/// A box of an array that is computed at once.
pub struct Block<'a> {
    /// The length of each axis.
    pub shape: &'a [usize],
    /// The operands, one for each input of the program.
    pub operands: &'a [Operand<'a>],
}

impl Block<'_> {
    /// How many elements the block has. Fails if that number does not fit in a `usize`.
    pub(super) fn count(&self) -> Result<usize> {
        let multiply = |count: usize, &length| count.checked_mul(length);
        match self.shape.iter().try_fold(1, multiply) {
            Some(count) => Ok(count),
            None => fail!(LimitExceeded, "a block has too many elements to compute on"),
        }
    }
}

/// Neighbouring axes of a block that can be walked as one, because the operand is repeated along
/// either all of them or none.
struct Span {
    length: usize,
    /// How far one step along the span moves in the operand. It is 0 if the operand is repeated.
    stride: usize,
}

/// Finds an operand's elements from positions in the block.
pub(super) struct Broadcast {
    /// The block's merged axes, from the innermost outwards. There is at least one.
    spans: Vec<Span>,
}

impl Broadcast {
    pub fn new(block_shape: &[usize], operand_shape: &[usize]) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        let mut next_stride = 1;
        for (&length, &own_length) in block_shape.iter().zip(operand_shape).rev() {
            let stride = if own_length == 1 { 0 } else { next_stride };
            next_stride *= own_length;
            match spans.last_mut() {
                _ if length == 1 => {}
                Some(inner) if (inner.stride == 0) == (stride == 0) => inner.length *= length,
                _ => spans.push(Span { length, stride }),
            }
        }
        if spans.is_empty() {
            spans.push(Span {
                length: 1,
                stride: 0,
            });
        }
        Self { spans }
    }

    /// Fills `lanes` with the operand's values for the block's elements from `start` on.
    /// `load(first, row)` must fill `row` with the operand's own elements from `first` on.
    pub fn fill(&self, mut start: usize, mut lanes: &mut [f64], load: impl Fn(usize, &mut [f64])) {
        let innermost = &self.spans[0];
        while !lanes.is_empty() {
            let mut rest = start;
            let mut element = 0;
            for span in &self.spans {
                element += rest % span.length * span.stride;
                rest /= span.length;
            }
            let count = (innermost.length - start % innermost.length).min(lanes.len());
            let (row, later) = lanes.split_at_mut(count);
            if innermost.stride == 0 {
                load(element, &mut row[..1]);
                let repeated = row[0];
                row.fill(repeated);
            } else {
                load(element, row);
            }
            start += count;
            lanes = later;
        }
    }
}
