//! Copies between chunkings within a memory budget.
//!
//! A plan is a list of *stages*, each of which copies the whole array: to an intermediate array, or
//! at last to the target. A stage's *task* fills one *block* in memory and writes it out. Blocks
//! tile the array and hold whole stored objects, so every key has one writer, and tasks can run
//! anywhere, in any order, any number of times.
//!
//! For example, an array of 1000 by 1000 is stored as rows and is wanted as columns:
//!
//! - With memory for all of it, one block holds the array and each row is read once.
//! - With memory for a tenth, a block holds 100 columns. Each of the ten blocks needs every row,
//!   so a direct copy makes 10,000 reads.
//! - In the same memory, a first stage can turn blocks of 100 rows into chunks of 100 by 100, and a
//!   second can turn those into columns. That makes 1,100 reads, for 100 more writes.
//!
//! The planner estimates the cost of such choices and takes the cheapest. Its parts, from the top:
//!
//! - `route` chooses the intermediate arrays, if any.
//! - `stage` chooses the number of workers for one stage, and estimates its cost.
//! - `block` chooses the shape of a stage's blocks.
//! - `memory` says how much a stage holds, and so which blocks fit.

mod block;
mod memory;
mod route;
mod stage;

pub use block::block_bounds;
pub use memory::{MAX_BLOCK_BYTES, Resources};
pub use route::least_budget;
pub use stage::Stage;

use crate::index::show;
use crate::plan::Footprint;
use crate::prelude::*;

/// How a stage's input is stored. Sizes are of decoded elements, which stored bytes hardly ever
/// exceed.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    /// The shape of the box that has to be read to get any one element in it. For an array that is
    /// a chunk, and for a view it is a cell of [`View::grain`](crate::view::View::grain).
    pub grain: Vec<u64>,
    /// How far into its first grain the array starts.
    pub phase: Vec<u64>,
    /// The most bytes that are decoded at once.
    pub chunk_bytes: u64,
    /// The most bytes that are fetched at once: a chunk, or a whole shard if the store cannot read
    /// ranges. It includes the shard's index.
    pub fetch_bytes: u64,
    /// How many codecs change a chunk's bytes.
    pub codecs: u64,
}

/// How a stage's output is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// The shape of a chunk.
    pub chunks: Vec<u64>,
    /// The shape of a stored object, which is a shard or else a chunk.
    pub objects: Vec<u64>,
    /// Where the copy starts in the target. Objects that it covers in part are read and changed.
    pub origin: Vec<u64>,
    /// The bytes that an element takes as it is written.
    pub element_size: u64,
    /// How many codecs change a chunk's bytes.
    pub codecs: u64,
}

/// A copy that is to be planned.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    /// The shape of what is copied.
    pub shape: Vec<u64>,
    /// The bytes that an element takes as it is read.
    pub element_size: u64,
    /// Whether elements are converted on the way, so that a block is held in both forms.
    pub converts: bool,
    /// Whether stored objects can be copied as they are.
    pub same_encoding: bool,
    /// How the input is stored.
    pub source: Source,
    /// How the output is stored.
    pub target: Target,
    /// The most workers that may be used.
    pub workers: u64,
}

/// The cheapest stages that keep within `budget` bytes.
pub fn plan(job: &Job, budget: u64) -> Result<Vec<Stage>> {
    let Some(least) = least_budget(job) else {
        fail!(
            LimitExceeded,
            "no maxMem fits chunks of {} bytes copied to {}: a buffer holds at most \
             {MAX_BLOCK_BYTES} bytes and WebAssembly 4 GiB; use smaller chunks or shards",
            job.source.chunk_bytes,
            show(&job.target.objects)
        )
    };
    if least <= budget
        && let Some(stages) = route::cheapest_stages(job, budget)
    {
        return Ok(stages);
    }
    let target = &job.target;
    let footprint = Footprint::new(target.element_size, &target.chunks, &target.objects);
    let remedy = if footprint.index > least / 2 {
        "fewer chunks to a shard"
    } else {
        "smaller chunks or shards"
    };
    fail!(
        LimitExceeded,
        "the smallest maxMem that fits this copy is {least} bytes; allow that much, or use {remedy}"
    )
}
