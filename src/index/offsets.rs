//! Walks the product of per-axis offsets as a few long runs.

use crate::prelude::*;

/// Where the selected elements of one axis lie, in elements.
#[derive(Debug, Clone, PartialEq)]
pub enum Offsets {
    Stride { start: u64, step: i64, count: u64 },
    List(Vec<u64>),
}

impl Offsets {
    pub fn count(&self) -> u64 {
        match self {
            Self::Stride { count, .. } => *count,
            Self::List(offsets) => offsets.len() as u64,
        }
    }

    fn at(&self, index: u64) -> u64 {
        match self {
            Self::Stride { start, step, .. } => start.wrapping_add_signed(step * index as i64),
            Self::List(offsets) => offsets[index as usize],
        }
    }

    /// The offsets of `other` at these indices.
    pub fn through(&self, other: &Self) -> Self {
        match (self, other) {
            (&Self::Stride { start, step, count }, Self::Stride { step: stride, .. }) => {
                Self::Stride {
                    start: other.at(start),
                    step: step * stride,
                    count,
                }
            }
            _ => Self::List(
                (0..self.count())
                    .map(|index| other.at(self.at(index)))
                    .collect(),
            ),
        }
    }

    /// A box of `shape` whose first element is at `origin`, in a buffer with these strides.
    pub fn of_box(origin: &[u64], shape: &[u64], strides: &[u64]) -> Vec<Self> {
        let axes = origin.iter().zip(shape).zip(strides);
        axes.map(|((from, &count), &stride)| Self::Stride {
            start: from * stride,
            step: stride as i64,
            count,
        })
        .collect()
    }
}

/// `count` stretches of `length` neighbouring elements, the first at `start` and each `step` after the last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    pub start: u64,
    pub length: u64,
    pub count: u64,
    pub step: i64,
}

/// Visits every sum of one offset from each axis, in C order.
#[inline(never)]
pub fn for_each_run(axes: &[Offsets], visit: &mut dyn FnMut(Run)) {
    let mut run = Run {
        start: 0,
        length: 1,
        count: 1,
        step: 0,
    };
    let mut outer = Vec::with_capacity(axes.len());
    for axis in axes {
        match axis.count() {
            0 => return,
            1 => run.start += axis.at(0),
            _ => outer.push(axis),
        }
    }
    while let Some(&&Offsets::Stride { start, step, count }) = outer.last() {
        if run.count == 1 && step == run.length as i64 {
            run.length *= count;
        } else if run.count == 1 {
            (run.count, run.step) = (count, step);
        } else if step == run.step * run.count as i64 {
            run.count *= count;
        } else {
            break;
        }
        run.start += start;
        outer.pop();
    }

    let mut position = vec![0; outer.len()];
    let mut held: Option<Run> = None;
    loop {
        let start = outer
            .iter()
            .zip(&position)
            .fold(run.start, |sum, (axis, &index)| sum + axis.at(index));
        match &mut held {
            // Lists and masks often pick neighbours.
            Some(last) if run.count == 1 && last.start + last.length == start => {
                last.length += run.length
            }
            _ => held
                .replace(Run { start, ..run })
                .into_iter()
                .for_each(&mut *visit),
        }
        let Some(axis) = (0..outer.len()).rfind(|&axis| position[axis] + 1 < outer[axis].count())
        else {
            break;
        };
        position[axis] += 1;
        position[axis + 1..].fill(0);
    }
    held.into_iter().for_each(visit);
}
