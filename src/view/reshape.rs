//! Pieces through a reshape. Evenly spaced elements stay so wherever they can, as a few boxes.

use super::resolve::BENEATH;
use super::{Factor, Piece, Points, Progression};
use crate::index::{permute, product, strides, unravel};
use crate::prelude::*;

/// With fewer elements than this to a piece, listing them one by one is cheaper.
pub(super) const LEAST_PIECE: u64 = 128;
/// The name of the axis that a segment has between being flattened and being unflattened.
const FLAT: usize = 2 * BENEATH;

/// The smallest sets of axes, above and beneath, that hold the same elements. Axes of length 1 are in none.
pub(super) fn segments(above: &[u64], beneath: &[u64]) -> Vec<[Vec<usize>; 2]> {
    let shapes = [above, beneath];
    let mut rest = shapes.map(|shape| (0..shape.len()).filter(move |&axis| shape[axis] != 1));
    let (mut all, mut segment) = (Vec::new(), [Vec::new(), Vec::new()]);
    loop {
        let sizes = [0, 1].map(|side| product(&permute(shapes[side], &segment[side])));
        if sizes[0] == sizes[1] && sizes[0] > 1 {
            all.push(core::mem::take(&mut segment));
            continue;
        }
        let side = usize::from(sizes[1] < sizes[0]);
        let Some(axis) = rest[side].next() else {
            return all;
        };
        segment[side].push(axis);
    }
}

pub(super) fn resolve(mut piece: Piece, above: &[u64], beneath: &[u64]) -> Result<Vec<Piece>> {
    for axis in (0..above.len()).filter(|&axis| above[axis] == 1) {
        let factor = piece.take_one(axis);
        match factor.axes().len() {
            1 => piece.repeats.push(factor.aims()),
            _ => piece
                .factors
                .push(Factor::Points(factor.into_points()?.expand(
                    axis,
                    &[],
                    &mut |_, _| {},
                )?)),
        }
    }
    let singles = (0..beneath.len()).filter(|&axis| beneath[axis] == 1);
    piece
        .factors
        .extend(singles.map(|axis| Factor::Along(BENEATH + axis, Progression::single(0))));

    let mut pieces = vec![piece];
    for [upper, lower] in segments(above, beneath) {
        let (lengths, axes) = (
            permute(beneath, &lower),
            lower.iter().map(|axis| BENEATH + axis).collect::<Vec<_>>(),
        );
        for mut piece in core::mem::take(&mut pieces) {
            for (offset, factor) in flatten(piece.take(&upper), &upper, &permute(above, &upper))? {
                let boxes = if let Factor::Along(_, walk) = factor {
                    unflatten(walk, &lengths)
                } else {
                    None
                };
                let Some(boxes) = boxes else {
                    let points = factor
                        .into_points()?
                        .expand(FLAT, &axes, &mut |at, out| push(at, &lengths, out))?;
                    pieces.push(piece.with(offset, [Factor::Points(points)]));
                    continue;
                };
                pieces.extend(boxes.into_iter().map(|(further, walks)| {
                    piece.with(
                        offset + further,
                        axes.iter()
                            .zip(walks)
                            .map(|(&axis, walk)| Factor::Along(axis, walk)),
                    )
                }));
            }
        }
    }
    Ok(pieces)
}

/// Appends the coordinates of the `flat`th element of `lengths`.
pub(super) fn push(flat: u64, lengths: &[u64], point: &mut Vec<u64>) {
    let start = point.len();
    point.resize(start + lengths.len(), 0);
    unravel(flat, lengths, &mut point[start..]);
}

/// Factors on `axes` as factors on [`FLAT`], each with how far into the result it begins.
fn flatten(factors: Vec<Factor>, axes: &[usize], lengths: &[u64]) -> Result<Vec<(u64, Factor)>> {
    let strides = strides(lengths);
    let along = |axis: &usize| {
        factors.iter().find_map(|factor| {
            if let Factor::Along(own, walk) = factor {
                (own == axis).then_some(*walk)
            } else {
                None
            }
        })
    };
    if let Some(walks) = axes.iter().map(along).collect::<Option<Vec<_>>>() {
        let mut inner = Progression::single(
            walks
                .iter()
                .zip(&strides)
                .map(|(walk, stride)| walk.start * stride)
                .sum(),
        );
        let mut outer = Vec::new();
        for (walk, &stride) in walks
            .iter()
            .zip(&strides)
            .rev()
            .filter(|(walk, _)| walk.count > 1)
        {
            let step = walk.step * stride as i64;
            if inner.count == 1 {
                inner = Progression {
                    start: inner.start,
                    step,
                    ..*walk
                };
            } else if step == inner.step * inner.count as i64 && walk.aim == inner.aim * inner.count
            {
                inner.count *= walk.count;
            } else {
                outer.push(Progression { step, ..*walk });
            }
        }
        if outer.is_empty() || inner.count >= LEAST_PIECE {
            let rows = outer.iter().fold(vec![(0, inner.start)], |rows, walk| {
                let from = |(offset, start): (u64, u64)| {
                    (0..walk.count).map(move |index| {
                        (
                            offset + index * walk.aim,
                            Progression { start, ..*walk }.at(index),
                        )
                    })
                };
                rows.into_iter().flat_map(from).collect()
            });
            let row =
                |(offset, start)| (offset, Factor::Along(FLAT, Progression { start, ..inner }));
            return Ok(rows.into_iter().map(row).collect());
        }
    }
    let points = Points::product(factors)?;
    let columns: Vec<usize> = axes
        .iter()
        .filter_map(|&axis| points.column(axis))
        .collect();
    let others: Vec<usize> = (0..points.axes.len())
        .filter(|column| !columns.contains(column))
        .collect();
    let names = others
        .iter()
        .map(|&column| points.axes[column])
        .chain([FLAT])
        .collect();
    let flat = points.map(names, &mut |point, out| {
        out.extend(others.iter().map(|&column| point[column]));
        out.push(
            columns
                .iter()
                .zip(&strides)
                .map(|(&column, stride)| point[column] * stride)
                .sum(),
        );
    });
    Ok(vec![(0, Factor::Points(flat?))])
}

/// Flat positions as boxes in `lengths`, each with how far into the result it begins. `None` if the
/// boxes would be too many.
pub(super) fn unflatten(
    walk: Progression,
    lengths: &[u64],
) -> Option<Vec<(u64, Vec<Progression>)>> {
    let [_, inner @ ..] = lengths else {
        return Some(vec![(0, Vec::new())]);
    };
    if inner.is_empty() {
        return Some(vec![(0, vec![walk])]);
    }
    let (row, step, mut boxes) = (product(inner), walk.step.unsigned_abs(), Vec::new());
    let mut add = |offset: u64, rows: Progression, within: Progression| {
        let found = unflatten(within, inner)?.into_iter();
        boxes.extend(
            found.map(|(further, walks)| (offset + further, [&[rows][..], &walks].concat())),
        );
        Some(())
    };
    let row_of = |at: u64| at / row * row..(at / row + 1) * row;
    if step % row == 0 {
        let rows = Progression {
            start: walk.start / row,
            step: walk.step / row as i64,
            ..walk
        };
        add(0, rows, Progression::single(walk.start % row))?;
    } else if row % step == 0 {
        // A first row that may be partial, whole rows that are all alike, and a last row.
        let (per_row, mut done) = (row / step, 0);
        while done < walk.count {
            let (at, count) = (
                walk.at(done),
                walk.within(&row_of(walk.at(done))).end - done,
            );
            let alike = if count == per_row {
                (walk.count - done) / per_row
            } else {
                1
            };
            let rows = Progression {
                start: at / row,
                step: walk.step.signum(),
                count: alike,
                aim: walk.aim * count,
            };
            add(
                done * walk.aim,
                rows,
                Progression {
                    start: at % row,
                    count,
                    ..walk
                },
            )?;
            done += alike * count;
        }
    } else if row / step >= LEAST_PIECE {
        walk.cut(row_of).try_for_each(|(start, offset, walk)| {
            add(offset, Progression::single(start / row), walk)
        })?;
    } else {
        return None;
    }
    Some(boxes)
}
