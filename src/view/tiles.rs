//! Cuts a view into a lazy sequence of boxes that follow the chunks of its arrays.
//!
//! The view is cut into regions, and those into bands; see [`super::locality`]. Bands share no
//! chunk, so one that is small enough is a tile. A larger one is cut into runs, which are put in
//! order of their chunks, and any that is still too large is cut into slabs.
//!
//! For example, with tiles of at most 2 elements:
//!
//! ```text
//! position   0 1 2 3 4 5 6 7
//! chunk      a a b b a a b b     one band, of 8 elements
//! tiles      0..2, 4..6, 2..4, 6..8
//! ```

use super::View;
use crate::index::sort::last_with_same_key;
use crate::index::{box_shape, product};
use crate::prelude::*;
use alloc::rc::Rc;
use core::ops::Range;

/// A box, as one range for each axis.
type Bounds = Vec<Range<u64>>;
/// A lazy sequence of boxes. Its type is erased so that all the levels of cutting share their code.
type Boxes = Box<dyn Iterator<Item = Bounds>>;
/// Gives the end, along an axis, of the cell of a grid that starts at a point.
type CellEnd = Box<dyn Fn(&[u64], usize) -> u64>;

/// The most runs along one axis that are sorted by chunk at once.
const MAX_RUNS_PER_WINDOW: usize = 1 << 20;
/// How many bands after the first are measured to find the grain.
const SAMPLED_BANDS: usize = 4;

/// A box of a view that is read in one go.
#[derive(Debug, Clone, PartialEq)]
pub struct Tile {
    /// One range for each axis of the view.
    pub bounds: Bounds,
    /// Whether the tiles next to it in the sequence may need the same chunk.
    pub shares_chunk: bool,
}

/// The regular grid that is closest to the way in which chunks divide a view. As far as possible,
/// no two of its cells need the same chunk.
#[derive(Debug, Clone, PartialEq)]
pub struct Grain {
    /// The shape of a cell.
    pub lengths: Vec<u64>,
    /// How far into its first cell the view starts.
    pub phase: Vec<u64>,
}

/// Neighbours along one axis that lie in the same chunks.
struct ChunkRun {
    chunk_id: u64,
    positions: Range<u64>,
}

impl View {
    /// Boxes of at most `max_elements` elements that cover the view once. A part of the view that
    /// shares no chunk with the rest is one box if it is small enough. A larger part is cut up, in
    /// an order that keeps the boxes from each chunk together.
    pub fn tiles(self: Rc<Self>, max_elements: u64) -> impl Iterator<Item = Tile> {
        self.clone().bands().flat_map(move |band| {
            let shares_chunk = product(&box_shape(&band)) > max_elements;
            let boxes = if shares_chunk {
                self.clone().split_band(band, max_elements)
            } else {
                Box::new(core::iter::once(band))
            };
            boxes.map(move |bounds| Tile {
                bounds,
                shares_chunk,
            })
        })
    }

    /// The boxes that share no chunk with one another, region by region.
    fn bands(self: Rc<Self>) -> Boxes {
        let whole = self.shape.iter().map(|&length| 0..length).collect();
        let view = self.clone();
        let region_end = move |point: &[u64], axis| view.locality(point, axis).region.end;
        let regions = grid_cells(whole, Box::new(region_end));
        let bands_of_region = move |region| {
            let view = self.clone();
            let band_end = move |point: &[u64], axis| view.locality(point, axis).band.end;
            grid_cells(region, Box::new(band_end))
        };
        subdivide(regions, Box::new(bands_of_region))
    }

    /// Cuts a band into boxes of at most `max_elements`, with those of each chunk together.
    fn split_band(self: Rc<Self>, band: Bounds, max_elements: u64) -> Boxes {
        // A band can have too many runs to hold at once, so it is sorted a window at a time.
        let view = self.clone();
        let limits = band.clone();
        let window_end = move |point: &[u64], axis: usize| {
            let runs = view.runs(point, axis, limits[axis].end);
            let last_run = runs.take(MAX_RUNS_PER_WINDOW).last();
            last_run.map_or(0, |run| run.positions.end)
        };
        let windows = grid_cells(band, Box::new(window_end));
        let boxes = subdivide(windows, Box::new(move |window| self.by_chunk(&window)));
        subdivide(boxes, Box::new(move |bounds| slabs(bounds, max_elements)))
    }

    /// The runs along `axis` from `point` up to `end`.
    fn runs(&self, point: &[u64], axis: usize, end: u64) -> impl Iterator<Item = ChunkRun> {
        let mut point = point.to_vec();
        core::iter::from_fn(move || {
            let start = point[axis];
            if start >= end {
                return None;
            }
            let locality = self.locality(&point, axis);
            point[axis] = locality.run.end.min(end);
            Some(ChunkRun {
                chunk_id: locality.chunk_id,
                positions: start..point[axis],
            })
        })
    }

    /// The runs of `window` along `axis`, with one list for each chunk. The lists are in the order
    /// in which their chunks first come up.
    fn runs_by_chunk(&self, window: &Bounds, axis: usize) -> Vec<Vec<Range<u64>>> {
        let runs: Vec<ChunkRun> = self.runs(&origin(window), axis, window[axis].end).collect();
        // The last run of each chunk stands for that chunk.
        let last_runs = last_with_same_key(runs.len(), &|index| runs[index].chunk_id);
        let mut list_numbers: Vec<Option<usize>> = vec![None; runs.len()];
        let mut lists: Vec<Vec<Range<u64>>> = Vec::new();
        for (run, &last_run) in runs.iter().zip(&last_runs) {
            let list_number = *list_numbers[last_run].get_or_insert(lists.len());
            if list_number == lists.len() {
                lists.push(Vec::new());
            }
            lists[list_number].push(run.positions.clone());
        }
        lists
    }

    /// Cuts `window` into boxes that each lie in one chunk, with those of each chunk together.
    fn by_chunk(&self, window: &Bounds) -> Boxes {
        let axes: Vec<_> = (0..window.len())
            .map(|axis| self.runs_by_chunk(window, axis))
            .collect();
        let chunks = index_combinations(&axes);
        let boxes_of_chunk = move |chunk: Bounds| -> Boxes {
            let runs = pick(&axes, &chunk);
            let combinations = index_combinations(&runs);
            Box::new(combinations.map(move |indices| pick(&runs, &indices)))
        };
        subdivide(chunks, Box::new(boxes_of_chunk))
    }

    /// The regular grid that is closest to the way in which chunks divide this view.
    pub fn grain(&self) -> Grain {
        let rank = self.shape.len();
        let mut grain = Grain {
            lengths: vec![1; rank],
            phase: vec![0; rank],
        };
        if self.shape.contains(&0) {
            return grain;
        }
        for axis in 0..rank {
            // The first band may be cut short by a slice, and those of a list may be of any length.
            // So the longest of the first few is taken.
            let mut point = vec![0; rank];
            let first_length = self.locality(&point, axis).band.end;
            let mut longest = first_length.max(1);
            point[axis] = first_length;
            for _ in 0..SAMPLED_BANDS {
                if point[axis] >= self.shape[axis] {
                    break;
                }
                let end = self.locality(&point, axis).band.end;
                longest = longest.max(end - point[axis]);
                point[axis] = end;
            }
            grain.lengths[axis] = longest;
            grain.phase[axis] = longest - first_length;
        }
        grain
    }
}

/// The coordinates of the first element of a box.
fn origin(bounds: &Bounds) -> Vec<u64> {
    bounds.iter().map(|range| range.start).collect()
}

/// Replaces each box with those that `cut` makes of it.
fn subdivide(boxes: Boxes, cut: Box<dyn Fn(Bounds) -> Boxes>) -> Boxes {
    Box::new(boxes.flat_map(cut))
}

/// A box, and a grid that is laid over it.
struct CellGrid {
    bounds: Bounds,
    cell_end: CellEnd,
}

impl CellGrid {
    /// The range along `axis` of the cells that begin at `start`.
    fn range_from(&self, axis: usize, start: u64) -> Range<u64> {
        let mut point = origin(&self.bounds);
        point[axis] = start;
        start..(self.cell_end)(&point, axis).clamp(start + 1, self.bounds[axis].end)
    }

    /// The cell after `cell` in C order. `first` is the first cell of the grid.
    fn next_cell(&self, cell: &Bounds, first: &Bounds) -> Option<Bounds> {
        let axis = (0..cell.len()).rfind(|&axis| cell[axis].end < self.bounds[axis].end)?;
        let mut next = cell.clone();
        next[axis] = self.range_from(axis, cell[axis].end);
        next[axis + 1..].clone_from_slice(&first[axis + 1..]);
        Some(next)
    }
}

/// The cells of a grid over `bounds`, in C order.
fn grid_cells(bounds: Bounds, cell_end: CellEnd) -> Boxes {
    if bounds.iter().any(Range::is_empty) {
        return Box::new(core::iter::empty());
    }
    let grid = CellGrid { bounds, cell_end };
    let first: Bounds = (0..grid.bounds.len())
        .map(|axis| grid.range_from(axis, grid.bounds[axis].start))
        .collect();
    Box::new(core::iter::successors(Some(first.clone()), move |cell| {
        grid.next_cell(cell, &first)
    }))
}

/// Cuts a box into slabs of at most `max_elements`, which are as long as can be in the last axes.
fn slabs(bounds: Bounds, max_elements: u64) -> Boxes {
    let mut slab_shape = box_shape(&bounds);
    let mut room = max_elements;
    for length in slab_shape.iter_mut().rev() {
        *length = room.clamp(1, *length);
        room /= *length;
    }
    let slab_end = move |point: &[u64], axis: usize| point[axis] + slab_shape[axis];
    grid_cells(bounds, Box::new(slab_end))
}

/// Every way to take one index into each list, as a box of one element at those indices.
fn index_combinations<T>(lists: &[Vec<T>]) -> Boxes {
    let all_indices = lists.iter().map(|list| 0..list.len() as u64).collect();
    grid_cells(all_indices, Box::new(|point, axis| point[axis] + 1))
}

/// Takes one item from each list, at the indices that [`index_combinations`] has given.
fn pick<T: Clone>(lists: &[Vec<T>], indices: &Bounds) -> Vec<T> {
    let pairs = lists.iter().zip(indices);
    pairs
        .map(|(list, index)| list[index.start as usize].clone())
        .collect()
}
