//! The layout of structured data types.

use super::{DataType, element_size};
use crate::index::product;
use crate::prelude::*;

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub dtype: DataType,
    /// Empty unless the field is a sub-array.
    pub shape: Vec<u64>,
    pub offset: usize,
    /// How a NumPy field list stores it; in memory it is little-endian like everything else.
    pub big_endian: bool,
}

impl Field {
    pub fn count(&self) -> usize {
        product(&self.shape) as usize
    }

    pub fn size(&self) -> usize {
        self.dtype.size() * self.count()
    }
}

/// Fields in order of offset. Bytes between them are padding.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Record {
    pub fields: Vec<Field>,
    pub size: usize,
}

impl Record {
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
        self.pad(product(&shape).saturating_mul(dtype.size() as u64))?;
        self.fields.push(Field {
            name: name.into(),
            dtype,
            shape,
            offset,
            big_endian,
        });
        Ok(())
    }

    pub fn pad(&mut self, bytes: u64) -> Result<()> {
        self.size = element_size(bytes.saturating_add(self.size as u64))?;
        Ok(())
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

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
