//! Selections of a view, and how a piece moves through one.
//!
//! A range of a progression is a progression again: positions 1 and 3 of the range 10, 13, 16, 19
//! are 13 and 19. Anything else has to be listed.

use super::locality::Locality;
use super::resolve::INPUT_AXES;
use super::{Factor, Piece, Progression};
use crate::index::step_from;
use crate::prelude::*;
use core::cell::OnceCell;

/// What a selection takes from one axis, or from several neighbouring ones. The number of elements
/// is not stored here, because it is in the view's shape.
pub enum Choice {
    /// One position, which leaves no axis.
    Index(u64),
    /// Evenly spaced positions. A step of 0 repeats the first.
    Range { start: u64, step: i64 },
    /// Listed points; see [`Choice::points`].
    Points(Listed),
}

/// The points of a [`Choice`].
pub struct Listed {
    /// How many axes the points span.
    pub(super) rank: usize,
    pub(super) coordinates: Vec<u64>,
    /// A locality for each run of points that lie in the same chunks, worked out when first needed.
    pub(super) localities: OnceCell<Vec<Locality>>,
}

impl Choice {
    /// A list of points that span `rank` axes, so that each has `rank` coordinates.
    pub fn points(rank: usize, coordinates: Vec<u64>) -> Self {
        Self::Points(Listed {
            rank,
            coordinates,
            localities: OnceCell::new(),
        })
    }

    /// How many of the input's axes it spans.
    fn rank(&self) -> usize {
        match self {
            Self::Points(listed) => listed.rank,
            _ => 1,
        }
    }

    /// Appends the coordinates in the input of the `position`th element chosen.
    fn push_input_coordinates(&self, position: u64, point: &mut Vec<u64>) {
        match self {
            Self::Index(index) => point.push(*index),
            Self::Range { start, step } => point.push(step_from(*start, *step, position)),
            Self::Points(listed) => {
                let first = position as usize * listed.rank;
                point.extend(&listed.coordinates[first..][..listed.rank]);
            }
        }
    }
}

/// The point of the input that a point of the selection stands for.
pub(super) fn input_point(choices: &[Choice], point: &[u64]) -> Vec<u64> {
    let mut input_point = Vec::new();
    let mut axis = 0;
    for choice in choices {
        if let Choice::Index(index) = choice {
            input_point.push(*index);
        } else {
            choice.push_input_coordinates(point[axis], &mut input_point);
            axis += 1;
        }
    }
    input_point
}

/// A choice, and the first of the input's axes that it spans.
#[derive(Clone, Copy)]
pub(super) struct PlacedChoice<'a> {
    pub choice: &'a Choice,
    pub input_axis: usize,
}

impl PlacedChoice<'_> {
    /// Whether the selection has an axis for it.
    pub fn keeps_axis(&self) -> bool {
        !matches!(self.choice, Choice::Index(_))
    }
}

/// Each choice, with its place among the input's axes.
pub(super) fn placed_choices(choices: &[Choice]) -> impl Iterator<Item = PlacedChoice<'_>> {
    let mut next_axis = 0;
    choices.iter().map(move |choice| {
        let input_axis = next_axis;
        next_axis += choice.rank();
        PlacedChoice { choice, input_axis }
    })
}

/// Turns a piece of a selection into the same piece of its input.
pub(super) fn to_input(mut piece: Piece, choices: &[Choice]) -> Result<Piece> {
    let kept = placed_choices(choices).filter(PlacedChoice::keeps_axis);
    for (axis, placed) in kept.enumerate() {
        move_axis(&mut piece, axis, placed)?;
    }
    for PlacedChoice { choice, input_axis } in placed_choices(choices) {
        if let Choice::Index(index) = *choice {
            let factor = Factor::Along(INPUT_AXES + input_axis, Progression::single(index));
            piece.factors.push(factor);
        }
    }
    Ok(piece)
}

/// Moves one axis of a piece to the input, through the choice that made that axis.
fn move_axis(piece: &mut Piece, axis: usize, placed: PlacedChoice) -> Result<()> {
    let choice = placed.choice;
    let input_axis = INPUT_AXES + placed.input_axis;
    let factor = piece.take_factor(axis);
    let moved = match (&factor, choice) {
        (Factor::Along(..), &Choice::Range { start, step: 0 }) => {
            piece.repeats.push(factor.aims());
            Factor::Along(input_axis, Progression::single(start))
        }
        (&Factor::Along(_, positions), &Choice::Range { start, step }) => {
            // The step of a single element could overflow, and is never used.
            let is_single = positions.count <= 1;
            let progression = Progression {
                start: step_from(start, step, positions.start),
                step: if is_single { 1 } else { step * positions.step },
                ..positions
            };
            Factor::Along(input_axis, progression)
        }
        _ => {
            let input_axes: Vec<usize> = (input_axis..input_axis + choice.rank()).collect();
            let convert = &mut |position, out: &mut _| choice.push_input_coordinates(position, out);
            let points = factor.into_points()?;
            Factor::Points(points.replace_axis(axis, &input_axes, convert)?)
        }
    };
    piece.factors.push(moved);
    Ok(())
}
