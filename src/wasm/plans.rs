//! Turns a selection of an array into a plan for each stored object that it touches.

use super::boundary::{from_js, to_js, to_lengths};
use super::selections::CoreSelection;
use super::{WasmArray, packed};
use crate::index::{Selection, for_each_run};
use crate::plan::{self, ChunkCursor, Plan, partition};
use crate::prelude::*;
use js_sys::{Array, Float64Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// Objects are planned several at a time, until their plans have about this many words.
const BATCH_WORDS: usize = 2048;
/// If a selection touches more chunks of a shard than this, the shard is planned in portions.
const MAX_CHUNKS_AT_ONCE: u64 = 2048;

/// Packs a cursor as its spans in the object, followed by its spans in the next chunk.
fn pack_cursor(cursor: Option<ChunkCursor>) -> JsValue {
    let Some(ChunkCursor { object, chunk }) = cursor else {
        return JsValue::UNDEFINED;
    };
    let words = packed::pack_ranges(&mut object.into_iter().chain(chunk));
    Float64Array::from(&words[..]).into()
}

fn unpack_cursor(words: &[f64]) -> ChunkCursor {
    let (object, chunk) = words.split_at(words.len() / 2);
    ChunkCursor {
        object: packed::unpack_ranges(object),
        chunk: packed::unpack_ranges(chunk),
    }
}

/// A stored object that several regions touch.
#[derive(Tsify, Serialize)]
pub struct Conflict {
    key: String,
    /// The positions of those regions in the list that was given.
    regions: Vec<usize>,
}

/// The stored objects that a selection touches, one after another.
#[wasm_bindgen]
pub struct WasmPlan {
    plan: Plan,
    is_scalar: bool,
}

impl WasmArray {
    fn resolve(&self, selection: CoreSelection, shape: &[u64]) -> Result<Selection> {
        selection.resolve(shape, self.array.metadata.dimension_names.as_deref())
    }

    fn plan_selection(&self, selection: CoreSelection, shape: &[f64]) -> Result<WasmPlan> {
        let selection = self.resolve(selection, &to_lengths(shape))?;
        Ok(WasmPlan {
            is_scalar: selection.scalar,
            plan: Plan::new(&self.array, selection)?,
        })
    }
}

#[wasm_bindgen]
impl WasmArray {
    /// Plans a selection. `shape` is the shape that the array had when the selection was made,
    /// which differs from its present one after a resize.
    pub fn plan(&self, selection: Ts<CoreSelection>, shape: &[f64]) -> Result<WasmPlan> {
        self.plan_selection(from_js(&selection), shape)
    }

    /// Like `plan`, for a packed selection that has only indices and slices. That form is much
    /// faster to pass from JavaScript.
    #[wasm_bindgen(js_name = planBasic)]
    pub fn plan_basic(&self, selection: &[f64], shape: &[f64]) -> Result<WasmPlan> {
        self.plan_selection(CoreSelection::unpack_basic(selection), shape)
    }

    /// Plans a packed piece of a view, whose elements go where the view puts them.
    #[cfg(feature = "wasm-views")]
    #[wasm_bindgen(js_name = planPiece)]
    pub fn plan_piece(&self, piece: &[f64], shape: &[f64]) -> Result<WasmPlan> {
        let (selectors, output_offsets) = packed::unpack_piece(piece);
        let mut plan = Plan::new(&self.array, Selection::new(&to_lengths(shape), selectors)?)?;
        plan.set_output_offsets(output_offsets);
        Ok(WasmPlan {
            plan,
            is_scalar: false,
        })
    }

    /// Divides the array into at most `count` boxes that share no stored object. Each box is a
    /// packed range for each axis.
    #[wasm_bindgen(unchecked_return_type = "Float64Array[]")]
    pub fn partition(&self, count: f64) -> Array {
        let boxes = Array::new();
        for region in partition::partition(&self.array, count as u64) {
            boxes.push(&Float64Array::from(
                &packed::pack_ranges(&mut region.into_iter())[..],
            ));
        }
        boxes
    }

    /// The smallest box of whole stored objects around a selection, as packed ranges. It is
    /// undefined if the selection is empty.
    #[cfg(feature = "encode")]
    #[wasm_bindgen(js_name = objectBounds)]
    pub fn object_bounds(
        &self,
        selection: Ts<CoreSelection>,
        shape: &[f64],
    ) -> Result<Option<Vec<f64>>> {
        let selection = self.resolve(from_js(&selection), &to_lengths(shape))?;
        let bounds = partition::object_bounds(&self.array, &selection);
        Ok(bounds.map(|bounds| packed::pack_ranges(&mut bounds.into_iter())))
    }

    /// The stored objects that two or more of the regions touch.
    pub fn conflicts(&self, regions: Vec<Ts<CoreSelection>>) -> Result<Vec<Ts<Conflict>>> {
        let mut selections = Vec::with_capacity(regions.len());
        for region in &regions {
            selections.push(self.resolve(from_js(region), &self.array.metadata.shape)?);
        }
        let conflicts = partition::conflicts(&self.array, &selections)?.into_iter();
        Ok(conflicts
            .map(|(key, regions)| to_js(&Conflict { key, regions }))
            .collect())
    }
}

#[wasm_bindgen]
impl WasmPlan {
    /// The packed summary of the plan: whether the result is a scalar, the number of objects,
    /// whether it may cover an object at the array's edge, and the shape of the result.
    pub fn summary(&self) -> Vec<f64> {
        let mut words = vec![
            self.is_scalar.into(),
            self.plan.total() as f64,
            self.plan.may_cover_edge().into(),
        ];
        packed::push_list(&mut words, &self.plan.shape());
        words
    }

    /// Makes the plan take the elements to write from a value of this shape, which is broadcast to
    /// the selection as in NumPy.
    #[cfg(feature = "encode")]
    pub fn broadcast(&mut self, shape: &[f64]) -> Result<()> {
        self.plan.broadcast(&to_lengths(shape))
    }

    /// Passes over the next `count` objects without planning them.
    pub fn skip(&mut self, count: f64) {
        for _ in 0..count as u64 {
            self.plan.next_object();
        }
    }

    /// Plans the next few objects. Returns their keys with a space after each, their packed plans,
    /// and perhaps a cursor.
    ///
    /// A cursor means that the last object has too many chunks to plan at once. Its plan then has
    /// no projections, and `takeProjections` gives them.
    #[wasm_bindgen(unchecked_return_type = "[string, Float64Array, Float64Array | undefined]")]
    pub fn take(&mut self) -> Array {
        let mut keys = String::new();
        let mut words = Vec::new();
        let mut last_cursor = None;
        while words.len() < BATCH_WORDS
            && last_cursor.is_none()
            && let Some((task, cursor)) = self.plan.next_bounded(MAX_CHUNKS_AT_ONCE)
        {
            last_cursor = cursor;
            keys.push_str(&task.key);
            keys.push(' ');
            packed::push_object_plan(&mut words, &task);
        }
        let words = Float64Array::from(&words[..]);
        Array::of3(&keys.as_str().into(), &words, &pack_cursor(last_cursor))
    }

    /// Returns up to `count` packed projections, starting at `cursor`. If more are left, it also
    /// returns the cursor from which to continue.
    #[wasm_bindgen(
        js_name = takeProjections,
        unchecked_return_type = "[Float64Array, Float64Array | undefined]"
    )]
    pub fn take_projections(&self, cursor: &[f64], count: f64) -> Array {
        let mut words = Vec::new();
        let push = &mut |projection| packed::push_projection(&mut words, &projection);
        let rest = self
            .plan
            .next_projections(unpack_cursor(cursor), count as u64, push);
        Array::of2(&Float64Array::from(&words[..]), &pack_cursor(rest))
    }
}

/// The packed runs that say where a projection's elements lie in the result of a read, or in the
/// value of a write.
#[wasm_bindgen(js_name = projectionRuns)]
pub fn projection_runs(projection: &[f64]) -> Vec<f64> {
    let mut words = Vec::new();
    let offsets = packed::unpack_projection(projection).target;
    for_each_run(&offsets, &mut |run| packed::push_run(&mut words, run));
    words
}

/// Joins packed byte ranges that lie close together into fewer requests.
#[wasm_bindgen(js_name = coalesceRanges)]
pub fn coalesce_ranges(ranges: &[f64]) -> Vec<f64> {
    packed::pack_ranges(&mut plan::coalesce(packed::unpack_ranges(ranges)).into_iter())
}
