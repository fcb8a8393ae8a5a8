//! Reads, writes, resizes and copies as plain data: which keys, which byte ranges, which elements go where.

mod part;
pub mod partition;
mod ranges;
#[cfg(feature = "encode")]
pub mod rechunk;
#[cfg(feature = "encode")]
pub mod resize;
mod tasks;
mod walk;

pub use part::{Cover, Part};
pub use ranges::coalesce;
pub use tasks::{Plan, Task};

use crate::index::Grid;
use crate::metadata::KeyEncoding;
use crate::prelude::*;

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
