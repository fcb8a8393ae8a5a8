//! The form in which a caller sees elements: some fields only, narrow floats widened.

use super::{DataType, Float, Record};
use crate::json::Value;
use crate::prelude::*;
use core::ops::Range;

#[derive(Debug, Clone)]
pub struct ElementLayout {
    pub dtype: DataType,
    /// Axes that a lone sub-array field adds.
    pub shape: Vec<u64>,
    stored_size: usize,
    /// The chosen bytes of each stored element, or `None` for all of them.
    columns: Option<Vec<Range<usize>>>,
    widened: Option<Float>,
}

impl ElementLayout {
    /// `fields` is null, one name for that column alone, or a list of names for a narrower record.
    pub fn new(stored: &DataType, fields: &Value, widen: bool) -> Result<Self> {
        let mut form = Self {
            dtype: stored.clone(),
            shape: Vec::new(),
            stored_size: stored.size(),
            columns: None,
            widened: None,
        };
        if !fields.is_null() {
            let DataType::Struct(record) = stored else {
                fail!(
                    InvalidSelection,
                    "fields needs a structured data type, not {}",
                    super::named::name(stored)
                )
            };
            form.choose(record, fields)?;
        }
        form.widened = form.dtype.narrow_float().filter(|_| widen);
        Ok(form)
    }

    fn choose(&mut self, record: &Record, fields: &Value) -> Result<()> {
        let (mut chosen, mut columns) = (Record::default(), Vec::new());
        for name in fields
            .as_array()
            .map_or(core::slice::from_ref(fields), Vec::as_slice)
        {
            let Some(field) = name.as_str().and_then(|name| record.field(name)) else {
                let known: Value = record
                    .fields
                    .iter()
                    .map(|field| field.name.as_str())
                    .collect();
                fail!(
                    InvalidSelection,
                    "there is no field {name}; the fields are {known}"
                )
            };
            if chosen.field(&field.name).is_some() {
                fail!(InvalidSelection, "fields names {name} twice");
            }
            chosen.push(&field.name, field.dtype.clone(), field.shape.clone(), false)?;
            columns.push(field.offset..field.offset + field.size());
        }
        self.columns = Some(columns);
        match chosen.fields.first() {
            None => fail!(InvalidSelection, "fields is empty; name at least one"),
            Some(lone) if fields.is_string() => {
                (self.dtype, self.shape) = (lone.dtype.clone(), lone.shape.clone())
            }
            Some(_) => self.dtype = DataType::Struct(chosen),
        }
        Ok(())
    }

    fn chosen_size(&self) -> usize {
        self.columns.as_ref().map_or(self.stored_size, |columns| {
            columns.iter().map(Range::len).sum()
        })
    }

    /// Bytes per element as the caller sees it.
    pub fn size(&self) -> usize {
        self.widened.map_or(self.chosen_size(), |float| {
            self.chosen_size() / float.size() * 4
        })
    }

    /// Whether a write in this form replaces every field.
    pub fn is_whole(&self) -> bool {
        self.chosen_size() == self.stored_size
    }

    /// Converts stored elements, using the two buffers where there is anything to do.
    pub fn present<'a>(
        &self,
        mut elements: &'a [u8],
        [chosen, wide]: &'a mut [Buffer; 2],
    ) -> Result<&'a [u8]> {
        if let Some(columns) = &self.columns {
            let mut rest = chosen.resize(elements.len() / self.stored_size * self.chosen_size())?;
            for element in elements.chunks_exact(self.stored_size) {
                for column in columns {
                    let (to, after) = rest.split_at_mut(column.len());
                    to.copy_from_slice(&element[column.clone()]);
                    rest = after;
                }
            }
            elements = chosen;
        }
        if let Some(float) = self.widened {
            float.widen(elements, wide)?;
            elements = wide;
        } else if self.dtype == DataType::Bool
            && elements.iter().fold(0, |all, byte| all | byte) > 1
        {
            // NumPy takes any byte but 0 as true, and stores it as it is.
            wide.resize(elements.len())?
                .iter_mut()
                .zip(elements)
                .for_each(|(to, &from)| *to = from.min(1));
            elements = wide;
        }
        Ok(elements)
    }

    /// Whether stored elements and this form are the same bytes.
    pub fn is_identity(&self) -> bool {
        self.columns.is_none() && self.widened.is_none()
    }

    /// Writes `values` over the chosen fields of stored `elements`.
    #[cfg(feature = "encode")]
    pub fn overwrite(&self, elements: &mut [u8], mut values: &[u8]) {
        let whole = 0..self.stored_size;
        for element in elements.chunks_exact_mut(self.stored_size) {
            for column in self
                .columns
                .as_deref()
                .unwrap_or(core::slice::from_ref(&whole))
            {
                let (from, rest) = values.split_at(column.len());
                element[column.clone()].copy_from_slice(from);
                values = rest;
            }
        }
    }
}
