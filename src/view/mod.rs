//! Lazy views: index maps over arrays, which compose without touching an element.
//!
//! [`View::pieces`] turns a view into ordinary selections of the arrays beneath it, and [`View::tiles`]
//! cuts it into boxes in an order that needs each chunk once.

mod piece;
mod reshape;
mod resolve;
mod span;
mod tiled;
mod tiles;

pub use piece::{Factor, Piece, Points, Progression};
pub use tiles::{Grain, Tile};

use crate::prelude::*;
use core::cell::OnceCell;

pub struct View {
    pub shape: Vec<u64>,
    pub op: Op,
}

pub enum Op {
    /// The array that the caller knows as `id`, read in units of `chunks`.
    Array {
        id: u64,
        chunks: Vec<u64>,
    },
    /// The choices cover the axes beneath, in order.
    Select(Box<View>, Vec<Choice>),
    /// Axis `n` is axis `order[n]` beneath.
    Transpose(Box<View>, Vec<usize>),
    /// The same elements in C order.
    Reshape(Box<View>),
    Concat {
        parts: Vec<View>,
        axis: usize,
    },
    /// `axis` runs over as many axes beneath as `tiling` has, one whole tile after another.
    Tiled {
        of: Box<View>,
        axis: usize,
        tiling: Grain,
    },
    /// Undoes a gather along `axis`. `places` pairs positions here, ascending, with those beneath; any
    /// other position is the caller's `filler`.
    Spread {
        of: Box<View>,
        axis: usize,
        places: Vec<(u64, u64)>,
        filler: u64,
    },
}

/// What a selection takes from some neighbouring axes.
pub enum Choice {
    /// One position, which leaves no axis.
    Index(u64),
    /// A step of 0 repeats the position.
    Range {
        start: u64,
        step: i64,
    },
    Points(Listed),
}

pub struct Listed {
    rank: usize,
    coordinates: Vec<u64>,
    spans: OnceCell<Vec<span::Span>>,
}

impl Choice {
    /// `rank` coordinates to a point.
    pub fn points(rank: usize, coordinates: Vec<u64>) -> Self {
        Self::Points(Listed {
            rank,
            coordinates,
            spans: OnceCell::new(),
        })
    }

    fn rank(&self) -> usize {
        if let Self::Points(listed) = self {
            listed.rank
        } else {
            1
        }
    }

    /// Appends the coordinates beneath of the `position`th element chosen.
    fn locate(&self, position: u64, point: &mut Vec<u64>) {
        match self {
            Self::Index(index) => point.push(*index),
            Self::Range { start, step } => {
                point.push(start.wrapping_add_signed(step * position as i64))
            }
            Self::Points(Listed {
                rank, coordinates, ..
            }) => point.extend(&coordinates[position as usize * rank..][..*rank]),
        }
    }
}

/// Each choice with the first axis that it spans.
fn with_axes(choices: &[Choice]) -> impl Iterator<Item = (&Choice, usize)> {
    choices.iter().scan(0, |axis, choice| {
        Some((choice, core::mem::replace(axis, *axis + choice.rank())))
    })
}

/// Like [`with_axes`], for the choices that leave an axis.
fn kept(choices: &[Choice]) -> impl Iterator<Item = (&Choice, usize)> {
    with_axes(choices).filter(|(choice, _)| !matches!(choice, Choice::Index(_)))
}

/// Where each part of a concatenation starts.
fn starts(parts: &[View], axis: usize) -> Vec<u64> {
    parts
        .iter()
        .scan(0, |start, part| {
            Some(core::mem::replace(start, *start + part.shape[axis]))
        })
        .collect()
}

/// The part that holds `position`. Empty parts start where the next one does, and so are never found.
fn part_at(starts: &[u64], position: u64) -> usize {
    starts.partition_point(|&start| start <= position) - 1
}
