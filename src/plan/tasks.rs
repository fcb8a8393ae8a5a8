//! A selection as a lazy sequence of tasks, one for each stored object that it touches.
//!
//! Each group of the selection is cut into spans on its own; see [`super::walk`]. One span from
//! each group makes the share of one object, so the plan counts through the combinations like an
//! odometer. Within an object, it counts through the spans of the chunks in the same way.
//!
//! For example, `[1:3, 2:7]` with chunks of 2 by 4 has the spans `0..1, 1..2` for its rows and
//! `0..2, 2..5` for its columns. These make four tasks: `0/0`, `0/1`, `1/0` and `1/1`.

use super::walk::{GroupWalk, Level};
use super::{ChunkProjection, Cover, Layout};
use crate::Array;
use crate::index::{
    Cell, Offsets, Pick, Selection, last_position, permute, show, strides, unpermute,
};
use crate::prelude::*;
use core::ops::Range;

/// A range of positions in one group's walk.
pub(super) type Span = Range<u64>;

/// The work on one stored object.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    /// The object's key, relative to the array.
    pub key: String,
    /// The object's shape.
    pub shape: Vec<u64>,
    /// A projection for each chunk that the selection touches.
    pub parts: Vec<ChunkProjection>,
    /// How much of the object is selected.
    pub cover: Cover,
    /// Whether every chunk of the object that lies within the array is touched.
    pub touches_all: bool,
}

/// An iterator over the tasks of a selection. It holds only its place among them, so a plan for a
/// vast array costs no more than one for a small array.
pub struct Plan {
    pub(super) layout: Layout,
    array_shape: Vec<u64>,
    /// A walk for each group of the selection.
    pub(super) walks: Vec<GroupWalk>,
    /// See [`Self::set_output_offsets`].
    output_offsets: Vec<Offsets>,
    /// Each group's span in the next object, or `None` at the end.
    pub(super) next_spans: Option<Vec<Span>>,
}

impl Plan {
    /// Plans a selection. It may have been made for another shape, if it still fits the array.
    pub fn new(array: &Array, selection: Selection) -> Result<Self> {
        let layout = array.layout.clone();
        let array_shape = array.metadata.shape.clone();
        if selection.of != array_shape && !selection.fits(&array_shape) {
            fail!(
                InvalidSelection,
                "the array has been resized to {}, which no longer holds the selection",
                show(&array_shape)
            );
        }
        let mut walks = Vec::with_capacity(selection.groups.len());
        for group in selection.groups {
            walks.push(GroupWalk::new(group, &selection.of, &layout)?);
        }
        let counts: Vec<u64> = walks.iter().map(GroupWalk::len).collect();
        let origin = vec![0; counts.len()];
        let mut plan = Self {
            layout,
            array_shape,
            walks,
            output_offsets: Offsets::of_box(&origin, &counts, &strides(&counts)),
            next_spans: None,
        };
        if !counts.contains(&0) {
            plan.next_spans = Some(plan.first_spans(Level::Object, &|_| 0));
        }
        Ok(plan)
    }

    /// The shape of the result.
    pub fn shape(&self) -> Vec<u64> {
        self.walks
            .iter()
            .filter(|walk| !walk.group.dropped)
            .map(GroupWalk::len)
            .collect()
    }

    /// The number of tasks in all.
    pub fn total(&self) -> u64 {
        self.walks.iter().fold(1, |total, walk| {
            total.saturating_mul(walk.cell_count(&self.layout, Level::Object, &(0..walk.len())))
        })
    }

    /// Whether any task may have [`Cover::InBounds`]. That needs a selection that reaches the end
    /// of an axis, where that end falls inside an object.
    pub fn may_cover_edge(&self) -> bool {
        for walk in &self.walks {
            for axis in walk.group.axes.clone() {
                let length = self.array_shape[axis];
                let ends_within_object =
                    self.layout.objects.axes[axis].locate(length).start != length;
                let may_reach_end = match walk.group.pick {
                    Pick::Range { start, step, count } => {
                        let highest = start.max(last_position(start, step, count));
                        highest.checked_add(1) == Some(length)
                    }
                    Pick::Points(_) => true,
                };
                if ends_within_object && may_reach_end {
                    return true;
                }
            }
        }
        false
    }

    /// Says where the elements go in the result, in place of C order. `offsets` has an entry for
    /// each group, with an offset for each of its elements. Any further entries repeat the whole
    /// selection, once at each of their offsets.
    pub fn set_output_offsets(&mut self, offsets: Vec<Offsets>) {
        self.output_offsets = offsets;
    }

    /// A deprecated name of [`Self::set_output_offsets`].
    #[deprecated(note = "renamed to `set_output_offsets`")]
    pub fn aim(&mut self, aims: Vec<Offsets>) {
        self.set_output_offsets(aims);
    }

    /// Makes the projections' targets refer to a value of `shape`, broadcast as NumPy does.
    pub fn broadcast(&mut self, shape: &[u64]) -> Result<()> {
        let mismatch = error!(
            InvalidValue,
            "a value of shape {} does not fit a selection of shape {}",
            show(shape),
            show(&self.shape())
        );
        // Axes are paired from the last one backwards.
        let mut value_axes = shape.iter().copied().zip(strides(shape)).rev();
        for (walk, offsets) in self.walks.iter().zip(&mut self.output_offsets).rev() {
            if walk.group.dropped {
                continue;
            }
            let step = match value_axes.next() {
                None | Some((1, _)) => 0,
                Some((length, stride)) if length == walk.len() => stride as i64,
                _ => return Err(mismatch),
            };
            *offsets = Offsets::Stride {
                start: 0,
                step,
                count: walk.len(),
            };
        }
        if value_axes.any(|(length, _)| length != 1) {
            return Err(mismatch);
        }
        Ok(())
    }

    /// Passes over the next task, and returns the grid coordinates of its object.
    pub fn next_object(&mut self) -> Option<Vec<u64>> {
        let spans = self.take_object_spans()?;
        Some(grid_coordinates(&self.cells(Level::Object, &spans)))
    }

    /// For each group, the span that begins at the position `start(group)`.
    pub(super) fn first_spans(&self, level: Level, start: &dyn Fn(usize) -> u64) -> Vec<Span> {
        let walks = self.walks.iter().enumerate();
        walks
            .map(|(group, walk)| walk.span_from(&self.layout, level, start(group)))
            .collect()
    }

    /// Moves `spans` on like an odometer, each within the `bounds` of its group. Returns false once
    /// they have all wrapped round.
    pub(super) fn advance(
        &self,
        level: Level,
        spans: &mut [Span],
        bounds: &dyn Fn(usize) -> Span,
    ) -> bool {
        for (group, span) in spans.iter_mut().enumerate().rev() {
            let bounds = bounds(group);
            let wraps = span.end >= bounds.end;
            let start = if wraps { bounds.start } else { span.end };
            *span = self.walks[group].span_from(&self.layout, level, start);
            if !wraps {
                return true;
            }
        }
        false
    }

    /// Returns the spans of the next object, and moves on to the one after it.
    pub(super) fn take_object_spans(&mut self) -> Option<Vec<Span>> {
        let current = self.next_spans.take()?;
        let mut next = current.clone();
        let whole_walk = |group: usize| 0..self.walks[group].len();
        let has_next = self.advance(Level::Object, &mut next, &whole_walk);
        self.next_spans = has_next.then_some(next);
        Some(current)
    }

    /// The cell along each axis of the object or chunk that holds these spans.
    pub(super) fn cells(&self, level: Level, spans: &[Span]) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.array_shape.len());
        for (walk, span) in self.walks.iter().zip(spans) {
            walk.push_cells(&self.layout, level, span.start, &mut cells);
        }
        cells
    }

    /// How much of a cell lies within the array.
    fn length_in_bounds(&self, axis: usize, cell: &Cell) -> u64 {
        cell.end().min(self.array_shape[axis]) - cell.start
    }

    /// The place of a chunk in the index of its shard.
    fn slot(&self, chunk: &[Cell], object: &[Cell]) -> u64 {
        let mut slot = 0;
        for &axis in &self.layout.shard_order {
            let chunks_per_object = object[axis].length / chunk[axis].length;
            let index = (chunk[axis].start - object[axis].start) / chunk[axis].length;
            slot = slot * chunks_per_object + index;
        }
        slot
    }

    /// How much of a chunk or object one group's span covers, along that group's axes.
    pub(super) fn group_cover(&self, walk: &GroupWalk, span: &Span, chunk: &[Cell]) -> Cover {
        let mut in_bounds = 1;
        let mut whole = 1u64;
        for axis in walk.group.axes.clone() {
            in_bounds *= self.length_in_bounds(axis, &chunk[axis]);
            whole = whole.saturating_mul(chunk[axis].length);
        }
        if !walk.has_distinct(span, &chunk[walk.group.axes.clone()], in_bounds) {
            Cover::Partial
        } else if in_bounds < whole {
            Cover::InBounds
        } else {
            Cover::Whole
        }
    }

    /// The projection of the chunk that holds `spans`, which is in the object with these cells.
    pub(super) fn project(&self, spans: &[Span], object: &[Cell]) -> ChunkProjection {
        let chunk = self.cells(Level::Chunk, spans);
        let shape = cell_lengths(&chunk);
        let order = &self.layout.order;
        let chunk_strides = unpermute(&strides(&permute(&shape, order)), order);
        let mut source = Vec::new();
        let mut target = Vec::new();
        let mut cover = Cover::Whole;
        let (group_offsets, repeats) = self.output_offsets.split_at(self.walks.len());
        for repeat in repeats {
            source.push(Offsets::Stride {
                start: 0,
                step: 0,
                count: repeat.count(),
            });
            target.push(repeat.clone());
        }
        for ((walk, span), output_offsets) in self.walks.iter().zip(spans).zip(group_offsets) {
            let axes = walk.group.axes.clone();
            source.push(walk.chunk_offsets(span, &chunk[axes.clone()], &chunk_strides[axes]));
            target.push(walk.result_indices(span).through(output_offsets));
            cover = cover.min(self.group_cover(walk, span, &chunk));
        }
        ChunkProjection {
            slot: self.slot(&chunk, object),
            shape,
            source,
            target,
            cover,
        }
    }

    /// How much of an object is covered, assuming that each of the `touched` chunks is covered
    /// whole.
    pub(super) fn cover_by_chunks(
        &self,
        object: &[Cell],
        chunk_shape: &[u64],
        touched: u64,
    ) -> Cover {
        let mut chunks_in_bounds = 1;
        let mut chunks_in_all = 1;
        for (axis, &chunk_length) in chunk_shape.iter().enumerate() {
            let cell = &object[axis];
            chunks_in_bounds *= self.length_in_bounds(axis, cell).div_ceil(chunk_length);
            chunks_in_all *= cell.length.div_ceil(chunk_length);
        }
        if touched != chunks_in_bounds {
            Cover::Partial
        } else if chunks_in_bounds < chunks_in_all {
            Cover::InBounds
        } else {
            Cover::Whole
        }
    }
}

impl Iterator for Plan {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        let object_spans = self.take_object_spans()?;
        let object = self.cells(Level::Object, &object_spans);

        let within_object = |group: usize| object_spans[group].clone();
        let mut spans = self.first_spans(Level::Chunk, &|group| object_spans[group].start);
        let mut projections = vec![self.project(&spans, &object)];
        while self.advance(Level::Chunk, &mut spans, &within_object) {
            projections.push(self.project(&spans, &object));
        }

        let touched = projections.len() as u64;
        let mut cover = self.cover_by_chunks(&object, &projections[0].shape, touched);
        let touches_all = cover != Cover::Partial;
        for projection in &projections {
            cover = cover.min(projection.cover);
        }
        Some(Task {
            key: self.layout.keys.key(&grid_coordinates(&object)),
            shape: cell_lengths(&object),
            parts: projections,
            cover,
            touches_all,
        })
    }
}

pub(super) fn grid_coordinates(cells: &[Cell]) -> Vec<u64> {
    cells.iter().map(|cell| cell.index).collect()
}

/// The shape of the object or chunk with these cells.
pub(super) fn cell_lengths(cells: &[Cell]) -> Vec<u64> {
    cells.iter().map(|cell| cell.length).collect()
}
