//! Deprecated names, which keep code that was written against version 0.1.0 compiling.

/// A deprecated name of [`WasmArray`](super::WasmArray).
#[deprecated(note = "renamed to `WasmArray`")]
pub type Compiled = super::WasmArray;

/// Helpers that build JavaScript values by hand.
#[deprecated(note = "the bindings pass serde structs")]
pub mod values {
    use crate::Limits;
    use crate::json::Value;
    use crate::prelude::*;
    use crate::wasm::boundary;
    use js_sys::{Array, Object};
    use wasm_bindgen::prelude::*;

    pub use boundary::{json_to_js as to_js, parse_argument as argument, to_lengths as lengths};

    /// A JavaScript array of two values.
    pub fn pair(first: impl Into<JsValue>, second: impl Into<JsValue>) -> JsValue {
        Array::of2(&first.into(), &second.into()).into()
    }

    /// A JavaScript object with these members.
    pub fn record(members: &mut dyn Iterator<Item = (&str, JsValue)>) -> JsValue {
        let entries: Array = members.map(|(name, value)| pair(name, value)).collect();
        Object::from_entries(&entries).unwrap_throw().into()
    }

    /// Reads a decimal number.
    pub fn parse_float(text: &str) -> Option<f64> {
        text.parse().ok()
    }

    /// Reads limits from a list in the order of the fields of [`Limits`]. A limit that the list
    /// lacks is the widest possible.
    pub fn to_limits(given: &[u64]) -> Limits {
        let widest = Limits::WIDEST;
        let limit =
            |index: usize, most: u64| given.get(index).map_or(most, |&limit| limit.min(most));
        Limits {
            metadata_depth: limit(0, widest.metadata_depth),
            rank: limit(1, widest.rank),
            record_depth: limit(2, widest.record_depth),
            element_bytes: limit(3, widest.element_bytes),
            chunk_bytes: limit(4, widest.chunk_bytes),
        }
    }

    /// The strings in a JSON list. Any other items are left out.
    pub fn strings(list: &Value) -> Vec<String> {
        let items = list.as_array().into_iter().flatten();
        items
            .filter_map(|item| item.as_str().map(String::from))
            .collect()
    }
}

/// Deprecated names of the functions in [`packed`](super::packed).
#[deprecated(note = "renamed to `packed`")]
pub mod words {
    pub use crate::wasm::packed::{
        push_list as put_list, push_offsets as put_offsets, push_projection as put_part, take_list,
        unpack_offsets as to_offsets, unpack_projection as to_part,
    };
    use js_sys::{Array, Float64Array};

    /// Returns `[key, words]`, where the words are the task's packed plan without its word count.
    pub fn from_task(task: &crate::plan::Task) -> wasm_bindgen::JsValue {
        let mut words = alloc::vec::Vec::new();
        crate::wasm::packed::push_object_plan(&mut words, task);
        Array::of2(&task.key.as_str().into(), &Float64Array::from(&words[1..])).into()
    }
}
