//! The operands of a block, and walking through them as if each had the block's whole shape.

use crate::prelude::*;

/// The elements that one input has in a block, little-endian and in C order.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    /// Floats that are narrower than float32 have been widened to it.
    pub bytes: &'a [u8],
    /// The block's shape, but with 1 for each axis along which the elements are repeated.
    pub shape: &'a [usize],
}

/// A box of an array that is computed at once.
pub struct Block<'a> {
    /// The length of each axis.
    pub shape: &'a [usize],
    /// One for each input of the program.
    pub operands: &'a [Operand<'a>],
}

impl Block<'_> {
    /// How many elements it has, or an error if they are too many to count here.
    pub(super) fn count(&self) -> Result<usize> {
        let multiply = |count: usize, &length| count.checked_mul(length);
        match self.shape.iter().try_fold(1, multiply) {
            Some(count) => Ok(count),
            None => fail!(LimitExceeded, "a block has too many elements to compute on"),
        }
    }
}

/// Neighbouring axes of a block, along all of which an operand either goes on or is repeated.
struct Span {
    length: usize,
    /// How many of the operand's elements one step passes. It is 0 where they are repeated.
    stride: usize,
}

/// Finds an operand's elements from positions in the block.
pub(super) struct Broadcast {
    /// From the innermost outwards. There is at least one.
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

    /// Fills the lanes of the block's elements from `start` on. `load` fills some lanes with the
    /// operand's elements from a given one on.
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
