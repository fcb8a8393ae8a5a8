//! What is known about a chunk at each point of the codec chain.

use crate::dtype::{DataType, Number, Numeric};
use crate::index::{product, show};
use crate::prelude::*;

/// The size of the largest buffer. It is Blosc's limit, which is also just under the most that
/// wasm32 can allocate at once.
pub const MAX_CHUNK_BYTES: usize = i32::MAX as usize - 16;

/// What is known about the number of bytes in a buffer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    /// It has exactly this many.
    Exact(usize),
    /// It has this many or fewer.
    AtMost(usize),
}

impl Size {
    /// The most bytes that the buffer may have.
    pub fn limit(self) -> usize {
        let (Self::Exact(bytes) | Self::AtMost(bytes)) = self;
        bytes
    }

    /// Changes the number of bytes. A result above [`MAX_CHUNK_BYTES`] becomes `AtMost` that limit.
    pub fn map(self, change: impl FnOnce(u64) -> u64) -> Self {
        let bytes = change(self.limit() as u64);
        match self {
            Self::Exact(_) if bytes <= MAX_CHUNK_BYTES as u64 => Self::Exact(bytes as usize),
            _ => Self::AtMost(bytes.min(MAX_CHUNK_BYTES as u64) as usize),
        }
    }

    /// Returns `bytes` if this size allows that many, and otherwise reports a corrupt chunk.
    pub fn check(self, bytes: u64) -> Result<usize> {
        match self {
            Self::Exact(expected) if bytes != expected as u64 => fail!(
                CorruptChunk,
                "holds {bytes} bytes where {expected} are expected"
            ),
            _ if bytes > self.limit() as u64 => Err(self.overrun()),
            _ => Ok(bytes as usize),
        }
    }

    /// The error for a chunk that decodes to more than this size.
    pub fn overrun(self) -> Error {
        error!(
            CorruptChunk,
            "decodes to more than the {} bytes that a chunk can hold",
            self.limit()
        )
    }

    /// Decodes a stream that does not state its length, starting again with more room until it
    /// fits. `attempt` returns how many bytes it wrote, or `None` if it needs more room.
    pub fn decode_with(
        self,
        input: &[u8],
        output: &mut Buffer,
        attempt: &mut dyn FnMut(&mut [u8]) -> Result<Option<usize>>,
    ) -> Result<()> {
        const GUESSED_RATIO: usize = 8;
        const MIN_ROOM: usize = 1 << 16;
        const GROWTH_FACTOR: usize = 4;

        let mut room = match self {
            Self::Exact(bytes) => bytes,
            Self::AtMost(limit) => {
                let guess = input.len().saturating_mul(GUESSED_RATIO);
                guess.max(MIN_ROOM).min(limit)
            }
        };
        loop {
            if let Some(written) = attempt(output.resize(room)?)? {
                output.resize(written)?;
                return Ok(());
            }
            if room == self.limit() {
                return Err(self.overrun());
            }
            room = room.saturating_mul(GROWTH_FACTOR).min(self.limit());
        }
    }
}

/// What callers need to know about a chain as a whole.
#[derive(Debug, Clone, Default)]
pub struct Traits {
    /// The last [rare codec](super::rare) in the chain: one that can be read but not written, and
    /// that only some builds include. [`crate::Array::plugin_codecs`] lists them all.
    pub rare: Option<&'static str>,
    /// Whether the chain uses one of the caller's own codecs.
    pub custom: bool,
    /// Whether encoding can refuse a value that the data type holds.
    pub refuses_values: bool,
}

/// A chunk on its way to being stored. Each codec's `build` turns it into what that codec produces.
#[derive(Debug, Clone)]
pub struct ChunkSpec<'a> {
    /// The type of the elements.
    pub dtype: DataType,
    /// The byte order of the elements.
    pub big_endian: bool,
    /// The number of elements along each axis.
    pub shape: Vec<u64>,
    /// The fill value. It is little-endian, whatever `big_endian` says.
    pub fill: Vec<u8>,
    /// The size of the buffer that holds the chunk.
    pub size: Size,
    /// The names of the caller's own codecs.
    pub custom: &'a [String],
    /// How many codecs come before this point.
    pub depth: u32,
    /// The traits of the codecs that come before this point.
    pub traits: Traits,
}

impl<'a> ChunkSpec<'a> {
    /// Describes a chunk as it lies in memory, before any codec.
    pub fn new(dtype: &DataType, shape: &[u64], fill: &[u8], custom: &'a [String]) -> Result<Self> {
        let bytes = product(shape).saturating_mul(dtype.size() as u64);
        if bytes > MAX_CHUNK_BYTES as u64 {
            fail!(
                LimitExceeded,
                "a chunk of shape {} is above the limit of {MAX_CHUNK_BYTES} bytes",
                show(shape)
            );
        }
        let size = if dtype.is_variable() {
            Size::AtMost(MAX_CHUNK_BYTES)
        } else {
            Size::Exact(bytes as usize)
        };
        Ok(Self {
            dtype: dtype.clone(),
            big_endian: false,
            shape: shape.to_vec(),
            fill: fill.to_vec(),
            size,
            custom,
            depth: 0,
            traits: Traits::default(),
        })
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        product(&self.shape) as usize
    }

    /// The type and byte order of the elements. Fails unless they are integers or floats.
    pub fn numeric(&self) -> Result<Numeric> {
        Numeric::new(&self.dtype, self.big_endian)
    }

    /// The fill value, if the elements are integers or floats.
    pub(super) fn fill_number(&self) -> Option<Number> {
        let little_endian = Numeric::new(&self.dtype, false).ok()?;
        Some(little_endian.load(&self.fill))
    }

    /// Fails unless the buffer still holds one element for each position in the shape.
    pub fn expect_elements(&self) -> Result<()> {
        let bytes = product(&self.shape).saturating_mul(self.dtype.size() as u64);
        let size_matches_shape = usize::try_from(bytes).map(Size::Exact) == Ok(self.size);
        if !self.dtype.is_variable() && !size_matches_shape {
            fail!(
                InvalidMetadata,
                "cannot follow a codec that changes the number of elements"
            );
        }
        Ok(())
    }

    /// Records a codec that reads its input as numbers of type `from` and writes them as `to`.
    pub fn retype(&mut self, from: &Numeric, to: &Numeric) -> Result<()> {
        if self.dtype.is_variable() {
            fail!(
                InvalidMetadata,
                "cannot be applied to variable-length elements"
            );
        }
        let old_fill = self.fill_number();
        self.fill = vec![0; to.size];
        if let Some(fill) = old_fill {
            let little_endian = Numeric::new(&to.dtype, false)?;
            little_endian.store(fill, &mut self.fill);
        }
        let converted_size = |bytes| bytes / from.size as u64 * to.size as u64;
        self.size = self.size.map(converted_size);
        self.dtype = to.dtype.clone();
        self.big_endian = to.big_endian;
        Ok(())
    }

    /// Records a codec whose output is bytes with no elements in them.
    pub fn become_bytes(&mut self, size: Size) {
        self.dtype = DataType::UInt(1);
        self.big_endian = false;
        self.shape = vec![size.limit() as u64];
        self.fill = vec![0];
        self.size = size;
    }

    /// Records a compressor, whose output has no exact size.
    pub fn compress(&mut self) {
        // No format here grows data by anything near this bound.
        let bound = self.size.map(|bytes| 2 * bytes + (1 << 16));
        self.become_bytes(Size::AtMost(bound.limit()));
    }
}
