//! Consolidated metadata: copies of all descendants' documents, in v2's `.zmetadata` or inside a v3
//! group's `zarr.json`.

#[cfg(feature = "encode")]
mod update;

#[cfg(feature = "encode")]
pub use update::update;

use super::{Format, Node};
use crate::json::{self, Value};
use crate::prelude::*;

/// The member of a group's `zarr.json` that holds the copies.
const V3_MEMBER: &str = "consolidated_metadata";

/// A copied document: the node's path below the group, the file's name, and its content.
pub type Entry<'a> = (String, &'a str, &'a Value);

/// The copies of a group's descendants, or `None` if the group has no consolidated metadata.
pub fn entries(group: &Node) -> Option<Vec<Entry<'_>>> {
    let mut entries = Vec::new();
    match group.format {
        Format::V2 => {
            for (key, document) in group.zmetadata["metadata"].as_object()? {
                // A key without a slash is one of the group's own files.
                if let Some((path, file_name)) = key.rsplit_once('/') {
                    entries.push((path.trim_matches('/').into(), file_name, document));
                }
            }
        }
        Format::V3 => add_v3_entries(inline_copies(&group.document)?, "", &mut entries),
    }
    Some(entries)
}

/// The copies in a `zarr.json` by path, if it has any of the one kind that is known.
fn inline_copies(document: &Value) -> Option<&json::Object> {
    let consolidated = json::member(document, V3_MEMBER)?;
    if json::text(consolidated, "kind") != Some("inline") {
        return None;
    }
    consolidated["metadata"].as_object()
}

/// Adds an entry for each copy, with `prefix` before its path.
fn add_v3_entries<'a>(copies: &'a json::Object, prefix: &str, entries: &mut Vec<Entry<'a>>) {
    for (relative_path, document) in copies {
        let path = format!("{prefix}{}", relative_path.trim_matches('/'));
        // Writers flatten the hierarchy, but early ones nested it.
        if let Some(nested_copies) = inline_copies(document) {
            add_v3_entries(nested_copies, &format!("{path}/"), entries);
        }
        entries.push((path, "zarr.json", document));
    }
}

/// A node's document without its consolidated metadata.
pub fn without_copies(document: &Value) -> Value {
    let mut result = Value::Object(json::Object::default());
    for (name, value) in document.as_object().into_iter().flatten() {
        if name != V3_MEMBER {
            json::insert(&mut result, name, value.clone());
        }
    }
    result
}
