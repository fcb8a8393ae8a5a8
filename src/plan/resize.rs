//! Finds the stored objects that hold cells outside a shape, and says what of each to keep.
//!
//! For example, an array of 6 by 6 with chunks of 2 by 2 shrinks to 4 by 3:
//!
//! ```text
//!        0        1        2
//! 0      .      rewrite  delete
//! 1      .      rewrite  delete
//! 2    delete   delete   delete
//! ```
//!
//! The candidates are row 2, and then columns 1 and 2 of the rows that are left.

use super::tasks::cell_lengths;
use super::{Cover, Plan, Task};
use crate::Array;
use crate::index::{Cell, Selection, Selector, box_shape, product, unravel};
use crate::prelude::*;
use core::ops::Range;

/// Clears the cells that lie within one shape but outside another.
pub struct Trim<'a> {
    /// The array whose objects are cleared.
    pub array: &'a Array,
    /// The shape whose cells stay as they are.
    pub keep: &'a [u64],
    /// The shape beyond which nothing needs clearing.
    pub within: &'a [u64],
}

impl Trim<'_> {
    /// Disjoint boxes of the object grid: one for each axis along which there is something to
    /// clear.
    fn candidate_boxes(&self) -> Vec<Vec<Range<u64>>> {
        let grid = &self.array.layout.objects.axes;
        let mut remaining: Vec<Range<u64>> = grid
            .iter()
            .zip(self.within)
            .map(|(edges, &length)| 0..edges.count(length))
            .collect();
        let mut boxes = Vec::new();
        for (axis, edges) in grid.iter().enumerate() {
            if self.within[axis] > self.keep[axis] {
                let first_candidate = edges.locate(self.keep[axis]).index;
                let mut beyond = remaining.clone();
                beyond[axis].start = first_candidate;
                remaining[axis].end = first_candidate;
                boxes.push(beyond);
            }
        }
        boxes
    }

    /// How many stored objects could need clearing.
    pub fn candidates(&self) -> u64 {
        self.candidate_boxes().iter().fold(0, |count, bounds| {
            count.saturating_add(product(&box_shape(bounds)))
        })
    }

    /// The key of the `index`th object that could need clearing, or `None` if there are not that
    /// many.
    pub fn candidate(&self, mut index: u64) -> Option<String> {
        for bounds in self.candidate_boxes() {
            let shape = box_shape(&bounds);
            let count = product(&shape);
            if index >= count {
                index -= count;
                continue;
            }
            let mut coordinates = vec![0; shape.len()];
            unravel(index, &shape, &mut coordinates);
            for (coordinate, range) in coordinates.iter_mut().zip(&bounds) {
                *coordinate += range.start;
            }
            return Some(self.array.layout.keys.key(&coordinates));
        }
        None
    }

    /// A task whose parts select what stays of the object. It has no parts if nothing stays.
    /// Returns `None` if the key is not a chunk's, or needs no clearing.
    pub fn task(&self, key: &str) -> Result<Option<Task>> {
        let layout = &self.array.layout;
        let Some(coordinates) = layout.keys.coordinates(key, self.keep.len()) else {
            return Ok(None);
        };
        let axes = layout.objects.axes.iter().zip(coordinates);
        let object: Vec<Cell> = axes.map(|(edges, index)| edges.cell(index)).collect();
        let needs_clearing = (0..object.len())
            .any(|axis| self.within[axis].min(object[axis].end()) > self.keep[axis]);
        if !needs_clearing {
            return Ok(None);
        }

        let kept_slice = |(cell, &keep): (&Cell, &u64)| Selector::Slice {
            start: Some(cell.start.min(keep) as i64),
            stop: Some(cell.end().min(keep) as i64),
            step: None,
        };
        let kept = object.iter().zip(self.keep).map(kept_slice).collect();
        let mut plan = Plan::new(self.array, Selection::new(self.keep, kept)?)?;
        // The kept elements are not copied to any result. Broadcasting from a scalar makes every
        // target offset 0.
        plan.broadcast(&[])?;
        let task = plan.next().unwrap_or_else(|| Task {
            key: key.into(),
            shape: cell_lengths(&object),
            parts: Vec::new(),
            cover: Cover::Partial,
            touches_all: false,
        });
        Ok(Some(task))
    }
}
