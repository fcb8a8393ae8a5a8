//! Reads a view from its packed words. `js/core/packed-view.ts` writes them, and describes their
//! layout.

use super::packed::{take_list, take_word};
use crate::prelude::*;
use crate::view::{Choice, Grain, Op, View};

const ARRAY: u8 = 0;
const SELECT: u8 = 1;
const TRANSPOSE: u8 = 2;
const RESHAPE: u8 = 3;
const CONCAT: u8 = 4;
const TILED: u8 = 5;
const SPREAD: u8 = 6;

/// A choice starts with one of these, or else with the rank of its points.
const INDEX: i64 = -1;
const RANGE: i64 = 0;

/// The most parts that one node joins.
const MAX_CONCAT_PARTS: usize = 32;

fn take_choice(words: &mut &[f64]) -> Choice {
    match take_word(words) as i64 {
        INDEX => Choice::Index(take_word(words) as u64),
        RANGE => Choice::Range {
            start: take_word(words) as u64,
            step: take_word(words) as i64,
        },
        rank => Choice::points(rank as usize, take_list(words)),
    }
}

fn take_child(words: &mut &[f64]) -> Box<View> {
    Box::new(take_view(words))
}

/// Reads the parts of a concatenation. Finding a position takes time in proportion to the number of
/// parts, so a long concatenation is built as a tree of short ones.
fn take_concat(words: &mut &[f64], part_count: usize, axis: usize) -> Op {
    let group_size = part_count.div_ceil(MAX_CONCAT_PARTS);
    let mut parts = Vec::new();
    let mut parts_left = part_count;
    while parts_left > 0 {
        let count = group_size.min(parts_left);
        parts_left -= count;
        parts.push(match count {
            1 => take_view(words),
            _ => concat_view(take_concat(words, count, axis)),
        });
    }
    Op::Concat { parts, axis }
}

fn concat_view(op: Op) -> View {
    let Op::Concat { parts, axis } = &op else {
        unreachable!("`take_concat` gives a concatenation")
    };
    let mut shape = parts[0].shape.clone();
    shape[*axis] = parts.iter().map(|part| part.shape[*axis]).sum();
    View { shape, op }
}

/// Removes a view and all of its inputs from the front of `words`.
pub fn take_view(words: &mut &[f64]) -> View {
    let kind = take_word(words) as u8;
    let shape = take_list(words);
    // A source's id, a number of choices or an axis, depending on the kind.
    let argument = take_word(words) as usize;
    let op = match kind {
        ARRAY => Op::Array {
            id: argument as u64,
            chunks: take_list(words),
        },
        SELECT => Op::Select(
            take_child(words),
            (0..argument).map(|_| take_choice(words)).collect(),
        ),
        TRANSPOSE => {
            let child = take_child(words);
            Op::Transpose(
                child,
                take_list(words)
                    .into_iter()
                    .map(|axis| axis as usize)
                    .collect(),
            )
        }
        RESHAPE => Op::Reshape(take_child(words)),
        CONCAT => {
            let part_count = take_word(words) as usize;
            take_concat(words, part_count, argument)
        }
        TILED => Op::Tiled {
            axis: argument,
            of: take_child(words),
            tiling: Grain {
                lengths: take_list(words),
                phase: take_list(words),
            },
        },
        SPREAD => {
            let of = take_child(words);
            let filler = take_word(words) as u64;
            let pairs = take_list(words);
            let places = pairs
                .as_chunks()
                .0
                .iter()
                .map(|&[here, beneath]| (here, beneath));
            Op::Spread {
                axis: argument,
                of,
                filler,
                places: places.collect(),
            }
        }
        _ => panic!("there is no kind of view {kind}"),
    };
    View { shape, op }
}
