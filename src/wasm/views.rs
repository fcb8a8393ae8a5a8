//! Turns a box of a view into selections of the arrays that the view is made from.

use super::boundary::to_js;
use super::packed;
use super::packed_view::take_view;
use crate::index::for_each_run;
use crate::prelude::*;
use crate::view::{Choice, Op, Tile, View};
use alloc::rc::Rc;
use js_sys::{Array, Float64Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// The regular grid that is closest to the way in which chunks divide a view.
#[derive(Tsify, Serialize)]
pub struct ViewGrain {
    lengths: Vec<u64>,
    /// How far into its first cell the view starts.
    phase: Vec<u64>,
}

/// A view whose boxes can be resolved one after another.
///
/// A view may join thousands of arrays, so it is unpacked only once. It is kept inside a selection,
/// and each call of `pieces` changes only the box that is selected.
#[wasm_bindgen]
pub struct WasmView {
    selected: View,
}

impl WasmView {
    fn view(&self) -> &View {
        let Op::Select(view, _) = &self.selected.op else {
            unreachable!("`new` made a selection")
        };
        view
    }
}

#[wasm_bindgen]
impl WasmView {
    #[wasm_bindgen(constructor)]
    pub fn new(mut words: &[f64]) -> Self {
        let op = Op::Select(Box::new(take_view(&mut words)), Vec::new());
        Self {
            selected: View {
                shape: Vec::new(),
                op,
            },
        }
    }

    /// The packed pieces that fill the box with these packed ranges.
    #[wasm_bindgen(unchecked_return_type = "Float64Array[]")]
    pub fn pieces(&mut self, ranges: &[f64]) -> Result<Array> {
        let ranges = packed::unpack_ranges(ranges);
        self.selected.shape = ranges.iter().map(|range| range.end - range.start).collect();
        if let Op::Select(_, choices) = &mut self.selected.op {
            *choices = ranges
                .iter()
                .map(|range| Choice::Range {
                    start: range.start,
                    step: 1,
                })
                .collect();
        }
        let pieces = Array::new();
        self.selected.pieces(&mut |source_id, piece| {
            pieces.push(&Float64Array::from(
                &packed::pack_piece(source_id, piece)[..],
            ));
        })?;
        Ok(pieces)
    }

    /// Boxes of the source arrays that together hold every element of this box of the view. Each is
    /// the id of a source and its packed ranges.
    #[cfg(feature = "encode")]
    #[wasm_bindgen(unchecked_return_type = "[number, Float64Array][]")]
    pub fn reach(&self, ranges: &[f64]) -> Array {
        let boxes = Array::new();
        let bounds = packed::unpack_ranges(ranges);
        self.view().reach(&bounds, &mut |source_id, reached| {
            let words = packed::pack_ranges(&mut reached.iter().cloned());
            let id = JsValue::from(source_id as f64);
            boxes.push(&Array::of2(&id, &Float64Array::from(&words[..])));
        });
        boxes
    }

    /// The regular grid that is closest to the view's chunks.
    pub fn grain(&self) -> Ts<ViewGrain> {
        let grain = self.view().grain();
        to_js(&ViewGrain {
            lengths: grain.lengths,
            phase: grain.phase,
        })
    }
}

/// The packed runs that a piece fills in the result.
#[wasm_bindgen(js_name = pieceRuns)]
pub fn piece_runs(piece: &[f64]) -> Vec<f64> {
    let mut words = Vec::new();
    let (_, output_offsets) = packed::unpack_piece(piece);
    for_each_run(&output_offsets, &mut |run| {
        packed::push_run(&mut words, run)
    });
    words
}

/// A box of a view that is read in one go.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ViewTile {
    offset: Vec<u64>,
    shape: Vec<u64>,
    /// Whether the tiles next to it in the sequence may need the same chunk.
    shares_chunk: bool,
}

/// Boxes that cover a view once, in an order that needs each chunk once.
#[wasm_bindgen]
pub struct WasmTiles {
    tiles: Box<dyn Iterator<Item = Tile>>,
}

#[wasm_bindgen]
impl WasmTiles {
    #[wasm_bindgen(constructor)]
    pub fn new(mut words: &[f64], most_elements: f64) -> Self {
        let view = Rc::new(take_view(&mut words));
        Self {
            tiles: Box::new(view.tiles(most_elements as u64)),
        }
    }

    /// The next tile, or undefined after the last.
    pub fn take(&mut self) -> Option<Ts<ViewTile>> {
        let Tile {
            bounds,
            shares_chunk,
        } = self.tiles.next()?;
        Some(to_js(&ViewTile {
            offset: bounds.iter().map(|range| range.start).collect(),
            shape: bounds.iter().map(|range| range.end - range.start).collect(),
            shares_chunk,
        }))
    }
}
