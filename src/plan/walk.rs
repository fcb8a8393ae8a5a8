//! One group of a selection, cut wherever it enters another stored object or chunk.

use super::Layout;
use crate::index::{Cell, Grid, Group, Offsets, Pick, unravel};
use crate::prelude::*;
use core::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Object,
    Chunk,
}

/// A group's elements in an order that keeps those of each object, and of each chunk, together.
/// A *position* counts along that order.
pub struct Walk {
    pub group: Group,
    /// The lengths of the group's axes.
    lengths: Vec<u64>,
    /// For points: the number of the object and of the chunk, and the place in the selection.
    sorted: Vec<(u64, u64, u32)>,
}

impl Layout {
    pub(super) fn grid(&self, level: Level) -> &Grid {
        if level == Level::Object {
            &self.objects
        } else {
            &self.chunks
        }
    }
}

impl Walk {
    pub fn new(group: Group, shape: &[u64], layout: &Layout) -> Result<Self> {
        let (lengths, mut sorted) = (shape[group.axes.clone()].to_vec(), Vec::new());
        if let Pick::Points(points) = &group.pick {
            if sorted.try_reserve_exact(points.len()).is_err() {
                fail!(
                    LimitExceeded,
                    "there is no memory for a selection of {} points; select in parts",
                    points.len()
                );
            }
            let mut point = vec![0; lengths.len()];
            sorted.extend(points.iter().enumerate().map(|(place, &flat)| {
                unravel(flat, &lengths, &mut point);
                let [object, chunk] = [&layout.objects, &layout.chunks].map(|grid| {
                    let along = grid.axes[group.axes.clone()]
                        .iter()
                        .zip(&point)
                        .zip(&lengths);
                    along.fold(0, |number, ((edges, &at), &length)| {
                        number * length + edges.locate(at).index
                    })
                });
                (object, chunk, place as u32)
            }));
            sorted.sort_unstable();
        }
        Ok(Self {
            group,
            lengths,
            sorted,
        })
    }

    pub fn len(&self) -> u64 {
        self.group.count()
    }

    fn point(&self, position: u64, point: &mut [u64]) {
        match &self.group.pick {
            Pick::Range { start, step, .. } => {
                point[0] = start.wrapping_add_signed(step * position as i64)
            }
            Pick::Points(points) => unravel(
                points[self.sorted[position as usize].2 as usize],
                &self.lengths,
                point,
            ),
        }
    }

    /// Appends the cells, one for each axis, of the object or chunk that holds `position`.
    pub fn cells(&self, layout: &Layout, level: Level, position: u64, cells: &mut Vec<Cell>) {
        let point = &mut vec![0; self.lengths.len()];
        self.point(position, point);
        cells.extend(
            layout.grid(level).axes[self.group.axes.clone()]
                .iter()
                .zip(point)
                .map(|(edges, at)| edges.locate(*at)),
        );
    }

    /// The positions from `from` on that share its object or chunk.
    pub fn span(&self, layout: &Layout, level: Level, from: u64) -> Range<u64> {
        let more = match self.group.pick {
            Pick::Range { start, step, .. } => {
                let at = start.wrapping_add_signed(step * from as i64);
                let cell = layout.grid(level).axes[self.group.axes.start].locate(at);
                (if step > 0 {
                    cell.end() - at
                } else {
                    at - cell.start + 1
                })
                .div_ceil(step.unsigned_abs())
            }
            Pick::Points(_) => {
                let rest = &self.sorted[from as usize..];
                rest.partition_point(|next| {
                    next.0 == rest[0].0 && (level == Level::Object || next.1 == rest[0].1)
                }) as u64
            }
        };
        from..(from + more).min(self.len())
    }

    /// How many objects the group touches.
    pub fn objects(&self, layout: &Layout) -> u64 {
        let edges = &layout.objects.axes[self.group.axes.start];
        match (&self.group.pick, edges.uniform()) {
            (
                &Pick::Range {
                    start,
                    step,
                    count: count @ 1..,
                },
                Some(length),
            ) => {
                let last = start.wrapping_add_signed(step * (count as i64 - 1));
                ((start / length).abs_diff(last / length) + 1).min(count)
            }
            _ => {
                let (mut position, mut objects) = (0, 0);
                while position < self.len() {
                    (position, objects) =
                        (self.span(layout, Level::Object, position).end, objects + 1);
                }
                objects
            }
        }
    }

    /// Where the elements of `span` lie in their chunk, and along their axis of the result.
    /// `cells` and `strides` are the chunk's, for this group's axes.
    pub fn offsets(
        &self,
        span: &Range<u64>,
        cells: &[Cell],
        strides: &[u64],
    ) -> (Offsets, Offsets) {
        let (count, mut point) = (span.end - span.start, vec![0; cells.len()]);
        let mut offset = |position| {
            self.point(position, &mut point);
            point
                .iter()
                .zip(cells)
                .zip(strides)
                .map(|((at, cell), stride)| (at - cell.start) * stride)
                .sum()
        };
        match self.group.pick {
            Pick::Range { step, .. } => (
                Offsets::Stride {
                    start: offset(span.start),
                    step: if count > 1 {
                        step * strides[0] as i64
                    } else {
                        0
                    },
                    count,
                },
                Offsets::Stride {
                    start: span.start,
                    step: 1,
                    count,
                },
            ),
            Pick::Points(_) => (
                Offsets::List(span.clone().map(offset).collect()),
                Offsets::List(
                    span.clone()
                        .map(|position| self.sorted[position as usize].2.into())
                        .collect(),
                ),
            ),
        }
    }

    /// Whether `span` holds at least `needed` different elements of the chunk with these cells.
    pub fn has_distinct(&self, span: &Range<u64>, cells: &[Cell], needed: u64) -> bool {
        if span.end - span.start < needed {
            return false;
        } else if self.sorted.is_empty() {
            return true;
        }
        let mut seen = vec![false; cells.iter().map(|cell| cell.length as usize).product()];
        let mut point = vec![0; cells.len()];
        let distinct = span.clone().filter(|&position| {
            self.point(position, &mut point);
            let flat = point
                .iter()
                .zip(cells)
                .fold(0, |flat, (at, cell)| flat * cell.length + at - cell.start);
            !core::mem::replace(&mut seen[flat as usize], true)
        });
        distinct.count() as u64 >= needed
    }
}
