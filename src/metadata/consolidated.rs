//! Consolidated metadata: copies of all descendants' documents, in v2's `.zmetadata` or inside a v3
//! group's `zarr.json`.

use super::{Format, Node};
use crate::json::{self, Value};
use crate::prelude::*;

const V3_MEMBER: &str = "consolidated_metadata";

/// A copied document: the node's path below the group, the file's name, and its content.
pub type Entry<'a> = (String, &'a str, &'a Value);

/// `None` if the group has no consolidated metadata.
pub fn entries(group: &Node) -> Option<Vec<Entry<'_>>> {
    let mut entries = Vec::new();
    if group.format == Format::V3 {
        add_nested(&group.document, "", &mut entries)?;
        return Some(entries);
    }
    for (key, document) in group.zmetadata["metadata"].as_object()? {
        if let Some((path, name)) = key.rsplit_once('/') {
            entries.push((path.trim_matches('/').into(), name, document));
        }
    }
    Some(entries)
}

/// Writers flatten the hierarchy, but early ones nested it.
fn add_nested<'a>(group: &'a Value, prefix: &str, entries: &mut Vec<Entry<'a>>) -> Option<()> {
    let consolidated = json::member(group, V3_MEMBER)
        .filter(|member| json::text(member, "kind") == Some("inline"))?;
    for (name, document) in consolidated["metadata"].as_object()? {
        let path = format!("{prefix}{}", name.trim_matches('/'));
        add_nested(document, &format!("{path}/"), entries);
        entries.push((path, "zarr.json", document));
    }
    Some(())
}

/// A node's document less its consolidated metadata.
pub fn without_copies(document: &Value) -> Value {
    let members = document
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| *name != V3_MEMBER);
    json::object(members.map(|(name, value)| (name.as_str(), value.clone())))
}

/// The file that holds the group's consolidated metadata, after replacing everything at or below each
/// path in `removed` (`""` is the whole group) and then copying in `nodes`.
#[cfg(feature = "encode")]
pub fn update(group: &Node, removed: &[String], nodes: &[(String, Node)]) -> (String, Vec<u8>) {
    use alloc::collections::{BTreeMap, BTreeSet};
    let below = |path: &str, top: &str| {
        top.is_empty()
            || path
                .strip_prefix(top)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let replaced: BTreeSet<&str> = nodes.iter().map(|(path, _)| path.as_str()).collect();
    let mut kept = entries(group).unwrap_or_default();
    kept.retain(|(path, ..)| {
        !replaced.contains(path.as_str()) && !removed.iter().any(|top| below(path, top))
    });
    for (path, node) in nodes.iter().filter(|(_, node)| node.format == group.format) {
        kept.extend(
            node.documents()
                .map(|(name, document)| (path.clone(), name, document)),
        );
    }
    // zarr-python expects siblings next to each other, and parents first.
    let sorted: BTreeMap<_, _> = kept
        .into_iter()
        .map(|(path, name, document)| ((path.matches('/').count(), path, name), document))
        .collect();

    let inline = |copies| {
        json::object([
            ("kind", "inline".into()),
            ("must_understand", false.into()),
            ("metadata", copies),
        ])
    };
    let mut copies = json::object([]);
    if group.format == Format::V2 {
        group
            .documents()
            .for_each(|(name, document)| json::insert(&mut copies, name, document.clone()));
        for ((_, path, name), document) in sorted {
            json::insert(
                &mut copies,
                &format!("{path}/{name}"),
                without_copies(document),
            );
        }
        let mut file = group.zmetadata.clone();
        json::insert(&mut file, "metadata", copies);
        json::insert(&mut file, "zarr_consolidated_format", 1.into());
        return (".zmetadata".into(), json::print(&file).into_bytes());
    }
    for ((_, path, _), document) in sorted {
        let mut copy = without_copies(document);
        if copy["node_type"] == "group" {
            json::insert(&mut copy, V3_MEMBER, inline(json::object([])));
        }
        json::insert(&mut copies, &path, copy);
    }
    let mut file = group.document.clone();
    json::insert(&mut file, V3_MEMBER, inline(copies));
    ("zarr.json".into(), json::print(&file).into_bytes())
}
