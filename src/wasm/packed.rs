//! The packed form of the data that crosses to or from JavaScript once for each chunk.
//!
//! The data is a flat list of `f64` numbers, called *words*, which is cheap to hand to JavaScript
//! and on to a worker. `js/core/packed.ts` reads these layouts too, so the two files must change
//! together.
//!
//! | What           | Words                                                                      |
//! | -------------- | -------------------------------------------------------------------------- |
//! | A list         | Its length, then its items                                                 |
//! | Ranges         | `start, end` for each                                                      |
//! | Runs           | `start, length, count, step` for each                                      |
//! | A projection   | `word count, slot, cover, selected count, chunk's count, start`, then more |
//! | An object plan | `word count, cover, touches all`, its shape as a list, its projections     |
//! | A summary      | `is scalar, object count, may cover edge`, then its shape as a list        |
//! | A selection    | `is index, start, stop, step` for each axis, with NaN for what is absent   |
//! | A piece        | `source id`, then more                                                     |
//!
//! A projection's `start` is the position of its first element in the chunk. It is -1 if the
//! selected elements do not lie side by side and in order.

use super::boundary::to_lengths;
use crate::index::{Offsets, Run, Selector, product};
use crate::plan::{ChunkProjection, Cover, Task};
use crate::prelude::*;
use crate::view::{Factor, Piece};
use core::ops::Range;

/// Marks evenly spaced offsets. It takes the place of a list's length, and is followed by
/// `start, step, count`.
const STRIDE_MARKER: f64 = -1.0;
const PROJECTION_HEADER_WORDS: usize = 6;

/// Removes the first word and returns it.
pub fn take_word(words: &mut &[f64]) -> f64 {
    *words.split_off_first().expect("the words are complete")
}

/// Appends the length of `list` and then its items.
pub fn push_list(words: &mut Vec<f64>, list: &[u64]) {
    words.push(list.len() as f64);
    words.extend(list.iter().map(|&number| number as f64));
}

/// Removes a list that [`push_list`] wrote from the front of `words`.
pub fn take_list(words: &mut &[f64]) -> Vec<u64> {
    let length = take_word(words) as usize;
    to_lengths(words.split_off(..length).expect("the list is complete"))
}

/// Packs ranges as a start and an end for each.
pub fn pack_ranges(ranges: &mut dyn Iterator<Item = Range<u64>>) -> Vec<f64> {
    let mut words = Vec::new();
    for range in ranges {
        words.extend([range.start as f64, range.end as f64]);
    }
    words
}

/// Reads the ranges that [`pack_ranges`] wrote.
pub fn unpack_ranges(words: &[f64]) -> Vec<Range<u64>> {
    words
        .as_chunks()
        .0
        .iter()
        .map(|&[start, end]| start as u64..end as u64)
        .collect()
}

/// Appends the four words of a run.
pub fn push_run(words: &mut Vec<f64>, run: Run) {
    words.extend([
        run.start as f64,
        run.length as f64,
        run.count as f64,
        run.step as f64,
    ]);
}

/// Appends the offsets of one axis, as a list or as four words for a stride.
pub fn push_offsets(words: &mut Vec<f64>, offsets: &Offsets) {
    match *offsets {
        Offsets::Stride { start, step, count } => {
            words.extend([STRIDE_MARKER, start as f64, step as f64, count as f64]);
        }
        Offsets::List(ref list) => push_list(words, list),
    }
}

/// Reads offsets until the words end.
pub fn unpack_offsets(mut words: &[f64]) -> Vec<Offsets> {
    let mut all = Vec::new();
    while !words.is_empty() {
        if let [STRIDE_MARKER, start, step, count, ref rest @ ..] = *words {
            all.push(Offsets::Stride {
                start: start as u64,
                step: step as i64,
                count: count as u64,
            });
            words = rest;
        } else {
            all.push(Offsets::List(take_list(&mut words)));
        }
    }
    all
}

/// Appends a projection: its header, the chunk's shape, the source offsets and the target offsets.
pub fn push_projection(words: &mut Vec<f64>, projection: &ChunkProjection) {
    let start = words.len();
    let header: [u64; PROJECTION_HEADER_WORDS - 1] = [
        0,
        projection.slot,
        projection.cover as u64,
        projection.count(),
        product(&projection.shape),
    ];
    words.extend(header.map(|number| number as f64));
    let contiguous = projection.contiguous();
    words.push(contiguous.map_or(-1.0, |range| range.start as f64));
    push_list(words, &projection.shape);
    for offsets in projection.source.iter().chain(&projection.target) {
        push_offsets(words, offsets);
    }
    words[start] = (words.len() - start) as f64;
}

/// Reads the projection that [`push_projection`] wrote. `words` must hold nothing else.
pub fn unpack_projection(words: &[f64]) -> ChunkProjection {
    let (header, mut rest) = words.split_at(PROJECTION_HEADER_WORDS);
    let shape = take_list(&mut rest);
    let mut source = unpack_offsets(rest);
    let target = source.split_off(source.len() / 2);
    let cover = [Cover::Partial, Cover::InBounds, Cover::Whole][header[2] as usize];
    ChunkProjection {
        slot: header[1] as u64,
        shape,
        source,
        target,
        cover,
    }
}

/// Appends the plan of one stored object, which is all of `task` except its key.
pub fn push_object_plan(words: &mut Vec<f64>, task: &Task) {
    let start = words.len();
    words.extend([0.0, (task.cover as u8).into(), task.touches_all.into()]);
    push_list(words, &task.shape);
    for projection in &task.parts {
        push_projection(words, projection);
    }
    words[start] = (words.len() - start) as f64;
}

/// Packs a piece of a view: the id of its source, the number of its factors, the factors, and its
/// output offsets.
///
/// An evenly spaced factor is `0, start, step, count`. A factor of points is their rank, followed
/// by a list of their coordinates.
pub fn pack_piece(source_id: u64, piece: Piece) -> Vec<f64> {
    let mut words = vec![source_id as f64, piece.factors.len() as f64];
    for factor in &piece.factors {
        match factor {
            Factor::Along(_, walk) => {
                words.extend([0.0, walk.start as f64, walk.step as f64, walk.count as f64]);
            }
            Factor::Points(points) => {
                words.push(points.axes.len() as f64);
                push_list(&mut words, &points.coordinates);
            }
        }
    }
    for factor in &piece.factors {
        push_offsets(&mut words, &factor.aims());
    }
    for repeat in &piece.repeats {
        push_offsets(&mut words, repeat);
    }
    push_offsets(
        &mut words,
        &Offsets::Stride {
            start: piece.origin,
            step: 0,
            count: 1,
        },
    );
    words
}

/// Removes one factor of a packed piece, and returns the selector for the same elements.
fn take_factor(words: &mut &[f64]) -> Selector {
    let rank = take_word(words) as usize;
    if rank > 0 {
        let coordinates = take_list(words)
            .into_iter()
            .map(|index| index as i64)
            .collect();
        return Selector::Points { rank, coordinates };
    }
    let start = take_word(words) as i64;
    let step = take_word(words) as i64;
    let stop = start + step * take_word(words) as i64;
    // A negative stop would count from the end.
    Selector::Slice {
        start: Some(start),
        stop: (stop >= 0).then_some(stop),
        step: Some(step),
    }
}

/// Reads a packed piece. Returns what it selects from its source, and where those elements go in
/// the view's result.
pub fn unpack_piece(words: &[f64]) -> (Vec<Selector>, Vec<Offsets>) {
    let mut rest = &words[1..];
    let factor_count = take_word(&mut rest) as usize;
    let selectors = (0..factor_count).map(|_| take_factor(&mut rest)).collect();
    (selectors, unpack_offsets(rest))
}
