//! Pushes a piece of a view down to the arrays beneath it.

use super::{
    Choice, Factor, Op, Piece, Points, Progression, View, kept, part_at, reshape, starts, tiled,
    with_axes,
};
use crate::index::{Offsets, strides};
use crate::prelude::*;
use alloc::collections::BTreeMap;

/// While a piece moves down a level, the axes beneath are numbered from here.
pub(super) const BENEATH: usize = 1 << 16;

/// Takes a piece, and the id of the array or filler that it is of.
type Visit<'a> = dyn FnMut(u64, Piece) + 'a;

impl View {
    /// Visits selections that between them fill the view's C-order result, each element once.
    pub fn pieces(&self, visit: &mut Visit) -> Result<()> {
        if self.shape.contains(&0) {
            return Ok(());
        }
        let whole = |(axis, (&count, aim))| {
            Factor::Along(
                axis,
                Progression {
                    start: 0,
                    step: 1,
                    count,
                    aim,
                },
            )
        };
        let factors = self
            .shape
            .iter()
            .zip(strides(&self.shape))
            .enumerate()
            .map(whole)
            .collect();
        self.resolve(
            Piece {
                factors,
                ..Piece::default()
            },
            visit,
        )
    }

    fn resolve(&self, mut piece: Piece, visit: &mut Visit) -> Result<()> {
        let mut descend = |of: &View, pieces: Vec<Piece>| {
            pieces.into_iter().try_for_each(|mut piece| {
                piece.rename(&|axis| axis - BENEATH);
                of.resolve(piece, visit)
            })
        };
        match &self.op {
            Op::Array { id, .. } => piece.arrange().map(|piece| visit(*id, piece)),
            Op::Select(of, choices) => descend(of, vec![select(piece, choices)?]),
            Op::Reshape(of) => descend(of, reshape::resolve(piece, &self.shape, &of.shape)?),
            Op::Tiled { of, axis, tiling } => {
                descend(of, tiled::resolve(piece, *axis, &of.shape, tiling)?)
            }
            Op::Transpose(of, order) => {
                piece.rename(&|axis| order[axis]);
                of.resolve(piece, visit)
            }
            Op::Concat { parts, axis } => {
                let (starts, factor) = (starts(parts, *axis), piece.take_one(*axis));
                let Factor::Along(_, walk) = factor else {
                    let locate = |at| (part_at(&starts, at), at - starts[part_at(&starts, at)]);
                    return sort(factor, *axis, &locate)?.try_for_each(|(part, factor)| {
                        parts[part].resolve(piece.with(0, [factor]), visit)
                    });
                };
                let part = |at| (starts[part_at(&starts, at)], &parts[part_at(&starts, at)]);
                walk.cut(|at| part(at).0..part(at).0 + part(at).1.shape[*axis])
                    .try_for_each(|(start, offset, walk)| {
                        part(start)
                            .1
                            .resolve(piece.with(offset, [Factor::Along(*axis, walk)]), visit)
                    })
            }
            Op::Spread {
                of,
                axis,
                places,
                filler,
            } => {
                let locate = |at| {
                    places
                        .binary_search_by_key(&at, |place| place.0)
                        .map_or((1, 0), |n| (0, places[n].1))
                };
                sort(piece.take_one(*axis), *axis, &locate)?.try_for_each(|(is_hole, factor)| {
                    match is_hole {
                        0 => of.resolve(piece.with(0, [factor]), visit),
                        _ => {
                            visit(*filler, piece.with(0, [factor]));
                            Ok(())
                        }
                    }
                })
            }
        }
    }
}

/// Deals a factor's elements into heaps. `locate` gives the heap and the new position for one on `axis`.
fn sort(
    factor: Factor,
    axis: usize,
    locate: &dyn Fn(u64) -> (usize, u64),
) -> Result<impl Iterator<Item = (usize, Factor)> + use<>> {
    let (points, mut heaps) = (factor.into_points()?, BTreeMap::new());
    let column = points
        .column(axis)
        .expect("the factor was found by this axis");
    for (point, aim) in points.iter() {
        let (heap, position) = locate(point[column]);
        let empty = || Points {
            axes: points.axes.clone(),
            coordinates: Vec::new(),
            aims: Vec::new(),
        };
        let heap = heaps.entry(heap).or_insert_with(empty);
        heap.coordinates.extend(
            point
                .iter()
                .enumerate()
                .map(|(at, &old)| if at == column { position } else { old }),
        );
        heap.aims.push(aim);
    }
    Ok(heaps
        .into_iter()
        .map(|(heap, points)| (heap, Factor::Points(points))))
}

fn select(mut piece: Piece, choices: &[Choice]) -> Result<Piece> {
    for (axis, (choice, first)) in kept(choices).enumerate() {
        let factor = match (piece.take_one(axis), choice) {
            (Factor::Along(_, walk), &Choice::Range { start, step: 0 }) => {
                piece.repeats.push(Offsets::Stride {
                    start: 0,
                    step: walk.aim as i64,
                    count: walk.count,
                });
                Factor::Along(BENEATH + first, Progression::single(start))
            }
            (Factor::Along(_, walk), &Choice::Range { start, step }) => {
                let start = start.wrapping_add_signed(step * walk.start as i64);
                let step = if walk.count > 1 { step * walk.step } else { 1 };
                Factor::Along(
                    BENEATH + first,
                    Progression {
                        start,
                        step,
                        ..walk
                    },
                )
            }
            (factor, _) => {
                let axes: Vec<usize> = (BENEATH + first..).take(choice.rank()).collect();
                Factor::Points(
                    factor
                        .into_points()?
                        .expand(axis, &axes, &mut |at, out| choice.locate(at, out))?,
                )
            }
        };
        piece.factors.push(factor);
    }
    for (choice, axis) in with_axes(choices) {
        if let &Choice::Index(index) = choice {
            piece
                .factors
                .push(Factor::Along(BENEATH + axis, Progression::single(index)));
        }
    }
    Ok(piece)
}
