//! Which bytes of an element change places between its stored form and memory.

use super::DataType;
use crate::prelude::*;

/// Runs of words to reverse within each element. Applying them twice changes nothing.
#[derive(Debug, Clone, PartialEq)]
pub struct Swaps {
    element: usize,
    runs: Vec<Words>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Words {
    offset: usize,
    bytes: usize,
    width: usize,
}

impl Swaps {
    /// For a type stored big-endian throughout if `big_endian`, and otherwise as its fields say.
    pub fn new(dtype: &DataType, big_endian: bool) -> Self {
        let mut swaps = Self {
            element: dtype.size(),
            runs: Vec::new(),
        };
        swaps.add(dtype, 0, 1, big_endian);
        swaps
    }

    fn add(&mut self, dtype: &DataType, offset: usize, count: usize, big_endian: bool) {
        let width = match dtype {
            DataType::Struct(record) => {
                for start in (0..count).map(|index| offset + index * record.size) {
                    for field in &record.fields {
                        self.add(
                            &field.dtype,
                            start + field.offset,
                            field.count(),
                            big_endian || field.big_endian,
                        );
                    }
                }
                return;
            }
            DataType::Complex(float) => float.size(),
            DataType::Utf32(_) => 4,
            DataType::Chars(_) | DataType::Raw(_) | DataType::String | DataType::Bytes => 1,
            _ => dtype.size(),
        };
        if big_endian && width > 1 {
            self.runs.push(Words {
                offset,
                bytes: count * dtype.size(),
                width,
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn apply(&self, elements: &mut [u8]) {
        match self.runs[..] {
            [] => {}
            [run] if run.bytes == self.element => reverse_words(elements, run.width),
            _ => {
                for element in elements.chunks_exact_mut(self.element) {
                    for run in &self.runs {
                        reverse_words(&mut element[run.offset..][..run.bytes], run.width);
                    }
                }
            }
        }
    }
}

#[inline(never)]
fn reverse_words(bytes: &mut [u8], width: usize) {
    match width {
        2 => bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|word| *word = u16::from_be_bytes(*word).to_le_bytes()),
        4 => bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|word| *word = u32::from_be_bytes(*word).to_le_bytes()),
        _ => bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|word| *word = u64::from_be_bytes(*word).to_le_bytes()),
    }
}
