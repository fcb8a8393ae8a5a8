//! One pass over the array: how many workers it uses, and what it costs.
//!
//! Workers make a stage faster, but their memory leaves less for blocks, and smaller blocks read
//! more. So the stage is planned for several numbers of workers, and the cheapest plan is taken.
//!
//! The unit of cost is the time that it takes to decode one byte. So reading a chunk of 1 MiB costs
//! as much as decoding 1.25 MiB, counting its request, and writing one as much as 3.25 MiB.

use super::block::{choose_block, elements_in_array, grid_shape, reads_along};
use super::memory::{self, MemoryModel, Parallelism, Resources};
use super::{Job, MAX_BLOCK_BYTES, Target};
use crate::index::product;
use crate::prelude::*;

/// The cost of one request to a store.
const REQUEST_COST: f64 = (256 << 10) as f64;
/// The cost of encoding and storing one byte.
const WRITE_COST: f64 = 3.0;
/// Speed grows as the number of workers to this power.
const WORKER_SCALING: f64 = 0.85;
/// The speed without workers, where one worker has the speed 1. It is a little lower so that one
/// worker is preferred, which is hardly faster but leaves the calling thread free.
const SPEED_WITHOUT_WORKERS: f64 = 0.95;
/// A copy of fewer bytes than this uses no workers, because it is done before they would start.
const MIN_BYTES_FOR_WORKERS: u64 = 16 << 20;

/// One pass that copies the whole array.
#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What it writes: an intermediate array, or in the last stage the job's own target.
    pub target: Target,
    /// The shape of a block, which is a multiple of the target's objects. Blocks at the edges are
    /// cut short.
    pub block: Vec<u64>,
    /// How many blocks there are.
    pub tasks: u64,
    /// How many chunks are read, counting those that are read again.
    pub reads: u64,
    /// How many objects are written.
    pub writes: u64,
    /// How it spends its budget.
    pub resources: Resources,
    pub(super) cost: f64,
}

/// The reads and writes that blocks of one shape need.
struct Workload {
    block: Vec<u64>,
    grain_reads: u64,
    object_writes: u64,
    parallelism: Parallelism,
}

impl Workload {
    fn new(job: &Job, block: Vec<u64>) -> Self {
        let target = &job.target;
        let grain_reads = (0..job.shape.len()).fold(1u64, |reads, axis| {
            reads.saturating_mul(reads_along(job, axis, block[axis]))
        });
        let tasks = product(&grid_shape(&job.shape, &target.origin, &block));
        let reads_per_task = grain_reads / tasks.max(1);
        let chunks_per_block = elements_in_array(job, &block) / product(&target.chunks);
        Self {
            block,
            grain_reads,
            object_writes: product(&grid_shape(&job.shape, &target.origin, &target.objects)),
            parallelism: Parallelism {
                tasks,
                chunks_per_task: reads_per_task.min(chunks_per_block).max(1),
            },
        }
    }

    /// The stage that does this work with these resources, and its cost.
    fn into_stage(self, job: &Job, resources: Resources) -> Stage {
        let Job { source, target, .. } = job;
        // The grain of a view can hold many chunks, each of which is a request.
        let chunk_bytes = source.chunk_bytes as f64;
        let grain_elements = elements_in_array(job, &source.grain) as f64;
        let grain_bytes = (grain_elements * job.element_size as f64).max(chunk_bytes);
        let chunks_per_grain = grain_bytes / chunk_bytes.max(1.0);
        let read_cost = grain_bytes + REQUEST_COST * chunks_per_grain;

        let object_elements = product(&target.objects) as f64;
        let write_cost = WRITE_COST * object_elements * target.element_size as f64 + REQUEST_COST;

        let work = self.grain_reads as f64 * read_cost + self.object_writes as f64 * write_cost;
        let speed = libm::pow(resources.workers as f64, WORKER_SCALING).max(SPEED_WITHOUT_WORKERS);
        Stage {
            target: target.clone(),
            block: self.block,
            tasks: self.parallelism.tasks,
            reads: libm::round(self.grain_reads as f64 * chunks_per_grain) as u64,
            writes: self.object_writes,
            resources,
            cost: work / speed,
        }
    }
}

/// A stage that copies stored objects as they are, one to a task.
fn verbatim_stage(job: &Job, budget: u64) -> Option<Stage> {
    let workload = Workload::new(job, job.target.objects.clone());
    let resources = memory::verbatim_resources(job, workload.parallelism.tasks, budget)?;
    Some(workload.into_stage(job, resources))
}

/// The stage with exactly this many workers, if there is one within the budget.
fn stage_with_workers(job: &Job, workers: u64, budget: u64) -> Option<Stage> {
    let model = MemoryModel::new(job, workers);
    let least_resources = |block_elements| {
        let resources = model.least_resources(block_elements)?;
        (resources.peak_bytes <= budget).then_some(resources)
    };
    let block = choose_block(job, &|elements| least_resources(elements).is_some())?;
    let block_elements = elements_in_array(job, &block);
    let workload = Workload::new(job, block);
    let least = least_resources(block_elements)?;
    let resources = model.spend_spare_budget(least, block_elements, workload.parallelism, budget);
    Some(workload.into_stage(job, resources))
}

/// The cheapest way to do the job in one stage, if there is one.
pub(super) fn cheapest_stage(job: &Job, budget: u64) -> Option<Stage> {
    if job.same_encoding {
        return verbatim_stage(job, budget);
    }
    let is_large = product(&job.shape).saturating_mul(job.element_size) >= MIN_BYTES_FOR_WORKERS;
    let max_workers = if is_large { job.workers } else { 0 };
    // The number of workers is halved until there are none, as in 6, 3, 1, 0.
    core::iter::successors(Some(max_workers), |&count| (count > 0).then_some(count / 2))
        .filter_map(|workers| stage_with_workers(job, workers, budget))
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The smallest budget for which [`cheapest_stage`] has an answer.
pub(super) fn least_stage_budget(job: &Job) -> Option<u64> {
    if job.same_encoding {
        let bytes = memory::verbatim_bytes(job);
        return (bytes <= 2 * MAX_BLOCK_BYTES).then_some(bytes);
    }
    let smallest_block = elements_in_array(job, &job.target.objects);
    let resources = MemoryModel::new(job, 0).least_resources(smallest_block)?;
    Some(resources.peak_bytes)
}
