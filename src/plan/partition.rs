//! Divides an array among writers so that they need no locks.
//!
//! Two writers get in each other's way only if they touch the same stored object. [`partition`]
//! makes regions that share none, and [`conflicts`] finds those that given regions do share.
//! With chunks of 10, the regions `0..15` and `15..30` do not overlap, and yet both touch chunk 1.

use super::Plan;
use crate::Array;
use crate::index::{Pick, Selection, last_position};
use crate::prelude::*;
use alloc::collections::BinaryHeap;
use core::ops::Range;

/// One range for each axis.
pub type Region = Vec<Range<u64>>;

/// As many regions as possible, up to `max_regions`, that cover the array and each hold whole
/// objects.
pub fn partition(array: &Array, max_regions: u64) -> Vec<Region> {
    let mut regions = Vec::new();
    split_next_axis(array, max_regions, &mut Vec::new(), &mut regions);
    regions
}

/// Cuts the first axis that `outer` has no range for into slabs. The slabs then share out
/// `max_regions`, and are cut along the axes that follow.
fn split_next_axis(array: &Array, max_regions: u64, outer: &mut Region, regions: &mut Vec<Region>) {
    let axis = outer.len();
    let Some(&length) = array.metadata.shape.get(axis) else {
        regions.push(outer.clone());
        return;
    };
    let edges = &array.layout.objects.axes[axis];
    let object_count = edges.count(length);
    let slab_count = object_count.min(max_regions);
    // How much of `total` goes to the slabs before this one.
    let share_before = |slab: u64, total: u64| {
        (u128::from(total) * u128::from(slab) / u128::from(slab_count)) as u64
    };
    let slab_start = |slab: u64| {
        let first_object = edges.cell(share_before(slab, object_count));
        first_object.start.min(length)
    };
    for slab in 0..slab_count {
        let slab_regions = share_before(slab + 1, max_regions) - share_before(slab, max_regions);
        outer.push(slab_start(slab)..slab_start(slab + 1));
        split_next_axis(array, slab_regions, outer, regions);
        outer.pop();
    }
}

/// One selection's use of one object.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ObjectUse {
    /// The object's grid coordinates.
    object: Vec<u64>,
    /// The selection's position in the list.
    selection: usize,
}

/// Each key that two or more selections touch, with their positions in the list.
///
/// It looks only at objects where the selections' bounding boxes overlap. So selections that lie
/// apart are quick to check, however large they are.
pub fn conflicts(array: &Array, selections: &[Selection]) -> Result<Vec<(String, Vec<usize>)>> {
    let bounds: Vec<Option<Region>> = selections
        .iter()
        .map(|selection| object_bounds(array, selection))
        .collect();
    // A heap sorts in far less code than `sort` does.
    let mut uses = BinaryHeap::new();
    for (index, selection) in selections.iter().enumerate() {
        for overlap in overlaps_with_others(&bounds, index) {
            let mut plan = Plan::new(array, clip(selection, &overlap))?;
            while let Some(object) = plan.next_object() {
                uses.push(ObjectUse {
                    object,
                    selection: index,
                });
            }
        }
    }
    let mut uses = uses.into_sorted_vec();
    uses.dedup();

    let mut conflicts = Vec::new();
    for users in uses.chunk_by(|a, b| a.object == b.object) {
        if users.len() > 1 {
            let key = array.layout.keys.key(&users[0].object);
            conflicts.push((key, users.iter().map(|user| user.selection).collect()));
        }
    }
    Ok(conflicts)
}

/// The smallest box of whole objects around a selection, or `None` if it is empty.
pub fn object_bounds(array: &Array, selection: &Selection) -> Option<Region> {
    let mut bounds = selection.bounds()?;
    for (range, edges) in bounds.iter_mut().zip(&array.layout.objects.axes) {
        *range = edges.locate(range.start).start..edges.locate(range.end - 1).end();
    }
    Some(bounds)
}

/// The distinct boxes in which `bounds[index]` overlaps one of the others.
fn overlaps_with_others(bounds: &[Option<Region>], index: usize) -> Vec<Region> {
    let mut overlaps = Vec::new();
    let Some(region) = &bounds[index] else {
        return overlaps;
    };
    // Every pair is compared, so one buffer serves them all.
    let mut overlap = Region::new();
    let others = bounds[..index].iter().chain(&bounds[index + 1..]);
    for other in others.flatten() {
        let axes = region.iter().zip(other);
        overlap.clear();
        overlap.extend(axes.map(|(a, b)| a.start.max(b.start)..a.end.min(b.end)));
        if !overlap.iter().any(Range::is_empty) && !overlaps.contains(&overlap) {
            overlaps.push(overlap.clone());
        }
    }
    overlaps
}

/// Narrows a selection's slices to `region`, and makes them run forwards. Lists of points are left
/// whole, since going through one costs no more than it cost to pass it in.
fn clip(selection: &Selection, region: &Region) -> Selection {
    let mut clipped = selection.clone();
    for group in &mut clipped.groups {
        let Pick::Range { start, step, count } = group.pick else {
            continue;
        };
        let lowest = start.min(last_position(start, step, count));
        let step = step.unsigned_abs();
        let count_before = |bound: u64| bound.saturating_sub(lowest).div_ceil(step).min(count);
        let range = &region[group.axes.start];
        let skipped = count_before(range.start);
        group.pick = Pick::Range {
            start: lowest + skipped * step,
            step: step as i64,
            count: count_before(range.end) - skipped,
        };
    }
    clipped
}
