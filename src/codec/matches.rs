//! The greedy LZ77 search that the LZ4 and BloscLZ encoders share.

use crate::prelude::*;
use core::ops::Range;

/// Calls `found` with the literals before each match, its distance and its length, and returns the
/// literals after the last. As LZ4 requires, matches are at least 4 bytes long, start at least 12 before
/// the end and stop at least 5 before it. Where nothing matches it moves on by `stride` bytes, or more.
#[inline(always)]
pub fn find(
    input: &[u8],
    stride: usize,
    usable: impl Fn(usize, usize) -> bool,
    mut found: impl FnMut(Range<usize>, usize, usize),
) -> Range<usize> {
    const HASH_BITS: u32 = 13;
    let word = |at: usize| {
        input[at..]
            .first_chunk()
            .map_or(0, |&bytes| u64::from_le_bytes(bytes))
    };
    // Six bytes tell runs apart far better than four.
    let slot =
        |word: u64| ((word << 16).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize;
    let mut latest = vec![0u32; 1 << HASH_BITS];
    let common = |from: usize, at: usize| {
        let (mut length, mut differing) = (0, 0);
        while differing == 0 && at + length + 13 <= input.len() {
            differing = word(from + length) ^ word(at + length);
            length += differing.trailing_zeros() as usize / 8;
        }
        length
    };
    let (mut at, mut pending, mut misses, mut last_distance) = (1, 0, 0, 1);
    while at + 13 < input.len() {
        let here = word(at);
        let mut from = core::mem::replace(&mut latest[slot(here)], at as u32) as usize;
        let mut length = if word(from) as u32 == here as u32 && usable(at - from, usize::MAX) {
            common(from, at)
        } else {
            0
        };
        if length == 0 || !usable(at - from, length) {
            // Where nothing has matched for a while, look less often.
            misses += 1;
            at += stride + (misses >> 4);
            continue;
        }
        // The rows of an array repeat at one distance, which the table keeps forgetting.
        let again = at - last_distance;
        if again != from && word(again) == here && common(again, at) > length {
            (from, length) = (again, common(again, at));
        }
        let earlier = input[..from]
            .iter()
            .rev()
            .zip(input[pending..at].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        found(pending..at - earlier, at - from, length + earlier);
        (last_distance, misses) = (at - from, 0);
        at += length;
        pending = at;
        latest[slot(word(at - 2))] = at as u32 - 2;
    }
    pending..input.len()
}

/// Writes to a buffer that has room for the worst case and 16 bytes more.
pub struct Sink<'a> {
    bytes: &'a mut [u8],
    pub written: usize,
}

impl<'a> Sink<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, written: 0 }
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.bytes[self.written] = byte;
        self.written += 1;
    }

    /// As many bytes of 255 as fit in `count`, then the rest.
    #[inline(always)]
    pub fn long_count(&mut self, count: usize) {
        (0..count / 255).for_each(|_| self.byte(255));
        self.byte((count % 255) as u8);
    }

    #[inline(always)]
    pub fn literals(&mut self, input: &[u8], range: Range<usize>) {
        // A copy of fixed length is one instruction, where any other is a call out of wasm.
        match input[range.start..].first_chunk::<16>() {
            Some(bytes) if range.len() <= 16 => {
                self.bytes[self.written..][..16].copy_from_slice(bytes)
            }
            _ => self.bytes[self.written..][..range.len()].copy_from_slice(&input[range.clone()]),
        }
        self.written += range.len();
    }
}
