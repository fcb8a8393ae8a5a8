//! Properties of copy plans, over random jobs.

use super::random;
use std::collections::HashMap;
use zarr_wasm::ErrorKind;
use zarr_wasm::index::{product, unravel};
use zarr_wasm::plan::rechunk::{
    Job, MAX_BLOCK_BYTES, Source, Stage, Target, block_bounds, least_budget, plan,
};

fn job(shape: &[u64], from: &[u64], to: &[u64], element_size: u64) -> Job {
    let (bytes, zeros) = (
        product(from).saturating_mul(element_size),
        vec![0; shape.len()],
    );
    Job {
        shape: shape.into(),
        element_size,
        converts: false,
        same_encoding: false,
        source: Source {
            grain: from.into(),
            phase: zeros.clone(),
            chunk_bytes: bytes,
            fetch_bytes: bytes,
            codecs: 1,
        },
        target: Target {
            chunks: to.into(),
            objects: to.into(),
            origin: zeros,
            element_size,
            codecs: 1,
        },
        workers: 2,
    }
}

/// Lengths below `2^bits`, with every magnitude as likely as the next.
fn random_job(seed: u64, bits: u64) -> Job {
    let mut next = random(seed);
    let rank = 1 + next(3);
    let mut lengths = |bits| {
        (0..rank)
            .map(|_| next(bits))
            .collect::<Vec<_>>()
            .iter()
            .map(|bits| 1 + next(2 << bits))
            .collect()
    };
    let [shape, from, to, per_shard, shift]: [Vec<u64>; 5] =
        [bits, bits, bits, 1, 2].map(&mut lengths);
    let mut job = job(&shape, &from, &to, 1 << (seed % 4));
    if seed.is_multiple_of(3) {
        job.target.objects = to
            .iter()
            .zip(per_shard)
            .map(|(chunk, count)| chunk * count)
            .collect();
    }
    if seed.is_multiple_of(5) {
        job.source.phase = from
            .iter()
            .zip(&shift)
            .map(|(chunk, shift)| shift % chunk)
            .collect();
    }
    if seed.is_multiple_of(7) {
        job.target.origin = shift;
    }
    job
}

fn check_limits(job: &Job, stages: &[Stage], budget: u64) {
    assert_eq!(stages.last().unwrap().target, job.target);
    for (index, stage) in stages.iter().enumerate() {
        let inside: Vec<u64> = stage
            .block
            .iter()
            .zip(&job.shape)
            .map(|(&block, &length)| block.min(length))
            .collect();
        let [block, object] =
            [&inside, &stage.target.objects].map(|shape| product(shape) * job.element_size);
        let read = index
            .checked_sub(1)
            .map_or(job.source.chunk_bytes, |before| {
                product(&stages[before].target.objects) * job.element_size
            });
        let resources = stage.resources;
        // Whatever else it holds, each thread has a chunk that it reads and one that it writes.
        let threads =
            resources.workers.max(1) * (read + product(&stage.target.chunks) * job.element_size);
        assert!(
            resources.concurrency * block + resources.transfer_bytes + threads
                <= resources.peak_bytes,
            "{stage:?}"
        );
        assert!(
            resources.peak_bytes <= budget && resources.transfer_bytes >= object.max(read),
            "{stage:?}"
        );
        assert!(
            block.max(object) <= MAX_BLOCK_BYTES && resources.workers <= job.workers,
            "{stage:?}"
        );
    }
}

#[test]
fn every_element_is_in_one_task_and_every_key_has_one_writer() {
    for seed in 0..400 {
        let job = random_job(seed, 5);
        let budget = least_budget(&job).unwrap() * [1, 2, 10, 1000][seed as usize / 4 % 4];
        for stage in plan(&job, budget).unwrap() {
            let Target {
                origin, objects, ..
            } = &stage.target;
            let (mut covered, mut writers) = (HashMap::new(), HashMap::new());
            for task in 0..stage.tasks {
                let bounds = block_bounds(&job.shape, origin, &stage.block, task).unwrap();
                let lengths: Vec<u64> =
                    bounds.iter().map(|range| range.end - range.start).collect();
                assert!(product(&lengths) > 0);
                for flat in 0..product(&lengths) {
                    let mut point = lengths.clone();
                    unravel(flat, &lengths, &mut point);
                    point
                        .iter_mut()
                        .zip(&bounds)
                        .for_each(|(at, range)| *at += range.start);
                    assert!(point.iter().zip(&job.shape).all(|(at, length)| at < length));
                    let key: Vec<u64> = (0..point.len())
                        .map(|axis| (point[axis] + origin[axis]) / objects[axis])
                        .collect();
                    assert_eq!(*writers.entry(key).or_insert(task), task, "seed {seed}");
                    assert_eq!(covered.insert(point, task), None, "seed {seed}");
                }
            }
            assert_eq!(
                (covered.len() as u64, writers.len() as u64),
                (product(&job.shape), stage.writes)
            );
            assert_eq!(
                block_bounds(&job.shape, origin, &stage.block, stage.tasks),
                None
            );
        }
    }
}

#[test]
fn plans_keep_to_the_budget_and_the_limits_and_the_least_budget_is_exact() {
    let mut planned = 0;
    for seed in 0..600 {
        let job = random_job(seed, 12);
        let Some(least) = least_budget(&job) else {
            assert_eq!(
                plan(&job, u64::MAX).unwrap_err().kind,
                ErrorKind::LimitExceeded
            );
            continue;
        };
        assert!(
            plan(&job, least - 1)
                .unwrap_err()
                .message
                .contains(&format!(" {least} bytes"))
        );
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
        assert!(
            stages
                .iter()
                .all(|stage| product(&stage.target.chunks) * 4 >= 100_000),
            "{stages:?}"
        );
    }
}

#[test]
fn a_copy_is_direct_when_blocks_can_hold_whole_chunks_of_both_sides() {
    let job = job(&[176, 226, 55115], &[20, 20, 55115], &[80, 60, 365], 4);
    let stages = plan(&job, 3_000_000_000).unwrap();
    check_limits(&job, &stages, 3_000_000_000);
    assert_eq!((stages.len(), stages[0].reads), (1, 9 * 12));
}
