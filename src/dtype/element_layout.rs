//! How a caller sees elements: perhaps only some fields, and perhaps with narrow floats widened.

use super::{DataType, Field, Float, Record, named};
use crate::json::{self, Value};
use crate::prelude::*;
use core::ops::Range;

/// Converts between stored elements and those that a caller reads or writes.
#[derive(Debug, Clone)]
pub struct ElementLayout {
    /// The type of the selected fields, before any widening.
    pub dtype: DataType,
    /// The axes that are added by selecting one sub-array field on its own.
    pub shape: Vec<u64>,
    /// The bytes of one stored element.
    stored_size: usize,
    /// The selected bytes of each stored element, or `None` for all of them.
    field_ranges: Option<Vec<Range<usize>>>,
    /// The narrow format that the caller sees as float32, if any.
    widened_from: Option<Float>,
}

impl ElementLayout {
    /// The layout for `fields`, which is null for whole elements, one name for that field alone,
    /// or a list of names for a narrower record. With `widen`, floats of under 32 bits are
    /// presented as float32.
    pub fn new(stored: &DataType, fields: &Value, widen: bool) -> Result<Self> {
        let mut layout = Self {
            dtype: stored.clone(),
            shape: Vec::new(),
            stored_size: stored.size(),
            field_ranges: None,
            widened_from: None,
        };
        if !fields.is_null() {
            let DataType::Struct(record) = stored else {
                fail!(
                    InvalidSelection,
                    "fields needs a structured data type, not {}",
                    named::name(stored)
                )
            };
            layout.select_fields(record, fields)?;
        }
        if widen {
            layout.widened_from = layout.dtype.narrow_float();
        }
        Ok(layout)
    }

    fn select_fields(&mut self, record: &Record, names: &Value) -> Result<()> {
        let mut selected = Record::default();
        let mut ranges = Vec::new();
        for name in json::one_or_many(names) {
            let field = find_field(record, name)?;
            if selected.field(&field.name).is_some() {
                fail!(InvalidSelection, "fields names {name} twice");
            }
            selected.push_little_endian(&field.name, field.dtype.clone(), field.shape.clone())?;
            ranges.push(field.byte_range());
        }
        self.field_ranges = Some(ranges);
        match selected.fields.first() {
            None => fail!(InvalidSelection, "fields is empty; name at least one"),
            Some(only_field) if names.is_string() => {
                self.dtype = only_field.dtype.clone();
                self.shape = only_field.shape.clone();
            }
            Some(_) => self.dtype = DataType::Struct(selected),
        }
        Ok(())
    }

    /// The bytes that are selected of each stored element.
    fn selected_size(&self) -> usize {
        match &self.field_ranges {
            Some(ranges) => ranges.iter().map(Range::len).sum(),
            None => self.stored_size,
        }
    }

    /// Bytes per element as the caller sees it.
    pub fn size(&self) -> usize {
        match self.widened_from {
            Some(float) => self.selected_size() / float.size() * size_of::<f32>(),
            None => self.selected_size(),
        }
    }

    /// Whether a write in this layout replaces every field.
    pub fn is_whole(&self) -> bool {
        self.selected_size() == self.stored_size
    }

    /// Whether stored elements are already in this layout.
    pub fn is_identity(&self) -> bool {
        self.field_ranges.is_none() && self.widened_from.is_none()
    }

    /// Converts stored elements to this layout. The result is `elements` itself if there is
    /// nothing to do, and otherwise lies in one of the two scratch buffers.
    pub fn present<'a>(
        &self,
        mut elements: &'a [u8],
        [selected, converted]: &'a mut [Buffer; 2],
    ) -> Result<&'a [u8]> {
        if let Some(ranges) = &self.field_ranges {
            self.gather_fields(elements, ranges, selected)?;
            elements = selected;
        }
        if let Some(float) = self.widened_from {
            float.widen(elements, converted)?;
            elements = converted;
        } else if self.dtype == DataType::Bool && has_byte_above_one(elements) {
            // NumPy takes any byte but 0 as true, and stores it as it is.
            let booleans = converted.resize(elements.len())?;
            for (boolean, &byte) in booleans.iter_mut().zip(elements) {
                *boolean = byte.min(1);
            }
            elements = converted;
        }
        Ok(elements)
    }

    /// Packs these ranges of each stored element into `output`.
    fn gather_fields(
        &self,
        elements: &[u8],
        ranges: &[Range<usize>],
        output: &mut Buffer,
    ) -> Result<()> {
        let count = elements.len() / self.stored_size;
        let mut unwritten = output.resize(count * self.selected_size())?;
        for element in elements.chunks_exact(self.stored_size) {
            for range in ranges {
                let (field, rest) = unwritten.split_at_mut(range.len());
                field.copy_from_slice(&element[range.clone()]);
                unwritten = rest;
            }
        }
        Ok(())
    }

    /// Writes packed `values` over the selected fields of stored `elements`.
    #[cfg(feature = "encode")]
    pub fn overwrite(&self, elements: &mut [u8], mut values: &[u8]) {
        let whole_element = 0..self.stored_size;
        let ranges = match &self.field_ranges {
            Some(ranges) => ranges,
            None => core::slice::from_ref(&whole_element),
        };
        for element in elements.chunks_exact_mut(self.stored_size) {
            for range in ranges {
                let (value, rest) = values.split_at(range.len());
                element[range.clone()].copy_from_slice(value);
                values = rest;
            }
        }
    }
}

/// The field that `name` refers to, or an error that lists the fields.
fn find_field<'a>(record: &'a Record, name: &Value) -> Result<&'a Field> {
    if let Some(field) = name.as_str().and_then(|name| record.field(name)) {
        return Ok(field);
    }
    let known_names: Value = record
        .fields
        .iter()
        .map(|field| field.name.as_str())
        .collect();
    fail!(
        InvalidSelection,
        "there is no field {name}; the fields are {known_names}"
    )
}

/// Looks at every byte rather than stopping early, so that the loop is vectorised.
fn has_byte_above_one(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |set_bits, byte| set_bits | byte) > 1
}
