//! What the parts of an array count for in a memory budget.

use crate::Array;
use crate::dtype::DataType;
use crate::index::product;

/// What a string counts for, since its real length is not known until it is read.
const NOMINAL_STRING_BYTES: u64 = 128;
/// What is held for each chunk of a shard, in all the forms that its index passes through.
const INDEX_BYTES_PER_CHUNK: u64 = 128;
/// The index of a shard of this many chunks is among the small things that no budget counts.
const UNCOUNTED_CHUNKS: u64 = 4096;

/// Sizes in bytes. They are those of decoded elements, which stored bytes hardly ever exceed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Footprint {
    pub element: u64,
    /// The most that is decoded at once.
    pub chunk: u64,
    /// A whole stored object: a shard, or else a chunk.
    pub object: u64,
    /// The index of a shard, while the shard is taken apart or put together.
    pub index: u64,
}

impl Footprint {
    pub fn of(array: &Array) -> Self {
        let element = Self::of_element(&array.metadata.dtype, array.elements.size);
        Self::new(
            element,
            &array.layout.chunks.largest(),
            &array.layout.objects.largest(),
        )
    }

    pub fn new(element: u64, chunk_shape: &[u64], object_shape: &[u64]) -> Self {
        let chunk_count = product(object_shape) / product(chunk_shape).max(1);
        let counted_chunks = chunk_count.saturating_sub(UNCOUNTED_CHUNKS);
        Self {
            index: counted_chunks.saturating_mul(INDEX_BYTES_PER_CHUNK),
            element,
            chunk: product(chunk_shape).saturating_mul(element),
            object: product(object_shape).saturating_mul(element),
        }
    }

    /// What an element counts for, given the bytes that it takes if its type has a fixed size.
    pub fn of_element(dtype: &DataType, size: usize) -> u64 {
        if dtype.is_variable() {
            NOMINAL_STRING_BYTES
        } else {
            size as u64
        }
    }

    /// What writing a whole object holds. A shard's chunks are held, and then the shard as well.
    pub fn replacing(self) -> u64 {
        let is_shard = self.object != self.chunk;
        let chunks = self.object.saturating_mul(if is_shard { 2 } else { 1 });
        chunks.saturating_add(self.index)
    }

    /// What changing part of an object holds: its old bytes besides the new ones.
    pub fn modifying(self) -> u64 {
        self.replacing().saturating_add(self.object)
    }
}
