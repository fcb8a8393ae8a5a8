//! What a stage holds in memory. `js/copy/stage.ts` keeps to this model.

use super::Job;
use crate::codec::MAX_CHUNK_BYTES;
use crate::index::product;

/// No block is larger than the largest buffer that a codec or a store is sure to take.
pub const MAX_BLOCK_BYTES: u64 = MAX_CHUNK_BYTES as u64;
/// Of wasm's 4 GiB, what is left for buffers.
const MAX_SCRATCH_BYTES: u64 = (4 << 30) - (128 << 20);
/// A worker before it holds any chunk: its heap, its stack, the codecs' tables, and batches of small chunks.
const WORKER_BYTES: u64 = 20 << 20;
/// A worker is given its next job in advance only if jobs are at most this large.
const MOST_QUEUED_JOB_BYTES: u64 = 4 << 20;
/// More blocks, and more stored bytes, are put in flight up to these sizes, to hide the stores' latency.
const AMPLE_BYTES: u64 = 16 << 20;
const AMPLE_COUNT: u64 = 32;

/// How a stage spends its budget.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Resources {
    /// With none, the calling thread decodes and encodes.
    pub workers: u64,
    pub jobs_per_worker: u64,
    /// How many blocks are held at once.
    pub concurrency: u64,
    /// The most stored bytes that are held at once, on their way in or out.
    pub transfer_bytes: u64,
    pub peak_bytes: u64,
}

pub(super) struct Model<'a> {
    job: &'a Job,
    workers: u64,
    chunk_bytes: u64,
    /// What writing one object holds: a shard's chunks and then the shard, and the old bytes of a partial one.
    object_bytes: u64,
}

impl<'a> Model<'a> {
    pub fn new(job: &'a Job, workers: u64) -> Self {
        let target = &job.target;
        let bytes = |shape| product(shape).saturating_mul(target.element_size);
        let partial = target
            .origin
            .iter()
            .zip(&target.objects)
            .any(|(origin, length)| origin % length != 0);
        let copies = 1 + u64::from(target.objects != target.chunks) + u64::from(partial);
        Self {
            job,
            workers,
            chunk_bytes: bytes(&target.chunks),
            object_bytes: bytes(&target.objects).saturating_mul(copies),
        }
    }

    fn block_bytes(&self, elements: u64) -> u64 {
        let Job {
            element_size,
            converts,
            target,
            ..
        } = self.job;
        elements.saturating_mul(element_size + if *converts { target.element_size } else { 0 })
    }

    fn jobs_per_worker(&self) -> u64 {
        1 + u64::from(self.job.source.chunk_bytes.max(self.chunk_bytes) <= MOST_QUEUED_JOB_BYTES)
    }

    /// One instance's buffers. Reading needs the stored chunk and the elements picked from it; writing the
    /// values, the chunk around them and the compressor's frame. The codecs' outputs are shared by both.
    fn scratch(&self, elements: u64) -> u64 {
        let (source, read, written) = (
            &self.job.source,
            self.job.source.chunk_bytes,
            self.chunk_bytes,
        );
        let outputs = (1..=2).map(|nth| {
            (if source.codecs >= nth { read } else { 0 }).max(if self.job.target.codecs >= nth {
                written
            } else {
                0
            })
        });
        let picked = read.min(elements.saturating_mul(self.job.element_size));
        outputs
            .chain([
                read,
                picked,
                written.saturating_mul(2 + self.job.target.codecs.min(1)),
            ])
            .fold(0, u64::saturating_add)
    }

    /// The least that a stage with blocks of this many elements needs, if it is within every limit.
    pub fn least(&self, elements: u64) -> Option<Resources> {
        let (Job { source, target, .. }, workers) = (self.job, self.workers);
        let largest = self.job.element_size.max(target.element_size);
        if elements
            .saturating_mul(largest)
            .max(product(&target.objects).saturating_mul(target.element_size))
            > MAX_BLOCK_BYTES
            || self.scratch(elements) > MAX_SCRATCH_BYTES
        {
            return None;
        }
        let (jobs_per_worker, scratch) = (self.jobs_per_worker(), self.scratch(elements));
        // Each job travels in two buffers, which are made an eighth larger than it needs.
        let worker = WORKER_BYTES
            + scratch
            + jobs_per_worker * source.chunk_bytes.max(self.chunk_bytes) * 9 / 4;
        let transfer_bytes = source
            .fetch_bytes
            .max(self.object_bytes)
            .saturating_mul(workers.max(1));
        let threads = if workers == 0 {
            scratch
        } else {
            workers * worker
        };
        let peak_bytes = transfer_bytes.saturating_add(threads + self.block_bytes(elements));
        Some(Resources {
            workers,
            jobs_per_worker,
            concurrency: 1,
            transfer_bytes,
            peak_bytes,
        })
    }

    /// Spends what is left of the budget on concurrency, as far as that helps. `jobs` is how many chunks a
    /// task can work on at once.
    pub fn widen(
        &self,
        mut resources: Resources,
        elements: u64,
        tasks: u64,
        jobs: u64,
        budget: u64,
    ) -> Resources {
        let (block, transfer) = (
            self.block_bytes(elements).max(1),
            resources.transfer_bytes / self.workers.max(1),
        );
        let enough = |each: u64, busy: u64| (AMPLE_BYTES / each.max(1)).min(AMPLE_COUNT).max(busy);
        let blocks = enough(block, (2 * self.workers).div_ceil(jobs.max(1))).min(tasks);
        let transfers = enough(transfer, self.workers + 1) * transfer;
        loop {
            let spare = budget - resources.peak_bytes;
            let more_blocks = resources.concurrency < blocks && block <= spare;
            let more_transfers = resources.transfer_bytes < transfers && transfer <= spare;
            if more_blocks
                && (!more_transfers
                    || resources.concurrency * jobs * transfer <= resources.transfer_bytes)
            {
                (resources.concurrency, resources.peak_bytes) =
                    (resources.concurrency + 1, resources.peak_bytes + block);
            } else if more_transfers {
                resources.transfer_bytes += transfer;
                resources.peak_bytes += transfer;
            } else {
                return resources;
            }
        }
    }

    /// What copying one stored object as it is holds: the source's bytes, and a copy for the target to keep.
    pub fn verbatim_bytes(&self) -> u64 {
        product(&self.job.target.objects).saturating_mul(2 * self.job.target.element_size)
    }

    pub fn verbatim(&self, tasks: u64, budget: u64) -> Option<Resources> {
        let object = self.verbatim_bytes();
        let concurrency = (4 * AMPLE_BYTES / object)
            .clamp(2, AMPLE_COUNT)
            .min(tasks.max(1))
            .min(budget / object);
        let bytes = concurrency * object;
        (concurrency > 0).then_some(Resources {
            workers: 0,
            jobs_per_worker: 1,
            concurrency,
            transfer_bytes: bytes,
            peak_bytes: bytes,
        })
    }
}
