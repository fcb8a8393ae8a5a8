//! Stores variable-length elements: a `u32` count, then a `u32` length and the bytes of each.
//!
//! - Specification: <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/vlen-utf8>
//! - Names: `vlen-utf8`, `vlen-bytes`, `vlen-array`
//!
//! An element of `vlen-array` is the bytes of a NumPy array, whose type is the setting `dtype`.
//!
//! In memory, such elements are a table of handles followed by their bytes; see [`Elements`].

use super::{Built, ChunkSpec, Codec, Context, Wanted, built};
use crate::dtype::DataType;
use crate::index::Elements;
use crate::json::Value;
use crate::prelude::*;

/// The size of a stored count or length.
const LENGTH_BYTES: usize = 4;
/// The size of a handle in memory.
const HANDLE_BYTES: usize = 8;

struct VariableLength {
    element_count: usize,
    must_be_utf8: bool,
    /// The length of each element is a multiple of this.
    #[cfg(feature = "encode")]
    item_size: usize,
}

pub(super) fn build_array(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.traits.refuses_values = true;
    build(config, chunk)
}

/// The size of the numbers in an element of `vlen-array`, and otherwise 1.
#[cfg(feature = "encode")]
fn item_size(config: &Value) -> usize {
    let item_type = crate::dtype::numpy::parse(&config["dtype"]);
    item_type.map_or(1, |(dtype, _big_endian)| dtype.size())
}

#[cfg_attr(not(feature = "encode"), allow(unused_variables))]
pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    if !chunk.dtype.is_variable() {
        fail!(InvalidMetadata, "needs the data type string or bytes");
    }
    let codec = VariableLength {
        element_count: chunk.count(),
        must_be_utf8: chunk.dtype == DataType::String,
        #[cfg(feature = "encode")]
        item_size: item_size(config),
    };
    chunk.become_bytes(chunk.size);
    built(codec)
}

/// Removes a count or a length from the front of `bytes`.
fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    let (length, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_le_bytes(*length) as usize)
}

/// Removes an element from the front of `bytes`, and returns its content.
fn take_element<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_length(bytes)?;
    bytes.split_off(..length)
}

impl Codec for VariableLength {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        let count = self.element_count;
        let mut unread = input;
        let stated_count = take_length(&mut unread);
        if stated_count != Some(count) || unread.len() / LENGTH_BYTES < count {
            fail!(
                CorruptChunk,
                "does not hold the {count} elements of a chunk"
            );
        }

        // The handles point into one copy of the whole input, which follows them.
        let table_size = count * HANDLE_BYTES;
        output.resize(table_size)?;
        output.extend(input)?;
        let (handles, _) = output[..table_size].as_chunks_mut();
        for (index, handle) in handles.iter_mut().enumerate() {
            let Some(content) = take_element(&mut unread) else {
                fail!(CorruptChunk, "is cut short at element {index}")
            };
            if self.must_be_utf8 && core::str::from_utf8(content).is_err() {
                fail!(CorruptChunk, "element {index} is not UTF-8");
            }
            let offset_in_input = input.len() - unread.len() - content.len();
            *handle = Elements::handle(table_size + offset_in_input, content.len());
        }
        if !unread.is_empty() {
            fail!(
                CorruptChunk,
                "has {} bytes after its last element",
                unread.len()
            );
        }
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.assign(&(self.element_count as u32).to_le_bytes())?;
        for index in 0..self.element_count {
            let content = Elements::content(input, index);
            if !content.len().is_multiple_of(self.item_size) {
                fail!(
                    InvalidValue,
                    "an element of {} bytes is not made of numbers of {} bytes",
                    content.len(),
                    self.item_size
                );
            }
            output.extend(&(content.len() as u32).to_le_bytes())?;
            output.extend(content)?;
        }
        Ok(())
    }
}
