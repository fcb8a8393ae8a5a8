//! How many bytes a memory budget reserves for each part of an array.

use crate::Array;
use crate::dtype::DataType;
use crate::index::product;

/// The size that is assumed for a string, since its real length is not known until it is read.
const NOMINAL_STRING_BYTES: u64 = 128;
/// The memory that a shard's index takes for each chunk, counting every copy that is made of it.
const INDEX_BYTES_PER_CHUNK: u64 = 128;
/// The index entries of this many chunks are left out of the budget, because they are so small.
const UNCOUNTED_CHUNKS: u64 = 4096;

/// The sizes of an array's parts, in bytes. They are decoded sizes, which stored sizes hardly ever
/// exceed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Footprint {
    /// The size of one element.
    pub element: u64,
    /// The size of the largest chunk.
    pub chunk: u64,
    /// The size of a whole stored object, which is a shard or else a chunk.
    pub object: u64,
    /// The memory that a shard's index takes while the shard is read or written.
    pub index: u64,
}

impl Footprint {
    /// The footprint of an existing array.
    pub fn of(array: &Array) -> Self {
        let element = Self::of_element(&array.metadata.dtype, array.elements.size);
        Self::new(
            element,
            &array.layout.chunks.largest(),
            &array.layout.objects.largest(),
        )
    }

    /// The footprint of an array whose elements take `element` bytes each.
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

    /// The bytes to reserve for one element: `size` for a type of fixed size, and otherwise a
    /// guess.
    pub fn of_element(dtype: &DataType, size: usize) -> u64 {
        if dtype.is_variable() {
            NOMINAL_STRING_BYTES
        } else {
            size as u64
        }
    }

    /// The memory that is needed to write a whole object. A shard needs twice its size, because its
    /// chunks are still held while it is put together.
    pub fn replacing(self) -> u64 {
        let is_shard = self.object != self.chunk;
        let chunks = self.object.saturating_mul(if is_shard { 2 } else { 1 });
        chunks.saturating_add(self.index)
    }

    /// The memory that is needed to change part of an object, which also holds the old bytes.
    pub fn modifying(self) -> u64 {
        self.replacing().saturating_add(self.object)
    }
}
