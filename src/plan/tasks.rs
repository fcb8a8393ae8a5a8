//! A selection as a lazy sequence of tasks, one for each stored object that it touches.

use super::walk::{Level, Walk};
use super::{ChunkProjection, Cover, Layout};
use crate::Array;
use crate::index::{Cell, Offsets, Selection, permute, product, show, strides, unpermute};
use crate::prelude::*;
use core::ops::Range;

/// The work on one stored object.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    /// Relative to the array.
    pub key: String,
    pub shape: Vec<u64>,
    /// One for each chunk touched.
    pub parts: Vec<ChunkProjection>,
    pub cover: Cover,
    /// Whether every chunk of the object that lies within the array is touched.
    pub touches_all: bool,
}

pub struct Plan {
    layout: Layout,
    array_shape: Vec<u64>,
    walks: Vec<Walk>,
    /// See [`Self::set_output_offsets`].
    aims: Vec<Offsets>,
    /// The positions of the next object, or `None` at the end.
    next: Option<Vec<Range<u64>>>,
}

impl Plan {
    pub fn new(array: &Array, selection: Selection) -> Result<Self> {
        let (layout, array_shape) = (array.layout.clone(), array.metadata.shape.clone());
        if selection.of != array_shape && !selection.fits(&array_shape) {
            fail!(
                InvalidSelection,
                "the array has been resized to {}, which no longer holds the selection",
                show(&array_shape)
            );
        }
        let walks = selection
            .groups
            .into_iter()
            .map(|group| Walk::new(group, &selection.of, &layout));
        let walks = walks.collect::<Result<Vec<_>>>()?;
        let counts: Vec<u64> = walks.iter().map(Walk::len).collect();
        let next = (!counts.contains(&0)).then(|| {
            walks
                .iter()
                .map(|walk| walk.span(&layout, Level::Object, 0))
                .collect()
        });
        Ok(Self {
            aims: Offsets::of_box(&vec![0; counts.len()], &counts, &strides(&counts)),
            layout,
            array_shape,
            walks,
            next,
        })
    }

    /// The shape of the result.
    pub fn shape(&self) -> Vec<u64> {
        self.walks
            .iter()
            .filter(|walk| !walk.group.dropped)
            .map(Walk::len)
            .collect()
    }

    /// The number of tasks in all.
    pub fn total(&self) -> u64 {
        product(
            &self
                .walks
                .iter()
                .map(|walk| walk.objects(&self.layout))
                .collect::<Vec<_>>(),
        )
    }

    /// Whether a task can have [`Cover::InBounds`].
    pub fn may_cover_edge(&self) -> bool {
        self.layout
            .objects
            .axes
            .iter()
            .zip(&self.array_shape)
            .enumerate()
            .any(|(axis, (edges, &length))| {
                let reaches = |walk: &Walk| match walk.group.pick {
                    _ if !walk.group.axes.contains(&axis) => false,
                    crate::index::Pick::Range { start, step, count } => {
                        start.max(start.wrapping_add_signed(step * (count as i64 - 1))) + 1
                            == length
                    }
                    crate::index::Pick::Points(_) => true,
                };
                edges.locate(length).start != length && self.walks.iter().any(reaches)
            })
    }

    /// Says where each group's elements go in the result. Further aims repeat the whole selection.
    pub fn set_output_offsets(&mut self, offsets: Vec<Offsets>) {
        self.aims = offsets;
    }

    #[deprecated(note = "renamed to `set_output_offsets`")]
    pub fn aim(&mut self, aims: Vec<Offsets>) {
        self.set_output_offsets(aims);
    }

    /// Aims the parts' targets at a value of `shape`, broadcast as NumPy does.
    pub fn broadcast(&mut self, shape: &[u64]) -> Result<()> {
        let mismatch = error!(
            InvalidValue,
            "a value of shape {} does not fit a selection of shape {}",
            show(shape),
            show(&self.shape())
        );
        let mut axes = shape.iter().copied().zip(strides(shape)).rev();
        for (walk, aim) in self
            .walks
            .iter()
            .zip(&mut self.aims)
            .rev()
            .filter(|(walk, _)| !walk.group.dropped)
        {
            let step = match axes.next() {
                None | Some((1, _)) => 0,
                Some((length, stride)) if length == walk.len() => stride as i64,
                _ => return Err(mismatch),
            };
            *aim = Offsets::Stride {
                start: 0,
                step,
                count: walk.len(),
            };
        }
        if axes.all(|(length, _)| length == 1) {
            Ok(())
        } else {
            Err(mismatch)
        }
    }

    /// Moves `spans` on like an odometer, each within its `bounds`. False once they have all wrapped round.
    fn advance(
        &self,
        level: Level,
        spans: &mut [Range<u64>],
        bounds: &dyn Fn(usize) -> Range<u64>,
    ) -> bool {
        (0..spans.len()).rev().any(|group| {
            let (bounds, from) = (bounds(group), spans[group].end);
            spans[group] = self.walks[group].span(
                &self.layout,
                level,
                if from < bounds.end {
                    from
                } else {
                    bounds.start
                },
            );
            from < bounds.end
        })
    }

    fn cells(&self, level: Level, spans: &[Range<u64>]) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.array_shape.len());
        self.walks
            .iter()
            .zip(spans)
            .for_each(|(walk, span)| walk.cells(&self.layout, level, span.start, &mut cells));
        cells
    }

    fn next_spans(&mut self) -> Option<Vec<Range<u64>>> {
        let current = self.next.take()?;
        let mut next = current.clone();
        self.next = self
            .advance(Level::Object, &mut next, &|group| {
                0..self.walks[group].len()
            })
            .then_some(next);
        Some(current)
    }

    /// Passes over the next task, and returns the grid coordinates of its object.
    pub fn next_object(&mut self) -> Option<Vec<u64>> {
        let spans = self.next_spans()?;
        Some(
            self.cells(Level::Object, &spans)
                .iter()
                .map(|cell| cell.index)
                .collect(),
        )
    }

    /// How much of a cell lies within the array.
    fn in_bounds(&self, axis: usize, cell: &Cell) -> u64 {
        cell.end().min(self.array_shape[axis]) - cell.start
    }

    fn part(&self, spans: &[Range<u64>], object: &[Cell]) -> ChunkProjection {
        let Layout {
            order, shard_order, ..
        } = &self.layout;
        let cells = self.cells(Level::Chunk, spans);
        let shape: Vec<u64> = cells.iter().map(|cell| cell.length).collect();
        let chunk_strides = unpermute(&strides(&permute(&shape, order)), order);
        let slot = shard_order
            .iter()
            .map(|&axis| (cells[axis], object[axis]))
            .fold(0, |slot, (chunk, object)| {
                slot * (object.length / chunk.length) + (chunk.start - object.start) / chunk.length
            });
        let mut part = ChunkProjection {
            slot,
            shape,
            source: Vec::new(),
            target: Vec::new(),
            cover: Cover::Whole,
        };
        for repeat in &self.aims[self.walks.len()..] {
            part.source.push(Offsets::Stride {
                start: 0,
                step: 0,
                count: repeat.count(),
            });
            part.target.push(repeat.clone());
        }
        for ((walk, span), aim) in self.walks.iter().zip(spans).zip(&self.aims) {
            let axes = walk.group.axes.clone();
            let (source, target) =
                walk.offsets(span, &cells[axes.clone()], &chunk_strides[axes.clone()]);
            part.source.push(source);
            part.target.push(target.through(aim));
            let inside: u64 = axes
                .clone()
                .map(|axis| self.in_bounds(axis, &cells[axis]))
                .product();
            part.cover = part.cover.min(
                match walk.has_distinct(span, &cells[axes.clone()], inside) {
                    true if inside == product(&part.shape[axes]) => Cover::Whole,
                    true => Cover::InBounds,
                    false => Cover::Partial,
                },
            );
        }
        part
    }
}

impl Iterator for Plan {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        let bounds = self.next_spans()?;
        let object = self.cells(Level::Object, &bounds);
        let first = self
            .walks
            .iter()
            .zip(&bounds)
            .map(|(walk, bounds)| walk.span(&self.layout, Level::Chunk, bounds.start));
        let mut spans: Vec<_> = first.collect();
        let mut parts = vec![self.part(&spans, &object)];
        while self.advance(Level::Chunk, &mut spans, &|group| bounds[group].clone()) {
            parts.push(self.part(&spans, &object));
        }
        let chunks = |length: &dyn Fn(usize) -> u64| -> u64 {
            parts[0]
                .shape
                .iter()
                .enumerate()
                .map(|(axis, &chunk)| length(axis).div_ceil(chunk))
                .product()
        };
        let touches_all = parts.len() as u64 == chunks(&|axis| self.in_bounds(axis, &object[axis]));
        let most = match touches_all {
            true if parts.len() as u64 == chunks(&|axis| object[axis].length) => Cover::Whole,
            true => Cover::InBounds,
            false => Cover::Partial,
        };
        Some(Task {
            key: self
                .layout
                .keys
                .key(&object.iter().map(|cell| cell.index).collect::<Vec<_>>()),
            shape: object.iter().map(|cell| cell.length).collect(),
            cover: parts.iter().fold(most, |cover, part| cover.min(part.cover)),
            parts,
            touches_all,
        })
    }
}
