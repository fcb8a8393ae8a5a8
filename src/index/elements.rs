//! The strided copy between a chunk and packed elements.
//!
//! *Packed* elements are the selected ones alone, side by side in C order. A read gathers them
//! from a decoded chunk, and a write scatters them into one.

use super::{Offsets, Run, for_each_run};
use crate::dtype::DataType;
use crate::prelude::*;
use core::ops::Range;

/// How a buffer holds elements of one type.
///
/// Fixed-size elements lie side by side. Variable-length ones are a table of handles, followed by
/// the bytes that they point to. A handle is a `u32` offset from the start of the buffer and a
/// `u32` length. So the strings `"hi"` and `"you"` are the handles `(16, 2)` and `(18, 3)`, and
/// then `hiyou`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Elements {
    /// The size in bytes of an element, or of its handle.
    pub size: usize,
    /// Whether elements vary in length.
    pub variable: bool,
}

impl Elements {
    /// How elements of `dtype` are held.
    pub fn of(dtype: &DataType) -> Self {
        Self {
            size: dtype.size(),
            variable: dtype.is_variable(),
        }
    }

    /// The content of a variable-length element.
    pub fn content(buffer: &[u8], index: usize) -> &[u8] {
        &buffer[content_range(buffer, index)]
    }

    /// The handle of a variable-length element whose content is at `offset`.
    pub fn handle(offset: usize, length: usize) -> [u8; 8] {
        (offset as u64 | (length as u64) << 32).to_le_bytes()
    }

    /// Makes `out` hold `count` copies of `value`.
    pub fn fill(self, value: &[u8], count: usize, out: &mut Buffer) -> Result<()> {
        let table = out.resize(count * self.size)?;
        // Variable-length elements all point to one copy of the value, just after the table.
        let handle = Self::handle(table.len(), value.len());
        let element = if self.variable { &handle } else { value };
        // Each copy doubles what is filled.
        let mut filled = self.size.min(table.len());
        table[..filled].copy_from_slice(&element[..filled]);
        while filled < table.len() {
            let length = filled.min(table.len() - filled);
            table.copy_within(..length, filled);
            filled += length;
        }
        if self.variable {
            out.extend(value)?;
        }
        Ok(())
    }

    /// Whether all `count` elements have exactly the bits of `value`.
    pub fn all_equal(self, buffer: &[u8], count: usize, value: &[u8]) -> bool {
        if self.variable {
            return (0..count).all(|index| Self::content(buffer, index) == value);
        }
        // The first element is the value, and each of the others equals the one before it.
        buffer.starts_with(value)
            && same_bytes(&buffer[self.size..], &buffer[..buffer.len() - self.size])
    }

    /// Whether two buffers of `count` elements hold the same bits.
    pub fn equal(self, a: &[u8], b: &[u8], count: usize) -> bool {
        if self.variable {
            (0..count).all(|index| Self::content(a, index) == Self::content(b, index))
        } else {
            same_bytes(a, b)
        }
    }

    /// Packs the elements of `chunk` at `axes` into `out`.
    pub fn gather(self, chunk: &[u8], axes: &[Offsets], out: &mut Buffer) -> Result<()> {
        let count = axes
            .iter()
            .fold(1u64, |count, axis| count.saturating_mul(axis.count()));
        let bytes = usize::try_from(count.saturating_mul(self.size as u64)).unwrap_or(usize::MAX);
        let packed = out.resize(bytes)?;
        let mut packed_offset = 0;
        for_each_run(axes, &mut |run| {
            let length = run.length as usize * self.size;
            let count = run.count as usize;
            let from = ByteStride::of_run(run, self.size);
            let to = ByteStride::packed(packed_offset, length);
            copy_strided(chunk, from, packed, to, length, count);
            packed_offset += length * count;
        });
        if self.variable {
            // The handles that were copied still point into the chunk.
            for index in 0..count as usize {
                let content = &chunk[content_range(out, index)];
                set_content(out, index, content)?;
            }
        }
        Ok(())
    }

    /// Writes `packed` elements to `axes` of `chunk`. Where offsets repeat, the last one wins.
    pub fn scatter(self, packed: &[u8], axes: &[Offsets], chunk: &mut Buffer) -> Result<()> {
        if self.variable {
            return scatter_variable(packed, axes, chunk);
        }
        let mut packed_offset = 0;
        for_each_run(axes, &mut |run| {
            let length = run.length as usize * self.size;
            let count = run.count as usize;
            let from = ByteStride::packed(packed_offset, length);
            let to = ByteStride::of_run(run, self.size);
            copy_strided(packed, from, chunk, to, length, count);
            packed_offset += length * count;
        });
        Ok(())
    }
}

/// The bytes that the `index`th handle of `table` points to.
fn content_range(table: &[u8], index: usize) -> Range<usize> {
    let handle = u64::from_le_bytes(table.as_chunks().0[index]);
    let offset = handle as u32 as usize;
    let length = (handle >> 32) as usize;
    offset..offset + length
}

/// Appends `content` to the buffer and points the `index`th handle at it.
fn set_content(buffer: &mut Buffer, index: usize, content: &[u8]) -> Result<()> {
    let handle = Elements::handle(buffer.len(), content.len());
    buffer.as_chunks_mut().0[index] = handle;
    buffer.extend(content)
}

/// [`Elements::scatter`] for variable-length elements.
fn scatter_variable(packed: &[u8], axes: &[Offsets], chunk: &mut Buffer) -> Result<()> {
    let mut packed_index = 0;
    let mut outcome = Ok(());
    for_each_run(axes, &mut |run| {
        for stretch in 0..run.count {
            let start = run.stretch_start(stretch);
            for index in start..start + run.length {
                if outcome.is_ok() {
                    let content = Elements::content(packed, packed_index);
                    outcome = set_content(chunk, index as usize, content);
                }
                packed_index += 1;
            }
        }
    });
    outcome
}

/// Compares a word at a time, because wasm's `memcmp` takes one byte at a time.
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let (words_a, rest_a) = a.as_chunks();
    let (words_b, rest_b) = b.as_chunks();
    a.len() == b.len()
        && rest_a == rest_b
        && words_a
            .iter()
            .zip(words_b)
            .all(|(&a, &b)| u64::from_ne_bytes(a) == u64::from_ne_bytes(b))
}

/// Where evenly spaced stretches lie in a buffer, in bytes.
#[derive(Clone, Copy)]
struct ByteStride {
    start: usize,
    step: isize,
}

impl ByteStride {
    /// The stretches of a run.
    fn of_run(run: Run, element_size: usize) -> Self {
        Self {
            start: run.start as usize * element_size,
            step: run.step as isize * element_size as isize,
        }
    }

    /// Stretches of `length` bytes with no gaps between them.
    fn packed(start: usize, length: usize) -> Self {
        Self {
            start,
            step: length as isize,
        }
    }
}

/// Copies `count` stretches of `length` bytes.
#[inline(never)]
fn copy_strided(
    source: &[u8],
    from: ByteStride,
    target: &mut [u8],
    to: ByteStride,
    length: usize,
    count: usize,
) {
    // A constant length compiles to one load and one store. A variable one is a call out of wasm.
    macro_rules! copy {
        ($length:expr) => {{
            let mut read = from.start;
            let mut write = to.start;
            for _ in 0..count {
                target[write..][..$length].copy_from_slice(&source[read..][..$length]);
                read = read.wrapping_add_signed(from.step);
                write = write.wrapping_add_signed(to.step);
            }
        }};
    }
    match length {
        1 => copy!(1),
        2 => copy!(2),
        4 => copy!(4),
        8 => copy!(8),
        16 => copy!(16),
        _ => copy!(length),
    }
}
