//! Structs, JSON values and errors, on their way to and from JavaScript.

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

/// What a binding throws when it refuses something. The caller makes a `ZarrError` of it.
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

/// Reads an argument. The generated types keep `js/core` from passing one of another shape, so
/// that would be a bug, and panics.
pub fn from_js<T: Tsify + DeserializeOwned>(argument: &Ts<T>) -> T
where
    T::JsType: JsCast,
{
    serde_wasm_bindgen::from_value(argument.js_value()).expect("an argument has its declared type")
}

/// Writes a result. Its counts must be below 2^53; see [`exact_count`].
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

/// Reads JSON text that the caller made of a user's arguments.
pub fn parse_argument(text: &str) -> Result<Value> {
    json::parse(text.as_bytes()).map_err(|error| error.with_context("the argument").of_argument())
}

/// Lengths or positions, which JavaScript holds as floats.
pub fn to_lengths(numbers: &[f64]) -> Vec<u64> {
    numbers.iter().map(|&number| number as u64).collect()
}
