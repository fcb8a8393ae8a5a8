//! Reads and writes JSON, with the liberties that Zarr writers take: a byte order mark, bare `NaN`
//! and `Infinity`, and quoted numbers.
//!
//! Numbers keep their text, so 64-bit integers are exact and an edit rewrites nothing that it did
//! not change. The `what` argument of a function names the value in its error message.

use crate::limits::{self, Limits};
use crate::prelude::*;
use lexical_parse_float::FromLexical;
use serde_core::Deserialize;
pub use serde_json::Value;

/// The members of a JSON object, in the order in which they were read or inserted.
pub type Object = serde_json::Map<String, Value>;

/// The largest integer that JavaScript counts exactly, and so the longest axis.
pub const MAX_LENGTH: u64 = (1 << 53) - 1;

// Python writes the bare words `NaN` and `Infinity`, which the JSON parser refuses. So before
// parsing they are replaced by these numbers, which no writer produces. Printing restores them.
const NAN_STAND_IN: &str = "0e+999999";
const INFINITY_STAND_IN: &str = "1e+999999";

/// A piece of text to find outside strings, and what to put in its place.
struct Replacement {
    from: &'static str,
    to: &'static str,
}

const WORDS_TO_STAND_INS: [Replacement; 2] = [
    Replacement {
        from: "NaN",
        to: NAN_STAND_IN,
    },
    Replacement {
        from: "Infinity",
        to: INFINITY_STAND_IN,
    },
];

const STAND_INS_TO_WORDS: [Replacement; 2] = [
    Replacement {
        from: NAN_STAND_IN,
        to: "NaN",
    },
    Replacement {
        from: INFINITY_STAND_IN,
        to: "Infinity",
    },
];

/// Parses a document within [`Limits::WIDEST`].
pub fn parse(bytes: &[u8]) -> Result<Value> {
    parse_within(bytes, &Limits::WIDEST)
}

/// Parses a document within `limits`. An error's message has no subject, as in "is not valid JSON",
/// so that the caller can put the document's name in front of it.
pub fn parse_within(bytes: &[u8], limits: &Limits) -> Result<Value> {
    let text = crate::text::decode(bytes)?;
    let strict = replace_outside_strings(&text, &WORDS_TO_STAND_INS);
    limits::check(
        "nests too deep: the depth",
        strict.max_depth,
        limits.metadata_depth,
        "maxMetadataDepth",
    )?;
    parse_at_any_depth(&strict.text)
        .map_err(|cause| error!(InvalidMetadata, "is not valid JSON: {cause}"))
}

/// Parses strict JSON without serde's fixed limit on depth. The caller has checked the depth.
fn parse_at_any_depth(text: &str) -> serde_json::Result<Value> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let value = Value::deserialize(&mut reader)?;
    reader.end()?;
    Ok(value)
}

/// The indented text of a document. Bare words that were read are written back as they were.
pub fn print(value: &Value) -> String {
    restore_bare_words(&format!("{value:#}\n"))
}

fn restore_bare_words(text: &str) -> String {
    replace_outside_strings(text, &STAND_INS_TO_WORDS).text
}

/// JSON text after [`replace_outside_strings`].
struct Rewritten {
    text: String,
    /// How deep its lists and objects nest.
    max_depth: u64,
}

/// Makes replacements in JSON text, except inside a string or in the middle of a number.
fn replace_outside_strings(text: &str, replacements: &[Replacement]) -> Rewritten {
    let bytes = text.as_bytes();
    let mut output = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    let mut in_string = false;
    let mut depth = 0u64;
    let mut max_depth = 0;
    let mut position = 0;
    while position < bytes.len() {
        let mut step = 1;
        match bytes[position] {
            b'"' => in_string = !in_string,
            // The character after a backslash cannot end the string.
            b'\\' if in_string => step = 2,
            _ if in_string => {}
            b'[' | b'{' => {
                depth += 1;
                max_depth = max_depth.max(depth);
            }
            b']' | b'}' => depth = depth.saturating_sub(1),
            // This is the middle of a number.
            _ if matches!(bytes[..position].last(), Some(b'0'..=b'9' | b'.')) => {}
            _ => {
                let rest = &bytes[position..];
                let found = replacements
                    .iter()
                    .find(|replacement| rest.starts_with(replacement.from.as_bytes()));
                if let Some(replacement) = found {
                    output.push_str(&text[copied_up_to..position]);
                    output.push_str(replacement.to);
                    step = replacement.from.len();
                    copied_up_to = position + step;
                }
            }
        }
        position += step;
    }
    output.push_str(&text[copied_up_to..]);
    Rewritten {
        text: output,
        max_depth,
    }
}

/// A member that is present and not null.
#[inline(never)]
pub fn member<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.as_object()?.get(key).filter(|found| !found.is_null())
}

/// A member that must be present and not null.
#[inline(never)]
pub fn required<'a>(value: &'a Value, key: &str) -> Result<&'a Value> {
    member(value, key).ok_or_else(|| error!(InvalidMetadata, "\"{key}\" is missing"))
}

/// A member that is a string.
#[inline(never)]
pub fn text<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    member(value, key)?.as_str()
}

/// An object with these members, in this order.
#[inline(never)]
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut object = Value::Object(Object::default());
    for (key, value) in members {
        insert(&mut object, key, value);
    }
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

/// Removes a member if there is one, keeping the order of the others.
#[cfg(feature = "encode")]
pub(crate) fn remove(target: &mut Value, key: &str) {
    if let Value::Object(members) = target {
        members.shift_remove(key);
    }
}

/// A number, bare or quoted, finite or not.
pub fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) if unsigned_text(number) == NAN_STAND_IN => Some(f64::NAN),
        // The stand-in for infinity needs no special case, because it overflows to infinity.
        Value::Number(number) => parse_float(number.as_str()),
        Value::String(text) => parse_float(text.trim()),
        _ => None,
    }
}

#[inline(never)]
fn parse_float(text: &str) -> Option<f64> {
    f64::from_lexical(text.as_bytes()).ok()
}

fn unsigned_text(number: &serde_json::Number) -> &str {
    number.as_str().trim_start_matches('-')
}

/// The inverse of [`float`]. [`print()`] writes a value that is not finite as a bare word.
pub fn from_float(value: f64) -> Value {
    let stand_in = match value {
        f64::INFINITY => INFINITY_STAND_IN.to_string(),
        f64::NEG_INFINITY => format!("-{INFINITY_STAND_IN}"),
        _ if value.is_nan() => NAN_STAND_IN.to_string(),
        _ => return value.into(),
    };
    Value::Number(stand_in.parse().expect("the stand-ins are JSON numbers"))
}

/// A whole number, however it is spelled: `7`, `"7"`, `7.0` or `7e0`.
pub fn integer(value: &Value) -> Option<i128> {
    /// A round number that is a little below `i128::MAX`.
    const MAGNITUDE_LIMIT: f64 = 1e38;

    let text = match value {
        Value::Number(number) => number.as_str(),
        Value::String(text) => text.trim(),
        _ => return None,
    };
    if let Ok(exact) = text.trim_end_matches(".0").parse() {
        return Some(exact);
    }
    let number = float(value)?;
    let is_whole = number.abs() < MAGNITUDE_LIMIT && libm::trunc(number) == number;
    is_whole.then_some(number as i128)
}

/// Whether a number, bare or quoted, is written with a point or an exponent, as in `1.0`.
pub(crate) fn is_written_as_float(value: &Value) -> bool {
    let text = match value {
        Value::Number(number) => number.as_str(),
        Value::String(text) => text,
        _ => return false,
    };
    text.contains(['.', 'e', 'E'])
}

/// A count from 0 to [`MAX_LENGTH`], such as the length of an axis.
pub fn length(value: &Value, what: &str) -> Result<u64> {
    match integer(value) {
        Some(length) if length > MAX_LENGTH.into() => {
            fail!(LimitExceeded, "{what} holds {value}, above 2^53 - 1")
        }
        Some(length) if length >= 0 => Ok(length as u64),
        _ => {
            let as_written = restore_bare_words(&value.to_string());
            fail!(
                InvalidMetadata,
                "{what} holds {as_written}, where a whole number of 0 or more is needed"
            )
        }
    }
}

/// The items of a value that must be a list.
pub fn list<'a>(value: &'a Value, what: &str) -> Result<&'a [Value]> {
    match value {
        Value::Array(items) => Ok(items),
        _ => fail!(InvalidMetadata, "{what} must be a list, not {value}"),
    }
}

/// The items of a list, or any other value as the only item.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ => core::slice::from_ref(value),
    }
}

/// A list of counts, such as a shape.
pub fn lengths(value: &Value, what: &str) -> Result<Vec<u64>> {
    list(value, what)?
        .iter()
        .map(|item| length(item, what))
        .collect()
}

/// The inverse of [`lengths`].
#[inline(never)]
pub fn from_lengths(lengths: &[u64]) -> Value {
    lengths.into()
}

/// The name and configuration of a v3 extension, given as an object or by name alone.
/// The configuration is null if there is none.
pub fn extension<'a>(value: &'a Value, what: &str) -> Result<(&'a str, &'a Value)> {
    let Some(name) = value.as_str().or_else(|| text(value, "name")) else {
        fail!(
            InvalidMetadata,
            "{what} must be a name or an object with a \"name\", not {value}"
        )
    };
    match member(value, "configuration") {
        None => Ok((name, &Value::Null)),
        Some(config) if config.is_object() => Ok((name, config)),
        Some(_) => fail!(
            InvalidMetadata,
            "the configuration of {name} must be an object"
        ),
    }
}

/// The inverse of [`extension`].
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
        Value::Number(number) => !matches!(unsigned_text(number), NAN_STAND_IN | INFINITY_STAND_IN),
        Value::Array(items) => items.iter().all(is_strict),
        Value::Object(members) => members.values().all(is_strict),
        _ => true,
    }
}
