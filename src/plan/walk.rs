//! One group of a selection, cut wherever it enters another stored object or chunk.
//!
//! A *walk* visits a group's elements in an order that keeps those of each object together, and
//! within an object those of each chunk. A *position* counts along that order, and a *span* is a
//! range of positions whose elements share an object or a chunk.
//!
//! A slice is in such an order already, so its spans are worked out as they are needed. Points are
//! sorted first. With chunks of 4, the list `[9, 1, 8, 2]` is walked like this:
//!
//! ```text
//! position              0  1 | 2  3
//! element of the array  1  2 | 9  8
//! place in the result   1  3 | 0  2
//! span                  0..2 | 2..4
//! ```

use super::Layout;
use crate::index::sort::{SortEntry, sort_entries};
use crate::index::{Cell, Edges, Grid, Group, Offsets, Pick, step_from, unravel};
use crate::prelude::*;
use core::ops::Range;

/// Which of a layout's two grids is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Object,
    Chunk,
}

impl Layout {
    pub(super) fn grid(&self, level: Level) -> &Grid {
        match level {
            Level::Object => &self.objects,
            Level::Chunk => &self.chunks,
        }
    }
}

/// A group's elements in an order that keeps those of each object, and of each chunk, together.
pub struct GroupWalk {
    pub group: Group,
    /// The lengths of the group's axes.
    lengths: Vec<u64>,
    /// One entry for each point, and none for a slice. The keys are the number of the point's
    /// object and that of its chunk.
    sorted_points: Vec<SortEntry>,
}

impl GroupWalk {
    /// `shape` is the shape that the selection was made for.
    pub fn new(group: Group, shape: &[u64], layout: &Layout) -> Result<Self> {
        let lengths = shape[group.axes.clone()].to_vec();
        let sorted_points = match &group.pick {
            Pick::Range { .. } => Vec::new(),
            Pick::Points(points) => sort_points(points, &group.axes, &lengths, layout)?,
        };
        Ok(Self {
            group,
            lengths,
            sorted_points,
        })
    }

    /// How many positions the walk has.
    pub fn len(&self) -> u64 {
        self.group.count()
    }

    /// The index, in the selection's own list, of the point that is walked at `position`.
    fn place_in_list(&self, position: u64) -> u32 {
        self.sorted_points[position as usize].position
    }

    /// Writes the coordinates of the element at `position`, along the group's axes.
    fn locate(&self, position: u64, point: &mut [u64]) {
        match &self.group.pick {
            Pick::Range { start, step, .. } => point[0] = step_from(*start, *step, position),
            Pick::Points(points) => {
                let flat = points[self.place_in_list(position) as usize];
                unravel(flat, &self.lengths, point);
            }
        }
    }

    /// Appends the cells, one for each axis, of the object or chunk that holds `position`.
    pub fn push_cells(&self, layout: &Layout, level: Level, position: u64, cells: &mut Vec<Cell>) {
        let mut point = vec![0; self.lengths.len()];
        self.locate(position, &mut point);
        let axes = &layout.grid(level).axes[self.group.axes.clone()];
        for (edges, coordinate) in axes.iter().zip(point) {
            cells.push(edges.locate(coordinate));
        }
    }

    /// The positions from `first` on that share its object or chunk.
    pub fn span_from(&self, layout: &Layout, level: Level, first: u64) -> Range<u64> {
        let count = match self.group.pick {
            Pick::Range { start, step, .. } => {
                let coordinate = step_from(start, step, first);
                let cell = layout.grid(level).axes[self.group.axes.start].locate(coordinate);
                let distance_to_edge = if step > 0 {
                    cell.end() - coordinate
                } else {
                    coordinate - cell.start + 1
                };
                distance_to_edge.div_ceil(step.unsigned_abs())
            }
            Pick::Points(_) => {
                let rest = &self.sorted_points[first as usize..];
                let count = rest.partition_point(|point| {
                    let same_object = point.primary == rest[0].primary;
                    let same_chunk = point.secondary == rest[0].secondary;
                    same_object && (level == Level::Object || same_chunk)
                });
                count as u64
            }
        };
        first..(first + count).min(self.len())
    }

    /// How many objects or chunks the positions of `span` touch.
    pub fn cell_count(&self, layout: &Layout, level: Level, span: &Range<u64>) -> u64 {
        let edges = &layout.grid(level).axes[self.group.axes.start];
        if let Pick::Range { start, step, .. } = self.group.pick
            && let Some(cell_length) = edges.uniform()
            && !span.is_empty()
        {
            // A slice touches every cell from its first to its last, unless its step is so long
            // that each element has a cell of its own.
            let first_cell = step_from(start, step, span.start) / cell_length;
            let last_cell = step_from(start, step, span.end - 1) / cell_length;
            return (first_cell.abs_diff(last_cell) + 1).min(span.end - span.start);
        }
        let mut count = 0;
        let mut position = span.start;
        while position < span.end {
            position = self.span_from(layout, level, position).end;
            count += 1;
        }
        count
    }

    /// Where the elements of `span` lie in their chunk. `cells` and `strides` are the chunk's, for
    /// this group's axes.
    pub fn chunk_offsets(&self, span: &Range<u64>, cells: &[Cell], strides: &[u64]) -> Offsets {
        let mut point = vec![0; cells.len()];
        let mut offset_of = |position| {
            self.locate(position, &mut point);
            let axes = point.iter().zip(cells).zip(strides);
            axes.map(|((coordinate, cell), stride)| (coordinate - cell.start) * stride)
                .sum()
        };
        let Pick::Range { step, .. } = self.group.pick else {
            return Offsets::List(span.clone().map(offset_of).collect());
        };
        let count = span.end - span.start;
        // The step of a single element could overflow, and is never used.
        let step = if count > 1 { step } else { 0 };
        Offsets::Stride {
            start: offset_of(span.start),
            step: step * strides[0] as i64,
            count,
        }
    }

    /// Where the elements of `span` lie along the group's axis of the result.
    pub fn result_indices(&self, span: &Range<u64>) -> Offsets {
        match self.group.pick {
            Pick::Range { .. } => Offsets::Stride {
                start: span.start,
                step: 1,
                count: span.end - span.start,
            },
            Pick::Points(_) => {
                let place = |position| u64::from(self.place_in_list(position));
                Offsets::List(span.clone().map(place).collect())
            }
        }
    }

    /// Whether `span` holds at least `needed` different elements of the chunk with these cells.
    pub fn has_distinct(&self, span: &Range<u64>, cells: &[Cell], needed: u64) -> bool {
        if span.end - span.start < needed {
            return false;
        }
        // Only a list can hold an element twice.
        if let Pick::Range { .. } = self.group.pick {
            return true;
        }
        let mut seen = vec![false; cells.iter().map(|cell| cell.length as usize).product()];
        let mut point = vec![0; cells.len()];
        let mut distinct = 0;
        for position in span.clone() {
            self.locate(position, &mut point);
            let mut flat = 0;
            for (coordinate, cell) in point.iter().zip(cells) {
                flat = flat * cell.length + coordinate - cell.start;
            }
            distinct += u64::from(!seen[flat as usize]);
            seen[flat as usize] = true;
        }
        distinct >= needed
    }
}

/// Orders points by their object and then by their chunk. They are C-order positions within
/// `axes`, which have these `lengths`.
fn sort_points(
    points: &[u64],
    axes: &Range<usize>,
    lengths: &[u64],
    layout: &Layout,
) -> Result<Vec<SortEntry>> {
    let mut entries = Vec::new();
    if entries.try_reserve_exact(points.len()).is_err() {
        fail!(
            LimitExceeded,
            "there is no memory for a selection of {} points; select in parts",
            points.len()
        );
    }
    let object_edges = &layout.objects.axes[axes.clone()];
    let chunk_edges = &layout.chunks.axes[axes.clone()];
    let mut point = vec![0; lengths.len()];
    for (position, &flat) in points.iter().enumerate() {
        unravel(flat, lengths, &mut point);
        entries.push(SortEntry {
            primary: cell_number(object_edges, &point, lengths),
            secondary: cell_number(chunk_edges, &point, lengths),
            position: position as u32,
        });
    }
    sort_entries(&mut entries);
    Ok(entries)
}

/// A number for the cell that holds `point`, which orders cells as C order does. No axis has more
/// cells than elements, so the axes' lengths can stand in for the grid's.
fn cell_number(axes: &[Edges], point: &[u64], lengths: &[u64]) -> u64 {
    let mut number = 0;
    for ((edges, &coordinate), &length) in axes.iter().zip(point).zip(lengths) {
        number = number * length + edges.locate(coordinate).index;
    }
    number
}
