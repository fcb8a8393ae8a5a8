//! Edits to a node's documents. Whatever an edit does not name stays as it was.

use super::{Files, Format, Node, nczarr};
use crate::index::show;
use crate::json::{self, Object, Value};
use crate::prelude::*;

impl Node {
    /// The node's own documents with their file names, which leaves out `.zmetadata`.
    pub(super) fn documents(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let documents = [
            (self.file_name(), &self.document),
            (".zattrs", &self.zattrs),
        ];
        documents
            .into_iter()
            .filter(|(_, document)| !document.is_null())
    }

    /// The files to store for this node, the main document first.
    pub fn files(&self) -> Files {
        self.documents()
            .map(|(name, document)| (name.into(), json::print(document).into_bytes()))
            .collect()
    }

    /// Removes the attributes that are named in `removed`, and then sets the members of `patch`.
    pub fn update_attributes(&mut self, patch: &Value, removed: &[String]) -> Result<()> {
        let Some(patch) = patch.as_object() else {
            fail!(InvalidValue, "attributes must be an object, not {patch}")
        };
        let mut attributes = self.cloned_attributes();
        attributes.retain(|name, _| !removed.contains(name));
        for (name, value) in patch {
            // What is passed back unchanged, as in `{ ...node.attrs }`, keeps its spelling, such
            // as 1.0 or a bare NaN.
            if let Some(stored) = attributes.get(name)
                && is_equal_in_javascript(stored, value)
            {
                continue;
            }
            if !json::is_strict(value) {
                fail!(
                    InvalidValue,
                    "the attribute \"{name}\" holds NaN or Infinity, which JSON cannot; \
                     use a string or null"
                );
            }
            attributes.insert(name.clone(), value.clone());
        }
        nczarr::edit::forget_changed_types(self.attributes(), &mut attributes);
        self.set_attributes(attributes);
        Ok(())
    }

    /// A copy of the attributes, which is empty if there are none.
    pub(super) fn cloned_attributes(&self) -> Object {
        self.attributes().as_object().cloned().unwrap_or_default()
    }

    /// Replaces all the attributes, without checking them.
    pub(super) fn set_attributes(&mut self, attributes: Object) {
        let attributes = Value::Object(attributes);
        match self.format {
            Format::V2 => self.zattrs = attributes,
            Format::V3 => json::insert(&mut self.document, "attributes", attributes),
        }
    }

    /// Gives an array a new shape with the same number of axes.
    pub fn set_shape(&mut self, shape: &Value) -> Result<()> {
        let metadata = self.array()?;
        let new_shape = json::lengths(shape, "shape").map_err(Error::of_argument)?;
        if new_shape.len() != metadata.shape.len() {
            fail!(
                InvalidValue,
                "the shape {} does not have the {} axes of {}",
                show(&new_shape),
                metadata.shape.len(),
                show(&metadata.shape)
            );
        }
        json::insert(&mut self.document, "shape", json::from_lengths(&new_shape));

        // An empty axis may have had a chunk length of 0, which is valid only while it is empty.
        let chunk_shape = json::from_lengths(&metadata.grid.largest());
        match self.format {
            Format::V2 => json::insert(&mut self.document, "chunks", chunk_shape),
            Format::V3 if metadata.grid.regular => {
                let grid_config = &mut self.document["chunk_grid"]["configuration"];
                json::insert(grid_config, "chunk_shape", chunk_shape);
            }
            Format::V3 => fail!(
                Unsupported,
                "an array on a rectilinear chunk grid is read-only"
            ),
        }
        Ok(())
    }
}

/// Whether JavaScript sees the two as equal. Integers are compared by their text, which is exact.
fn is_equal_in_javascript(stored: &Value, new: &Value) -> bool {
    match (stored, new) {
        (Value::Number(_), Value::Number(_)) if json::is_written_as_float(stored) => {
            // Comparing bits makes NaN equal to itself.
            json::float(stored).map(f64::to_bits) == json::float(new).map(f64::to_bits)
        }
        (Value::Array(stored_items), Value::Array(new_items)) => {
            let mut pairs = stored_items.iter().zip(new_items);
            stored_items.len() == new_items.len()
                && pairs.all(|(stored, new)| is_equal_in_javascript(stored, new))
        }
        (Value::Object(stored_members), Value::Object(new_members)) => {
            stored_members.len() == new_members.len()
                && stored_members.iter().all(|(name, stored)| {
                    let new = new_members.get(name);
                    new.is_some_and(|new| is_equal_in_javascript(stored, new))
                })
        }
        _ => stored == new,
    }
}
