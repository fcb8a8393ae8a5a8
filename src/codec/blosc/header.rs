//! The header, and the layout that follows from it.

use crate::prelude::*;

/// The size of the header.
pub const HEADER_SIZE: usize = 16;
/// The size of every stored size, offset and length, which is a little-endian `u32`.
pub const WORD_SIZE: usize = 4;

// These are the positions of the header's fields. The first four fields are single bytes.
const VERSION_POSITION: usize = 0;
#[cfg(feature = "encode")]
const COMPRESSOR_VERSION_POSITION: usize = 1;
const FLAGS_POSITION: usize = 2;
const TYPE_SIZE_POSITION: usize = 3;
const DECODED_SIZE_POSITION: usize = 4;
const BLOCK_SIZE_POSITION: usize = 8;
const ENCODED_SIZE_POSITION: usize = 12;

/// The bits of [`Header::flags`].
pub mod flag {
    /// Blocks are byte-shuffled.
    pub const BYTE_SHUFFLE: u8 = 0x01;
    /// The data follows the header as it is, with no blocks.
    pub const UNCOMPRESSED: u8 = 0x02;
    /// Blocks are bit-shuffled.
    pub const BIT_SHUFFLE: u8 = 0x04;
    /// No Blosc 1 chunk has this bit.
    pub const RESERVED: u8 = 0x08;
    /// Every block is one stream.
    pub const UNSPLIT: u8 = 0x10;
    /// The bits from this one up hold a [`stream_format`](super::stream_format).
    pub const FORMAT_SHIFT: u32 = 5;
}

/// The numbers by which the header says how streams are compressed.
pub mod stream_format {
    pub const BLOSCLZ: u8 = 0;
    /// Both lz4 and lz4hc write this format.
    pub const LZ4: u8 = 1;
    pub const SNAPPY: u8 = 2;
    pub const ZLIB: u8 = 3;
    pub const ZSTD: u8 = 4;
}

/// How a block is rearranged before it is compressed; see [`crate::codec::shuffle`].
#[derive(Clone, Copy, PartialEq)]
pub enum Shuffle {
    None,
    Bytes,
    Bits,
}

/// What the header says about a chunk.
pub struct Header {
    /// A combination of [`flag`]s and a [`stream_format`].
    pub flags: u8,
    /// The size of an element, which is at least 1.
    pub type_size: usize,
    /// The size of the whole chunk when it is decoded.
    pub decoded_size: usize,
    /// The decoded size of every block but the last, which may be shorter.
    pub block_size: usize,
}

impl Header {
    /// Reads the header of the chunk `input`, and checks that the whole chunk is there.
    pub fn parse(input: &[u8]) -> Result<Self> {
        // Once these are read, the single bytes before them are known to be there.
        let decoded_size = read_word(input, DECODED_SIZE_POSITION)?;
        let block_size = read_word(input, BLOCK_SIZE_POSITION)?;
        let encoded_size = read_word(input, ENCODED_SIZE_POSITION)?;
        let version = input[VERSION_POSITION];
        let flags = input[FLAGS_POSITION];
        let type_size = input[TYPE_SIZE_POSITION].into();

        let is_blosc2 = (3..=5).contains(&version) && encoded_size == input.len();
        if is_blosc2 {
            fail!(
                Unsupported,
                "this is a Blosc2 chunk; only Blosc 1 is supported"
            );
        }
        let is_blosc1 = (1..=2).contains(&version)
            && flags & flag::RESERVED == 0
            && type_size > 0
            && (block_size > 0 || decoded_size == 0);
        if !is_blosc1 {
            fail!(CorruptChunk, "does not start with a Blosc header");
        }
        if encoded_size > input.len() {
            fail!(
                CorruptChunk,
                "is cut short: {} of {encoded_size} bytes",
                input.len()
            );
        }
        Ok(Self {
            flags,
            type_size,
            decoded_size,
            block_size,
        })
    }

    /// Writes the header at the start of `chunk`, which is otherwise finished.
    #[cfg(feature = "encode")]
    pub fn write(&self, chunk: &mut [u8]) {
        let encoded_size = chunk.len();
        chunk[VERSION_POSITION] = 2;
        chunk[COMPRESSOR_VERSION_POSITION] = 1;
        chunk[FLAGS_POSITION] = self.flags;
        chunk[TYPE_SIZE_POSITION] = self.type_size as u8;
        write_word(chunk, DECODED_SIZE_POSITION, self.decoded_size);
        write_word(chunk, BLOCK_SIZE_POSITION, self.block_size);
        write_word(chunk, ENCODED_SIZE_POSITION, encoded_size);
    }

    /// Whether one of the [`flag`]s is set.
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// How the streams are compressed: a [`stream_format`], unless the chunk is damaged.
    pub fn stream_format(&self) -> u8 {
        self.flags >> flag::FORMAT_SHIFT
    }

    /// How many streams a block of `block_length` bytes has. A last, shorter block is never split.
    pub fn stream_count(&self, block_length: usize) -> usize {
        let is_split = !self.has(flag::UNSPLIT)
            && block_length == self.block_size
            && can_split(self.type_size, block_length);
        if is_split { self.type_size } else { 1 }
    }

    /// How a block of `block_length` bytes is shuffled. Blosc leaves a block unshuffled if its rows
    /// of bits would not fill whole bytes.
    pub fn shuffle(&self, block_length: usize) -> Shuffle {
        let count = block_length / self.type_size;
        if self.has(flag::BYTE_SHUFFLE) && self.type_size > 1 {
            Shuffle::Bytes
        } else if self.has(flag::BIT_SHUFFLE) && count > 0 && count.is_multiple_of(8) {
            Shuffle::Bits
        } else {
            Shuffle::None
        }
    }
}

/// Whether Blosc allows a block to be split into one stream for each byte of the element.
pub fn can_split(type_size: usize, block_length: usize) -> bool {
    const MAX_STREAMS: usize = 16;
    const MIN_STREAM_LENGTH: usize = 128;
    type_size <= MAX_STREAMS && block_length / type_size >= MIN_STREAM_LENGTH
}

/// Where in a chunk the offset of a block is stored.
pub fn block_offset_position(block_index: usize) -> usize {
    HEADER_SIZE.saturating_add(block_index.saturating_mul(WORD_SIZE))
}

/// Reads a size, an offset or a length.
pub fn read_word(chunk: &[u8], position: usize) -> Result<usize> {
    match chunk.get(position..).and_then(<[u8]>::first_chunk) {
        Some(&word) => Ok(u32::from_le_bytes(word) as usize),
        None => fail!(CorruptChunk, "is cut short"),
    }
}

/// Writes a size, an offset or a length.
#[cfg(feature = "encode")]
pub fn write_word(chunk: &mut [u8], position: usize, word: usize) {
    chunk[position..position + WORD_SIZE].copy_from_slice(&(word as u32).to_le_bytes());
}
