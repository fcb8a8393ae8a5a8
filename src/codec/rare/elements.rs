//! Builds a decoded chunk from elements that are given as JSON, for `json2` and `categorize`.

use crate::codec::Size;
use crate::dtype::{DataType, Swaps, fill, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

/// Writes elements of a fixed size as NumPy lays them out, and Python objects as `vlen-utf8` does.
pub struct ElementWriter<'a> {
    /// [`DataType::String`] stands for Python objects.
    dtype: DataType,
    swaps: Swaps,
    output: &'a mut Buffer,
    size: Size,
    count: u32,
}

impl<'a> ElementWriter<'a> {
    /// Empties `output`, for elements of this NumPy type that may take up `size`.
    pub fn new(numpy_type: &Value, output: &'a mut Buffer, size: Size) -> Result<Self> {
        let (dtype, big_endian) = if numpy::is_object(numpy_type) {
            (DataType::String, false)
        } else {
            numpy::parse(numpy_type)?
        };
        // Only a chunk of objects has no exact size.
        if dtype.is_variable() != matches!(size, Size::AtMost(_)) {
            fail!(
                InvalidMetadata,
                "its type {numpy_type} is not that of the array"
            );
        }
        output.truncate(0);
        if dtype.is_variable() {
            output.extend(&0u32.to_le_bytes())?;
        }
        Ok(Self {
            swaps: Swaps::new(&dtype, big_endian),
            dtype,
            output,
            size,
            count: 0,
        })
    }

    /// Adds an element. Null is the empty string, or zero.
    pub fn push(&mut self, element: &Value) -> Result<()> {
        if self.dtype.is_variable() {
            self.push_object(element)?;
        } else {
            let Ok(mut bytes) = fill::parse(&self.dtype, element, false) else {
                fail!(CorruptChunk, "element {} is not of its type", self.count)
            };
            self.swaps.apply(&mut bytes);
            self.append(&bytes)?;
        }
        self.count += 1;
        Ok(())
    }

    fn push_object(&mut self, element: &Value) -> Result<()> {
        let text = match element {
            Value::String(text) => text,
            // zarr-python puts its fill value, by default one of these, where nothing was written.
            Value::Null => "",
            Value::Number(_) if json::integer(element) == Some(0) => "",
            _ => fail!(
                Unsupported,
                "element {} is not a string, and other Python objects are not supported",
                self.count
            ),
        };
        self.append(&(text.len() as u32).to_le_bytes())?;
        self.append(text.as_bytes())?;
        let new_count = (self.count + 1).to_le_bytes();
        self.output[..new_count.len()].copy_from_slice(&new_count);
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        if self.output.len() + bytes.len() > self.size.limit() {
            return Err(self.size.overrun());
        }
        self.output.extend(bytes)
    }
}
