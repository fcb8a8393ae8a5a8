//! The shape of a stage's blocks, and where each block lies.
//!
//! A block is a whole number of the target's objects. A *grain* is the unit in which the source is
//! read, usually a chunk. A grain that reaches into several blocks is read once for each, so longer
//! blocks save reads but take more memory.
//!
//! For example, along an axis of 12 with grains of 6 and objects of 2:
//!
//! ```text
//! grains        |-----------|-----------|
//! blocks of 2   |---|---|---|---|---|---|   6 reads
//! blocks of 4   |-------|-------|-------|   4 reads
//! blocks of 6   |-----------|-----------|   2 reads
//! ```

use super::Job;
use crate::index::{product, unravel};
use crate::prelude::*;
use core::ops::Range;

/// A larger block must save this share of the reads to be worth its memory.
const MIN_READ_SAVING: f64 = 0.03;
/// The least growth in memory that a saving is divided by, which avoids dividing by zero.
const MIN_MEMORY_GROWTH: f64 = 1e-9;
/// How many of the lengths grain, grain / 2, grain / 4... are tried.
const GRAIN_FRACTIONS: usize = 3;

/// The greatest common divisor.
pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// How many cells of `cell_length` hold any of the `length` positions from `origin` on.
fn cells_touched(origin: u64, length: u64, cell_length: u64) -> u64 {
    match length {
        0 => 0,
        _ => (origin % cell_length + length).div_ceil(cell_length),
    }
}

/// How many cells of `cell_shape` a box at `origin` touches, along each axis.
pub(super) fn grid_shape(shape: &[u64], origin: &[u64], cell_shape: &[u64]) -> Vec<u64> {
    (0..shape.len())
        .map(|axis| cells_touched(origin[axis], shape[axis], cell_shape[axis]))
        .collect()
}

/// The part of the copied array that a task covers, or `None` if there is no such task.
///
/// Blocks line up with the target, in which the copy starts at `origin`.
///
/// ```
/// use zarr_wasm::plan::rechunk::block_bounds;
///
/// // Ten rows go to row 3 of the target, in blocks of 4 rows.
/// let bounds = |task| block_bounds(&[10, 5], &[3, 0], &[4, 5], task);
/// assert_eq!(bounds(0), Some(vec![0..1, 0..5]));
/// assert_eq!(bounds(1), Some(vec![1..5, 0..5]));
/// assert_eq!(bounds(4), None);
/// ```
pub fn block_bounds(
    shape: &[u64],
    origin: &[u64],
    block: &[u64],
    task: u64,
) -> Option<Vec<Range<u64>>> {
    let grid = grid_shape(shape, origin, block);
    if task >= product(&grid) {
        return None;
    }
    let mut coordinates = vec![0; shape.len()];
    unravel(task, &grid, &mut coordinates);
    let block_start = |axis: usize, index: u64| {
        (index * block[axis])
            .saturating_sub(origin[axis] % block[axis])
            .min(shape[axis])
    };
    let axes = coordinates.iter().enumerate();
    let bounds = axes.map(|(axis, &index)| block_start(axis, index)..block_start(axis, index + 1));
    Some(bounds.collect())
}

/// The number of elements in a box of this shape, as far as it can lie within the array.
pub(super) fn elements_in_array(job: &Job, box_shape: &[u64]) -> u64 {
    let axes = box_shape.iter().zip(&job.shape);
    axes.fold(1, |count, (&box_length, &array_length)| {
        count.saturating_mul(box_length.min(array_length))
    })
}

/// How many grains are read along one axis by blocks of this length.
pub(super) fn reads_along(job: &Job, axis: usize, block_length: u64) -> u64 {
    let length = job.shape[axis];
    let grain = job.source.grain[axis];
    let phase = job.source.phase[axis];
    let origin = job.target.origin[axis];
    let block_count = cells_touched(origin, length, block_length);
    let grain_count = cells_touched(phase, length, grain);

    // Each edge between blocks costs a read, unless it is also an edge between grains. If the two
    // ever meet, they do so again at each common multiple of their lengths.
    let divisor = gcd(block_length, grain);
    let period = (block_length / divisor).saturating_mul(grain);
    let inner_edges = length.saturating_sub(1);
    let shared_edges = if phase == 0 && origin.is_multiple_of(block_length) {
        inner_edges / period
    } else if phase % divisor == origin % divisor {
        inner_edges / period.max(2)
    } else {
        0
    };
    (block_count + grain_count)
        .saturating_sub(1 + shared_edges)
        .max(block_count)
}

/// Longer lengths that are worth trying for a block along one axis.
fn longer_lengths(job: &Job, axis: usize, current: u64) -> Vec<u64> {
    let object = job.target.objects[axis];
    let grain = job.source.grain[axis];
    let origin = job.target.origin[axis];
    let length = job.shape[axis];

    let whole_axis = origin.saturating_add(length).next_multiple_of(object);
    let block_count = cells_touched(origin, length, current);
    let one_block_fewer = length.div_ceil(block_count.saturating_sub(1).max(1));
    let aligned_with_grains = (object / gcd(object, grain)).saturating_mul(grain);
    let mut lengths = vec![
        current + 1,
        current + current / 8,
        current + current / 2,
        2 * current,
        one_block_fewer,
        aligned_with_grains,
        whole_axis,
    ];
    let mut fraction = grain;
    for _ in 0..GRAIN_FRACTIONS {
        lengths.push(fraction);
        fraction = fraction.div_ceil(2);
    }

    for length in &mut lengths {
        *length = whole_axis.min(*length).next_multiple_of(object);
    }
    lengths.retain(|&length| length > current);
    lengths
}

/// One way to make a block larger.
struct Growth {
    axis: usize,
    length: u64,
    /// How much it saves for its memory: the logarithm of the factor by which reads shrink, divided
    /// by the logarithm of the factor by which memory grows.
    worth: f64,
}

/// The growth that saves most reads for the memory that it takes, if any is worth making.
fn best_growth(job: &Job, block: &[u64], fits: &dyn Fn(u64) -> bool) -> Option<Growth> {
    let mut best: Option<Growth> = None;
    for (axis, &current) in block.iter().enumerate() {
        let current_reads = reads_along(job, axis, current) as f64;
        let current_in_array = current.min(job.shape[axis]);
        let cross_section = elements_in_array(job, block) / current_in_array.max(1);
        for length in longer_lengths(job, axis, current) {
            let length_in_array = length.min(job.shape[axis]);
            if !fits(cross_section.saturating_mul(length_in_array)) {
                continue;
            }
            let saving = libm::log(current_reads / reads_along(job, axis, length) as f64);
            let memory_growth = libm::log(length_in_array as f64 / current_in_array as f64);
            let worth = saving / memory_growth.max(MIN_MEMORY_GROWTH);
            let best_worth = best.as_ref().map_or(0.0, |best| best.worth);
            if saving > MIN_READ_SAVING && worth > best_worth {
                best = Some(Growth {
                    axis,
                    length,
                    worth,
                });
            }
        }
    }
    best
}

/// Starts with a block of one object, and grows it for as long as that saves enough reads. `fits`
/// says whether a block with a given number of elements is within the budget. Returns `None` if not
/// even one object fits.
pub(super) fn choose_block(job: &Job, fits: &dyn Fn(u64) -> bool) -> Option<Vec<u64>> {
    let mut block = job.target.objects.clone();
    if !fits(elements_in_array(job, &block)) {
        return None;
    }
    while let Some(growth) = best_growth(job, &block, fits) {
        block[growth.axis] = growth.length;
    }
    Some(block)
}
