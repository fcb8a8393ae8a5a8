//! A view as a lazy sequence of boxes that follow the chunks beneath it.

use super::View;
use crate::index::product;
use crate::prelude::*;
use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use core::ops::Range;

type Bounds = Vec<Range<u64>>;

/// The most runs along one axis that are sorted by chunk at once.
const MOST_RUNS: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Tile {
    pub bounds: Bounds,
    /// Whether the tiles next to it in the sequence may need the same chunk.
    pub shares_chunk: bool,
}

/// The regular grid that best stands for a view's bands, which share no chunks.
#[derive(Debug, Clone, PartialEq)]
pub struct Grain {
    pub lengths: Vec<u64>,
    /// How far into its first cell the view starts.
    pub phase: Vec<u64>,
}

/// The cells of a grid over `bounds`, in C order. `end` gives the end of the cell at a point on an axis.
fn cells(bounds: Bounds, end: impl Fn(&[u64], usize) -> u64) -> impl Iterator<Item = Bounds> {
    let origin: Vec<u64> = bounds.iter().map(|range| range.start).collect();
    let ends: Vec<u64> = bounds.iter().map(|range| range.end).collect();
    let from = move |axis: usize, start: u64| {
        let point = [&origin[..axis], &[start], &origin[axis + 1..]].concat();
        start..end(&point, axis).clamp(start + 1, ends[axis])
    };
    let first: Option<Bounds> = (!bounds.iter().any(Range::is_empty)).then(|| {
        bounds
            .iter()
            .enumerate()
            .map(|(axis, range)| from(axis, range.start))
            .collect()
    });
    core::iter::successors(first.clone(), move |cell| {
        let axis = (0..cell.len()).rfind(|&axis| cell[axis].end < bounds[axis].end)?;
        Some(
            [
                &cell[..axis],
                &[from(axis, cell[axis].end)],
                &first.as_ref()?[axis + 1..],
            ]
            .concat(),
        )
    })
}

fn lengths(bounds: &Bounds) -> Vec<u64> {
    bounds.iter().map(|range| range.end - range.start).collect()
}

/// Cuts a box into slabs of at most `most` elements.
fn slabs(bounds: Bounds, most: u64) -> impl Iterator<Item = Bounds> {
    let (mut slab, mut room) = (lengths(&bounds), most);
    for length in slab.iter_mut().rev() {
        *length = room.clamp(1, *length);
        room /= *length;
    }
    cells(bounds, move |point, axis| point[axis] + slab[axis])
}

impl View {
    /// Boxes of at most `most` elements that cover the view once. A band that fits is one box. One that does
    /// not is cut up so that the boxes from each chunk come together.
    pub fn tiles(self: Rc<Self>, most: u64) -> impl Iterator<Item = Tile> {
        let (whole, view) = (
            self.shape.iter().map(|&length| 0..length).collect(),
            self.clone(),
        );
        let bands = cells(whole, move |point, axis| view.span(point, axis).region.end).flat_map({
            let view = self.clone();
            move |region| {
                let view = view.clone();
                cells(region, move |point, axis| view.span(point, axis).band.end)
            }
        });
        bands.flat_map(move |band| -> Box<dyn Iterator<Item = Tile>> {
            if product(&lengths(&band)) <= most {
                return Box::new(core::iter::once(Tile {
                    bounds: band,
                    shares_chunk: false,
                }));
            }
            let (windows, view, limits) = (self.clone(), self.clone(), band.clone());
            let window = move |point: &[u64], axis: usize| {
                windows
                    .runs(point, axis, limits[axis].end)
                    .take(MOST_RUNS)
                    .last()
                    .map_or(0, |(_, run)| run.end)
            };
            let boxes = cells(band, window).flat_map(move |window| view.by_chunk(&window));
            Box::new(
                boxes
                    .flat_map(move |cell| slabs(cell, most))
                    .map(|bounds| Tile {
                        bounds,
                        shares_chunk: true,
                    }),
            )
        })
    }

    /// The runs along `axis` from `point` up to `end`, with their ids.
    fn runs(
        &self,
        point: &[u64],
        axis: usize,
        end: u64,
    ) -> impl Iterator<Item = (u64, Range<u64>)> {
        let mut point = point.to_vec();
        core::iter::from_fn(move || {
            let (start, span) = (
                point[axis],
                (point[axis] < end).then(|| self.span(&point, axis))?,
            );
            point[axis] = span.run.end.min(end);
            Some((span.id, start..point[axis]))
        })
    }

    /// The boxes that each lie in one chunk, with those of each chunk together.
    fn by_chunk(&self, bounds: &Bounds) -> impl Iterator<Item = Bounds> + use<> {
        let origin: Vec<u64> = bounds.iter().map(|range| range.start).collect();
        let classes = |axis: usize| {
            let mut by_id = BTreeMap::<u64, Bounds>::new();
            self.runs(&origin, axis, bounds[axis].end)
                .for_each(|(id, run)| by_id.entry(id).or_default().push(run));
            let mut classes: Vec<Bounds> = by_id.into_values().collect();
            classes.sort_unstable_by_key(|runs| runs[0].start);
            classes
        };
        combinations((0..bounds.len()).map(classes).collect()).flat_map(combinations)
    }

    pub fn grain(&self) -> Grain {
        let rank = self.shape.len();
        let mut grain = Grain {
            lengths: vec![1; rank],
            phase: vec![0; rank],
        };
        for axis in (0..rank).filter(|_| !self.shape.contains(&0)) {
            let mut point = vec![0; rank];
            let first = self.span(&point, axis).band.end;
            // The first band may be cut short by a slice, and those of a list may be of any length.
            let mut end = first;
            for _ in 0..4 {
                if end < self.shape[axis] {
                    point[axis] = end;
                    end = self.span(&point, axis).band.end;
                    grain.lengths[axis] = grain.lengths[axis].max(end - point[axis]);
                }
            }
            grain.lengths[axis] = grain.lengths[axis].max(first);
            grain.phase[axis] = grain.lengths[axis] - first;
        }
        grain
    }
}

/// Every choice of one item from each list.
fn combinations<T: Clone>(lists: Vec<Vec<T>>) -> impl Iterator<Item = Vec<T>> {
    let indices = lists.iter().map(|list| 0..list.len() as u64).collect();
    cells(indices, |point, axis| point[axis] + 1).map(move |cell| {
        cell.iter()
            .zip(&lists)
            .map(|(index, list)| list[index.start as usize].clone())
            .collect()
    })
}
