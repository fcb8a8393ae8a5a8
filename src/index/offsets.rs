//! Where selected elements lie in a buffer, and a walk over them in a few long runs.
//!
//! A set of elements is one [`Offsets`] for each axis. An element lies at the sum of one offset
//! from each. [`for_each_run`] merges neighbours, so that copying them takes few calls.
//!
//! ```
//! use zarr_wasm::index::{Offsets, Run, for_each_run};
//!
//! // Rows 1 and 2 and columns 4 to 6 of a buffer with rows of 10: 14, 15, 16, 24, 25, 26.
//! let axes = Offsets::of_box(&[1, 4], &[2, 3], &[10, 1]);
//! let mut runs = Vec::new();
//! for_each_run(&axes, &mut |run| runs.push(run));
//! assert_eq!(runs, [Run { start: 14, length: 3, count: 2, step: 10 }]);
//! ```

use super::step_from;
use crate::prelude::*;

/// Where the selected elements of one axis lie, in elements.
#[derive(Debug, Clone, PartialEq)]
pub enum Offsets {
    /// `count` evenly spaced offsets. A step of 0 repeats the first.
    Stride { start: u64, step: i64, count: u64 },
    /// Any offsets, in any order.
    List(Vec<u64>),
}

impl Offsets {
    /// How many offsets there are.
    pub fn count(&self) -> u64 {
        match self {
            Self::Stride { count, .. } => *count,
            Self::List(offsets) => offsets.len() as u64,
        }
    }

    fn get(&self, index: u64) -> u64 {
        match self {
            Self::Stride { start, step, .. } => step_from(*start, *step, index),
            Self::List(offsets) => offsets[index as usize],
        }
    }

    /// Takes these offsets as indices into `other`, like NumPy's `other[self]`.
    pub fn through(&self, other: &Self) -> Self {
        match (self, other) {
            (&Self::Stride { start, step, count }, Self::Stride { step: stride, .. }) => {
                Self::Stride {
                    start: other.get(start),
                    step: step * stride,
                    count,
                }
            }
            _ => {
                let offsets = (0..self.count()).map(|index| other.get(self.get(index)));
                Self::List(offsets.collect())
            }
        }
    }

    /// A box of `shape` whose first element is at `origin`, in a buffer with these strides.
    pub fn of_box(origin: &[u64], shape: &[u64], strides: &[u64]) -> Vec<Self> {
        let axes = origin.iter().zip(shape).zip(strides);
        axes.map(|((first, &count), &stride)| Self::Stride {
            start: first * stride,
            step: stride as i64,
            count,
        })
        .collect()
    }
}

/// Evenly spaced stretches of neighbouring elements.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    /// Where the first stretch starts.
    pub start: u64,
    /// How many elements each stretch has.
    pub length: u64,
    /// How many stretches there are.
    pub count: u64,
    /// The distance from the start of one stretch to the start of the next.
    pub step: i64,
}

impl Run {
    /// Where the `index`th stretch starts.
    pub(crate) fn stretch_start(&self, index: u64) -> u64 {
        step_from(self.start, self.step, index)
    }

    /// Takes in the next axis outwards, if the result is still a run. Returns whether it did.
    fn absorb(&mut self, axis: &Offsets) -> bool {
        let &Offsets::Stride { start, step, count } = axis else {
            return false;
        };
        if self.count == 1 && step == self.length as i64 {
            self.length *= count;
        } else if self.count == 1 {
            self.count = count;
            self.step = step;
        } else if step == self.step * self.count as i64 {
            self.count *= count;
        } else {
            return false;
        }
        self.start += start;
        true
    }
}

/// Visits every sum of one offset from each axis, in C order.
#[inline(never)]
pub fn for_each_run(axes: &[Offsets], visit: &mut dyn FnMut(Run)) {
    // As many of the last axes as possible become one run, which the other axes then repeat.
    let mut inner = Run {
        start: 0,
        length: 1,
        count: 1,
        step: 0,
    };
    let mut outer_axes = Vec::with_capacity(axes.len());
    for axis in axes {
        match axis.count() {
            0 => return,
            1 => inner.start += axis.get(0),
            _ => outer_axes.push(axis),
        }
    }
    while let Some(axis) = outer_axes.last() {
        if !inner.absorb(axis) {
            break;
        }
        outer_axes.pop();
    }

    let mut indices = vec![0; outer_axes.len()];
    let run_at = |indices: &[u64]| {
        let mut run = inner;
        for (axis, &index) in outer_axes.iter().zip(indices) {
            run.start += axis.get(index);
        }
        run
    };
    // Lists and masks often pick neighbours, so a run is held back in case the next continues it.
    let mut pending = run_at(&indices);
    while advance(&mut indices, &outer_axes) {
        let run = run_at(&indices);
        if run.count == 1 && pending.start + pending.length == run.start {
            pending.length += run.length;
        } else {
            visit(pending);
            pending = run;
        }
    }
    visit(pending);
}

/// Moves on to the next combination of indices in C order. Returns false if there is none.
#[inline]
fn advance(indices: &mut [u64], axes: &[&Offsets]) -> bool {
    let Some(axis) = (0..axes.len()).rfind(|&axis| indices[axis] + 1 < axes[axis].count()) else {
        return false;
    };
    indices[axis] += 1;
    indices[axis + 1..].fill(0);
    true
}
