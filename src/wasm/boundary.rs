//! Converts structs, JSON values and errors between Rust and JavaScript.

use crate::json::{self, Value};
use crate::prelude::*;
use js_sys::{Array, Object};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

// `DataType` is part of the package's API, where it has a type parameter and documentation.
#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { DataType } from "../data-type.js";"#;

/// The error that a binding throws. `js/core` turns it into a `ZarrError`.
#[derive(Tsify, Serialize, Deserialize)]
pub struct CoreError {
    pub code: String,
    pub message: String,
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let error = CoreError {
            code: error.kind.code().into(),
            message: error.message,
        };
        to_js(&error).into()
    }
}

/// Converts an argument from JavaScript. It panics if the argument has the wrong shape, which would
/// be a bug, because `js/core` is checked against the generated types.
pub fn from_js<T: Tsify + DeserializeOwned>(argument: &Ts<T>) -> T
where
    T::JsType: JsCast,
{
    serde_wasm_bindgen::from_value(argument.js_value()).expect("an argument has its declared type")
}

/// Converts a result for JavaScript. It panics if an integer is 2^53 or more, so a count that may
/// be that large must first go through `exact_count`.
pub fn to_js<T: Tsify + Serialize>(result: &T) -> Ts<T> {
    Ts::new_unchecked(serde_wasm_bindgen::to_value(result).expect("a result fits JavaScript"))
}

/// Caps a count at the largest integer that JavaScript holds exactly.
#[cfg(feature = "encode")]
pub fn exact_count(count: u64) -> u64 {
    count.min(json::MAX_LENGTH)
}

/// A JSON value as JavaScript sees it. Integers beyond 2^53 become `bigint`.
pub fn json_to_js(value: &Value) -> JsValue {
    match value {
        Value::Null => JsValue::NULL,
        Value::Bool(truth) => (*truth).into(),
        Value::String(text) => text.as_str().into(),
        Value::Number(number) => {
            let float = json::float(value).unwrap_or(f64::NAN);
            let is_integer = !number.as_str().contains(['.', 'e', 'E']);
            if is_integer && float.abs() > json::MAX_LENGTH as f64 {
                JsValue::bigint_from_str(number.as_str())
            } else {
                float.into()
            }
        }
        Value::Array(items) => items.iter().map(json_to_js).collect::<Array>().into(),
        Value::Object(members) => {
            let entries = Array::new();
            for (name, member) in members {
                entries.push(&Array::of2(&name.as_str().into(), &json_to_js(member)));
            }
            // Unlike assignment, this takes every name as plain data, `__proto__` included.
            Object::from_entries(&entries).unwrap_throw().into()
        }
    }
}

/// Parses an argument that JavaScript passes as JSON text. An error blames the argument rather than
/// stored metadata.
pub fn parse_argument(text: &str) -> Result<Value> {
    json::parse(text.as_bytes()).map_err(|error| error.with_context("the argument").of_argument())
}

/// Converts lengths or positions, which JavaScript holds as floats, to integers.
pub fn to_lengths(numbers: &[f64]) -> Vec<u64> {
    numbers.iter().map(|&number| number as u64).collect()
}
