//! The bindings that only the writing build has.

use super::chunks::{Bench, view, with_bench};
use super::nodes::{from_file, to_files};
use super::values::{argument, lengths, strings, to_js};
use super::{Compiled, compiled::float_named, words};
use crate::Outcome;
use crate::dtype::description;
use crate::metadata::{Node, consolidated, create};
use crate::plan::resize::Trim;
use crate::prelude::*;
use js_sys::Array;
use wasm_bindgen::prelude::*;

/// Bytes to store, null to remove the chunk, or undefined to leave it.
fn outcome(outcome: Outcome) -> JsValue {
    match outcome {
        Outcome::Store(bytes) => view(bytes).into(),
        Outcome::Remove => JsValue::NULL,
        Outcome::Keep => JsValue::UNDEFINED,
    }
}

#[wasm_bindgen]
impl Compiled {
    /// Writes the values in input 1 over the chunk in input 0, if there is one.
    pub fn write(&self, part: &[f64], exists: bool, keep_empty: bool) -> Result<JsValue> {
        with_bench(
            |Bench {
                 workspace,
                 inputs: [chunk, values],
                 ..
             }| {
                let existing = exists.then_some(&chunk[..]);
                workspace
                    .write(
                        &self.array,
                        &words::to_part(part),
                        (&self.form, values),
                        existing,
                        keep_empty,
                    )
                    .map(outcome)
            },
        )
    }

    /// Clears all but the part of the chunk in input 0.
    pub fn trim(&self, part: &[f64], keep_empty: bool) -> Result<JsValue> {
        with_bench(|bench| {
            bench
                .workspace
                .trim(
                    &self.array,
                    &words::to_part(part),
                    &bench.inputs[0],
                    keep_empty,
                )
                .map(outcome)
        })
    }

    /// The index for inner chunks of these lengths, where -1 is an absent one.
    #[wasm_bindgen(js_name = encodeIndex)]
    pub fn encode_index(&self, shape: &[f64], sizes: &[f64]) -> Result<Vec<u8>> {
        let sizes: Vec<_> = sizes
            .iter()
            .map(|&size| (size >= 0.0).then_some(size as u64))
            .collect();
        let index = self.array.shard_index(&lengths(shape))?;
        with_bench(|bench| index.encode(&sizes, &mut bench.workspace.context))
    }

    #[wasm_bindgen(js_name = isChunkKey)]
    pub fn is_chunk_key(&self, key: &str) -> bool {
        self.array
            .layout
            .keys
            .coordinates(key, self.array.metadata.shape.len())
            .is_some()
    }

    #[wasm_bindgen(js_name = trimCandidates)]
    pub fn trim_candidates(&self, keep: &[f64], within: &[f64]) -> f64 {
        Trim {
            array: &self.array,
            keep: &lengths(keep),
            within: &lengths(within),
        }
        .candidates() as f64
    }

    #[wasm_bindgen(js_name = trimCandidate)]
    pub fn trim_candidate(&self, keep: &[f64], within: &[f64], index: f64) -> Option<String> {
        Trim {
            array: &self.array,
            keep: &lengths(keep),
            within: &lengths(within),
        }
        .candidate(index as u64)
    }

    #[wasm_bindgen(js_name = trimTask)]
    pub fn trim_task(&self, keep: &[f64], within: &[f64], key: &str) -> Result<JsValue> {
        let task = Trim {
            array: &self.array,
            keep: &lengths(keep),
            within: &lengths(within),
        }
        .task(key)?;
        Ok(task.map_or(JsValue::UNDEFINED, |task| words::from_task(&task)))
    }
}

/// Numbers as the bytes of the named float type.
#[wasm_bindgen]
pub fn narrow(name: &str, values: &[f64]) -> Result<Vec<u8>> {
    float_named(name)?.narrow(values)
}

pub(super) fn from_node(node: &Node) -> Array {
    node.files()
        .iter()
        .map(|(name, bytes)| from_file(name, bytes))
        .collect()
}

pub(super) fn to_node(files: &Array) -> Result<Node> {
    Node::read(&to_files(files))?.ok_or_else(|| error!(InvalidMetadata, "the node has no metadata"))
}

#[wasm_bindgen(js_name = describeDtype)]
pub fn describe_dtype(options: &str) -> Result<JsValue> {
    Ok(to_js(&description::describe(
        &create::dtype(&argument(options)?)?.0,
    )))
}

#[wasm_bindgen(js_name = createArray)]
pub fn create_array(options: &str, fill: Option<Vec<u8>>, custom: &str) -> Result<Array> {
    Ok(from_node(&create::array(
        &argument(options)?,
        fill.as_deref(),
        strings(&argument(custom)?),
    )?))
}

#[wasm_bindgen(js_name = createGroup)]
pub fn create_group(options: &str) -> Result<Array> {
    Ok(from_node(&create::group(&argument(options)?)?))
}

/// `edit` is the JSON of `{ shape }` or `{ attrs, removed }`.
#[wasm_bindgen(js_name = editNode)]
pub fn edit_node(files: &Array, edit: &str) -> Result<Array> {
    let (mut node, edit) = (to_node(files)?, argument(edit)?);
    match edit.get("shape") {
        Some(shape) => node.set_shape(shape)?,
        None => node.update_attributes(&edit["attrs"], &strings(&edit["removed"]))?,
    }
    Ok(from_node(&node))
}

/// The group's consolidated file, less the paths in the JSON list `removed`, with `[path, files]` copied in.
#[wasm_bindgen]
pub fn consolidate(group: &Array, removed: &str, nodes: &Array) -> Result<JsValue> {
    let node = |pair: Array| {
        let path = pair.get(0).as_string().unwrap_or_default();
        let node =
            to_node(pair.get(1).unchecked_ref()).map_err(|error| error.with_context(&path))?;
        Ok((path, node))
    };
    let nodes = nodes
        .iter()
        .map(|pair| node(pair.unchecked_into()))
        .collect::<Result<Vec<_>>>()?;
    let (name, bytes) =
        consolidated::update(&to_node(group)?, &strings(&argument(removed)?), &nodes);
    Ok(from_file(&name, &bytes))
}
