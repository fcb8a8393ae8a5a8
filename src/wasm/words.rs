//! Tasks and parts as flat numbers, which cost little to hand to JavaScript and on to a worker.
//!
//! A task is `cover, touches all, rank, shape...` followed by its parts. A part is `length in words,
//! slot, cover, elements selected, elements in the chunk` followed by what only this file reads.

use super::values::{lengths, pair};
use crate::index::{Offsets, product};
use crate::plan::{ChunkProjection, Cover, Task};
use crate::prelude::*;
use js_sys::Float64Array;
use wasm_bindgen::JsValue;

pub fn put_list(words: &mut Vec<f64>, list: &[u64]) {
    words.push(list.len() as f64);
    words.extend(list.iter().map(|&number| number as f64));
}

pub fn take_list(words: &mut &[f64]) -> Vec<u64> {
    let list = lengths(&words[1..][..words[0] as usize]);
    *words = &words[1 + list.len()..];
    list
}

/// `[key, words]`.
pub fn from_task(task: &Task) -> JsValue {
    let mut words = vec![(task.cover as u8).into(), task.touches_all.into()];
    put_list(&mut words, &task.shape);
    task.parts
        .iter()
        .for_each(|part| put_part(&mut words, part));
    pair(task.key.as_str(), Float64Array::from(&words[..]))
}

pub fn put_part(words: &mut Vec<f64>, part: &ChunkProjection) {
    let start = words.len();
    words.extend(
        [
            0,
            part.slot,
            part.cover as u64,
            part.count(),
            product(&part.shape),
        ]
        .map(|number| number as f64),
    );
    put_list(words, &part.shape);
    part.source
        .iter()
        .chain(&part.target)
        .for_each(|offsets| put_offsets(words, offsets));
    words[start] = (words.len() - start) as f64;
}

pub fn put_offsets(words: &mut Vec<f64>, offsets: &Offsets) {
    match offsets {
        Offsets::Stride { start, step, count } => {
            words.extend([-1.0, *start as f64, *step as f64, *count as f64])
        }
        Offsets::List(list) => put_list(words, list),
    }
}

pub fn to_offsets(mut words: &[f64]) -> Vec<Offsets> {
    let mut all = Vec::new();
    while !words.is_empty() {
        all.push(match *words {
            [-1.0, start, step, count, ref after @ ..] => {
                words = after;
                Offsets::Stride {
                    start: start as u64,
                    step: step as i64,
                    count: count as u64,
                }
            }
            _ => Offsets::List(take_list(&mut words)),
        });
    }
    all
}

pub fn to_part(words: &[f64]) -> ChunkProjection {
    let mut rest = &words[5..];
    let (shape, mut source) = (take_list(&mut rest), to_offsets(rest));
    let (target, cover) = (
        source.split_off(source.len() / 2),
        [Cover::Partial, Cover::InBounds, Cover::Whole][words[2] as usize],
    );
    ChunkProjection {
        slot: words[1] as u64,
        shape,
        source,
        target,
        cover,
    }
}
