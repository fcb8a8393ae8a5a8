//! Regular and rectilinear chunk grids.

use crate::prelude::*;

/// The chunks along one axis, as runs of equal length. The last run goes on for ever.
#[derive(Debug, Clone, PartialEq)]
pub struct Edges(Vec<Cell>);

/// One chunk along one axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    pub index: u64,
    pub start: u64,
    pub length: u64,
}

impl Cell {
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.length)
    }
}

impl Edges {
    pub fn regular(length: u64) -> Self {
        Self(vec![Cell {
            index: 0,
            start: 0,
            length,
        }])
    }

    /// From `(length, count)` pairs: at least one, and all positive.
    pub fn from_runs(runs: &[(u64, u64)]) -> Self {
        let (mut index, mut start) = (0u64, 0u64);
        let firsts = runs.iter().map(|&(length, count)| {
            let first = Cell {
                index,
                start,
                length,
            };
            index = index.saturating_add(count);
            start = start.saturating_add(length.saturating_mul(count));
            first
        });
        Self(firsts.collect())
    }

    /// The chunk that holds `position`.
    pub fn locate(&self, position: u64) -> Cell {
        let run = self.0[self.0.partition_point(|run| run.start <= position) - 1];
        let skipped = (position - run.start) / run.length;
        Cell {
            index: run.index + skipped,
            start: run.start + skipped * run.length,
            length: run.length,
        }
    }

    /// The `index`th chunk.
    pub fn cell(&self, index: u64) -> Cell {
        let run = self.0[self.0.partition_point(|run| run.index <= index) - 1];
        Cell {
            index,
            start: run
                .start
                .saturating_add((index - run.index).saturating_mul(run.length)),
            length: run.length,
        }
    }

    /// How many chunks an axis of this length has.
    pub fn count(&self, length: u64) -> u64 {
        length
            .checked_sub(1)
            .map_or(0, |last| self.locate(last).index + 1)
    }

    /// The length of the chunks of each run.
    pub fn lengths(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|run| run.length)
    }

    pub fn uniform(&self) -> Option<u64> {
        if let [only] = self.0[..] {
            Some(only.length)
        } else {
            None
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    pub axes: Vec<Edges>,
    pub regular: bool,
}

impl Grid {
    pub fn regular(chunk_shape: &[u64]) -> Self {
        Self {
            axes: chunk_shape
                .iter()
                .map(|&length| Edges::regular(length))
                .collect(),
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
