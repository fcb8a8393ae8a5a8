//! What the parts of an array count for in a memory budget.

use crate::Array;
use crate::dtype::DataType;
use crate::index::product;

/// What a string counts for, since its real length is not known until it is read.
const NOMINAL_STRING_BYTES: u64 = 128;

/// Sizes in bytes. They are those of decoded elements, which stored bytes hardly ever exceed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Footprint {
    pub element: u64,
    /// The most that is decoded at once.
    pub chunk: u64,
    /// A whole stored object: a shard, or else a chunk.
    pub object: u64,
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
        Self {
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
        self.object.saturating_mul(if is_shard { 2 } else { 1 })
    }

    /// What changing part of an object holds: its old bytes besides the new ones.
    pub fn modifying(self) -> u64 {
        self.replacing().saturating_add(self.object)
    }
}
