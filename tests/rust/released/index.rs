//! The module `index`, as released in 0.1.0.

use std::fmt::Debug;
use std::ops::Range;

use zarr_wasm::dtype::DataType;
use zarr_wasm::index::{
    Cell, Edges, Elements, Grid, Group, Offsets, Pick, Run, Selection, Selector,
};
use zarr_wasm::{Buffer, Result, index};

use super::{any, yields};

fn elements() {
    all_fields! { Elements {
        size: usize,
        variable: bool,
    }}
    implements!(Elements: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(&DataType) -> Elements = Elements::of;
    let _: fn(&[u8], usize) -> &[u8] = Elements::content;
    let _: fn(usize, usize) -> [u8; 8] = Elements::handle;
    let _: fn(Elements, &[u8], usize, &mut Buffer) -> Result<()> = Elements::fill;
    let _: fn(Elements, &[u8], usize, &[u8]) -> bool = Elements::all_equal;
    let _: fn(Elements, &[u8], &[u8], usize) -> bool = Elements::equal;
    let _: fn(Elements, &[u8], &[Offsets], &mut Buffer) -> Result<()> = Elements::gather;
    let _: fn(Elements, &[u8], &[Offsets], &mut Buffer) -> Result<()> = Elements::scatter;
}

fn cell() {
    all_fields! { Cell {
        index: u64,
        start: u64,
        length: u64,
    }}
    implements!(Cell: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(&Cell) -> u64 = Cell::end;
}

fn edges() {
    implements!(Edges: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(u64) -> Edges = Edges::regular;
    let _: fn(&[(u64, u64)]) -> Edges = Edges::from_runs;
    let _: fn(&Edges, u64) -> Cell = Edges::locate;
    let _: fn(&Edges, u64) -> Cell = Edges::cell;
    let _: fn(&Edges, u64) -> u64 = Edges::count;
    yields::<u64>(Edges::lengths(any::<&Edges>()));
    let _: fn(&Edges) -> Option<u64> = Edges::uniform;
}

fn grid() {
    all_fields! { Grid {
        axes: Vec<Edges>,
        regular: bool,
    }}
    implements!(Grid: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&[u64]) -> Grid = Grid::regular;
    let _: fn(&Grid) -> Vec<u64> = Grid::largest;
}

fn offsets() {
    all_variants! { Offsets {
        Stride { start: u64, step: i64, count: u64 },
        List(Vec<u64>),
    }}
    implements!(Offsets: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&Offsets) -> u64 = Offsets::count;
    let _: fn(&Offsets, &Offsets) -> Offsets = Offsets::through;
    let _: fn(&[u64], &[u64], &[u64]) -> Vec<Offsets> = Offsets::of_box;
}

fn run() {
    all_fields! { Run {
        start: u64,
        length: u64,
        count: u64,
        step: i64,
    }}
    implements!(Run: Send, Sync, Debug, Clone, Copy, PartialEq);
}

fn group() {
    all_fields! { Group {
        axes: Range<usize>,
        pick: Pick,
        dropped: bool,
    }}
    implements!(Group: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&Group) -> u64 = Group::count;
}

fn pick() {
    all_variants! { Pick {
        Range { start: u64, step: i64, count: u64 },
        Points(Vec<u64>),
    }}
    implements!(Pick: Send, Sync, Debug, Clone, PartialEq);
}

fn selection() {
    all_fields! { Selection {
        of: Vec<u64>,
        groups: Vec<Group>,
        scalar: bool,
    }}
    implements!(Selection: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&[u64], Vec<Selector>) -> Result<Selection> = Selection::new;
    let _: fn(&[u64], &[Option<String>], Vec<(String, Selector)>) -> Result<Selection> =
        Selection::by_name;
    let _: fn(&Selection) -> Vec<u64> = Selection::shape;
    let _: fn(&Selection, &[u64]) -> bool = Selection::fits;
}

fn selector() {
    all_variants! { Selector {
        Index(i64),
        Slice { start: Option<i64>, stop: Option<i64>, step: Option<i64> },
        Ellipsis,
        List(Vec<i64>),
        Mask { shape: Vec<u64>, chosen: Vec<u64> },
        Points { rank: usize, coordinates: Vec<i64> },
    }}
    implements!(Selector: Send, Sync, Debug, Clone, PartialEq);
    let _: Selector = const { Selector::ALL };
}

fn index_functions() {
    let _: fn(&[Offsets], &mut dyn FnMut(Run)) = index::for_each_run;
    let _: fn(&[u64]) -> u64 = index::product;
    let _: fn(&[u64]) -> Vec<u64> = index::strides;
    let _: fn(&[u64], &[usize]) -> Vec<u64> = index::permute;
    let _: fn(&[u64], &[usize]) -> Vec<u64> = index::unpermute;
    let _: fn(u64, &[u64], &mut [u64]) = index::unravel;
    let _: fn(&[u64]) -> String = index::show;
}
