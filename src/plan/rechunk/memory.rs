//! What a stage holds in memory. The JavaScript that runs a stage keeps to this model.
//!
//! The peak is the sum of three things:
//!
//! - *Blocks*: the decoded elements of each task that is under way.
//! - *Transfers*: stored bytes on their way from the source or to the target, and the indexes of
//!   their shards.
//! - *Threads*: the codecs' scratch buffers, and for a worker also its own heap and its messages.
//!
//! For example, take chunks of 1 MiB with one codec on each side, blocks of 8 MiB and no workers.
//! One block is 8 MiB and one transfer is 1 MiB. The scratch buffers are 6 MiB: two chunks for
//! reading, three for writing, and one for the codec's output. So the stage needs at least 15 MiB.
//! Any more of the budget goes to further blocks and transfers.

use super::Job;
use crate::codec::MAX_CHUNK_BYTES;
use crate::index::product;
use crate::plan::Footprint;

/// No block is larger than the largest buffer that a codec or a store is sure to take.
pub const MAX_BLOCK_BYTES: u64 = MAX_CHUNK_BYTES as u64;
/// How much of wasm's 4 GiB is left for buffers.
const MAX_SCRATCH_BYTES: u64 = (4 << 30) - (128 << 20);
/// What a worker takes before it holds any chunk: its heap, its stack, the codecs' tables, and
/// batches of small chunks.
const WORKER_BASE_BYTES: u64 = 20 << 20;
/// A worker is given its next job in advance only if jobs are at most this large.
const MAX_QUEUED_JOB_BYTES: u64 = 4 << 20;
/// To hide the stores' latency, more blocks and more transfers are put in flight until they reach
/// this size or this number.
const ENOUGH_BYTES_IN_FLIGHT: u64 = 16 << 20;
const ENOUGH_COUNT_IN_FLIGHT: u64 = 32;
/// The size up to which objects are put in flight when they are copied without decoding.
const VERBATIM_BYTES_IN_FLIGHT: u64 = 4 * ENOUGH_BYTES_IN_FLIGHT;

/// How a stage spends its budget.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Resources {
    /// How many workers it uses. With none, the calling thread decodes and encodes.
    pub workers: u64,
    /// How many jobs a worker holds at once. A job is the decoding or encoding of a chunk.
    pub jobs_per_worker: u64,
    /// How many blocks are held at once.
    pub concurrency: u64,
    /// The most stored bytes that are held at once, on their way in or out.
    pub transfer_bytes: u64,
    /// The most bytes that are held at once, in all.
    pub peak_bytes: u64,
}

/// How much work a stage has that could be done side by side.
#[derive(Clone, Copy)]
pub(super) struct Parallelism {
    pub tasks: u64,
    /// How many chunks one task can work on at once. It is at least 1.
    pub chunks_per_task: u64,
}

/// The memory that one stage needs with a given number of workers.
pub(super) struct MemoryModel<'a> {
    job: &'a Job,
    workers: u64,
    /// The size of one decoded chunk of the target.
    target_chunk_bytes: u64,
    /// What is held to write one object of the target.
    object_write_bytes: u64,
}

impl<'a> MemoryModel<'a> {
    pub fn new(job: &'a Job, workers: u64) -> Self {
        let target = &job.target;
        let mut axes = target.origin.iter().zip(&target.objects);
        let starts_within_object = axes.any(|(origin, length)| origin % length != 0);
        let footprint = Footprint::new(target.element_size, &target.chunks, &target.objects);
        Self {
            job,
            workers,
            target_chunk_bytes: footprint.chunk,
            object_write_bytes: if starts_within_object {
                footprint.modifying()
            } else {
                footprint.replacing()
            },
        }
    }

    /// The size of a block, in both of its forms if elements are converted.
    fn block_bytes(&self, block_elements: u64) -> u64 {
        let mut element_bytes = self.job.element_size;
        if self.job.converts {
            element_bytes += self.job.target.element_size;
        }
        block_elements.saturating_mul(element_bytes)
    }

    /// The size of one transfer, in whichever direction is the larger.
    fn bytes_per_transfer(&self) -> u64 {
        self.job.source.fetch_bytes.max(self.object_write_bytes)
    }

    /// The size of the buffers of one wasm instance.
    fn scratch_bytes(&self, block_elements: u64) -> u64 {
        let Job { source, target, .. } = self.job;
        // Reading needs the stored chunk and the elements that are picked from it.
        let block_bytes = block_elements.saturating_mul(self.job.element_size);
        let picked_bytes = source.chunk_bytes.min(block_bytes);
        let reading = source.chunk_bytes.saturating_add(picked_bytes);
        // Writing needs the values, the chunk around them, and a compressor's frame.
        let write_buffers = if target.codecs > 0 { 3 } else { 2 };
        let writing = self.target_chunk_bytes.saturating_mul(write_buffers);
        // Codecs take turns with two output buffers, which reading and writing share.
        let mut total = reading.saturating_add(writing);
        for buffer in 0..2 {
            let mut buffer_bytes = 0;
            if source.codecs > buffer {
                buffer_bytes = source.chunk_bytes;
            }
            if target.codecs > buffer {
                buffer_bytes = buffer_bytes.max(self.target_chunk_bytes);
            }
            total = total.saturating_add(buffer_bytes);
        }
        total
    }

    /// The least that a stage needs with blocks of this many elements: one block, and one transfer
    /// for each thread. Returns `None` if a buffer would be beyond its limit.
    pub fn least_resources(&self, block_elements: u64) -> Option<Resources> {
        let job = self.job;
        let widest_element = job.element_size.max(job.target.element_size);
        let scratch_bytes = self.scratch_bytes(block_elements);
        if block_elements.saturating_mul(widest_element) > MAX_BLOCK_BYTES
            || target_object_bytes(job) > MAX_BLOCK_BYTES
            || scratch_bytes > MAX_SCRATCH_BYTES
        {
            return None;
        }
        let job_bytes = job.source.chunk_bytes.max(self.target_chunk_bytes);
        let queues_jobs = job_bytes <= MAX_QUEUED_JOB_BYTES;
        let jobs_per_worker = if queues_jobs { 2 } else { 1 };
        // Each job travels in two buffers, which are made an eighth larger than it needs.
        let message_bytes = jobs_per_worker * job_bytes * 2 * 9 / 8;
        let thread_bytes = match self.workers {
            0 => scratch_bytes,
            workers => workers * (WORKER_BASE_BYTES + scratch_bytes + message_bytes),
        };
        let threads = self.workers.max(1);
        let transfer_bytes = self.bytes_per_transfer().saturating_mul(threads);
        let block_bytes = self.block_bytes(block_elements);
        Some(Resources {
            workers: self.workers,
            jobs_per_worker,
            concurrency: 1,
            transfer_bytes,
            peak_bytes: transfer_bytes.saturating_add(thread_bytes + block_bytes),
        })
    }

    /// Adds blocks and transfers to the least `resources`, one at a time, for as long as they help
    /// and fit in the budget.
    pub fn spend_spare_budget(
        &self,
        mut resources: Resources,
        block_elements: u64,
        parallelism: Parallelism,
        budget: u64,
    ) -> Resources {
        let Parallelism {
            tasks,
            chunks_per_task,
        } = parallelism;
        let block_bytes = self.block_bytes(block_elements).max(1);
        let transfer_bytes = resources.transfer_bytes / self.workers.max(1);
        // However large they are, there should be enough to give each worker two chunks to work
        // on, and one transfer more than there are workers.
        let blocks_for_workers = (2 * self.workers).div_ceil(chunks_per_task);
        let wanted_blocks = count_to_hide_latency(block_bytes)
            .max(blocks_for_workers)
            .min(tasks);
        let wanted_transfers = count_to_hide_latency(transfer_bytes).max(self.workers + 1);
        loop {
            let spare_bytes = budget - resources.peak_bytes;
            let can_add_block = resources.concurrency < wanted_blocks && block_bytes <= spare_bytes;
            let can_add_transfer = resources.transfer_bytes < wanted_transfers * transfer_bytes
                && transfer_bytes <= spare_bytes;
            // Transfers come first, until there is one for each chunk that the blocks can work on.
            let chunks_in_flight = resources.concurrency.saturating_mul(chunks_per_task);
            let lacks_transfers =
                resources.transfer_bytes < chunks_in_flight.saturating_mul(transfer_bytes);
            if can_add_transfer && (lacks_transfers || !can_add_block) {
                resources.transfer_bytes += transfer_bytes;
                resources.peak_bytes += transfer_bytes;
            } else if can_add_block {
                resources.concurrency += 1;
                resources.peak_bytes += block_bytes;
            } else {
                return resources;
            }
        }
    }
}

/// How many blocks or transfers of this size are enough to hide the stores' latency.
fn count_to_hide_latency(bytes_each: u64) -> u64 {
    (ENOUGH_BYTES_IN_FLIGHT / bytes_each.max(1)).min(ENOUGH_COUNT_IN_FLIGHT)
}

fn target_object_bytes(job: &Job) -> u64 {
    product(&job.target.objects).saturating_mul(job.target.element_size)
}

/// What is held to copy one stored object as it is: the source's bytes, and a copy for the target
/// to keep.
pub(super) fn verbatim_bytes(job: &Job) -> u64 {
    target_object_bytes(job).saturating_mul(2)
}

/// The resources of a stage that copies objects as they are, or `None` if not even one fits.
pub(super) fn verbatim_resources(job: &Job, tasks: u64, budget: u64) -> Option<Resources> {
    let bytes_each = verbatim_bytes(job);
    let concurrency = (VERBATIM_BYTES_IN_FLIGHT / bytes_each)
        .clamp(2, ENOUGH_COUNT_IN_FLIGHT)
        .min(tasks.max(1))
        .min(budget / bytes_each);
    let bytes = concurrency * bytes_each;
    (concurrency > 0).then_some(Resources {
        workers: 0,
        jobs_per_worker: 1,
        concurrency,
        transfer_bytes: bytes,
        peak_bytes: bytes,
    })
}
