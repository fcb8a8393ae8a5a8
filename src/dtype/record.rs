//! The layout of structured data types.

use super::{DataType, checked_element_size};
use crate::index::product;
use crate::prelude::*;
use core::ops::Range;

/// One named part of a [`Record`].
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// The field's name, which is not empty and is unique within the record.
    pub name: String,
    /// A type of fixed size, which may itself be a record.
    pub dtype: DataType,
    /// The shape of a sub-array field. It is empty for any other field.
    pub shape: Vec<u64>,
    /// Where the field starts, in bytes from the start of the record.
    pub offset: usize,
    /// Whether the field is stored big-endian, as a NumPy field list may say. In memory it is
    /// little-endian like everything else.
    pub big_endian: bool,
}

impl Field {
    /// How many values the field holds: 1 unless it is a sub-array.
    pub fn count(&self) -> usize {
        product(&self.shape) as usize
    }

    /// The bytes that all its values take.
    pub fn size(&self) -> usize {
        self.dtype.size() * self.count()
    }

    /// Where the field lies among the bytes of the record.
    pub(super) fn byte_range(&self) -> Range<usize> {
        self.offset..self.offset + self.size()
    }
}

/// A structured type. Build one with [`Self::push`] and [`Self::pad`], then [`Self::finish`].
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Record {
    /// The fields in order of offset. Bytes between them are padding.
    pub fields: Vec<Field>,
    /// The bytes of one record, padding included.
    pub size: usize,
}

impl Record {
    /// Adds a field at the end.
    pub fn push(
        &mut self,
        name: &str,
        dtype: DataType,
        shape: Vec<u64>,
        big_endian: bool,
    ) -> Result<()> {
        if name.is_empty() || self.field(name).is_some() {
            fail!(
                InvalidMetadata,
                "the field name \"{name}\" is empty or used twice"
            );
        }
        if dtype.is_variable() {
            fail!(
                Unsupported,
                "field \"{name}\" has no fixed size, which a record needs"
            );
        }
        let offset = self.size;
        let field_size = product(&shape).saturating_mul(dtype.size() as u64);
        self.pad(field_size)?;
        self.fields.push(Field {
            name: name.into(),
            dtype,
            shape,
            offset,
            big_endian,
        });
        Ok(())
    }

    /// Adds a little-endian field at the end.
    pub(super) fn push_little_endian(
        &mut self,
        name: &str,
        dtype: DataType,
        shape: Vec<u64>,
    ) -> Result<()> {
        self.push(name, dtype, shape, false)
    }

    /// Makes the record longer by `bytes`.
    pub fn pad(&mut self, bytes: u64) -> Result<()> {
        self.size = checked_element_size(bytes.saturating_add(self.size as u64))?;
        Ok(())
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The record as a data type. It must have at least one field.
    pub fn finish(self) -> Result<DataType> {
        if self.fields.is_empty() {
            fail!(
                InvalidMetadata,
                "a structured data type needs at least one field"
            );
        }
        Ok(DataType::Struct(self))
    }
}
