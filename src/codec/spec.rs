//! What is known about a chunk at each point of the codec chain.

use crate::dtype::{DataType, Numeric};
use crate::index::{product, show};
use crate::prelude::*;

/// The largest buffer: Blosc's limit, which is also just under the most that wasm32 can allocate at once.
pub const MAX_CHUNK_BYTES: usize = i32::MAX as usize - 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    Exact(usize),
    AtMost(usize),
}

impl Size {
    pub fn limit(self) -> usize {
        let (Self::Exact(bytes) | Self::AtMost(bytes)) = self;
        bytes
    }

    pub fn map(self, change: impl FnOnce(u64) -> u64) -> Self {
        let bytes = change(self.limit() as u64);
        match self {
            Self::Exact(_) if bytes <= MAX_CHUNK_BYTES as u64 => Self::Exact(bytes as usize),
            _ => Self::AtMost(bytes.min(MAX_CHUNK_BYTES as u64) as usize),
        }
    }

    pub fn check(self, bytes: u64) -> Result<usize> {
        match self {
            Self::Exact(expected) if bytes != expected as u64 => {
                fail!(
                    CorruptChunk,
                    "holds {bytes} bytes where {expected} are expected"
                )
            }
            _ if bytes > self.limit() as u64 => Err(self.overrun()),
            _ => Ok(bytes as usize),
        }
    }

    pub fn overrun(self) -> Error {
        error!(
            CorruptChunk,
            "decodes to more than the {} bytes that a chunk can hold",
            self.limit()
        )
    }

    /// Decodes a stream that does not state its length. `attempt` returns how many bytes it wrote,
    /// or `None` if it needs more room.
    pub fn decode_with(
        self,
        input: &[u8],
        output: &mut Buffer,
        attempt: &mut dyn FnMut(&mut [u8]) -> Result<Option<usize>>,
    ) -> Result<()> {
        let mut room = match self {
            Self::Exact(bytes) => bytes,
            Self::AtMost(limit) => input.len().saturating_mul(8).max(1 << 16).min(limit),
        };
        loop {
            match attempt(output.resize(room)?)? {
                Some(written) => break output.resize(written).map(drop),
                None if room == self.limit() => break Err(self.overrun()),
                None => room = room.saturating_mul(4).min(self.limit()),
            }
        }
    }
}

/// What callers need to know about a chain as a whole.
#[derive(Debug, Clone, Default)]
pub struct Traits {
    /// A codec that can be read but not written, and that only some builds include.
    pub rare: Option<&'static str>,
    /// Whether it uses one of the caller's own codecs.
    pub custom: bool,
    /// Whether encoding can refuse a value that the data type holds.
    pub refuses_values: bool,
}

/// A chunk on its way to being stored. Each codec's `build` turns it into what that codec produces.
#[derive(Debug, Clone)]
pub struct ChunkSpec<'a> {
    pub dtype: DataType,
    pub big_endian: bool,
    pub shape: Vec<u64>,
    /// Little-endian, whatever `big_endian` says.
    pub fill: Vec<u8>,
    pub size: Size,
    /// The names of the caller's own codecs.
    pub custom: &'a [String],
    /// How many codecs come before this point.
    pub depth: u32,
    pub traits: Traits,
}

impl<'a> ChunkSpec<'a> {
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
        let (dtype, shape, fill) = (dtype.clone(), shape.to_vec(), fill.to_vec());
        Ok(Self {
            dtype,
            big_endian: false,
            shape,
            fill,
            size,
            custom,
            depth: 0,
            traits: Traits::default(),
        })
    }

    pub fn count(&self) -> usize {
        product(&self.shape) as usize
    }

    pub fn numeric(&self) -> Result<Numeric> {
        Numeric::new(&self.dtype, self.big_endian)
    }

    /// Fails unless the buffer still holds one element for each position in the shape.
    pub fn expect_elements(&self) -> Result<()> {
        let bytes = product(&self.shape).saturating_mul(self.dtype.size() as u64);
        if !self.dtype.is_variable() && usize::try_from(bytes).map(Size::Exact) != Ok(self.size) {
            fail!(
                InvalidMetadata,
                "cannot follow a codec that changes the number of elements"
            );
        }
        Ok(())
    }

    /// For a codec that reads its input as `from` and writes `to`.
    pub fn retype(&mut self, from: &Numeric, to: &Numeric) -> Result<()> {
        if self.dtype.is_variable() {
            fail!(
                InvalidMetadata,
                "cannot be applied to variable-length elements"
            );
        }
        let fill = Numeric::new(&self.dtype, false).map(|own| own.load(&self.fill));
        self.fill = vec![0; to.size];
        if let Ok(fill) = fill {
            Numeric::new(&to.dtype, false)?.store(fill, &mut self.fill);
        }
        self.size = self
            .size
            .map(|bytes| bytes / from.size as u64 * to.size as u64);
        (self.dtype, self.big_endian) = (to.dtype.clone(), to.big_endian);
        Ok(())
    }

    /// For a codec whose output is bytes with no elements in them.
    pub fn become_bytes(&mut self, size: Size) {
        (self.dtype, self.big_endian, self.fill, self.size) =
            (DataType::UInt(1), false, vec![0], size);
        self.shape = vec![size.limit() as u64];
    }

    /// For a compressor. No format here grows data by anything near this bound.
    pub fn compress(&mut self) {
        self.become_bytes(Size::AtMost(
            self.size.map(|bytes| 2 * bytes + (1 << 16)).limit(),
        ));
    }
}
