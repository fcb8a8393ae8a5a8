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

use super::MISSING_KEY;
use crate::index::sort::{SortEntry, sort_by_key, sort_entries};
use crate::prelude::*;
use core::ops::Range;

/// The values of a coordinate, sorted so that labels can be found among them.
pub struct Index(KeyIndex);

/// The labels of a coordinate as integers ("keys") that sort as the labels do. Unlike floats, they
/// tell all 64-bit integers and all instants apart.
pub struct KeyIndex {
    /// The keys in ascending order, and equal ones by position. Missing ones are left out.
    sorted: Vec<SortEntry>,
    order: Order,
    /// Whether each key is the [`float_key`] of a label, rather than the label itself.
    holds_floats: bool,
}

/// The order of the values in the coordinate itself.
enum Order {
    Ascending,
    Descending,
    Unsorted,
}

/// An integer that sorts as `value` does, with both zeros equal. NaN is [`MISSING_KEY`].
pub fn float_key(value: f64) -> i128 {
    if value.is_nan() {
        return MISSING_KEY;
    }
    let magnitude = i128::from(value.abs().to_bits());
    if value < 0.0 { -magnitude } else { magnitude }
}

/// The inverse of [`float_key`].
fn float_of_key(key: i128) -> f64 {
    let magnitude = f64::from_bits(key.unsigned_abs() as u64);
    if key < 0 { -magnitude } else { magnitude }
}

/// An entry that sorts as `key` does. Flipping the sign bit puts the negative ones first.
fn entry_of(key: i128, position: u32) -> SortEntry {
    let bits = (key ^ i128::MIN) as u128;
    SortEntry {
        primary: (bits >> 64) as u64,
        secondary: bits as u64,
        position,
    }
}

/// The inverse of [`entry_of`].
fn key_of(entry: &SortEntry) -> i128 {
    (i128::from(entry.primary) << 64 | i128::from(entry.secondary)) ^ i128::MIN
}

impl Index {
    /// Indexes the values of a coordinate, which may be in any order and may repeat. NaN is no
    /// label.
    pub fn new(values: &[f64]) -> Self {
        Self(KeyIndex::of_floats(values))
    }

    /// The positions, in order, of the values from `low` to `high`.
    pub fn within(&self, span: [f64; 2]) -> Vec<u32> {
        self.0.within(span.map(float_key))
    }

    /// The positions of the values on either side of `label`, the nearer first. Of two that are as
    /// near, the larger is first.
    pub fn neighbours(&self, label: f64) -> Vec<u32> {
        self.0.neighbours(float_key(label))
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
        let keys_of = |span: [f64; 2]| span.map(float_key);
        self.0.range(start.map(keys_of), stop.map(keys_of), length)
    }
}

impl KeyIndex {
    /// Indexes keys, which may be in any order and may repeat. [`MISSING_KEY`] is no label.
    pub fn new(keys: &mut dyn Iterator<Item = i128>) -> Self {
        let mut sorted: Vec<SortEntry> = Vec::new();
        let mut ascends = true;
        let mut descends = true;
        let mut has_missing = false;
        for (position, key) in keys.enumerate() {
            if key == MISSING_KEY {
                has_missing = true;
                continue;
            }
            if let Some(previous) = sorted.last().map(key_of) {
                ascends &= previous <= key;
                descends &= previous >= key;
            }
            sorted.push(entry_of(key, position as u32));
        }
        sort_entries(&mut sorted);
        let order = match (has_missing, ascends, descends) {
            (false, true, _) => Order::Ascending,
            (false, _, true) => Order::Descending,
            _ => Order::Unsorted,
        };
        Self {
            sorted,
            order,
            holds_floats: false,
        }
    }

    /// Whether the keys ascend or descend, with none missing.
    pub fn is_sorted(&self) -> bool {
        !matches!(self.order, Order::Unsorted)
    }

    /// Indexes floats. The labels that are looked for must go through [`float_key`].
    pub fn of_floats(values: &[f64]) -> Self {
        Self {
            holds_floats: true,
            ..Self::new(&mut values.iter().map(|&value| float_key(value)))
        }
    }

    /// Whether every key is a whole number of `step`, which must be positive.
    pub fn are_multiples_of(&self, step: i128) -> bool {
        self.sorted.iter().all(|entry| key_of(entry) % step == 0)
    }

    /// How many keys are less than `key`.
    #[inline(never)]
    fn count_below(&self, key: i128) -> usize {
        self.sorted.partition_point(|entry| key_of(entry) < key)
    }

    /// The places in sorted order of the keys from `low` to `high`.
    fn ranks_of(&self, [low, high]: [i128; 2]) -> Range<usize> {
        self.count_below(low)..self.count_below(high.saturating_add(1))
    }

    /// The positions, in order, of the keys from the first of `span` to the second.
    pub fn within(&self, span: [i128; 2]) -> Vec<u32> {
        let found = self.sorted.get(self.ranks_of(span)).unwrap_or_default();
        sort_by_key(found.len(), &|index| found[index].position.into())
            .iter()
            .map(|entry| entry.primary as u32)
            .collect()
    }

    /// Whether the label of `key` is nearer to that of `below` than to that of `above`.
    fn is_nearer_below(&self, below: i128, key: i128, above: i128) -> bool {
        if self.holds_floats {
            let label = float_of_key(key);
            label - float_of_key(below) < float_of_key(above) - label
        } else {
            key.abs_diff(below) < above.abs_diff(key)
        }
    }

    /// As [`Index::neighbours`].
    pub fn neighbours(&self, key: i128) -> Vec<u32> {
        let (smaller, larger) = self.sorted.split_at(self.count_below(key));
        match (smaller.last(), larger.first()) {
            (Some(below), Some(above))
                if self.is_nearer_below(key_of(below), key, key_of(above)) =>
            {
                vec![below.position, above.position]
            }
            (Some(below), Some(above)) => vec![above.position, below.position],
            (Some(only), None) | (None, Some(only)) => vec![only.position],
            (None, None) => Vec::new(),
        }
    }

    /// As [`Index::range`].
    pub fn range(
        &self,
        start: Option<[i128; 2]>,
        stop: Option<[i128; 2]>,
        length: u32,
    ) -> Result<Range<u32>> {
        let first = match start {
            Some(span) => self.positions_of(span)?.start,
            None => 0,
        };
        let end = match stop {
            Some(span) => self.positions_of(span)?.end,
            None => length,
        };
        Ok(first..end.max(first))
    }

    /// The range of positions that hold a label. If a sorted coordinate lacks the label, that is
    /// the empty range at the place where it would be.
    fn positions_of(&self, span: [i128; 2]) -> Result<Range<u32>> {
        let count = self.sorted.len() as u32;
        let ranks = self.ranks_of(span);
        let ranks = ranks.start as u32..ranks.end as u32;
        match self.order {
            Order::Ascending => Ok(ranks),
            Order::Descending => Ok(count - ranks.end..count - ranks.start),
            Order::Unsorted => {
                let positions = self.within(span);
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
