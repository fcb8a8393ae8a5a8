//! Pushes a piece of a view down to the arrays at its leaves.
//!
//! The whole view starts as one piece, in which every element knows its place in the result. Each
//! operation rewrites a piece of its own shape as pieces of its inputs. Only the coordinates
//! change: the places in the result travel down with them.
//!
//! For example, take `concat(a, b)[1:8:3]`, where `a` and `b` have 5 elements each:
//!
//! ```text
//! the view            positions 0, 1, 2   go to offsets 0, 1, 2
//! the concatenation   positions 1, 4, 7   go to offsets 0, 1, 2
//! a                   positions 1, 4      go to offsets 0, 1
//! b                   position  2         goes to offset 2
//! ```

use super::concat::PartStarts;
use super::points::GroupPosition;
use super::{Factor, Op, Piece, Progression, View, reshape, select, tiled};
use crate::index::strides;
use crate::prelude::*;

/// A piece moves to an input one factor at a time, so for a while it has axes of both. To keep them
/// apart, the input's axes are numbered from here until the move is complete.
pub(super) const INPUT_AXES: usize = 1 << 16;

/// Takes the id of an array or a filler, and a piece of it.
type Visit<'a> = dyn FnMut(u64, Piece) + 'a;

impl View {
    /// Visits selections that between them fill the view's C-order result, each element once.
    /// `visit` is given the id of an array or a filler, and the piece of it.
    pub fn pieces(&self, visit: &mut Visit) -> Result<()> {
        if self.shape.contains(&0) {
            return Ok(());
        }
        let mut whole = Piece::default();
        for (axis, stride) in strides(&self.shape).into_iter().enumerate() {
            let progression = Progression {
                start: 0,
                step: 1,
                count: self.shape[axis],
                aim: stride,
            };
            whole.factors.push(Factor::Along(axis, progression));
        }
        self.resolve(whole, visit)
    }

    /// Visits the pieces of arrays that a piece of this view stands for.
    fn resolve(&self, mut piece: Piece, visit: &mut Visit) -> Result<()> {
        match &self.op {
            Op::Array { id, .. } => {
                visit(*id, piece.into_selection()?);
                Ok(())
            }
            Op::Select(input, choices) => {
                input.resolve_moved(vec![select::to_input(piece, choices)?], visit)
            }
            Op::Transpose(input, order) => {
                piece.renumber_axes(&|axis| order[axis]);
                input.resolve(piece, visit)
            }
            Op::Reshape(input) => {
                input.resolve_moved(reshape::to_input(piece, &self.shape, &input.shape)?, visit)
            }
            Op::Concat { parts, axis } => resolve_concat(piece, parts, *axis, visit),
            Op::Tiled {
                of: input,
                axis,
                tiling,
            } => input.resolve_moved(tiled::to_input(piece, *axis, &input.shape, tiling)?, visit),
            Op::Spread {
                of: input,
                axis,
                places,
                filler,
            } => {
                let [present, absent] = split_spread(piece, *axis, places)?;
                if let Some(piece) = present {
                    input.resolve(piece, visit)?;
                }
                if let Some(piece) = absent {
                    visit(*filler, piece);
                }
                Ok(())
            }
        }
    }

    /// Resolves pieces that have just moved to this view, and so have axes from [`INPUT_AXES`] on.
    fn resolve_moved(&self, pieces: Vec<Piece>, visit: &mut Visit) -> Result<()> {
        for mut piece in pieces {
            piece.renumber_axes(&|axis| axis - INPUT_AXES);
            self.resolve(piece, visit)?;
        }
        Ok(())
    }
}

/// Shares a piece out among the parts of a concatenation, and resolves each share.
fn resolve_concat(mut piece: Piece, parts: &[View], axis: usize, visit: &mut Visit) -> Result<()> {
    let starts = PartStarts::new(parts, axis);
    match piece.take_factor(axis) {
        Factor::Along(_, progression) => {
            let part_range = |position| starts.range(starts.part_at(position));
            for stretch in progression.split(&part_range) {
                let factor = Factor::Along(axis, stretch.progression);
                let share = piece.with_factor(stretch.output_offset, factor);
                parts[starts.part_at(stretch.cell_start)].resolve(share, visit)?;
            }
        }
        Factor::Points(points) => {
            let groups = points.partition(axis, parts.len(), &|position| {
                let part = starts.part_at(position);
                GroupPosition {
                    group: part,
                    position: position - starts.range(part).start,
                }
            });
            // The list can be long, and its elements are now in the groups.
            drop(points);
            for (part, group) in parts.iter().zip(groups) {
                if let Some(points) = group {
                    part.resolve(piece.with_factor(0, Factor::Points(points)), visit)?;
                }
            }
        }
    }
    Ok(())
}

/// Splits a piece of a spread into the elements that come from its input, and those that do not.
fn split_spread(
    mut piece: Piece,
    axis: usize,
    places: &[(u64, u64)],
) -> Result<[Option<Piece>; 2]> {
    const PRESENT: usize = 0;
    const ABSENT: usize = 1;
    let locate = |position| match places.binary_search_by_key(&position, |&(place, _)| place) {
        Ok(index) => {
            let (_, input_position) = places[index];
            GroupPosition {
                group: PRESENT,
                position: input_position,
            }
        }
        Err(_) => GroupPosition {
            group: ABSENT,
            position: 0,
        },
    };
    let points = piece.take_factor(axis).into_points()?;
    let mut groups = points.partition(axis, 2, &locate);
    let mut piece_of = |group: usize| {
        let points = groups[group].take()?;
        Some(piece.with_factor(0, Factor::Points(points)))
    };
    Ok([piece_of(PRESENT), piece_of(ABSENT)])
}
