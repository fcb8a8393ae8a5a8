//! Encoding chunks and shard indexes, and finding what a resize must clear.

use super::boundary::to_lengths;
use super::metadata::float_named;
use super::scratch::{view_of, with_scratch};
use super::{WasmArray, packed};
use crate::Outcome;
use crate::plan::resize::Trim;
use crate::prelude::*;
use wasm_bindgen::prelude::*;

/// The bytes to store, null to remove the chunk, or undefined to leave it.
fn outcome_to_js(outcome: Outcome) -> JsValue {
    match outcome {
        Outcome::Store(bytes) => view_of(bytes).into(),
        Outcome::Remove => JsValue::NULL,
        Outcome::Keep => JsValue::UNDEFINED,
    }
}

#[wasm_bindgen]
impl WasmArray {
    /// Writes the elements in the values buffer to a projection of a chunk. The chunk starts as the
    /// one in the stored buffer if `is_stored` is set, and otherwise as the fill value.
    ///
    /// Returns the bytes to store, or null if the chunk is to be removed.
    #[wasm_bindgen(unchecked_return_type = "Uint8Array | null | undefined")]
    pub fn write(&self, projection: &[f64], is_stored: bool, keep_empty: bool) -> Result<JsValue> {
        let projection = packed::unpack_projection(projection);
        with_scratch(|scratch| {
            let existing = is_stored.then_some(&scratch.stored[..]);
            let values = (&self.layout, &scratch.values[..]);
            let workspace = &mut scratch.workspace;
            workspace
                .write(&self.array, &projection, values, existing, keep_empty)
                .map(outcome_to_js)
        })
    }

    /// Resets every element of the chunk in the stored buffer to the fill value, except those in
    /// the projection. Returns the bytes to store, null to remove the chunk, or undefined to leave
    /// it.
    #[wasm_bindgen(unchecked_return_type = "Uint8Array | null | undefined")]
    pub fn trim(&self, projection: &[f64], keep_empty: bool) -> Result<JsValue> {
        let projection = packed::unpack_projection(projection);
        with_scratch(|scratch| {
            let workspace = &mut scratch.workspace;
            workspace
                .trim(&self.array, &projection, &scratch.stored, keep_empty)
                .map(outcome_to_js)
        })
    }

    /// Encodes the index of a shard whose inner chunks have these lengths in bytes. An absent chunk
    /// has the length -1.
    #[wasm_bindgen(js_name = encodeShardIndex)]
    pub fn encode_shard_index(&self, shard_shape: &[f64], lengths: &[f64]) -> Result<Vec<u8>> {
        let lengths: Vec<Option<u64>> = lengths
            .iter()
            .map(|&length| (length >= 0.0).then_some(length as u64))
            .collect();
        let index = self.array.shard_index(&to_lengths(shard_shape))?;
        with_scratch(|scratch| index.encode(&lengths, &mut scratch.workspace.context))
    }

    /// How many stored objects may hold elements that lie inside the shape `outer` but outside the
    /// shape `kept`. These are the candidates for trimming.
    #[wasm_bindgen(js_name = trimCandidateCount)]
    pub fn trim_candidate_count(&self, kept: &[f64], outer: &[f64]) -> f64 {
        self.with_trim(kept, outer, |trim| trim.candidates()) as f64
    }

    /// The key of the candidate with this index, or undefined if there are not that many.
    #[wasm_bindgen(js_name = trimCandidate)]
    pub fn trim_candidate(&self, kept: &[f64], outer: &[f64], index: f64) -> Option<String> {
        self.with_trim(kept, outer, |trim| trim.candidate(index as u64))
    }

    /// The packed plan of the elements to keep in the object with this key. It is undefined if the
    /// object needs no trimming.
    #[wasm_bindgen(js_name = planTrim)]
    pub fn plan_trim(&self, kept: &[f64], outer: &[f64], key: &str) -> Result<Option<Vec<f64>>> {
        let task = self.with_trim(kept, outer, |trim| trim.task(key))?;
        Ok(task.map(|task| {
            let mut words = Vec::new();
            packed::push_object_plan(&mut words, &task);
            words
        }))
    }
}

impl WasmArray {
    fn with_trim<T>(&self, kept: &[f64], outer: &[f64], job: impl FnOnce(Trim) -> T) -> T {
        job(Trim {
            array: &self.array,
            keep: &to_lengths(kept),
            within: &to_lengths(outer),
        })
    }
}

/// Rounds numbers to the named float type, and returns their bytes. Fails if one is out of range.
#[wasm_bindgen(js_name = narrowFloats)]
pub fn narrow_floats(name: &str, values: &[f64]) -> Result<Vec<u8>> {
    float_named(name)?.narrow(values)
}
