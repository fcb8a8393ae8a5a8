//! Views, which arrive as flat numbers; `js/view/words.ts` lays them out.

use super::words::{put_list, put_offsets, take_list};
use crate::index::Offsets;
use crate::plan::{ChunkProjection, Cover};
use crate::prelude::*;
use crate::view::{Choice, Factor, Grain, Op, Piece, Tile, View};
use alloc::rc::Rc;
use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;

fn take(words: &mut &[f64]) -> f64 {
    *words.split_off_first().expect("the words are complete")
}

fn take_choice(words: &mut &[f64]) -> Choice {
    match take(words) as i64 {
        -1 => Choice::Index(take(words) as u64),
        0 => Choice::Range {
            start: take(words) as u64,
            step: take(words) as i64,
        },
        rank => Choice::points(rank as usize, take_list(words)),
    }
}

fn take_view(words: &mut &[f64]) -> View {
    let (kind, shape, number) = (take(words) as u8, take_list(words), take(words) as usize);
    let child = |words: &mut &[f64]| Box::new(take_view(words));
    let op = match kind {
        0 => Op::Array {
            id: number as u64,
            chunks: take_list(words),
        },
        1 => Op::Select(
            child(words),
            (0..number).map(|_| take_choice(words)).collect(),
        ),
        2 => Op::Transpose(
            child(words),
            take_list(words)
                .into_iter()
                .map(|axis| axis as usize)
                .collect(),
        ),
        3 => Op::Reshape(child(words)),
        4 => Op::Concat {
            axis: number,
            parts: (0..take(words) as usize)
                .map(|_| take_view(words))
                .collect(),
        },
        5 => Op::Tiled {
            axis: number,
            of: child(words),
            tiling: Grain {
                lengths: take_list(words),
                phase: take_list(words),
            },
        },
        _ => {
            let (of, filler, pairs) = (child(words), take(words) as u64, take_list(words));
            Op::Spread {
                axis: number,
                of,
                filler,
                places: pairs
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[here, beneath]| (here, beneath))
                    .collect(),
            }
        }
    };
    View { shape, op }
}

fn numbers(words: &[f64]) -> JsValue {
    Float64Array::from(words).into()
}

/// `[id, factors, aims, part]`. A factor is `0, start, step, count`, or a rank and then coordinates.
/// `aims` is for `Tasks.aim`, and `part` stands for the whole piece where no array is read.
fn from_piece(id: u64, piece: Piece) -> Array {
    let factor = |factor: &Factor| match factor {
        Factor::Along(_, walk) => {
            numbers(&[0.0, walk.start as f64, walk.step as f64, walk.count as f64])
        }
        Factor::Points(points) => {
            let coordinates = points.coordinates.iter().map(|&at| at as f64);
            numbers(
                &[points.axes.len() as f64]
                    .into_iter()
                    .chain(coordinates)
                    .collect::<Vec<_>>(),
            )
        }
    };
    let origin = Offsets::Stride {
        start: piece.origin,
        step: 0,
        count: 1,
    };
    let target: Vec<Offsets> = piece
        .factors
        .iter()
        .map(Factor::aims)
        .chain(piece.repeats)
        .chain([origin])
        .collect();
    let (mut aims, mut part) = (Vec::new(), Vec::new());
    target
        .iter()
        .for_each(|offsets| put_offsets(&mut aims, offsets));
    let source = target
        .iter()
        .map(|aims| Offsets::Stride {
            start: 0,
            step: 0,
            count: aims.count(),
        })
        .collect();
    super::words::put_part(
        &mut part,
        &ChunkProjection {
            slot: 0,
            shape: Vec::new(),
            source,
            target,
            cover: Cover::Partial,
        },
    );
    let factors: Array = piece.factors.iter().map(factor).collect();
    Array::of4(
        &(id as f64).into(),
        &factors,
        &numbers(&aims),
        &numbers(&part),
    )
}

#[wasm_bindgen]
pub fn pieces(mut view: &[f64]) -> Result<Array> {
    let pieces = Array::new();
    take_view(&mut view).pieces(&mut |id, piece| _ = pieces.push(&from_piece(id, piece)))?;
    Ok(pieces)
}

/// The lengths of the view's grain and then its phase, each after their count.
#[wasm_bindgen]
pub fn grain(mut view: &[f64]) -> Vec<f64> {
    let (grain, mut words) = (take_view(&mut view).grain(), Vec::new());
    [grain.lengths, grain.phase]
        .iter()
        .for_each(|list| put_list(&mut words, list));
    words
}

#[wasm_bindgen]
pub struct Tiles(Box<dyn Iterator<Item = Tile>>);

#[wasm_bindgen]
impl Tiles {
    #[wasm_bindgen(constructor)]
    pub fn new(mut view: &[f64], most: f64) -> Self {
        Self(Box::new(Rc::new(take_view(&mut view)).tiles(most as u64)))
    }

    /// Whether the next tile shares a chunk, and then its start and end along each axis.
    pub fn take(&mut self) -> Option<Vec<f64>> {
        let Tile {
            bounds,
            shares_chunk,
        } = self.0.next()?;
        let bounds = bounds
            .iter()
            .flat_map(|range| [range.start as f64, range.end as f64]);
        Some([shares_chunk.into()].into_iter().chain(bounds).collect())
    }
}
