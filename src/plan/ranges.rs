//! Turns the byte ranges that a read needs into few requests.

use crate::prelude::*;
use core::ops::Range;

/// Skipping fewer bytes than this costs more in round trips than it saves.
const GAP: u64 = 32 << 10;
/// One object is never worth more requests than this.
const MOST_REQUESTS: usize = 16;

/// Ordered, disjoint ranges that contain all of `ranges`.
pub fn coalesce(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    let mut gap = GAP;
    // A heap sorts in far less code than `sort`, and this is in every download.
    let starts: alloc::collections::BinaryHeap<_> = ranges
        .iter()
        .map(|range| (range.start, range.end))
        .collect();
    ranges = starts
        .into_sorted_vec()
        .into_iter()
        .map(|(start, end)| start..end)
        .collect();
    loop {
        ranges.dedup_by(|next, merged| {
            let near = next.start <= merged.end.saturating_add(gap);
            merged.end = if near {
                merged.end.max(next.end)
            } else {
                merged.end
            };
            near
        });
        if ranges.len() <= MOST_REQUESTS {
            return ranges;
        }
        gap *= 2;
    }
}
