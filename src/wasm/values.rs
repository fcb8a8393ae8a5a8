//! JSON values and errors, to and from JavaScript.

use crate::Limits;
use crate::json::{self, Value};
use crate::prelude::*;
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

/// Thrown as `[code, message]`, from which the caller makes a `ZarrError`.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        pair(error.kind.code(), error.message.as_str())
    }
}

pub fn pair(first: impl Into<JsValue>, second: impl Into<JsValue>) -> JsValue {
    Array::of2(&first.into(), &second.into()).into()
}

/// An object with these members. Every name is only data, `__proto__` included.
#[inline(never)]
pub fn record(members: &mut dyn Iterator<Item = (&str, JsValue)>) -> JsValue {
    let entries: Array = members.map(|(name, value)| pair(name, value)).collect();
    Object::from_entries(&entries).unwrap_throw().into()
}

/// Integers beyond 2^53 become `bigint`.
pub fn to_js(value: &Value) -> JsValue {
    match value {
        Value::Null => JsValue::NULL,
        Value::Bool(truth) => (*truth).into(),
        Value::String(text) => text.as_str().into(),
        Value::Number(number) => match json::float(value).unwrap_or(f64::NAN) {
            large
                if large.abs() > json::MAX_LENGTH as f64
                    && !number.as_str().contains(['.', 'e', 'E']) =>
            {
                JsValue::bigint_from_str(number.as_str())
            }
            number => number.into(),
        },
        Value::Array(items) => items.iter().map(to_js).collect::<Array>().into(),
        Value::Object(members) => record(
            &mut members
                .iter()
                .map(|(name, value)| (name.as_str(), to_js(value))),
        ),
    }
}

/// What `str::parse` gives, by the host's parser: Rust's would add 12 KB to every download.
pub fn parse_float(text: &str) -> Option<f64> {
    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_name = Number)]
        fn number(text: &str) -> f64;
    }
    let is = |word: &str| {
        text.strip_prefix(['+', '-'])
            .unwrap_or(text)
            .eq_ignore_ascii_case(word)
    };
    match text.as_bytes() {
        _ if is("nan") => Some(f64::NAN),
        [b'-', ..] if is("inf") || is("infinity") => Some(f64::NEG_INFINITY),
        _ if is("inf") || is("infinity") => Some(f64::INFINITY),
        digits @ [_, ..] if digits.iter().all(|byte| b"0123456789+-.eE".contains(byte)) => {
            Some(number(text)).filter(|value| !value.is_nan())
        }
        _ => None,
    }
}

/// Reads JSON text that the caller built from its arguments.
pub fn argument(text: &str) -> Result<Value> {
    json::parse(text.as_bytes()).map_err(|error| error.with_context("the argument").of_argument())
}

/// From a list in the order of `coreLimits` in `js/settings.ts`. What it lacks is as wide as can be.
pub fn to_limits(given: &[u64]) -> Limits {
    let widest = Limits::WIDEST;
    let at = |at: usize, most: u64| given.get(at).map_or(most, |&limit| limit.min(most));
    Limits {
        metadata_depth: at(0, widest.metadata_depth),
        rank: at(1, widest.rank),
        record_depth: at(2, widest.record_depth),
        element_bytes: at(3, widest.element_bytes),
        chunk_bytes: at(4, widest.chunk_bytes),
    }
}

pub fn strings(list: &Value) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(|item| item.as_str().map(String::from))
        .collect()
}

pub fn lengths(numbers: &[f64]) -> Vec<u64> {
    numbers.iter().map(|&number| number as u64).collect()
}
