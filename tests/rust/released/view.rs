//! The module `view`, as released in 0.1.0.

use std::fmt::Debug;
use std::ops::Range;
use std::rc::Rc;

use zarr_wasm::Result;
use zarr_wasm::index::Offsets;
use zarr_wasm::view::{Choice, Factor, Grain, Listed, Op, Piece, Points, Progression, Tile, View};

use super::{any, yields};

fn factor() {
    all_variants! { Factor {
        Along(usize, Progression),
        Points(Points),
    }}
    implements!(Factor: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&Factor) -> &[usize] = Factor::axes;
    let _: fn(&Factor) -> Offsets = Factor::aims;
}

fn piece() {
    all_fields! { Piece {
        origin: u64,
        factors: Vec<Factor>,
        repeats: Vec<Offsets>,
    }}
    implements!(Piece: Send, Sync, Debug, Clone, Default, PartialEq);
}

fn points() {
    all_fields! { Points {
        axes: Vec<usize>,
        coordinates: Vec<u64>,
        aims: Vec<u64>,
    }}
    implements!(Points: Send, Sync, Debug, Clone, PartialEq);
}

fn progression() {
    all_fields! { Progression {
        start: u64,
        step: i64,
        count: u64,
        aim: u64,
    }}
    implements!(Progression: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(u64) -> Progression = Progression::single;
    let _: fn(&Progression, u64) -> u64 = Progression::at;
}

fn grain() {
    all_fields! { Grain {
        lengths: Vec<u64>,
        phase: Vec<u64>,
    }}
    implements!(Grain: Send, Sync, Debug, Clone, PartialEq);
}

fn tile() {
    all_fields! { Tile {
        bounds: Vec<Range<u64>>,
        shares_chunk: bool,
    }}
    implements!(Tile: Send, Sync, Debug, Clone, PartialEq);
}

fn view() {
    all_fields! { View {
        shape: Vec<u64>,
        op: Op,
    }}
    implements!(View: Send);
    let _: fn(&View, &mut dyn FnMut(u64, Piece)) -> Result<()> = View::pieces;
    yields::<Tile>(View::tiles(any::<Rc<View>>(), any::<u64>()));
    let _: fn(&View) -> Grain = View::grain;
}

fn op() {
    all_variants! { Op {
        Array { id: u64, chunks: Vec<u64> },
        Select(Box<View>, Vec<Choice>),
        Transpose(Box<View>, Vec<usize>),
        Reshape(Box<View>),
        Concat { parts: Vec<View>, axis: usize },
        Tiled { of: Box<View>, axis: usize, tiling: Grain },
        Spread { of: Box<View>, axis: usize, places: Vec<(u64, u64)>, filler: u64 },
    }}
    implements!(Op: Send);
}

fn choice() {
    all_variants! { Choice {
        Index(u64),
        Range { start: u64, step: i64 },
        Points(Listed),
    }}
    implements!(Choice: Send);
    let _: fn(usize, Vec<u64>) -> Choice = Choice::points;
}

fn listed() {
    implements!(Listed: Send);
}
