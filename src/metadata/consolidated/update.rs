//! Rewrites consolidated metadata after nodes have been written or removed.

use super::{V3_MEMBER, entries, without_copies};
use crate::json::{self, Value};
use crate::metadata::{Format, Node};
use crate::prelude::*;
use alloc::collections::{BTreeMap, BTreeSet};

/// Where a copied document belongs. The order of the fields is the order of the output, because
/// zarr-python expects parents first, and siblings next to each other.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CopyKey<'a> {
    depth: usize,
    path: String,
    file_name: &'a str,
}

impl<'a> CopyKey<'a> {
    fn new(path: String, file_name: &'a str) -> Self {
        Self {
            depth: path.matches('/').count(),
            path,
            file_name,
        }
    }
}

type Copies<'a> = BTreeMap<CopyKey<'a>, &'a Value>;

/// The name and new content of the file that holds a group's consolidated metadata.
///
/// Everything at or below each path in `removed` is dropped, where `""` is the whole group. Then
/// `nodes` are copied in at their paths, except those in another format than the group's.
pub fn update(group: &Node, removed: &[String], nodes: &[(String, Node)]) -> (String, Vec<u8>) {
    let copies = updated_copies(group, removed, nodes);
    let (file_name, document) = match group.format {
        Format::V2 => (".zmetadata", v2_document(group, copies)),
        Format::V3 => ("zarr.json", v3_document(group, copies)),
    };
    (file_name.into(), json::print(&document).into_bytes())
}

fn updated_copies<'a>(
    group: &'a Node,
    removed: &[String],
    nodes: &'a [(String, Node)],
) -> Copies<'a> {
    let replaced: BTreeSet<&str> = nodes.iter().map(|(path, _)| path.as_str()).collect();
    let mut copies = Copies::new();
    for (path, file_name, document) in entries(group).unwrap_or_default() {
        let is_removed = removed.iter().any(|root| is_at_or_below(&path, root));
        if !is_removed && !replaced.contains(path.as_str()) {
            copies.insert(CopyKey::new(path, file_name), document);
        }
    }
    for (path, node) in nodes {
        if node.format == group.format {
            for (file_name, document) in node.documents() {
                copies.insert(CopyKey::new(path.clone(), file_name), document);
            }
        }
    }
    copies
}

fn is_at_or_below(path: &str, root: &str) -> bool {
    match path.strip_prefix(root) {
        Some(rest) => root.is_empty() || rest.is_empty() || rest.starts_with('/'),
        None => false,
    }
}

/// A `.zmetadata`, which also has copies of the group's own documents.
fn v2_document(group: &Node, copies: Copies) -> Value {
    let mut metadata = json::object([]);
    for (file_name, document) in group.documents() {
        json::insert(&mut metadata, file_name, document.clone());
    }
    for (key, document) in copies {
        let file_path = format!("{}/{}", key.path, key.file_name);
        json::insert(&mut metadata, &file_path, without_copies(document));
    }
    let mut zmetadata = group.zmetadata.clone();
    json::insert(&mut zmetadata, "metadata", metadata);
    json::insert(&mut zmetadata, "zarr_consolidated_format", 1.into());
    zmetadata
}

/// The group's `zarr.json`. The hierarchy is flat, so each subgroup's own set of copies is empty.
fn v3_document(group: &Node, copies: Copies) -> Value {
    let mut metadata = json::object([]);
    for (key, document) in copies {
        let mut copy = without_copies(document);
        if copy["node_type"] == "group" {
            set_inline_copies(&mut copy, json::object([]));
        }
        json::insert(&mut metadata, &key.path, copy);
    }
    let mut zarr_json = group.document.clone();
    set_inline_copies(&mut zarr_json, metadata);
    zarr_json
}

fn set_inline_copies(document: &mut Value, metadata: Value) {
    let consolidated = json::object([
        ("kind", "inline".into()),
        ("must_understand", false.into()),
        ("metadata", metadata),
    ]);
    json::insert(document, V3_MEMBER, consolidated);
}
