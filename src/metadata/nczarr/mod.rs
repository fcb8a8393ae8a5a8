//! Reads what netCDF adds to a v2 array, which it calls NCZarr.
//!
//! netCDF keeps an *entry* for each array, with the paths of its dimensions. Up to version 4.9.2
//! the entry is a member of `.zarray`, and from 4.9.3 it is an attribute.

#[cfg(feature = "encode")]
pub(crate) mod edit;

use super::node::DIMENSIONS_ATTRIBUTE;
use super::{ArrayMetadata, Format, Node};
use crate::dtype::DataType;
use crate::json::{self, Value};
use crate::prelude::*;

/// The key of an array's entry.
pub(super) const ARRAY_KEY: &str = "_nczarr_array";

/// The spellings of one of netCDF's keys: as it is now, and as earlier versions wrote it.
type Spellings = [&'static str; 2];

const ARRAY_KEYS: Spellings = [ARRAY_KEY, "_NCZARR_ARRAY"];

/// netCDF stores a scalar with the shape `[1]`, and gives that axis this name.
const SCALAR_DIMENSION: &str = "_scalar_";

/// The member of `object` that has either of these keys.
fn entry(object: &Value, [key, old_key]: Spellings) -> Option<&Value> {
    json::member(object, key).or(json::member(object, old_key))
}

/// The entry of an array, wherever it is kept.
fn array_entry(array: &Node) -> Option<&Value> {
    if array.format != Format::V2 {
        return None;
    }
    entry(&array.document, ARRAY_KEYS).or(json::member(&array.zattrs, ARRAY_KEY))
}

/// The paths of an array's dimensions, such as `"/forecast/time"`, as a JSON list.
fn dimension_paths(entry: &Value) -> &Value {
    json::member(entry, "dimrefs").unwrap_or(&entry["dimension_references"])
}

/// Whether a `.zarray` holds netCDF's `char`, which is one byte although it is marked `<U1`.
pub(super) fn has_mislabelled_chars(document: &Value) -> bool {
    json::text(document, "dtype").and_then(|dtype| dtype.strip_prefix(['<', '>', '|']))
        == Some("U1")
        && entry(document, ARRAY_KEYS).is_some()
}

/// Adds what netCDF means to `metadata`, which has been read from `array` as plain Zarr.
pub(super) fn apply(array: &Node, metadata: &mut ArrayMetadata) {
    let entry = array_entry(array);
    if metadata.dimension_names.is_none() {
        // Without an entry, version 4.8.1 marks a scalar by an empty list of names.
        let paths = entry.map_or(&array.zattrs[DIMENSIONS_ATTRIBUTE], dimension_paths);
        let is_scalar = paths.as_array().is_some_and(Vec::is_empty)
            || entry.and_then(|entry| json::text(entry, "storage")) == Some("scalar");
        metadata.dimension_names = if is_scalar && metadata.shape == [1] {
            Some(vec![Some(SCALAR_DIMENSION.into())])
        } else {
            dimension_names(paths, metadata.shape.len())
        };
    }
    // netCDF writes the fill value of a string as plain text, which may look like base64.
    if entry.is_some()
        && matches!(metadata.dtype, DataType::Chars(_))
        && let Some(text) = json::text(&array.document, "fill_value")
        && text.len() <= metadata.fill.len()
    {
        metadata.fill.fill(0);
        metadata.fill[..text.len()].copy_from_slice(text.as_bytes());
    }
}

/// The last part of each path, which is how xarray names the axes.
fn dimension_names(paths: &Value, rank: usize) -> Option<Vec<Option<String>>> {
    let mut names = super::parse_dimension_names(paths, rank)?;
    for name in names.iter_mut().flatten() {
        if let Some(slash) = name.bytes().rposition(|byte| byte == b'/') {
            *name = name.get(slash + 1..)?.into();
        }
    }
    Some(names)
}
