//! Keeps netCDF's entries correct when an array is copied or edited.
//!
//! Besides the entry of each array, a group has one with the lengths of its dimensions, and the
//! attributes have one with their types. Where these disagree with the rest of the metadata, netCDF
//! follows the entries.

use super::{ARRAY_KEY, ARRAY_KEYS, Spellings, array_entry, entry};
use crate::dtype::{DataType, fill, numpy};
use crate::json::{self, Object, Value};
use crate::metadata::node::DIMENSIONS_ATTRIBUTE;
use crate::metadata::{ArrayMetadata, Format, Node, parse_dimension_names};
use crate::prelude::*;

const GROUP_KEYS: Spellings = ["_nczarr_group", "_NCZARR_GROUP"];
/// Only the root group has this entry.
const ROOT_KEYS: Spellings = ["_nczarr_superblock", "_NCZARR_SUPERBLOCK"];
const ATTRIBUTE_TYPES_KEYS: Spellings = ["_nczarr_attr", "_NCZARR_ATTR"];

/// Gives a copy the source's entry if that still describes it, and otherwise makes it plain Zarr.
/// `written` is what the copy's document meant before it was given the source's attributes.
pub fn carry_entry_to_copy(source: &Node, copy: &mut Node, written: &ArrayMetadata) -> Result<()> {
    if array_entry(source).is_none() {
        respell_fill_value(copy, &written.dtype, &written.fill);
        return Ok(());
    }
    remove_entry_from_document(copy);
    if entry_describes_copy(source, copy, written)? {
        for key in ARRAY_KEYS {
            if let Some(entry) = json::member(&source.document, key) {
                json::insert(&mut copy.document, key, entry.clone());
            }
        }
    } else {
        remove_entry_from_attributes(copy);
    }
    if copy.format != Format::V2 || !is_byte_string(&written.dtype) {
        return Ok(());
    }

    if written.has_fill {
        let base64 = fill::print(&written.dtype, &written.fill)?;
        json::insert(&mut copy.document, "fill_value", base64);
        respell_fill_value(copy, &written.dtype, &written.fill);
    }
    // netCDF reads characters only in its own spelling, and zarr-python only as `|S1`.
    let spelling = match array_entry(copy) {
        Some(_) => source.document["dtype"].clone(),
        None => numpy::print(&written.dtype, false)?,
    };
    json::insert(&mut copy.document, "dtype", spelling);
    Ok(())
}

/// Whether the source's entry describes the copy. A copy that leaves out netCDF's attribute of
/// types, as a dataset's save does, is not meant to have the entry either.
fn entry_describes_copy(source: &Node, copy: &Node, written: &ArrayMetadata) -> Result<bool> {
    let original = source.array()?;
    let has_types = |node: &Node| entry(node.attributes(), ATTRIBUTE_TYPES_KEYS).is_some();
    let names = &copy.attributes()[DIMENSIONS_ATTRIBUTE];
    Ok(copy.format == Format::V2
        && has_types(copy) == has_types(source)
        && written.shape == original.shape
        && written.dtype == original.dtype
        && parse_dimension_names(names, written.shape.len()) == original.dimension_names)
}

fn is_byte_string(dtype: &DataType) -> bool {
    matches!(dtype, DataType::Chars(_))
}

fn remove_entry_from_document(array: &mut Node) {
    for key in ARRAY_KEYS {
        json::remove(&mut array.document, key);
    }
}

fn remove_entry_from_attributes(array: &mut Node) {
    let mut attributes = array.cloned_attributes();
    attributes.shift_remove(ARRAY_KEY);
    array.set_attributes(attributes);
}

/// In an array with a netCDF entry, the fill value of a byte string is read as plain text rather
/// than base64, so this rewrites it as text. If it is not valid UTF-8, the entry is removed
/// instead.
pub fn respell_fill_value(array: &mut Node, dtype: &DataType, fill: &[u8]) {
    let has_fill = json::member(&array.document, "fill_value").is_some();
    if array_entry(array).is_none() || !has_fill || !is_byte_string(dtype) {
        return;
    }
    match str::from_utf8(fill) {
        Ok(text) => {
            let text = text.trim_end_matches('\0');
            json::insert(&mut array.document, "fill_value", text.into());
        }
        Err(_) => {
            remove_entry_from_document(array);
            remove_entry_from_attributes(array);
        }
    }
}

/// Drops the recorded type of an attribute that is no longer of that type, so that netCDF does not
/// read 0.5 as the integer 0. netCDF then infers a type from the value.
pub fn forget_changed_types(before: &Value, after: &mut Object) {
    for key in ATTRIBUTE_TYPES_KEYS {
        let Some(mut types) = after
            .get(key)
            .and_then(|entry| entry["types"].as_object().cloned())
        else {
            continue;
        };
        // If the edit changes the recorded types itself, they are trusted.
        if before[key] != after[key] {
            continue;
        }
        types.retain(
            |name, numpy_type| match (before.get(name), after.get(name)) {
                (old, new) if old == new => true,
                (_, Some(new)) => is_of_type(new, numpy_type),
                (_, None) => false,
            },
        );
        after[key]["types"] = Value::Object(types);
    }
}

/// Whether an attribute of this NumPy type can hold the value, or each in a list of values.
fn is_of_type(value: &Value, numpy_type: &Value) -> bool {
    let Ok((dtype, _big_endian)) = numpy::parse(numpy_type) else {
        return false;
    };
    match dtype {
        DataType::Chars(_) | DataType::Utf32(_) => value.is_string(),
        _ => json::one_or_many(value)
            .iter()
            .all(|item| item.is_number() && fill::parse(&dtype, item, false).is_ok()),
    }
}

impl Node {
    /// For an array of netCDF's, the path of each dimension from the root group, such as
    /// `/forecast/time`. It is empty for a scalar, and for any other node.
    pub fn netcdf_dimension_paths(&self) -> Vec<String> {
        let paths = array_entry(self).and_then(|entry| super::dimension_paths(entry).as_array());
        let paths = paths.into_iter().flatten();
        paths
            .map(|path| path.as_str().unwrap_or_default().into())
            .collect()
    }

    /// Whether this is the group from which netCDF's paths start.
    pub fn is_netcdf_root(&self) -> bool {
        entry(&self.document, ROOT_KEYS).is_some() || entry(&self.zattrs, ROOT_KEYS).is_some()
    }

    /// Sets the length of a dimension that netCDF has defined in this group. Returns the name of
    /// the file that has changed, if one has.
    pub fn set_netcdf_dimension(&mut self, name: &str, length: u64) -> Option<&'static str> {
        let is_in_document = entry(&self.document, GROUP_KEYS).is_some();
        let (file_name, document) = if is_in_document {
            (self.file_name(), &mut self.document)
        } else {
            (".zattrs", &mut self.zattrs)
        };
        let group = entry_mut(document, GROUP_KEYS)?;
        let mut stored = entry_mut(group, ["dimensions", "dims"])?.get_mut(name)?;
        // An unlimited dimension is an object that has a size.
        if stored.is_object() {
            stored = stored.get_mut("size")?;
        }
        if json::integer(stored) == Some(length.into()) {
            return None;
        }
        *stored = length.into();
        Some(file_name)
    }
}

fn entry_mut(object: &mut Value, [key, old_key]: Spellings) -> Option<&mut Value> {
    let has_key = object.get(key).is_some();
    object.get_mut(if has_key { key } else { old_key })
}
