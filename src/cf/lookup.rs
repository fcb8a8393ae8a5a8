//! Finds labels in a coordinate, as pandas does.
//!
//! A label is given as the least and the greatest value that it stands for, since a date such as
//! `2020-03` is a whole month.
//!
//! ```
//! use zarr_wasm::cf::Index;
//!
//! let latitudes = Index::new(&[60.0, 30.0, 0.0, -30.0]);
//! assert_eq!(latitudes.within([0.0, 45.0]), [1, 2]);
//! assert_eq!(latitudes.neighbours(10.0), [2, 1]);
//! assert_eq!(latitudes.range(Some([40.0, 40.0]), None, 4), Ok(1..4));
//! ```

use crate::index::sort::sort_by_key;
use crate::prelude::*;
use core::ops::Range;

/// The values of a coordinate, sorted so that labels can be found among them.
pub struct Index {
    /// The values in ascending order, and equal ones by position. NaN is no label, and is left out.
    sorted: Vec<Entry>,
    order: Order,
}

/// A value, and its position in the coordinate.
#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    position: u32,
}

/// The order of the values in the coordinate itself.
enum Order {
    Ascending,
    Descending,
    Unsorted,
}

/// An integer that sorts as `value` does, with both zeros equal.
fn sort_key(value: f64) -> u64 {
    const SIGN_BIT: u64 = 1 << 63;
    // Adding zero turns -0 into 0.
    let bits = (value + 0.0).to_bits();
    // The bits of negative floats count the wrong way, and must come before all the others.
    if bits & SIGN_BIT == 0 {
        bits | SIGN_BIT
    } else {
        !bits
    }
}

impl Index {
    /// Indexes the values of a coordinate, which may be in any order and may repeat.
    pub fn new(values: &[f64]) -> Self {
        let mut sorted: Vec<Entry> = sort_by_key(values.len(), &|index| sort_key(values[index]))
            .into_iter()
            .map(|entry| Entry {
                value: values[entry.position as usize],
                position: entry.position,
            })
            .collect();
        sorted.retain(|entry| !entry.value.is_nan());
        let order = if values.is_sorted() {
            Order::Ascending
        } else if values.iter().rev().is_sorted() {
            Order::Descending
        } else {
            Order::Unsorted
        };
        Self { sorted, order }
    }

    /// How many values are less than `label`.
    fn count_below(&self, label: f64) -> usize {
        self.sorted.partition_point(|entry| entry.value < label)
    }

    /// How many values are at most `label`.
    fn count_up_to(&self, label: f64) -> usize {
        self.sorted.partition_point(|entry| entry.value <= label)
    }

    /// The positions, in order, of the values from `low` to `high`.
    pub fn within(&self, [low, high]: [f64; 2]) -> Vec<u32> {
        let ranks = self.count_below(low)..self.count_up_to(high);
        let found = self.sorted.get(ranks).unwrap_or_default();
        sort_by_key(found.len(), &|index| found[index].position.into())
            .iter()
            .map(|entry| entry.primary as u32)
            .collect()
    }

    /// The positions of the values on either side of `label`, the nearer first. Of two that are as
    /// near, the larger is first.
    pub fn neighbours(&self, label: f64) -> Vec<u32> {
        let (smaller, larger) = self.sorted.split_at(self.count_below(label));
        match (smaller.last(), larger.first()) {
            (Some(below), Some(above)) if label - below.value < above.value - label => {
                vec![below.position, above.position]
            }
            (Some(below), Some(above)) => vec![above.position, below.position],
            (Some(only), None) | (None, Some(only)) => vec![only.position],
            (None, None) => Vec::new(),
        }
    }

    /// The positions from one label to another, both included, in the coordinate's own direction.
    /// An end that is `None` is open, and `length` is that of the coordinate. In an unsorted
    /// coordinate, each end must be among the values.
    pub fn range(
        &self,
        start: Option<[f64; 2]>,
        stop: Option<[f64; 2]>,
        length: u32,
    ) -> Result<Range<u32>> {
        let first = match start {
            Some(label) => self.positions_of(label)?.start,
            None => 0,
        };
        let end = match stop {
            Some(label) => self.positions_of(label)?.end,
            None => length,
        };
        Ok(first..end.max(first))
    }

    /// The positions that a label has. If a sorted coordinate lacks it, that is the empty range at
    /// the place where it would be.
    fn positions_of(&self, [low, high]: [f64; 2]) -> Result<Range<u32>> {
        let count = self.sorted.len() as u32;
        let ranks = self.count_below(low) as u32..self.count_up_to(high) as u32;
        match self.order {
            Order::Ascending => Ok(ranks),
            Order::Descending => Ok(count - ranks.end..count - ranks.start),
            Order::Unsorted => {
                let positions = self.within([low, high]);
                if let (Some(&first), Some(&last)) = (positions.first(), positions.last())
                    && (last - first) as usize + 1 == positions.len()
                {
                    return Ok(first..last + 1);
                }
                fail!(
                    InvalidSelection,
                    "is not sorted, so each end of a range must be in it, and in one place"
                )
            }
        }
    }
}
