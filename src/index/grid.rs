//! Regular and rectilinear chunk grids.

use crate::prelude::*;

/// The chunks along one axis, as runs of chunks of equal length. The last run goes on for ever.
///
/// ```
/// use zarr_wasm::index::{Cell, Edges};
///
/// // Two chunks of 10, and then chunks of 4.
/// let edges = Edges::from_runs(&[(10, 2), (4, 1)]);
/// assert_eq!(edges.locate(25), Cell { index: 3, start: 24, length: 4 });
/// assert_eq!(edges.count(30), 5);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Edges {
    /// The first chunk of each run.
    runs: Vec<Cell>,
}

/// One chunk along one axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    /// How many chunks come before it.
    pub index: u64,
    /// The position of its first element.
    pub start: u64,
    /// Its full length, even if the array ends within it.
    pub length: u64,
}

impl Cell {
    /// The position just after its last element.
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.length)
    }
}

impl Edges {
    /// Chunks that all have the same length.
    pub fn regular(length: u64) -> Self {
        Self::from_runs(&[(length, 1)])
    }

    /// From `(length, count)` pairs. There must be at least one, and all must be positive.
    pub fn from_runs(runs: &[(u64, u64)]) -> Self {
        let mut first_cells = Vec::with_capacity(runs.len());
        let mut index = 0u64;
        let mut start = 0u64;
        for &(length, count) in runs {
            first_cells.push(Cell {
                index,
                start,
                length,
            });
            index = index.saturating_add(count);
            start = start.saturating_add(length.saturating_mul(count));
        }
        Self { runs: first_cells }
    }

    /// The chunk that holds `position`.
    pub fn locate(&self, position: u64) -> Cell {
        let run = self.runs[self.runs.partition_point(|run| run.start <= position) - 1];
        let skipped = (position - run.start) / run.length;
        Cell {
            index: run.index + skipped,
            start: run.start + skipped * run.length,
            length: run.length,
        }
    }

    /// The `index`th chunk.
    pub fn cell(&self, index: u64) -> Cell {
        let run = self.runs[self.runs.partition_point(|run| run.index <= index) - 1];
        let skipped = index - run.index;
        Cell {
            index,
            start: run.start.saturating_add(skipped.saturating_mul(run.length)),
            length: run.length,
        }
    }

    /// How many chunks an axis of this length has.
    pub fn count(&self, length: u64) -> u64 {
        match length {
            0 => 0,
            _ => self.locate(length - 1).index + 1,
        }
    }

    /// The length of the chunks of each run.
    pub fn lengths(&self) -> impl Iterator<Item = u64> {
        self.runs.iter().map(|run| run.length)
    }

    /// The length of every chunk, if there is only one run.
    pub fn uniform(&self) -> Option<u64> {
        match self.runs[..] {
            [only] => Some(only.length),
            _ => None,
        }
    }
}

/// How an array is divided into chunks.
#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    /// The chunks along each axis.
    pub axes: Vec<Edges>,
    /// Whether the metadata declares a regular grid, rather than a rectilinear one.
    pub regular: bool,
}

impl Grid {
    /// A grid in which every chunk has the same shape.
    pub fn regular(chunk_shape: &[u64]) -> Self {
        Self {
            axes: chunk_shape.iter().copied().map(Edges::regular).collect(),
            regular: true,
        }
    }

    /// The longest chunk along each axis, which in a regular grid is the chunk shape.
    pub fn largest(&self) -> Vec<u64> {
        self.axes
            .iter()
            .map(|edges| edges.lengths().max().unwrap_or(1))
            .collect()
    }
}
