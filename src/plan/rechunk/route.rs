//! Chooses between a direct copy and routes through intermediate arrays.
//!
//! Intermediate chunks start on the geometric path from the source's to the target's, as in rechunker,
//! and are then moved one axis at a time while that lowers the cost. Each request has a cost, so a route
//! with tiny chunks loses to one with another stage.

use super::stage::{self, Stage, gcd};
use super::{Job, Source, Target};
use crate::index::product;
use crate::prelude::*;

const MOST_INTERMEDIATES: usize = 5;
const MAX_INTERMEDIATE_BYTES: u64 = 16 << 20;
/// A route must save this share of the cost to be worth its temporary storage.
const LEAST_SAVING: f64 = 0.1;
/// Bounds the search, which grows with the rank.
const MOST_TRIALS: usize = 4000;

/// The job of the stage that writes `route[index]`, or after the last of them the target.
fn leg(job: &Job, route: &[Vec<u64>], index: usize) -> Job {
    let (mut leg, size, zeros) = (
        job.clone(),
        job.target.element_size,
        vec![0; job.shape.len()],
    );
    if let Some(grain) = index.checked_sub(1).map(|before| route[before].clone()) {
        let bytes = product(&grain).saturating_mul(size);
        leg.source = Source {
            grain,
            phase: zeros.clone(),
            chunk_bytes: bytes,
            fetch_bytes: bytes,
            codecs: 1,
        };
        (leg.element_size, leg.converts) = (size, false);
    }
    if let Some(chunks) = route.get(index) {
        leg.target = Target {
            chunks: chunks.clone(),
            objects: chunks.clone(),
            origin: zeros,
            element_size: size,
            codecs: 1,
        };
    }
    leg
}

fn cost(stages: &[Stage]) -> f64 {
    stages.iter().map(|stage| stage.cost).sum()
}

/// The source's grain and the target's objects, as far as they lie within the array.
fn ends(job: &Job) -> [Vec<u64>; 2] {
    let inside = |cell: &[u64]| {
        cell.iter()
            .zip(&job.shape)
            .map(|(&cell, &length)| cell.min(length).max(1))
            .collect()
    };
    [inside(&job.source.grain), inside(&job.target.objects)]
}

fn shrink(chunks: &mut [u64], most: u64) {
    while let Some(longest) = (product(chunks) > most.max(1))
        .then(|| chunks.iter_mut().max())
        .flatten()
    {
        *longest = longest.div_ceil(2);
    }
}

/// `count` intermediate chunk shapes, for stages whose blocks hold about `room` elements.
fn first_guess(job: &Job, count: usize, room: u64) -> Vec<Vec<u64>> {
    let [from, to] = ends(job);
    let toward = |mut block: Vec<u64>, other: &[u64]| {
        while let Some(axis) = (0..block.len())
            .filter(|&axis| block[axis] < other[axis] && product(&block).saturating_mul(2) <= room)
            .min_by_key(|&axis| block[axis])
        {
            block[axis] *= 2;
        }
        block
    };
    let (first, last) = (toward(from.clone(), &to), toward(to.clone(), &from));
    let between = |axis: usize, step: usize| {
        let (first, last) = (first[axis] as f64, last[axis] as f64);
        first * libm::pow(last / first, step as f64 / count as f64)
    };
    let chunks = |step: usize| {
        let length = |axis: usize| {
            // Doublings of the shorter end divide one another, so blocks along the route line up.
            let (short, long) = (from[axis].min(to[axis]), from[axis].max(to[axis]));
            let wanted = between(axis, step).min(between(axis, step + 1)) / short as f64;
            (short << libm::log2(wanted * 1.001).max(0.0) as u32).min(long)
        };
        let mut chunks: Vec<u64> = (0..from.len()).map(length).collect();
        shrink(
            &mut chunks,
            room.min(MAX_INTERMEDIATE_BYTES / job.target.element_size),
        );
        chunks
    };
    (0..count).map(chunks).collect()
}

/// The route that needs least memory: chunks that are small, but no smaller than is sensible.
fn leanest(job: &Job) -> Vec<Vec<u64>> {
    let [from, to] = ends(job);
    let mut chunks: Vec<u64> = from
        .iter()
        .zip(&to)
        .map(|(&from, &to)| from.max(to))
        .collect();
    shrink(
        &mut chunks,
        (product(&from).min(product(&to)) / 2).min((1 << 20) / job.target.element_size),
    );
    vec![chunks]
}

/// Other lengths to try for one axis of one intermediate.
fn moves(job: &Job, route: &[Vec<u64>], index: usize, axis: usize) -> Vec<u64> {
    let ([from, to], now) = (ends(job), route[index][axis]);
    let before = index.checked_sub(1).map_or(&from, |before| &route[before])[axis];
    let after = route.get(index + 1).unwrap_or(&to)[axis];
    let mut lengths = vec![2 * now, now / 2, before, after, gcd(before, after)];
    for next in [before, after] {
        let (fewer, times) = (next / now, now / next);
        lengths.extend([
            next.div_ceil(fewer.max(1)),
            next.div_ceil(fewer + 1),
            times * next,
            (times + 1) * next,
        ]);
    }
    lengths.sort_unstable();
    lengths.dedup();
    lengths.retain(|&length| length != now && (1..=job.shape[axis]).contains(&length));
    lengths
}

fn improve(
    job: &Job,
    mut route: Vec<Vec<u64>>,
    budget: u64,
    trials: &mut usize,
) -> Option<Vec<Stage>> {
    let solve = |route: &[Vec<u64>], index| stage::cheapest(&leg(job, route, index), budget);
    let mut stages = (0..=route.len())
        .map(|index| solve(&route, index))
        .collect::<Option<Vec<_>>>()?;
    let mut improved = true;
    while core::mem::take(&mut improved) {
        for (index, axis) in
            (0..route.len()).flat_map(|index| (0..job.shape.len()).map(move |axis| (index, axis)))
        {
            for length in moves(job, &route, index, axis) {
                let Some(left) = trials.checked_sub(job.shape.len()) else {
                    return Some(stages);
                };
                let (old, pair) = (
                    core::mem::replace(&mut route[index][axis], length),
                    &mut stages[index..index + 2],
                );
                let fits = product(&route[index]).saturating_mul(job.target.element_size)
                    <= MAX_INTERMEDIATE_BYTES;
                match fits
                    .then(|| Some([solve(&route, index)?, solve(&route, index + 1)?]))
                    .flatten()
                {
                    Some(better) if cost(&better) < 0.995 * cost(pair) => {
                        pair.clone_from_slice(&better);
                        improved = true;
                    }
                    _ => route[index][axis] = old,
                }
                *trials = left;
            }
        }
    }
    Some(stages)
}

pub(super) fn cheapest(job: &Job, budget: u64) -> Option<Vec<Stage>> {
    let mut best = stage::cheapest(job, budget).map(|direct| vec![direct]);
    if job.same_encoding || job.shape.contains(&0) {
        return best;
    }
    let room =
        budget.min(super::MAX_BLOCK_BYTES) / job.element_size.max(job.target.element_size) / 4;
    let (mut trials, mut last_cost) = (MOST_TRIALS, f64::INFINITY);
    for count in 1..=MOST_INTERMEDIATES {
        let mut starts = [
            first_guess(job, count, room),
            first_guess(job, count, room / 4),
        ]
        .into_iter()
        .chain((count == 1).then(|| leanest(job)));
        let Some(stages) = starts.find_map(|route| improve(job, route, budget, &mut trials)) else {
            continue;
        };
        let found = cost(&stages);
        if best
            .as_ref()
            .is_none_or(|best| found < (1.0 - LEAST_SAVING) * cost(best))
        {
            best = Some(stages);
        }
        if found > core::mem::replace(&mut last_cost, found) {
            break;
        }
    }
    best
}

/// The smallest budget for which there is a plan, or `None` if the limits rule out every plan.
pub fn least_budget(job: &Job) -> Option<u64> {
    let route = leanest(job);
    let staged = (0..2)
        .map(|index| stage::least_budget(&leg(job, &route, index)))
        .try_fold(0, |most, least| Some(least?.max(most)));
    let staged = staged.filter(|_| !job.same_encoding && !job.shape.contains(&0));
    stage::least_budget(job).into_iter().chain(staged).min()
}
