//! Reads, writes, resizes and copies as plain data: which keys, which byte ranges, which elements go where.

pub mod partition;
mod projection;
mod ranges;
#[cfg(feature = "encode")]
pub mod rechunk;
#[cfg(feature = "encode")]
pub mod resize;
mod tasks;
mod walk;

pub use projection::{ChunkProjection, Cover};
pub use ranges::coalesce;
pub use tasks::{Plan, Task};

use crate::index::Grid;
use crate::metadata::KeyEncoding;
use crate::prelude::*;

#[deprecated(note = "renamed to `ChunkProjection`")]
pub type Part = ChunkProjection;

/// Where an array's elements are stored.
#[derive(Debug, Clone)]
pub struct Layout {
    pub keys: KeyEncoding,
    /// The grid of stored objects.
    pub objects: Grid,
    /// The grid of chunks: the same, unless objects are shards.
    pub chunks: Grid,
    /// The array's axes from slowest to fastest, in a shard's index and within a chunk.
    pub shard_order: Vec<usize>,
    pub order: Vec<usize>,
}
