//! Edits to a node's documents. Whatever an edit does not name stays as it was.

use super::{Files, Format, Node};
use crate::index::show;
use crate::json::{self, Value};
use crate::prelude::*;

impl Node {
    /// The node's own documents, by file name.
    pub(super) fn documents(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        [
            (self.file_name(), &self.document),
            (".zattrs", &self.zattrs),
        ]
        .into_iter()
        .filter(|(_, document)| !document.is_null())
    }

    pub fn files(&self) -> Files {
        self.documents()
            .map(|(name, document)| (name.into(), json::print(document).into_bytes()))
            .collect()
    }

    /// Sets the members of `patch` and removes those named in `removed`.
    pub fn update_attributes(&mut self, patch: &Value, removed: &[String]) -> Result<()> {
        let Some(patch) = patch.as_object() else {
            fail!(InvalidValue, "attributes must be an object, not {patch}")
        };
        let mut attributes = self.attributes().as_object().cloned().unwrap_or_default();
        attributes.retain(|name, _| !removed.contains(name));
        for (name, value) in patch {
            // What is passed back unchanged, as in `{ ...node.attrs }`, keeps its spelling: 1.0, or a bare NaN.
            if attributes
                .get(name)
                .is_some_and(|old| reads_the_same(old, value))
            {
                continue;
            } else if !json::is_strict(value) {
                fail!(
                    InvalidValue,
                    "the attribute \"{name}\" holds NaN or Infinity, which JSON cannot; use a string or null"
                );
            }
            attributes.insert(name.clone(), value.clone());
        }
        self.set_attributes(attributes);
        Ok(())
    }

    pub(super) fn set_attributes(&mut self, attributes: json::Object) {
        match self.format {
            Format::V2 => self.zattrs = Value::Object(attributes),
            Format::V3 => json::insert(&mut self.document, "attributes", Value::Object(attributes)),
        }
    }

    pub fn set_shape(&mut self, shape: &Value) -> Result<()> {
        let (old, new) = (
            self.array()?,
            json::lengths(shape, "shape").map_err(Error::of_argument)?,
        );
        if old.shape.len() != new.len() {
            fail!(
                InvalidValue,
                "the shape {} does not have the {} axes of {}",
                show(&new),
                old.shape.len(),
                show(&old.shape)
            );
        }
        json::insert(&mut self.document, "shape", json::from_lengths(&new));
        // An empty axis may have had a chunk length of 0, which is valid only while it is empty.
        let chunks = json::from_lengths(&old.grid.largest());
        match self.format {
            Format::V2 => json::insert(&mut self.document, "chunks", chunks),
            Format::V3 if old.grid.regular => json::insert(
                &mut self.document["chunk_grid"]["configuration"],
                "chunk_shape",
                chunks,
            ),
            Format::V3 => fail!(
                Unsupported,
                "an array on a rectilinear chunk grid is read-only"
            ),
        }
        Ok(())
    }
}

/// Whether JavaScript sees the two as equal. Integers are compared by their text, which is exact.
fn reads_the_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Number(number), Value::Number(_)) if number.as_str().contains(['.', 'e', 'E']) => {
            json::float(old).map(f64::to_bits) == json::float(new).map(f64::to_bits)
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len()
                && old
                    .iter()
                    .zip(new)
                    .all(|(old, new)| reads_the_same(old, new))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.len() == new.len()
                && old
                    .iter()
                    .all(|(name, old)| new.get(name).is_some_and(|new| reads_the_same(old, new)))
        }
        _ => old == new,
    }
}
