//! One pass over the array: the shape of its blocks, and what it costs.

use super::memory::{Model, Resources};
use super::{Job, Target};
use crate::index::{product, unravel};
use crate::prelude::*;
use core::ops::Range;

/// Costs are in the time that it takes to decode a byte. This is that of one request.
const REQUEST_COST: f64 = (256 << 10) as f64;
/// Encoding and storing a byte.
const WRITE_COST: f64 = 3.0;
/// A larger block must save this share of the reads to be worth its memory.
const LEAST_GAIN: f64 = 0.03;
/// Workers take longer to start than a smaller copy takes in all.
const LEAST_BYTES_FOR_WORKERS: u64 = 16 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    /// What it writes: an intermediate array, or in the last stage the job's own target.
    pub target: Target,
    /// A multiple of the target's objects. Blocks at the edges are cut short.
    pub block: Vec<u64>,
    pub tasks: u64,
    /// Chunks read, those read again included, and objects written.
    pub reads: u64,
    pub writes: u64,
    pub resources: Resources,
    pub(super) cost: f64,
}

/// The cells of `length` that hold any of `count` positions from `origin` on.
fn cells(origin: u64, count: u64, length: u64) -> u64 {
    if count == 0 {
        0
    } else {
        (origin % length + count).div_ceil(length)
    }
}

fn grid(shape: &[u64], origin: &[u64], cell: &[u64]) -> Vec<u64> {
    (0..shape.len())
        .map(|axis| cells(origin[axis], shape[axis], cell[axis]))
        .collect()
}

/// The part of the copied array that a task covers, or `None` if there is no such task.
pub fn block_bounds(
    shape: &[u64],
    origin: &[u64],
    block: &[u64],
    task: u64,
) -> Option<Vec<Range<u64>>> {
    let (grid, mut position) = (grid(shape, origin, block), vec![0; shape.len()]);
    (task < product(&grid)).then(|| unravel(task, &grid, &mut position))?;
    let bound = |axis: usize, index: u64| {
        (index * block[axis])
            .saturating_sub(origin[axis] % block[axis])
            .min(shape[axis])
    };
    Some(
        position
            .iter()
            .enumerate()
            .map(|(axis, &index)| bound(axis, index)..bound(axis, index + 1))
            .collect(),
    )
}

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// How many grains are read along one axis by blocks of this length.
fn reads_along(job: &Job, axis: usize, block: u64) -> u64 {
    let (length, grain) = (job.shape[axis], job.source.grain[axis]);
    let (phase, origin) = (job.source.phase[axis], job.target.origin[axis]);
    let (blocks, common) = (cells(origin, length, block), gcd(block, grain));
    // Each edge between blocks costs a read, unless it is also an edge between grains.
    let period = (block / common).saturating_mul(grain);
    let shared = match (
        phase % common == origin % common,
        phase == 0 && origin % block == 0,
    ) {
        (_, true) => length.saturating_sub(1) / period,
        (true, _) => length.saturating_sub(1) / period.max(2),
        _ => 0,
    };
    (blocks + cells(phase, length, grain))
        .saturating_sub(1 + shared)
        .max(blocks)
}

/// Longer blocks that are worth trying along one axis.
fn longer(job: &Job, axis: usize, block: u64) -> impl Iterator<Item = u64> {
    let (object, grain) = (job.target.objects[axis], job.source.grain[axis]);
    let (origin, length) = (job.target.origin[axis], job.shape[axis]);
    let whole = origin.saturating_add(length).next_multiple_of(object);
    let fewer = length.div_ceil(cells(origin, length, block).saturating_sub(1).max(1));
    let aligned = (object / gcd(object, grain)).saturating_mul(grain);
    let halves = core::iter::successors(Some(grain), move |part| {
        Some(part.div_ceil(2)).filter(|&half| half > block)
    });
    let lengths = [
        block + 1,
        block + block / 8,
        block + block / 2,
        2 * block,
        fewer,
        aligned,
        whole,
    ];
    lengths
        .into_iter()
        .chain(halves.take(3))
        .map(move |wanted| wanted.min(whole).next_multiple_of(object))
        .filter(move |&l| l > block)
}

fn elements(job: &Job, block: &[u64]) -> u64 {
    block
        .iter()
        .zip(&job.shape)
        .fold(1, |all, (&block, &length)| {
            all.saturating_mul(block.min(length))
        })
}

/// Grows the block from one object, always along the axis that saves most reads for the memory it takes.
fn grow(job: &Job, fits: &dyn Fn(u64) -> bool) -> Option<Vec<u64>> {
    let mut block = job.target.objects.clone();
    fits(elements(job, &block)).then_some(())?;
    loop {
        let mut best = (0.0, 0, 0);
        for axis in 0..block.len() {
            let (old, length) = (block[axis], job.shape[axis]);
            let (reads, others) = (
                reads_along(job, axis, old) as f64,
                elements(job, &block) / old.min(length).max(1),
            );
            for new in
                longer(job, axis, old).filter(|new| fits(others.saturating_mul(length.min(*new))))
            {
                let gain = libm::log(reads / reads_along(job, axis, new) as f64);
                let worth =
                    gain / libm::log(new.min(length) as f64 / old.min(length) as f64).max(1e-9);
                if gain > LEAST_GAIN && worth > best.0 {
                    best = (worth, axis, new);
                }
            }
        }
        let (1e-300.., axis, new) = best else {
            return Some(block);
        };
        block[axis] = new;
    }
}

fn stage(
    job: &Job,
    block: Vec<u64>,
    resources: impl FnOnce(u64, u64) -> Option<Resources>,
) -> Option<Stage> {
    let (
        Job {
            shape,
            source,
            target,
            ..
        },
        rank,
    ) = (job, job.shape.len());
    let reads = product(
        &(0..rank)
            .map(|axis| reads_along(job, axis, block[axis]))
            .collect::<Vec<_>>(),
    );
    let [tasks, writes] =
        [&block, &target.objects].map(|cell| product(&grid(shape, &target.origin, cell)));
    let jobs = (reads / tasks.max(1)).min(elements(job, &block) / product(&target.chunks));
    let resources = resources(tasks, jobs.max(1))?;

    let grain = (elements(job, &source.grain) as f64 * job.element_size as f64)
        .max(source.chunk_bytes as f64);
    let chunks_per_grain = grain / (source.chunk_bytes as f64).max(1.0);
    let reading = grain + REQUEST_COST * chunks_per_grain;
    let writing =
        WRITE_COST * product(&target.objects) as f64 * target.element_size as f64 + REQUEST_COST;
    // One worker is hardly faster than none, but leaves the calling thread free.
    let speed = libm::pow(resources.workers as f64, 0.85).max(0.95);
    let cost = (reads as f64 * reading + writes as f64 * writing) / speed;
    let reads = libm::round(reads as f64 * chunks_per_grain) as u64;
    Some(Stage {
        target: target.clone(),
        block,
        tasks,
        reads,
        writes,
        resources,
        cost,
    })
}

/// The cheapest way to do the job in one stage, if there is one.
pub(super) fn cheapest(job: &Job, budget: u64) -> Option<Stage> {
    if job.same_encoding {
        return stage(job, job.target.objects.clone(), |tasks, _| {
            Model::new(job, 0).verbatim(tasks, budget)
        });
    }
    let is_large = product(&job.shape).saturating_mul(job.element_size) >= LEAST_BYTES_FOR_WORKERS;
    let most = if is_large { job.workers } else { 0 };
    let counts = core::iter::successors(Some(most), |&count| (count > 0).then_some(count / 2));
    let with = |workers| {
        let model = Model::new(job, workers);
        let least = |elements| {
            model
                .least(elements)
                .filter(|least| least.peak_bytes <= budget)
        };
        let block = grow(job, &|elements| least(elements).is_some())?;
        let size = elements(job, &block);
        stage(job, block, |tasks, jobs| {
            Some(model.widen(least(size)?, size, tasks, jobs, budget))
        })
    };
    counts
        .filter_map(with)
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The smallest budget for which [`cheapest`] has an answer.
pub(super) fn least_budget(job: &Job) -> Option<u64> {
    if job.same_encoding {
        return Some(Model::new(job, 0).verbatim_bytes())
            .filter(|&bytes| bytes <= 2 * super::MAX_BLOCK_BYTES);
    }
    Model::new(job, 0)
        .least(elements(job, &job.target.objects))
        .map(|least| least.peak_bytes)
}
