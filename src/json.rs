//! JSON as Zarr writers leave it: with a byte order mark, bare `NaN` and `Infinity`, quoted numbers.
//!
//! Numbers keep their text, so 64-bit integers are exact and an edit rewrites nothing it did not change.

use crate::limits::{self, Limits};
use crate::prelude::*;
use serde_core::Deserialize;
pub use serde_json::Value;

pub type Object = serde_json::Map<String, Value>;

/// Python's bare words travel through the strict parser as numbers that no writer produces.
const NAN: &str = "0e+999999";
const INFINITY: &str = "1e+999999";

/// The largest integer that JavaScript counts exactly, and so the longest axis.
pub const MAX_LENGTH: u64 = (1 << 53) - 1;

pub fn parse(bytes: &[u8]) -> Result<Value> {
    parse_within(bytes, &Limits::WIDEST)
}

pub fn parse_within(bytes: &[u8], limits: &Limits) -> Result<Value> {
    let text = crate::text::decode(bytes)?;
    let (strict, depth) = replace_outside_strings(&text, [("NaN", NAN), ("Infinity", INFINITY)]);
    limits::check(
        "nests too deep: the depth",
        depth,
        limits.metadata_depth,
        "maxMetadataDepth",
    )?;
    let mut reader = serde_json::Deserializer::from_str(&strict);
    reader.disable_recursion_limit();
    let value = Value::deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    value.map_err(|cause| error!(InvalidMetadata, "is not valid JSON: {cause}"))
}

/// The indented text of a document. Bare words that were read are written back as they were.
pub fn print(value: &Value) -> String {
    replace_outside_strings(
        &format!("{value:#}\n"),
        [(NAN, "NaN"), (INFINITY, "Infinity")],
    )
    .0
}

/// A value for a message, with bare words as they were written.
fn shown(value: &Value) -> String {
    replace_outside_strings(&value.to_string(), [(NAN, "NaN"), (INFINITY, "Infinity")]).0
}

/// Also gives how deep the text nests.
fn replace_outside_strings(text: &str, words: [(&str, &str); 2]) -> (String, u64) {
    let (bytes, mut out) = (text.as_bytes(), String::with_capacity(text.len()));
    let (mut at, mut copied, mut quoted, mut depth, mut deepest) = (0, 0, false, 0u64, 0);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => quoted = !quoted,
            b'\\' if quoted => at += 1,
            b'[' | b'{' if !quoted => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ if quoted
                || (at > 0 && (bytes[at - 1].is_ascii_digit() || bytes[at - 1] == b'.')) => {}
            _ => {
                if let Some((from, to)) = words
                    .iter()
                    .find(|(from, _)| bytes[at..].starts_with(from.as_bytes()))
                {
                    out.push_str(&text[copied..at]);
                    out.push_str(to);
                    copied = at + from.len();
                    at = copied - 1;
                }
            }
        }
        at += 1;
    }
    (out + &text[copied..], deepest)
}

/// A member that is present and not null.
#[inline(never)]
pub fn member<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.as_object()?.get(key).filter(|found| !found.is_null())
}

#[inline(never)]
pub fn required<'a>(value: &'a Value, key: &str) -> Result<&'a Value> {
    member(value, key).ok_or_else(|| error!(InvalidMetadata, "\"{key}\" is missing"))
}

#[inline(never)]
pub fn text<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    member(value, key)?.as_str()
}

#[inline(never)]
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut object = Value::Object(Object::default());
    members
        .into_iter()
        .for_each(|(key, value)| insert(&mut object, key, value));
    object
}

/// Sets a member, first making `target` an object if it is not one.
#[inline(never)]
pub fn insert(target: &mut Value, key: &str, value: Value) {
    if !target.is_object() {
        *target = Value::Object(Object::default());
    }
    if let Value::Object(members) = target {
        members.insert(key.into(), value);
    }
}

/// A number, bare or quoted, finite or not.
pub fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) if number.as_str().trim_start_matches('-') == NAN => Some(f64::NAN),
        Value::Number(number) => number.as_str().parse().ok(),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

pub fn from_float(value: f64) -> Value {
    let word = match value {
        f64::INFINITY => INFINITY.to_string(),
        f64::NEG_INFINITY => format!("-{INFINITY}"),
        _ if value.is_nan() => NAN.to_string(),
        _ => return value.into(),
    };
    Value::Number(word.parse().expect("the stand-ins are JSON numbers"))
}

/// A whole number, however it is spelled: `7`, `"7"` or `7.0`.
pub fn integer(value: &Value) -> Option<i128> {
    let text = match value {
        Value::Number(number) => number.as_str(),
        Value::String(text) => text.trim(),
        _ => return None,
    };
    let whole = |number: &f64| number.abs() < 1e38 && libm::trunc(*number) == *number;
    text.trim_end_matches(".0")
        .parse()
        .ok()
        .or_else(|| float(value).filter(whole).map(|number| number as i128))
}

/// A count, such as the length of an axis.
pub fn length(value: &Value, what: &str) -> Result<u64> {
    match integer(value) {
        Some(length) if length > MAX_LENGTH.into() => {
            fail!(LimitExceeded, "{what} holds {value}, above 2^53 - 1")
        }
        Some(length) if length >= 0 => Ok(length as u64),
        _ => fail!(
            InvalidMetadata,
            "{what} holds {}, where a whole number of 0 or more is needed",
            shown(value)
        ),
    }
}

pub fn list<'a>(value: &'a Value, what: &str) -> Result<&'a [Value]> {
    match value {
        Value::Array(items) => Ok(items),
        _ => fail!(InvalidMetadata, "{what} must be a list, not {value}"),
    }
}

pub fn lengths(value: &Value, what: &str) -> Result<Vec<u64>> {
    list(value, what)?
        .iter()
        .map(|item| length(item, what))
        .collect()
}

#[inline(never)]
pub fn from_lengths(lengths: &[u64]) -> Value {
    lengths.into()
}

/// The name and configuration of a v3 extension, given as an object or by name alone.
pub fn extension<'a>(value: &'a Value, what: &str) -> Result<(&'a str, &'a Value)> {
    let Some(name) = value.as_str().or_else(|| text(value, "name")) else {
        fail!(
            InvalidMetadata,
            "{what} must be a name or an object with a \"name\", not {value}"
        )
    };
    match member(value, "configuration") {
        Some(config) if !config.is_object() => fail!(
            InvalidMetadata,
            "the configuration of {name} must be an object"
        ),
        config => Ok((name, config.unwrap_or(&Value::Null))),
    }
}

pub fn from_extension(name: &str, config: Value) -> Value {
    object([("name", name.into()), ("configuration", config)])
}

/// Whether an extension says that readers may ignore it.
pub fn is_optional(extension: &Value) -> bool {
    member(extension, "must_understand").and_then(Value::as_bool) == Some(false)
}

/// Whether a value is plain JSON, with no `NaN` or `Infinity` anywhere.
pub fn is_strict(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            ![NAN, INFINITY].contains(&number.as_str().trim_start_matches('-'))
        }
        Value::Array(items) => items.iter().all(is_strict),
        Value::Object(members) => members.values().all(is_strict),
        _ => true,
    }
}
