//! Properties of copy plans, over random jobs.

use crate::random;
use crate::view_model::points_in;
use std::collections::HashMap;
use zarr_wasm::ErrorKind;
use zarr_wasm::index::product;
use zarr_wasm::plan::rechunk::{
    Job, MAX_BLOCK_BYTES, Source, Stage, Target, block_bounds, least_budget, plan,
};

/// A copy between two compressed arrays without shards, which may use two workers.
fn job(shape: &[u64], source_chunks: &[u64], target_chunks: &[u64], element_size: u64) -> Job {
    let chunk_bytes = product(source_chunks).saturating_mul(element_size);
    Job {
        shape: shape.into(),
        element_size,
        converts: false,
        same_encoding: false,
        source: Source {
            grain: source_chunks.into(),
            phase: vec![0; shape.len()],
            chunk_bytes,
            fetch_bytes: chunk_bytes,
            codecs: 1,
        },
        target: Target {
            chunks: target_chunks.into(),
            objects: target_chunks.into(),
            origin: vec![0; shape.len()],
            element_size,
            codecs: 1,
        },
        workers: 2,
    }
}

/// A job with lengths of up to `2^bits`, with every magnitude as likely as the next. Some jobs have
/// shards, start within a chunk of the source, or start within the target.
fn random_job(seed: u64, bits: u64) -> Job {
    let mut next = random(seed);
    let rank = 1 + next(3);
    let mut lengths = |bits| -> Vec<u64> {
        let magnitudes: Vec<u64> = (0..rank).map(|_| next(bits)).collect();
        let length = |magnitude: &u64| 1 + next(2 << magnitude);
        magnitudes.iter().map(length).collect()
    };
    let shape = lengths(bits);
    let source_chunks = lengths(bits);
    let target_chunks = lengths(bits);
    let chunks_per_shard = lengths(1);
    let shift = lengths(2);
    let element_size = 1 << (seed % 4);

    let mut job = job(&shape, &source_chunks, &target_chunks, element_size);
    for axis in 0..shape.len() {
        if seed.is_multiple_of(3) {
            job.target.objects[axis] *= chunks_per_shard[axis];
        }
        if seed.is_multiple_of(5) {
            job.source.phase[axis] = shift[axis] % source_chunks[axis];
        }
        if seed.is_multiple_of(7) {
            job.target.origin[axis] = shift[axis];
        }
    }
    job
}

/// Checks that the stages end at the target, and keep to the budget and to every limit.
fn check_limits(job: &Job, stages: &[Stage], budget: u64) {
    assert_eq!(stages.last().unwrap().target, job.target);
    let bytes = |shape: &[u64]| product(shape) * job.element_size;
    let mut read_bytes = job.source.chunk_bytes;
    for stage in stages {
        let block_in_array: Vec<u64> = (0..job.shape.len())
            .map(|axis| stage.block[axis].min(job.shape[axis]))
            .collect();
        let block_bytes = bytes(&block_in_array);
        let object_bytes = bytes(&stage.target.objects);
        let resources = stage.resources;
        // Whatever else it holds, each thread has a chunk that it reads and one that it writes.
        let thread_bytes = resources.workers.max(1) * (read_bytes + bytes(&stage.target.chunks));
        let held_bytes =
            resources.concurrency * block_bytes + resources.transfer_bytes + thread_bytes;

        assert!(held_bytes <= resources.peak_bytes, "{stage:?}");
        assert!(resources.peak_bytes <= budget, "{stage:?}");
        assert!(resources.transfer_bytes >= object_bytes, "{stage:?}");
        assert!(resources.transfer_bytes >= read_bytes, "{stage:?}");
        assert!(block_bytes <= MAX_BLOCK_BYTES, "{stage:?}");
        assert!(object_bytes <= MAX_BLOCK_BYTES, "{stage:?}");
        assert!(resources.workers <= job.workers, "{stage:?}");
        read_bytes = object_bytes;
    }
}

/// Checks that a stage's tasks cover the array once, and that no two write the same object.
fn check_tasks(job: &Job, stage: &Stage, seed: u64) {
    let origin = &stage.target.origin;
    let objects = &stage.target.objects;
    let bounds_of = |task| block_bounds(&job.shape, origin, &stage.block, task);
    let mut task_of_element = HashMap::new();
    let mut task_of_object = HashMap::new();
    for task in 0..stage.tasks {
        let points = points_in(&bounds_of(task).unwrap());
        assert!(!points.is_empty(), "seed {seed}");
        for point in points {
            let axes = 0..point.len();
            assert!(axes.clone().all(|axis| point[axis] < job.shape[axis]));
            let object: Vec<u64> = axes
                .map(|axis| (point[axis] + origin[axis]) / objects[axis])
                .collect();
            let writer = *task_of_object.entry(object).or_insert(task);
            assert_eq!(writer, task, "seed {seed}");
            assert_eq!(task_of_element.insert(point, task), None, "seed {seed}");
        }
    }
    assert_eq!(task_of_element.len() as u64, product(&job.shape));
    assert_eq!(task_of_object.len() as u64, stage.writes);
    assert_eq!(bounds_of(stage.tasks), None);
}

#[test]
fn every_element_is_in_one_task_and_every_key_has_one_writer() {
    for seed in 0..400 {
        let job = random_job(seed, 5);
        let generosity = [1, 2, 10, 1000][seed as usize / 4 % 4];
        let budget = least_budget(&job).unwrap() * generosity;
        for stage in plan(&job, budget).unwrap() {
            check_tasks(&job, &stage, seed);
        }
    }
}

#[test]
fn plans_keep_to_the_budget_and_the_limits_and_the_least_budget_is_exact() {
    let mut planned = 0;
    for seed in 0..600 {
        let job = random_job(seed, 12);
        let Some(least) = least_budget(&job) else {
            let error = plan(&job, u64::MAX).unwrap_err();
            assert_eq!(error.kind, ErrorKind::LimitExceeded);
            continue;
        };
        let error = plan(&job, least - 1).unwrap_err();
        assert!(error.message.contains(&format!(" {least} bytes")));
        for budget in [least, least * 3, 1 << 50] {
            check_limits(&job, &plan(&job, budget).unwrap(), budget);
        }
        planned += 1;
    }
    assert!(planned > 500);
}

#[test]
fn opposed_layouts_go_through_large_intermediate_chunks() {
    let job = job(&[1_000_000; 2], &[1_000_000, 1], &[1, 1_000_000], 4);
    for budget in [64_000_000, 512_000_000, 8_000_000_000] {
        let stages = plan(&job, budget).unwrap();
        check_limits(&job, &stages, budget);
        assert!(stages.len() > 1);
        for stage in &stages {
            let chunk_bytes = product(&stage.target.chunks) * job.element_size;
            assert!(chunk_bytes >= 100_000, "{stages:?}");
        }
    }
}

#[test]
fn a_copy_is_direct_when_blocks_can_hold_whole_chunks_of_both_sides() {
    let job = job(&[176, 226, 55115], &[20, 20, 55115], &[80, 60, 365], 4);
    let budget = 3_000_000_000;
    let stages = plan(&job, budget).unwrap();
    check_limits(&job, &stages, budget);
    assert_eq!(stages.len(), 1);
    assert_eq!(stages[0].reads, 9 * 12);
}
