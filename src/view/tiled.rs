//! Several axes as one that runs through them tile by tile: the tiles in C order, and each in C order.

use super::reshape::{LEAST_PIECE, push, unflatten};
use super::resolve::BENEATH;
use super::{Factor, Grain, Piece, Progression};
use crate::index::product;
use crate::prelude::*;
use core::ops::Range;

/// One tile. Those at the edges are cut short.
pub(super) struct Found {
    pub positions: Range<u64>,
    origin: Vec<u64>,
    shape: Vec<u64>,
}

pub(super) fn find(position: u64, lengths: &[u64], tiling: &Grain) -> Found {
    let (mut rest, mut origin, mut shape) = (position, Vec::new(), Vec::new());
    for (axis, &length) in lengths.iter().enumerate() {
        let (edge, phase, layer) = (
            tiling.lengths[axis],
            tiling.phase[axis],
            product(&shape) * product(&lengths[axis + 1..]),
        );
        let index = (rest / layer + phase) / edge;
        origin.push((index * edge).saturating_sub(phase));
        shape.push(((index + 1) * edge - phase).min(length) - origin[axis]);
        rest -= origin[axis] * layer;
    }
    Found {
        positions: position - rest..position - rest + product(&shape),
        origin,
        shape,
    }
}

pub(super) fn resolve(
    mut piece: Piece,
    axis: usize,
    beneath: &[u64],
    tiling: &Grain,
) -> Result<Vec<Piece>> {
    let tile = &tiling.lengths;
    let lengths = &beneath[axis..][..tile.len()];
    piece.rename(&|own| {
        BENEATH
            + if own > axis {
                own + tile.len() - 1
            } else {
                own
            }
    });
    let (factor, axes) = (
        piece.take_one(BENEATH + axis),
        (BENEATH + axis..).take(tile.len()).collect::<Vec<_>>(),
    );
    let as_boxes = |walk: Progression| {
        let mut pieces = Vec::new();
        for (start, offset, walk) in walk.cut(|at| find(at, lengths, tiling).positions) {
            let Found { origin, shape, .. } = find(start, lengths, tiling);
            for (further, walks) in unflatten(walk, &shape)? {
                let moved = walks.iter().zip(&origin).map(|(walk, from)| Progression {
                    start: walk.start + from,
                    ..*walk
                });
                let factors = axes
                    .iter()
                    .zip(moved)
                    .map(|(&axis, walk)| Factor::Along(axis, walk));
                pieces.push(piece.with(offset + further, factors));
            }
        }
        Some(pieces)
    };
    if let Factor::Along(_, walk) = factor
        && product(tile) / walk.step.unsigned_abs() >= LEAST_PIECE
        && let Some(pieces) = as_boxes(walk)
    {
        return Ok(pieces);
    }
    let mut last = find(0, lengths, tiling);
    let points = factor
        .into_points()?
        .expand(BENEATH + axis, &axes, &mut |at, out| {
            if !last.positions.contains(&at) {
                last = find(at, lengths, tiling);
            }
            push(at - last.positions.start, &last.shape, out);
            out.iter_mut()
                .rev()
                .zip(last.origin.iter().rev())
                .for_each(|(coordinate, from)| *coordinate += from);
        })?;
    Ok(vec![piece.with(0, [Factor::Points(points)])])
}
