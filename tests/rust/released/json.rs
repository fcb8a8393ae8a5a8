//! The module `json`, as released in 0.1.0.

use serde_json::Map;
use zarr_wasm::json::Value;
use zarr_wasm::{Limits, Result, json};

use super::any;

fn value() {
    let _: serde_json::Value = any::<Value>();
}

fn object() {
    let _: Map<String, Value> = any::<json::Object>();
}

fn json_functions() {
    let _: fn(&[u8]) -> Result<Value> = json::parse;
    let _: fn(&[u8], &Limits) -> Result<Value> = json::parse_within;
    let _: fn(&Value) -> String = json::print;
    let _: for<'a> fn(&'a Value, &str) -> Option<&'a Value> = json::member;
    let _: for<'a> fn(&'a Value, &str) -> Result<&'a Value> = json::required;
    let _: for<'a> fn(&'a Value, &str) -> Option<&'a str> = json::text;
    let _: Value = json::object(any::<Vec<(&str, Value)>>());
    let _: Value = json::object(any::<[(&str, Value); 2]>());
    let _: fn(&mut Value, &str, Value) = json::insert;
    let _: fn(&Value) -> Option<f64> = json::float;
    let _: fn(f64) -> Value = json::from_float;
    let _: fn(&Value) -> Option<i128> = json::integer;
    let _: fn(&Value, &str) -> Result<u64> = json::length;
    let _: for<'a> fn(&'a Value, &str) -> Result<&'a [Value]> = json::list;
    let _: fn(&Value, &str) -> Result<Vec<u64>> = json::lengths;
    let _: fn(&[u64]) -> Value = json::from_lengths;
    let _: for<'a> fn(&'a Value, &str) -> Result<(&'a str, &'a Value)> = json::extension;
    let _: fn(&str, Value) -> Value = json::from_extension;
    let _: fn(&Value) -> bool = json::is_optional;
    let _: fn(&Value) -> bool = json::is_strict;
}

#[test]
fn constants_keep_their_values() {
    assert_eq!(const { json::MAX_LENGTH }, 9_007_199_254_740_991_u64);
}
