//! The one sort that plans, views and label look-ups share.
//!
//! The standard sort is compiled anew for each element type and each comparison, and every copy
//! adds kilobytes to the download. So callers turn what they sort into [`SortEntry`] values.

use crate::prelude::*;

/// Stands for one item in a sort. Entries are compared field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortEntry {
    pub primary: u64,
    pub secondary: u64,
    /// Where the item was before the sort, which keeps items with equal keys in their order.
    pub position: u32,
}

/// Sorts entries into ascending order.
#[inline(never)]
pub fn sort_entries(entries: &mut [SortEntry]) {
    entries.sort_unstable();
}

/// Sorts the items `0..count` by their keys. Each entry has the item's key as `primary`.
#[inline(never)]
pub fn sort_by_key(count: usize, key: &dyn Fn(usize) -> u64) -> Vec<SortEntry> {
    let mut entries: Vec<SortEntry> = (0..count)
        .map(|position| SortEntry {
            primary: key(position),
            secondary: 0,
            position: position as u32,
        })
        .collect();
    sort_entries(&mut entries);
    entries
}

/// For each of the items `0..count`, the last item that has the same key.
/// The keys `7, 3, 7, 5` give `[2, 1, 2, 3]`.
pub fn last_with_same_key(count: usize, key: &dyn Fn(usize) -> u64) -> Vec<usize> {
    let mut last_items = vec![0; count];
    for equals in sort_by_key(count, key).chunk_by(|a, b| a.primary == b.primary) {
        let last = equals[equals.len() - 1].position;
        for entry in equals {
            last_items[entry.position as usize] = last as usize;
        }
    }
    last_items
}
