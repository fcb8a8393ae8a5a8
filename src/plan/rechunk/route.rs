//! Chooses between a direct copy and routes through intermediate arrays.
//!
//! A *route* is the chunk shape of each intermediate array. For each number of intermediates, the
//! search makes a first guess on the geometric path from the source's chunks to the target's, as
//! rechunker does. It then changes one length at a time for as long as that lowers the cost.
//!
//! For example, the geometric path from `[1, 4096]` to `[4096, 1]` passes through `[16, 256]` and
//! `[256, 16]`. These are the blocks of the stages. The array between two stages gets chunks that
//! fit in the blocks of both, which here is `[16, 16]`.
//!
//! Each request has a cost, so a route with tiny chunks loses to one with another stage.

use super::block::gcd;
use super::stage::{Stage, cheapest_stage, least_stage_budget};
use super::{Job, MAX_BLOCK_BYTES, Source, Target};
use crate::index::product;
use crate::index::sort::sort_by_key;
use crate::prelude::*;

const MAX_INTERMEDIATES: usize = 5;
const MAX_INTERMEDIATE_CHUNK_BYTES: u64 = 16 << 20;
/// The largest intermediate chunk of the route that needs least memory.
const LEAST_MEMORY_CHUNK_BYTES: u64 = 1 << 20;
/// A route must save this share of the cost to be worth its temporary storage.
const MIN_ROUTE_SAVING: f64 = 0.1;
/// A change to a route is kept only if it brings the cost of the stages that it affects below this
/// share of what it was.
const MAX_COST_AFTER_CHANGE: f64 = 0.995;
/// The limit on the search. Each change that is tried uses up one unit for each axis of the array.
const SEARCH_EFFORT: usize = 4000;
/// Keeps a power of two that was computed as slightly less from being rounded down.
const ROUNDING_MARGIN: f64 = 1.001;

/// The chunk shape of each intermediate array, in order.
type Route = Vec<Vec<u64>>;

/// The job of the stage that writes `route[index]`. One index past the end gives the last stage,
/// which writes the target.
fn stage_job(job: &Job, route: &Route, index: usize) -> Job {
    // The first stage does any conversion, so intermediates hold elements as the target does.
    let element_size = job.target.element_size;
    let rank = job.shape.len();
    let mut stage_job = job.clone();
    if index > 0 {
        let chunks = &route[index - 1];
        let chunk_bytes = product(chunks).saturating_mul(element_size);
        stage_job.source = Source {
            grain: chunks.clone(),
            phase: vec![0; rank],
            chunk_bytes,
            fetch_bytes: chunk_bytes,
            codecs: 1,
        };
        stage_job.element_size = element_size;
        stage_job.converts = false;
    }
    if let Some(chunks) = route.get(index) {
        stage_job.target = Target {
            chunks: chunks.clone(),
            objects: chunks.clone(),
            origin: vec![0; rank],
            element_size,
            codecs: 1,
        };
    }
    stage_job
}

fn total_cost(stages: &[Stage]) -> f64 {
    stages.iter().map(|stage| stage.cost).sum()
}

/// Whether intermediate arrays could be of any use.
fn may_use_intermediates(job: &Job) -> bool {
    !job.same_encoding && !job.shape.contains(&0)
}

/// The shapes at the two ends of a route, clipped to the shape of the array.
struct Endpoints {
    /// The source's grain.
    source: Vec<u64>,
    /// The target's objects.
    target: Vec<u64>,
}

impl Endpoints {
    fn new(job: &Job) -> Self {
        let within_array = |cell_shape: &[u64]| {
            let axes = cell_shape.iter().zip(&job.shape);
            axes.map(|(&cell, &length)| cell.min(length).max(1))
                .collect()
        };
        Self {
            source: within_array(&job.source.grain),
            target: within_array(&job.target.objects),
        }
    }
}

/// Halves the longest axis until the shape has at most `max_elements`.
fn shrink(shape: &mut [u64], max_elements: u64) {
    while product(shape) > max_elements.max(1)
        && let Some(longest) = shape.iter_mut().max()
    {
        *longest = longest.div_ceil(2);
    }
}

/// Doubles the shortest axis that is shorter than in `goal`, for as long as the shape then has at
/// most `max_elements`.
fn grow_towards(shape: &[u64], goal: &[u64], max_elements: u64) -> Vec<u64> {
    let mut shape = shape.to_vec();
    while product(&shape).saturating_mul(2) <= max_elements {
        let too_short = (0..shape.len()).filter(|&axis| shape[axis] < goal[axis]);
        let Some(axis) = too_short.min_by_key(|&axis| shape[axis]) else {
            break;
        };
        shape[axis] *= 2;
    }
    shape
}

/// A route of `count` intermediates, for stages whose blocks hold about `block_elements`.
fn geometric_route(job: &Job, count: usize, block_elements: u64) -> Route {
    let Endpoints { source, target } = Endpoints::new(job);
    let first_block = grow_towards(&source, &target, block_elements);
    let last_block = grow_towards(&target, &source, block_elements);
    let block_length = |stage: usize, axis: usize| {
        let first = first_block[axis] as f64;
        let last = last_block[axis] as f64;
        first * libm::pow(last / first, stage as f64 / count as f64)
    };
    let chunk_length = |index: usize, axis: usize| {
        // A chunk should fit in the blocks of the stage that writes it and the one that reads it.
        let wanted = block_length(index, axis).min(block_length(index + 1, axis));
        // The length is the shorter end's times a power of two. Such lengths divide one another, so
        // the blocks along the route line up.
        let shorter_end = source[axis].min(target[axis]);
        let longer_end = source[axis].max(target[axis]);
        let doublings = libm::log2(wanted / shorter_end as f64 * ROUNDING_MARGIN).max(0.0);
        (shorter_end << doublings as u32).min(longer_end)
    };
    let max_elements = block_elements.min(MAX_INTERMEDIATE_CHUNK_BYTES / job.target.element_size);
    let mut route = Route::new();
    for index in 0..count {
        let axes = 0..source.len();
        let mut chunks: Vec<u64> = axes.map(|axis| chunk_length(index, axis)).collect();
        shrink(&mut chunks, max_elements);
        route.push(chunks);
    }
    route
}

/// The route that needs least memory: one intermediate whose chunks are small, but no smaller than
/// is sensible.
fn least_memory_route(job: &Job) -> Route {
    let Endpoints { source, target } = Endpoints::new(job);
    let axes = source.iter().zip(&target);
    let mut chunks: Vec<u64> = axes.map(|(&source, &target)| source.max(target)).collect();
    let smaller_end = product(&source).min(product(&target));
    let max_elements = (smaller_end / 2).min(LEAST_MEMORY_CHUNK_BYTES / job.target.element_size);
    shrink(&mut chunks, max_elements);
    vec![chunks]
}

/// Other lengths to try for one axis of one intermediate, in ascending order.
fn other_lengths(job: &Job, route: &Route, index: usize, axis: usize) -> Vec<u64> {
    let Endpoints { source, target } = Endpoints::new(job);
    let current = route[index][axis];
    let previous = match index {
        0 => source[axis],
        _ => route[index - 1][axis],
    };
    let next = route.get(index + 1).unwrap_or(&target)[axis];
    let mut lengths = vec![
        2 * current,
        current / 2,
        previous,
        next,
        gcd(previous, next),
    ];
    for neighbour in [previous, next] {
        // The nearest fractions and multiples of the neighbour's length, on either side.
        let divisor = neighbour / current;
        let multiple = current / neighbour;
        lengths.extend([
            neighbour.div_ceil(divisor.max(1)),
            neighbour.div_ceil(divisor + 1),
            multiple * neighbour,
            (multiple + 1) * neighbour,
        ]);
    }
    lengths.retain(|&length| length != current && (1..=job.shape[axis]).contains(&length));
    let sorted = sort_by_key(lengths.len(), &|index| lengths[index]);
    let mut lengths: Vec<u64> = sorted.iter().map(|entry| entry.primary).collect();
    lengths.dedup();
    lengths
}

/// The search for a cheap route within a budget.
struct RouteSearch<'a> {
    job: &'a Job,
    budget: u64,
    /// What is left of [`SEARCH_EFFORT`].
    effort_left: usize,
}

impl RouteSearch<'_> {
    /// The cheapest way to do the job that [`stage_job`] gives for this index.
    fn stage(&self, route: &Route, index: usize) -> Option<Stage> {
        cheapest_stage(&stage_job(self.job, route, index), self.budget)
    }

    /// The stages that write and read `route[index]`, if its chunks and their blocks fit.
    fn stages_around(&self, route: &Route, index: usize) -> Option<[Stage; 2]> {
        let chunk_bytes = product(&route[index]).saturating_mul(self.job.target.element_size);
        if chunk_bytes > MAX_INTERMEDIATE_CHUNK_BYTES {
            return None;
        }
        Some([self.stage(route, index)?, self.stage(route, index + 1)?])
    }

    /// Tries other lengths for each axis of each intermediate, and keeps those that lower the cost.
    /// Returns whether another pass is worth making.
    fn improve_once(&mut self, route: &mut Route, stages: &mut [Stage]) -> bool {
        let rank = self.job.shape.len();
        let mut has_improved = false;
        for index in 0..route.len() {
            let affected_stages = &mut stages[index..index + 2];
            for axis in 0..rank {
                for length in other_lengths(self.job, route, index, axis) {
                    if self.effort_left < rank {
                        return false;
                    }
                    self.effort_left -= rank;
                    let old_length = core::mem::replace(&mut route[index][axis], length);
                    let cost_to_beat = MAX_COST_AFTER_CHANGE * total_cost(affected_stages);
                    match self.stages_around(route, index) {
                        Some(changed) if total_cost(&changed) < cost_to_beat => {
                            affected_stages.clone_from_slice(&changed);
                            has_improved = true;
                        }
                        _ => route[index][axis] = old_length,
                    }
                }
            }
        }
        has_improved
    }

    /// The stages of the best route near `route`, or `None` if `route` itself does not fit.
    fn improve(&mut self, mut route: Route) -> Option<Vec<Stage>> {
        let mut stages = Vec::new();
        for index in 0..=route.len() {
            stages.push(self.stage(&route, index)?);
        }
        while self.improve_once(&mut route, &mut stages) {}
        Some(stages)
    }

    /// The stages of a good route with `count` intermediates, from the first guess that fits.
    fn with_intermediates(&mut self, count: usize) -> Option<Vec<Stage>> {
        let job = self.job;
        let widest_element = job.element_size.max(job.target.element_size);
        let budget_elements = self.budget.min(MAX_BLOCK_BYTES) / widest_element;
        // Blocks get only a share of the budget, since threads and transfers need some of it too.
        let mut guesses = vec![
            geometric_route(job, count, budget_elements / 4),
            geometric_route(job, count, budget_elements / 16),
        ];
        if count == 1 {
            guesses.push(least_memory_route(job));
        }
        guesses.into_iter().find_map(|route| self.improve(route))
    }
}

/// The cheapest stages that the search finds within the budget, be they one or several.
pub(super) fn cheapest_stages(job: &Job, budget: u64) -> Option<Vec<Stage>> {
    let mut best = cheapest_stage(job, budget).map(|direct| vec![direct]);
    if !may_use_intermediates(job) {
        return best;
    }
    let mut search = RouteSearch {
        job,
        budget,
        effort_left: SEARCH_EFFORT,
    };
    let mut previous_cost = f64::INFINITY;
    for count in 1..=MAX_INTERMEDIATES {
        let Some(stages) = search.with_intermediates(count) else {
            continue;
        };
        let cost = total_cost(&stages);
        let is_worthwhile = best
            .as_ref()
            .is_none_or(|best| cost < (1.0 - MIN_ROUTE_SAVING) * total_cost(best));
        if is_worthwhile {
            best = Some(stages);
        }
        // Once another stage makes the copy dearer, yet more are unlikely to help.
        if cost > previous_cost {
            break;
        }
        previous_cost = cost;
    }
    best
}

/// The smallest budget for which there is a plan, or `None` if the limits rule out every plan.
pub fn least_budget(job: &Job) -> Option<u64> {
    let direct = least_stage_budget(job);
    let staged = least_staged_budget(job);
    direct.into_iter().chain(staged).min()
}

/// The smallest budget for a copy through an intermediate array.
fn least_staged_budget(job: &Job) -> Option<u64> {
    if !may_use_intermediates(job) {
        return None;
    }
    let route = least_memory_route(job);
    let first = least_stage_budget(&stage_job(job, &route, 0))?;
    let second = least_stage_budget(&stage_job(job, &route, 1))?;
    Some(first.max(second))
}
