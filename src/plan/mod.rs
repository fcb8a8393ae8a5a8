//! Reads, writes, resizes and copies as plain data: which keys, which byte ranges, and which
//! elements go where.
//!
//! A *chunk* is the unit of decoding. An *object* is what a store holds under one key: a single
//! chunk, or a shard of several. A [`Plan`] turns a selection into one [`Task`] for each object
//! that it touches, and a task has one [`ChunkProjection`] for each chunk that it touches.
//!
//! For example, take `[3:10]` of an array with chunks of 4 in shards of 8:
//!
//! ```text
//! position   0  1  2  3 | 4  5  6  7 || 8  9 10 11 | 12 ...
//! selected            x | x  x  x  x || x  x       |
//!
//! task "c/0"   slot 0: element  3   of the chunk is  element  0   of the result
//!              slot 1: elements 0-3 of the chunk are elements 1-4 of the result
//! task "c/1"   slot 0: elements 0-1 of the chunk are elements 5-6 of the result
//! ```

mod footprint;
pub mod partition;
mod portions;
mod projection;
mod ranges;
#[cfg(feature = "encode")]
pub mod rechunk;
#[cfg(feature = "encode")]
pub mod resize;
mod tasks;
mod walk;

pub use footprint::Footprint;
pub use portions::ChunkCursor;
pub use projection::{ChunkProjection, Cover};
pub use ranges::coalesce;
pub use tasks::{Plan, Task};

use crate::index::Grid;
use crate::metadata::KeyEncoding;
use crate::prelude::*;

/// A deprecated name of [`ChunkProjection`].
#[deprecated(note = "renamed to `ChunkProjection`")]
pub type Part = ChunkProjection;

/// Where an array's elements are stored.
#[derive(Debug, Clone)]
pub struct Layout {
    /// How an object's grid coordinates become its key.
    pub keys: KeyEncoding,
    /// The grid of stored objects.
    pub objects: Grid,
    /// The grid of chunks, which is the same unless objects are shards.
    pub chunks: Grid,
    /// The array's axes from slowest to fastest, in a shard's index.
    pub shard_order: Vec<usize>,
    /// The array's axes from slowest to fastest, within a chunk.
    pub order: Vec<usize>,
}
