//! From a selection of an array to the work on each of its stored objects.

use super::boundary::{from_js, to_js, to_lengths};
use super::selections::CoreSelection;
use super::{WasmArray, packed};
use crate::index::{Selection, for_each_run};
use crate::plan::{self, Plan, partition};
use crate::prelude::*;
use js_sys::{Array, Float64Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanSummary {
    /// The shape of the result.
    shape: Vec<u64>,
    /// Whether the selection has only integers.
    is_scalar: bool,
    object_count: f64,
    /// Whether it may cover all of an edge chunk that lies within the array.
    may_cover_edge: bool,
}

/// A stored object that several regions touch.
#[derive(Tsify, Serialize)]
pub struct Conflict {
    key: String,
    /// Their places in the list that was given.
    regions: Vec<usize>,
}

/// The stored objects that a selection touches, one after another.
#[wasm_bindgen]
pub struct WasmPlan {
    plan: Plan,
    is_scalar: bool,
}

impl WasmArray {
    fn resolve(&self, selection: &Ts<CoreSelection>, shape: &[u64]) -> Result<Selection> {
        from_js(selection).resolve(shape, self.array.metadata.dimension_names.as_deref())
    }
}

#[wasm_bindgen]
impl WasmArray {
    /// `shape` is the one that the caller saw when it made the selection.
    pub fn plan(&self, selection: Ts<CoreSelection>, shape: &[f64]) -> Result<WasmPlan> {
        let selection = self.resolve(&selection, &to_lengths(shape))?;
        Ok(WasmPlan {
            is_scalar: selection.scalar,
            plan: Plan::new(&self.array, selection)?,
        })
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

    /// At most `count` boxes that share no stored object, each as packed ranges.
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

    pub fn conflicts(&self, regions: Vec<Ts<CoreSelection>>) -> Result<Vec<Ts<Conflict>>> {
        let mut selections = Vec::with_capacity(regions.len());
        for region in &regions {
            selections.push(self.resolve(region, &self.array.metadata.shape)?);
        }
        let conflicts = partition::conflicts(&self.array, &selections)?.into_iter();
        Ok(conflicts
            .map(|(key, regions)| to_js(&Conflict { key, regions }))
            .collect())
    }
}

#[wasm_bindgen]
impl WasmPlan {
    pub fn summary(&self) -> Ts<PlanSummary> {
        to_js(&PlanSummary {
            shape: self.plan.shape(),
            is_scalar: self.is_scalar,
            object_count: self.plan.total() as f64,
            may_cover_edge: self.plan.may_cover_edge(),
        })
    }

    /// Takes the elements from a value of this shape, which is broadcast as in NumPy.
    #[cfg(feature = "encode")]
    pub fn broadcast(&mut self, shape: &[f64]) -> Result<()> {
        self.plan.broadcast(&to_lengths(shape))
    }

    pub fn skip(&mut self, count: f64) {
        for _ in 0..count as u64 {
            self.plan.next_object();
        }
    }

    /// The next object's key, and its packed plan.
    #[wasm_bindgen(unchecked_return_type = "[string, Float64Array] | undefined")]
    pub fn take(&mut self) -> JsValue {
        self.plan
            .next()
            .map_or(JsValue::UNDEFINED, |task| packed::pack_object_plan(&task))
    }
}

/// The packed runs along which a projection's elements lie in the result, or in the value.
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
