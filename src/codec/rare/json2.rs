//! Reads a chunk that is stored as JSON: nested lists of its elements, then its NumPy type and its
//! shape, as in `[["a","b"],["c","d"],"|O",[2,2]]`.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/other/json.html>
//! - Names: `json2`

use super::elements::ElementWriter;
use crate::codec::Size;
use crate::json::{self, Value};
use crate::prelude::*;

/// Decodes a `json2` chunk into `output`, and fails if it holds more than `size` allows. Python
/// objects must be strings, and are given as the `vlen-utf8` codec stores them.
pub fn decode_json2(config: &Value, input: &[u8], output: &mut Buffer, size: Size) -> Result<()> {
    check_text_encoding(config, input)?;
    let document = json::parse(input).map_err(|error| error!(CorruptChunk, "{}", error.message))?;
    let Some([items @ .., dtype, shape]) = document.as_array().map(Vec::as_slice) else {
        fail!(
            CorruptChunk,
            "is not a list that ends in a type and a shape"
        )
    };
    let as_corrupt = |error: Error| error!(CorruptChunk, "{}", error.message);
    let mut shape = json::lengths(shape, "its shape").map_err(as_corrupt)?;
    // A chunk without axes is stored as a list of one.
    if shape.is_empty() {
        shape.push(1);
    }
    let mut writer = ElementWriter::new(dtype, output, size).map_err(as_corrupt)?;
    write_nested(items, &shape, &mut writer)
}

/// Refuses text that would be misread as UTF-8. numcodecs writes only ASCII unless told otherwise.
fn check_text_encoding(config: &Value, input: &[u8]) -> Result<()> {
    let encoding = json::text(config, "encoding").unwrap_or("utf-8");
    let name = encoding.to_ascii_lowercase().replace(['-', '_'], "");
    let is_plain_ascii = input.is_ascii() && !input.contains(&0);
    if !is_plain_ascii && !matches!(name.as_str(), "utf8" | "utf8sig" | "utf16") {
        fail!(
            Unsupported,
            "the text encoding \"{encoding}\" is not supported"
        );
    }
    Ok(())
}

/// Writes the elements of nested lists in C order. `shape` has at least one axis.
fn write_nested(items: &[Value], shape: &[u64], writer: &mut ElementWriter) -> Result<()> {
    let inner_shape = &shape[1..];
    if items.len() as u64 != shape[0] {
        fail!(CorruptChunk, "does not have the shape that it states");
    }
    for item in items {
        match item {
            _ if inner_shape.is_empty() => writer.push(item)?,
            Value::Array(inner_items) => write_nested(inner_items, inner_shape, writer)?,
            _ => fail!(CorruptChunk, "does not have the shape that it states"),
        }
    }
    Ok(())
}
