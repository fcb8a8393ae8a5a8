//! Reading a node's metadata files.

use super::values::{pair, record, to_js, to_limits};
use crate::json;
use crate::metadata::{Files, Kind, Node, consolidated};
use crate::prelude::*;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

/// From `[name, bytes]` pairs.
pub(super) fn to_files(pairs: &Array) -> Files {
    let file = |pair: Array| {
        (
            pair.get(0).as_string().unwrap_or_default(),
            pair.get(1).unchecked_into::<Uint8Array>().to_vec(),
        )
    };
    pairs
        .iter()
        .map(|pair| file(pair.unchecked_into()))
        .collect()
}

pub(super) fn from_file(name: &str, bytes: &[u8]) -> JsValue {
    pair(name, Uint8Array::from(bytes))
}

/// See `NodeInfo` in `js/engine/core-types.ts`. Undefined if the files describe no node.
#[wasm_bindgen(js_name = readNode)]
pub fn read_node(files: &Array, depth: u32) -> Result<JsValue> {
    let Some(node) = Node::read_within(&to_files(files), &to_limits(&[depth.into()]))? else {
        return Ok(JsValue::UNDEFINED);
    };
    let is_array = node.kind == Kind::Array;
    let copy = |(path, name, document): consolidated::Entry| {
        pair(path, from_file(name, document.to_string().as_bytes()))
    };
    let copies = consolidated::entries(&node)
        .map(|entries| entries.into_iter().map(copy).collect::<Array>());
    let members = [
        ("kind", if is_array { "array" } else { "group" }.into()),
        ("format", (node.format as u8).into()),
        ("file", node.file_name().into()),
        (
            "attrs",
            if node.attributes().is_null() {
                to_js(&json::object([]))
            } else {
                to_js(node.attributes())
            },
        ),
        (
            "metadata",
            to_js(&consolidated::without_copies(&node.document)),
        ),
        (
            "essence",
            if is_array {
                node.essence().to_string()
            } else {
                String::new()
            }
            .into(),
        ),
        ("consolidated", copies.into()),
    ];
    Ok(record(&mut members.into_iter()))
}
