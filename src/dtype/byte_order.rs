//! Which bytes of an element change places between its stored form and memory.

use super::{DataType, UTF32_CHAR_SIZE};
use crate::prelude::*;

/// The words whose bytes are reversed within each element. Applying it twice changes nothing.
#[derive(Debug, Clone, PartialEq)]
pub struct Swaps {
    element_size: usize,
    runs: Vec<WordRun>,
}

/// Adjacent words of one size within an element. All three numbers count bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
struct WordRun {
    offset: usize,
    length: usize,
    word_size: usize,
}

impl Swaps {
    /// The swaps of a type that is stored big-endian throughout if `big_endian` is set, and
    /// otherwise as its fields say.
    pub fn new(dtype: &DataType, big_endian: bool) -> Self {
        let mut swaps = Self {
            element_size: dtype.size(),
            runs: Vec::new(),
        };
        swaps.add_runs(dtype, 0, 1, big_endian);
        swaps
    }

    /// Adds the runs of `count` adjacent values of `dtype`, the first of which is at `offset`.
    fn add_runs(&mut self, dtype: &DataType, offset: usize, count: usize, big_endian: bool) {
        if let DataType::Struct(record) = dtype {
            for index in 0..count {
                let record_offset = offset + index * record.size;
                for field in &record.fields {
                    self.add_runs(
                        &field.dtype,
                        record_offset + field.offset,
                        field.count(),
                        big_endian || field.big_endian,
                    );
                }
            }
            return;
        }
        let word_size = match dtype {
            DataType::Complex(float) => float.size(),
            DataType::Utf32(_) => UTF32_CHAR_SIZE,
            DataType::Chars(_) | DataType::Raw(_) | DataType::String | DataType::Bytes => 1,
            _ => dtype.size(),
        };
        if big_endian && word_size > 1 {
            self.runs.push(WordRun {
                offset,
                length: count * dtype.size(),
                word_size,
            });
        }
    }

    /// Whether elements are stored just as they are in memory.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Converts packed elements in place, in either direction.
    pub fn apply(&self, elements: &mut [u8]) {
        match self.runs[..] {
            [] => {}
            // If one run fills the element, the whole buffer is words of one size.
            [run] if run.length == self.element_size => reverse_words(elements, run.word_size),
            _ => {
                for element in elements.chunks_exact_mut(self.element_size) {
                    for run in &self.runs {
                        reverse_words(&mut element[run.offset..][..run.length], run.word_size);
                    }
                }
            }
        }
    }
}

/// Reverses the bytes of each word. `word_size` is 2, 4 or 8.
#[inline(never)]
fn reverse_words(bytes: &mut [u8], word_size: usize) {
    match word_size {
        2 => {
            for word in bytes.as_chunks_mut().0 {
                *word = u16::from_be_bytes(*word).to_le_bytes();
            }
        }
        4 => {
            for word in bytes.as_chunks_mut().0 {
                *word = u32::from_be_bytes(*word).to_le_bytes();
            }
        }
        _ => {
            for word in bytes.as_chunks_mut().0 {
                *word = u64::from_be_bytes(*word).to_le_bytes();
            }
        }
    }
}
