//! The strided copy between a chunk and packed elements.

use super::{Offsets, for_each_run};
use crate::dtype::DataType;
use crate::prelude::*;

/// How a buffer holds elements of one type.
///
/// Fixed-size elements lie side by side. Variable-length ones are a table of handles (a `u32` offset
/// from the start of the buffer and a `u32` length) followed by the bytes that they point to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Elements {
    pub size: usize,
    pub variable: bool,
}

impl Elements {
    pub fn of(dtype: &DataType) -> Self {
        Self {
            size: dtype.size(),
            variable: dtype.is_variable(),
        }
    }

    /// The content of a variable-length element.
    pub fn content(buffer: &[u8], index: usize) -> &[u8] {
        let handle = u64::from_le_bytes(buffer.as_chunks().0[index]);
        &buffer[handle as u32 as usize..][..(handle >> 32) as usize]
    }

    pub fn handle(offset: usize, length: usize) -> [u8; 8] {
        (offset as u64 | (length as u64) << 32).to_le_bytes()
    }

    /// Appends `content` to the heap and points the `index`th handle at it.
    fn put(buffer: &mut Buffer, index: usize, content: &[u8]) -> Result<()> {
        let handle = Self::handle(buffer.len(), content.len());
        buffer.as_chunks_mut().0[index] = handle;
        buffer.extend(content)
    }

    /// Makes `out` hold `count` copies of `value`.
    pub fn fill(self, value: &[u8], count: usize, out: &mut Buffer) -> Result<()> {
        let table = out.resize(count * self.size)?;
        let handle = Self::handle(table.len(), value.len());
        let element = if self.variable { &handle } else { value };
        let mut done = self.size.min(table.len());
        table[..done].copy_from_slice(&element[..done]);
        while done < table.len() {
            let more = done.min(table.len() - done);
            table.copy_within(..more, done);
            done += more;
        }
        if self.variable {
            out.extend(value)
        } else {
            Ok(())
        }
    }

    /// Whether all `count` elements have exactly the bits of `value`.
    pub fn all_equal(self, buffer: &[u8], count: usize, value: &[u8]) -> bool {
        if self.variable {
            return (0..count).all(|index| Self::content(buffer, index) == value);
        }
        buffer.starts_with(value)
            && same_bytes(&buffer[self.size..], &buffer[..buffer.len() - self.size])
    }

    /// Whether two buffers of `count` elements hold the same bits.
    pub fn equal(self, a: &[u8], b: &[u8], count: usize) -> bool {
        match self.variable {
            true => (0..count).all(|index| Self::content(a, index) == Self::content(b, index)),
            false => same_bytes(a, b),
        }
    }

    /// Packs the elements of `chunk` at `axes` into `out`.
    pub fn gather(self, chunk: &[u8], axes: &[Offsets], out: &mut Buffer) -> Result<()> {
        let count = axes
            .iter()
            .fold(1u64, |all, axis| all.saturating_mul(axis.count()));
        let bytes = usize::try_from(count.saturating_mul(self.size as u64)).unwrap_or(usize::MAX);
        let (packed, mut at) = (out.resize(bytes)?, 0);
        for_each_run(axes, &mut |run| {
            let length = run.length as usize * self.size;
            let from = (
                run.start as usize * self.size,
                run.step as isize * self.size as isize,
            );
            copy_strided(
                chunk,
                from,
                packed,
                (at, length as isize),
                length,
                run.count as usize,
            );
            at += length * run.count as usize;
        });
        for index in (0..count as usize).take_while(|_| self.variable) {
            let handle = u64::from_le_bytes(out.as_chunks().0[index]);
            Self::put(
                out,
                index,
                &chunk[handle as u32 as usize..][..(handle >> 32) as usize],
            )?;
        }
        Ok(())
    }

    /// Writes `packed` elements to `axes` of `chunk`. Where offsets repeat, the last one wins.
    pub fn scatter(self, packed: &[u8], axes: &[Offsets], chunk: &mut Buffer) -> Result<()> {
        let (mut at, mut outcome) = (0, Ok(()));
        for_each_run(axes, &mut |run| {
            if !self.variable {
                let length = run.length as usize * self.size;
                let to = (
                    run.start as usize * self.size,
                    run.step as isize * self.size as isize,
                );
                copy_strided(
                    packed,
                    (at, length as isize),
                    chunk,
                    to,
                    length,
                    run.count as usize,
                );
                at += length * run.count as usize;
                return;
            }
            for start in
                (0..run.count as i64).map(|index| run.start.wrapping_add_signed(index * run.step))
            {
                for index in start..start + run.length {
                    if outcome.is_ok() {
                        outcome = Self::put(chunk, index as usize, Self::content(packed, at));
                    }
                    at += 1;
                }
            }
        });
        outcome
    }
}

/// Compares a word at a time: wasm's `memcmp` takes one byte at a time.
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let ((words_a, rest_a), (words_b, rest_b)) = (a.as_chunks(), b.as_chunks());
    a.len() == b.len()
        && rest_a == rest_b
        && words_a
            .iter()
            .zip(words_b)
            .all(|(&a, &b)| u64::from_ne_bytes(a) == u64::from_ne_bytes(b))
}

/// Copies `count` stretches of `length` bytes. Each side is a start and a step.
#[inline(never)]
fn copy_strided(
    source: &[u8],
    from: (usize, isize),
    target: &mut [u8],
    to: (usize, isize),
    length: usize,
    count: usize,
) {
    // A constant length compiles to one load and store, where a variable one is a call out of wasm.
    macro_rules! copy {
        ($length:expr) => {{
            let (mut read, mut write) = (from.0, to.0);
            for _ in 0..count {
                target[write..][..$length].copy_from_slice(&source[read..][..$length]);
                read = read.wrapping_add_signed(from.1);
                write = write.wrapping_add_signed(to.1);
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
