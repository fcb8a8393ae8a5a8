//! The greedy LZ77 search that the LZ4 and BloscLZ encoders share, and the writer of their output.

use crate::prelude::*;
use core::ops::Range;

/// How many bytes are compared at a time. Most matches are shorter, so the loop that measures one
/// usually ends after one round, which the processor predicts.
const COMPARED_BYTES: usize = 16;
/// LZ4 requires this many bytes at the end to be literals.
const LAST_LITERALS: usize = 5;
/// How close to the end of the input the search goes.
const END_MARGIN: usize = COMPARED_BYTES + LAST_LITERALS;
/// A match that has grown this long is followed in larger steps.
const LONG_MATCH: usize = 128;
/// The table of earlier positions has `1 << HASH_BITS` slots.
const HASH_BITS: u32 = 13;
/// The search's step grows by one byte each time that it has missed this many times in a row.
const MISSES_PER_EXTRA_BYTE: usize = 8;

/// Bytes that repeat earlier ones.
#[derive(Clone, Copy)]
pub struct Match {
    /// How far back the earlier bytes start.
    pub distance: usize,
    /// How many bytes repeat.
    pub length: usize,
}

/// Calls `emit` with each match and the literals before it, and returns the literals after the
/// last. `is_usable` says which matches the format can store, and are worth storing.
///
/// As LZ4 requires, matches are at least 4 bytes long, start at least 12 before the end and stop at
/// least 5 before it. Where nothing matches, the search moves on by `stride` bytes or more.
#[inline(always)]
pub fn find(
    input: &[u8],
    stride: usize,
    is_usable: impl Fn(Match) -> bool,
    mut emit: impl FnMut(Range<usize>, Match),
) -> Range<usize> {
    // For each hash, this holds the latest position at which the input had it.
    let mut latest_positions = vec![0u32; 1 << HASH_BITS];
    let mut position = 1;
    let mut literals_start = 0;
    let mut misses = 0;
    let mut previous_distance = 1;
    while position + END_MARGIN < input.len() {
        let word = word_at(input, position);
        let slot = &mut latest_positions[hash(word)];
        let mut source = *slot as usize;
        *slot = position as u32;

        let distance = position - source;
        let first_four_bytes_match = word_at(input, source) as u32 == word as u32;
        let at_best = Match {
            distance,
            length: usize::MAX,
        };
        let mut length = if first_four_bytes_match && is_usable(at_best) {
            common_length(input, source, position)
        } else {
            0
        };
        if length == 0 || !is_usable(Match { distance, length }) {
            // Where nothing has matched for a while, look less often.
            misses += 1;
            position += stride + misses / MISSES_PER_EXTRA_BYTE;
            continue;
        }

        // The rows of an array tend to repeat at one distance, which the table often has
        // overwritten. So the previous match's distance is tried as well.
        let repeat_source = position - previous_distance;
        if repeat_source != source && word_at(input, repeat_source) == word {
            let repeat_length = common_length(input, repeat_source, position);
            if repeat_length > length {
                source = repeat_source;
                length = repeat_length;
            }
        }

        // The match may really start among the literals that the search stepped over.
        let head_start = common_suffix_length(&input[..source], &input[literals_start..position]);
        let found = Match {
            distance: position - source,
            length: head_start + length,
        };
        emit(literals_start..position - head_start, found);

        previous_distance = found.distance;
        misses = 0;
        position += length;
        literals_start = position;
        let near_match_end = position - 2;
        latest_positions[hash(word_at(input, near_match_end))] = near_match_end as u32;
    }
    literals_start..input.len()
}

/// The 8 bytes at `position` as a little-endian number, or 0 if there are fewer.
#[inline(always)]
fn word_at(input: &[u8], position: usize) -> u64 {
    match input[position..].first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => 0,
    }
}

/// The bytes to compare at `position` as a little-endian number, or 0 if there are too few.
#[inline(always)]
fn compared_bytes_at(input: &[u8], position: usize) -> u128 {
    match input[position..].first_chunk::<COMPARED_BYTES>() {
        Some(&bytes) => u128::from_le_bytes(bytes),
        None => 0,
    }
}

/// Hashes the first six bytes of `word`. Six bytes tell runs apart far better than four.
#[inline(always)]
fn hash(word: u64) -> usize {
    /// 2^64 divided by the golden ratio.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let six_bytes = word << 16;
    (six_bytes.wrapping_mul(MULTIPLIER) >> (u64::BITS - HASH_BITS)) as usize
}

/// How many bytes from `position` on equal those from `source` on, short of the end margin.
#[inline(always)]
fn common_length(input: &[u8], source: usize, position: usize) -> usize {
    let mut length = 0;
    while position + length + END_MARGIN <= input.len() {
        let differing_bits =
            compared_bytes_at(input, source + length) ^ compared_bytes_at(input, position + length);
        if differing_bits != 0 {
            return length + differing_bits.trailing_zeros() as usize / 8;
        }
        length += COMPARED_BYTES;
        if length == LONG_MATCH {
            let later = &input[position + length..input.len() - LAST_LITERALS];
            length += equal_blocks_length(&input[source + length..], later);
        }
    }
    length
}

/// How many bytes at the starts of two slices are equal, counting only whole blocks.
#[inline(never)]
fn equal_blocks_length(left: &[u8], right: &[u8]) -> usize {
    const BLOCK_BYTES: usize = 32;
    let are_equal = |(left, right): &(&[u8; BLOCK_BYTES], &[u8; BLOCK_BYTES])| {
        let words = left.as_chunks().0.iter().zip(right.as_chunks().0);
        let differences = words.map(|(&a, &b)| u64::from_ne_bytes(a) ^ u64::from_ne_bytes(b));
        differences.fold(0, |all, bits| all | bits) == 0
    };
    let blocks = left.as_chunks().0.iter().zip(right.as_chunks().0);
    BLOCK_BYTES * blocks.take_while(are_equal).count()
}

/// How many bytes at the ends of two slices are equal.
#[inline(always)]
fn common_suffix_length(left: &[u8], right: &[u8]) -> usize {
    let pairs_from_end = left.iter().rev().zip(right.iter().rev());
    pairs_from_end.take_while(|(a, b)| a == b).count()
}

/// Writes compressed bytes to a slice that has room for the worst case and 16 bytes more.
pub struct Writer<'a> {
    bytes: &'a mut [u8],
    /// How many bytes have been written.
    pub written: usize,
}

impl<'a> Writer<'a> {
    /// Starts at the beginning of `bytes`.
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, written: 0 }
    }

    /// Writes one byte.
    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.bytes[self.written] = byte;
        self.written += 1;
    }

    /// Writes two bytes.
    #[inline(always)]
    pub fn pair(&mut self, bytes: [u8; 2]) {
        self.byte(bytes[0]);
        self.byte(bytes[1]);
    }

    /// Writes as many bytes of 255 as fit in `count`, and then the remainder.
    #[inline(always)]
    pub fn long_count(&mut self, count: usize) {
        for _ in 0..count / 255 {
            self.byte(255);
        }
        self.byte((count % 255) as u8);
    }

    /// Copies `range` of `input`.
    #[inline(always)]
    pub fn literals(&mut self, input: &[u8], range: Range<usize>) {
        const VECTOR_BYTES: usize = 16;
        let length = range.len();
        let target = &mut self.bytes[self.written..];
        // A copy of fixed length is one instruction, where any other is a call out of wasm. The
        // extra bytes are overwritten by what follows.
        match input[range.start..].first_chunk::<VECTOR_BYTES>() {
            Some(vector) if length <= VECTOR_BYTES => {
                target[..VECTOR_BYTES].copy_from_slice(vector);
            }
            _ => target[..length].copy_from_slice(&input[range]),
        }
        self.written += length;
    }
}
