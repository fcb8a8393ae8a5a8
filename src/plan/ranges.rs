//! Turns the byte ranges that a read needs into few requests.

use crate::index::sort::sort_by_key;
use crate::prelude::*;
use core::ops::Range;

/// Skipping fewer bytes than this costs more in round trips than it saves.
const MIN_GAP_BYTES: u64 = 32 << 10;
/// One object is never worth more requests than this.
const MAX_REQUESTS: usize = 16;

/// Ordered, disjoint ranges that contain all of `ranges`.
///
/// ```
/// use zarr_wasm::plan::coalesce;
///
/// let requests = coalesce(vec![900_000..900_010, 50..60, 0..10]);
/// assert_eq!(requests, [0..60, 900_000..900_010]);
/// ```
pub fn coalesce(ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    let mut requests: Vec<Range<u64>> = sort_by_key(ranges.len(), &|index| ranges[index].start)
        .iter()
        .map(|entry| ranges[entry.position as usize].clone())
        .collect();
    let mut gap = MIN_GAP_BYTES;
    loop {
        merge_neighbours(&mut requests, gap);
        if requests.len() <= MAX_REQUESTS {
            return requests;
        }
        gap *= 2;
    }
}

/// Merges sorted ranges that are at most `gap` bytes apart.
fn merge_neighbours(ranges: &mut Vec<Range<u64>>, gap: u64) {
    ranges.dedup_by(|next, merged| {
        let is_near = next.start <= merged.end.saturating_add(gap);
        if is_near {
            merged.end = merged.end.max(next.end);
        }
        is_near
    });
}
