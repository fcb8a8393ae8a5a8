//! The header, and the layout that follows from it.

use crate::prelude::*;

pub const HEADER_SIZE: usize = 16;

pub const BYTE_SHUFFLE: u8 = 0x01;
pub const STORED: u8 = 0x02;
pub const BIT_SHUFFLE: u8 = 0x04;
pub const UNSPLIT: u8 = 0x10;

/// The compressor's code in the top three bits of the flags.
pub const BLOSCLZ: u8 = 0;
pub const LZ4: u8 = 1;
pub const SNAPPY: u8 = 2;
pub const ZLIB: u8 = 3;
pub const ZSTD: u8 = 4;

#[derive(PartialEq)]
pub enum Shuffle {
    None,
    Bytes,
    Bits,
}

pub struct Header {
    pub flags: u8,
    pub width: usize,
    pub size: usize,
    pub block_size: usize,
}

pub fn word_at(bytes: &[u8], at: usize) -> Result<usize> {
    match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&word) => Ok(u32::from_le_bytes(word) as usize),
        None => fail!(CorruptChunk, "is cut short"),
    }
}

impl Header {
    pub fn parse(input: &[u8]) -> Result<Self> {
        let (size, block_size, stored_size) =
            (word_at(input, 4)?, word_at(input, 8)?, word_at(input, 12)?);
        let (version, flags, width) = (input[0], input[2], input[3].into());
        if (3..=5).contains(&version) && stored_size == input.len() {
            fail!(
                Unsupported,
                "this is a Blosc2 chunk; only Blosc 1 is supported"
            );
        } else if !(1..=2).contains(&version)
            || flags & 0x08 != 0
            || width == 0
            || (block_size == 0 && size > 0)
        {
            fail!(CorruptChunk, "does not start with a Blosc header");
        } else if stored_size > input.len() {
            fail!(
                CorruptChunk,
                "is cut short: {} of {stored_size} bytes",
                input.len()
            );
        }
        Ok(Self {
            flags,
            width,
            size,
            block_size,
        })
    }

    pub fn compressor(&self) -> u8 {
        self.flags >> 5
    }

    /// How many streams a block of `length` bytes has. The last, shorter block is never split.
    pub fn streams(&self, length: usize) -> usize {
        let split = self.flags & UNSPLIT == 0 && self.width <= 16 && length / self.width >= 128;
        if split && length == self.block_size {
            self.width
        } else {
            1
        }
    }

    /// Blosc leaves a block unshuffled if its bits would not fill whole bytes.
    pub fn shuffle(&self, length: usize) -> Shuffle {
        let count = length / self.width;
        if self.flags & BYTE_SHUFFLE != 0 && self.width > 1 {
            Shuffle::Bytes
        } else if self.flags & BIT_SHUFFLE != 0 && count > 0 && count.is_multiple_of(8) {
            Shuffle::Bits
        } else {
            Shuffle::None
        }
    }
}
