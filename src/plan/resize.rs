//! Finds the stored objects that hold cells outside a shape, and says what of each to keep.

use super::{Plan, Task};
use crate::Array;
use crate::index::{Selection, Selector, product, unravel};
use crate::prelude::*;
use core::ops::Range;

/// Clears the cells that lie within one shape but outside another.
pub struct Trim<'a> {
    pub array: &'a Array,
    pub keep: &'a [u64],
    pub within: &'a [u64],
}

impl Trim<'_> {
    /// Disjoint boxes of the object grid: one for each axis along which there is something to clear.
    fn boxes(&self) -> Vec<Vec<Range<u64>>> {
        let grid = &self.array.layout.objects.axes;
        let mut rest: Vec<_> = grid
            .iter()
            .zip(self.within)
            .map(|(edges, &length)| 0..edges.count(length))
            .collect();
        let cut = |axis: usize| {
            let (mut beyond, edge) = (rest.clone(), grid[axis].locate(self.keep[axis]).index);
            (beyond[axis].start, rest[axis].end) = (edge, edge);
            beyond
        };
        (0..grid.len())
            .filter(|&axis| self.within[axis] > self.keep[axis])
            .map(cut)
            .collect()
    }

    fn extent(of: &[Range<u64>]) -> Vec<u64> {
        of.iter().map(|range| range.end - range.start).collect()
    }

    /// How many keys could need clearing.
    pub fn candidates(&self) -> u64 {
        self.boxes().iter().fold(0, |all, one| {
            all.saturating_add(product(&Self::extent(one)))
        })
    }

    pub fn candidate(&self, mut index: u64) -> Option<String> {
        for one in self.boxes() {
            let mut coordinates = Self::extent(&one);
            if let Some(rest) = index.checked_sub(product(&coordinates)) {
                index = rest;
                continue;
            }
            unravel(index, &Self::extent(&one), &mut coordinates);
            coordinates
                .iter_mut()
                .zip(&one)
                .for_each(|(at, range)| *at += range.start);
            return Some(self.array.layout.keys.key(&coordinates));
        }
        None
    }

    /// A task whose parts select what stays of the object, with none if nothing does. `None` if the key
    /// is not a chunk's or needs no clearing.
    pub fn task(&self, key: &str) -> Result<Option<Task>> {
        let layout = &self.array.layout;
        let Some(coordinates) = layout.keys.coordinates(key, self.keep.len()) else {
            return Ok(None);
        };
        let cells: Vec<_> = layout
            .objects
            .axes
            .iter()
            .zip(coordinates)
            .map(|(edges, index)| edges.cell(index))
            .collect();
        if !(0..cells.len()).any(|axis| self.within[axis].min(cells[axis].end()) > self.keep[axis])
        {
            return Ok(None);
        }
        let kept = cells
            .iter()
            .zip(self.keep)
            .map(|(cell, &keep)| Selector::Slice {
                start: Some(cell.start.min(keep) as i64),
                stop: Some(cell.end().min(keep) as i64),
                step: None,
            });
        let mut plan = Plan::new(self.array, Selection::new(self.keep, kept.collect())?)?;
        plan.broadcast(&[])?;
        Ok(Some(plan.next().unwrap_or_else(|| Task {
            key: key.into(),
            shape: cells.iter().map(|cell| cell.length).collect(),
            parts: Vec::new(),
            cover: super::Cover::Partial,
            touches_all: false,
        })))
    }
}
