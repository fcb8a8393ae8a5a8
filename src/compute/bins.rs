//! Which cell of a reduction each element of a block goes to.

use super::fold::{Batch, Fold};
use crate::prelude::*;

/// Where the positions along one axis of a block go, along the same axis of the cells.
#[derive(Debug, Clone, PartialEq)]
pub enum Bins {
    /// Position `p` goes to the cell `first + (p + phase) / width`. A width of 1 keeps the axis,
    /// and one that covers it all reduces it.
    Windows {
        /// The cell of the first position.
        first: usize,
        /// How many positions go to each cell.
        width: usize,
        /// How many of the first window's positions lie before the block.
        phase: usize,
    },
    /// The cell of each position, or `None` for one that is left out.
    Listed(Vec<Option<usize>>),
}

impl Bins {
    fn cell_at(&self, position: usize) -> Option<usize> {
        match self {
            Self::Windows {
                first,
                width,
                phase,
            } => Some(first + (position + phase) / width),
            Self::Listed(cells) => cells[position],
        }
    }

    /// Whether the first `length` positions all go to the same cell.
    pub(super) fn is_one_cell(&self, length: usize) -> bool {
        match self {
            Self::Windows { width, phase, .. } => length <= width - phase,
            Self::Listed(cells) => cells.iter().all(|cell| *cell == cells[0]),
        }
    }
}

/// Neighbouring axes of a block that can be walked as one.
struct Span {
    length: usize,
    bins: Bins,
    /// The distance, in cells, between the cells of two neighbouring bins. It is 0 if all positions
    /// go to one cell.
    stride: usize,
}

impl Span {
    fn is_reduced(&self) -> bool {
        self.stride == 0
    }

    /// Whether each position has a cell of its own.
    fn is_kept(&self) -> bool {
        !self.is_reduced() && matches!(self.bins, Bins::Windows { width: 1, .. })
    }
}

/// The bins that give each position a cell of its own.
const EACH_POSITION: Bins = Bins::Windows {
    first: 0,
    width: 1,
    phase: 0,
};

/// Whether a run that starts at this position is made of whole windows of 2.
fn is_whole_pairs(position: usize, run: Batch) -> bool {
    position.is_multiple_of(2) && run.values.len().is_multiple_of(2)
}

/// Finds the cell of each element of a block, as the elements come in C order.
pub(super) struct CellWalk {
    /// The block's merged axes, from the innermost outwards. There is at least one.
    spans: Vec<Span>,
    /// What is added to the number of every cell.
    origin: usize,
}

impl CellWalk {
    /// Plans the walk over a block. Returns `None` if all of the block's elements are left out.
    pub fn new(block_shape: &[usize], bins: &[Bins], cell_shape: &[usize]) -> Option<Self> {
        let mut spans: Vec<Span> = Vec::new();
        let mut origin = 0;
        let mut next_stride = 1;
        for axis in (0..block_shape.len()).rev() {
            let mut span = Span {
                length: block_shape[axis],
                bins: bins[axis].clone(),
                stride: next_stride,
            };
            next_stride *= cell_shape[axis];
            let is_one_cell = span.bins.is_one_cell(span.length);
            if is_one_cell || span.is_kept() {
                origin += span.bins.cell_at(0)? * span.stride;
                span.bins = EACH_POSITION;
            }
            if is_one_cell {
                span.stride = 0;
            }
            let continues = |inner: &Span| {
                let are_kept = inner.is_kept() && span.is_kept();
                let are_reduced = inner.is_reduced() && span.is_reduced();
                are_reduced || (are_kept && span.stride == inner.stride * inner.length)
            };
            match spans.last_mut() {
                _ if span.length == 1 => {}
                Some(inner) if continues(inner) => inner.length *= span.length,
                _ => spans.push(span),
            }
        }
        if spans.is_empty() {
            spans.push(Span {
                length: 1,
                bins: EACH_POSITION,
                stride: 0,
            });
        }
        Some(Self { spans, origin })
    }

    /// How many layers the block has. Layers are equal, consecutive parts of the block that all go
    /// to the same cells, which happens when its outermost axes are reduced.
    pub fn layer_count(&self) -> usize {
        match self.spans.as_slice() {
            [_, .., outermost] if outermost.is_reduced() => outermost.length,
            _ => 1,
        }
    }

    /// The first cell of the row that holds the element at `position`, or `None` if that row is
    /// left out. A row is one pass along the innermost span.
    fn row_origin(&self, position: usize) -> Option<usize> {
        let mut rest = position / self.spans[0].length;
        let mut cell = self.origin;
        for span in &self.spans[1..] {
            cell += span.bins.cell_at(rest % span.length)? * span.stride;
            rest /= span.length;
        }
        Some(cell)
    }

    /// Folds a batch, whose first element is the block's `start`th, into the cells.
    pub fn add(&self, fold: &impl Fold, mut start: usize, mut batch: Batch, cells: &mut [f64]) {
        let row_length = self.spans[0].length;
        while !batch.values.is_empty() {
            let column = start % row_length;
            let (row, later) = batch.split_at((row_length - column).min(batch.values.len()));
            if let Some(origin) = self.row_origin(start) {
                self.add_row(fold, column, row, &mut cells[origin * fold.words()..]);
            }
            start += row.values.len();
            batch = later;
        }
    }

    /// Folds part of a row of the innermost span, which starts at its position `column`.
    fn add_row(&self, fold: &impl Fold, mut column: usize, mut row: Batch, cells: &mut [f64]) {
        let span = &self.spans[0];
        let words = fold.words();
        let mut add_run = |cell: usize, run: Batch| {
            fold.add_run(&mut cells[cell * span.stride * words..][..words], run);
        };
        match &span.bins {
            _ if span.is_reduced() => add_run(0, row),
            _ if span.is_kept() && span.stride == 1 && row.repeats == 1 => {
                fold.add_each(
                    &mut cells[column * words..][..row.values.len() * words],
                    row,
                );
            }
            // Windows of 2 have a fast path, because each level of a pyramid is made with them.
            Bins::Windows {
                first,
                width: 2,
                phase,
            } if span.stride == 1 && row.repeats == 1 && is_whole_pairs(column + phase, row) => {
                let start = (first + (column + phase) / 2) * words;
                fold.add_pairs(&mut cells[start..][..row.values.len() / 2 * words], row);
            }
            Bins::Windows {
                first,
                width,
                phase,
            } => {
                let mut cell = first + (column + phase) / width;
                let mut room = width - (column + phase) % width;
                while !row.values.is_empty() {
                    let (run, later) = row.split_at(room.min(row.values.len()));
                    add_run(cell, run);
                    row = later;
                    cell += 1;
                    room = *width;
                }
            }
            Bins::Listed(listed) => {
                while !row.values.is_empty() {
                    let ahead = &listed[column..column + row.values.len()];
                    let length = ahead.iter().take_while(|cell| **cell == ahead[0]).count();
                    let (run, later) = row.split_at(length);
                    if let Some(cell) = ahead[0] {
                        add_run(cell, run);
                    }
                    row = later;
                    column += length;
                }
            }
        }
    }
}
