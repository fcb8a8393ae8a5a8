//! Planning work that needs no locks: regions that share no stored key, and the keys that regions share.

use super::Plan;
use crate::Array;
use crate::index::{Pick, Selection, unravel};
use crate::prelude::*;
use alloc::collections::BinaryHeap;
use core::ops::Range;

/// One range for each axis.
pub type Region = Vec<Range<u64>>;

/// As many regions as possible, up to `most`, that cover the array and each hold whole objects.
pub fn partition(array: &Array, most: u64) -> Vec<Region> {
    fn split(array: &Array, most: u64, outer: &mut Region, regions: &mut Vec<Region>) {
        let axis = outer.len();
        let Some(&length) = array.metadata.shape.get(axis) else {
            return regions.push(outer.clone());
        };
        let edges = &array.layout.objects.axes[axis];
        let (count, slabs) = (edges.count(length), edges.count(length).min(most));
        let share = |total: u64, slab: u64| {
            (u128::from(total) * u128::from(slab) / u128::from(slabs)) as u64
        };
        for slab in 0..slabs {
            let [start, end] =
                [slab, slab + 1].map(|slab| edges.cell(share(count, slab)).start.min(length));
            outer.push(start..end);
            split(
                array,
                share(most, slab + 1) - share(most, slab),
                outer,
                regions,
            );
            outer.pop();
        }
    }
    let mut regions = Vec::new();
    split(array, most, &mut Vec::new(), &mut regions);
    regions
}

/// Each key that two or more selections touch, with their positions in the list.
///
/// Only objects where bounding boxes overlap are looked at, so disjoint regions cost nothing for their size.
pub fn conflicts(array: &Array, selections: &[Selection]) -> Result<Vec<(String, Vec<usize>)>> {
    let bounds: Vec<_> = selections
        .iter()
        .map(|selection| bounds(array, selection))
        .collect();
    let mut touched = BinaryHeap::new();
    for (index, (selection, own)) in selections.iter().zip(&bounds).enumerate() {
        let mut overlaps: Vec<Region> = Vec::new();
        for (_, other) in bounds
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != index)
        {
            let (Some(own), Some(other)) = (own, other) else {
                continue;
            };
            let shared = own
                .iter()
                .zip(other)
                .map(|(a, b)| a.start.max(b.start)..a.end.min(b.end));
            if !shared.clone().any(|range| range.is_empty())
                && !overlaps
                    .iter()
                    .any(|seen| shared.clone().eq(seen.iter().cloned()))
            {
                overlaps.push(shared.collect());
            }
        }
        for overlap in overlaps {
            let mut plan = Plan::new(array, clip(selection, &overlap))?;
            touched
                .extend(core::iter::from_fn(|| plan.next_object()).map(|object| (object, index)));
        }
    }
    let mut touched = touched.into_sorted_vec();
    touched.dedup();
    let shared = touched
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|users| users.len() > 1);
    Ok(shared
        .map(|users| {
            (
                array.layout.keys.key(&users[0].0),
                users.iter().map(|user| user.1).collect(),
            )
        })
        .collect())
}

/// The smallest box of whole objects around a selection, or `None` if it is empty.
fn bounds(array: &Array, selection: &Selection) -> Option<Region> {
    let mut bounds = vec![(u64::MAX, 0); selection.of.len()];
    for group in &selection.groups {
        let mut include = |point: &[u64]| {
            for ((low, high), &at) in bounds[group.axes.clone()].iter_mut().zip(point) {
                (*low, *high) = (at.min(*low), at.max(*high));
            }
        };
        match &group.pick {
            _ if group.count() == 0 => return None,
            Pick::Range { start, step, count } => [0, count - 1]
                .into_iter()
                .for_each(|index| include(&[start.wrapping_add_signed(step * index as i64)])),
            Pick::Points(points) => {
                let mut point = vec![0; group.axes.len()];
                for &flat in points {
                    unravel(flat, &selection.of[group.axes.clone()], &mut point);
                    include(&point);
                }
            }
        }
    }
    let along = bounds.into_iter().zip(&array.layout.objects.axes);
    Some(
        along
            .map(|((low, high), edges)| edges.locate(low).start..edges.locate(high).end())
            .collect(),
    )
}

/// Narrows a selection's slices to `region`. Lists stay whole: their cost is that of the input.
fn clip(selection: &Selection, region: &Region) -> Selection {
    let mut clipped = selection.clone();
    for group in &mut clipped.groups {
        if let Pick::Range { start, step, count } = group.pick {
            let (lowest, step) = (
                start.min(start.wrapping_add_signed(step * (count as i64 - 1))),
                step.unsigned_abs(),
            );
            let before = |bound: u64| bound.saturating_sub(lowest).div_ceil(step).min(count);
            let (skipped, kept) = (
                before(region[group.axes.start].start),
                before(region[group.axes.start].end),
            );
            group.pick = Pick::Range {
                start: lowest + skipped * step,
                step: step as i64,
                count: kept - skipped,
            };
        }
    }
    clipped
}
