//! `vlen-utf8`, `vlen-bytes`: a `u32` count, then a `u32` length and the bytes of each element.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/vlen-utf8>

use super::*;
use crate::dtype::DataType;
use crate::index::Elements;
use crate::json::Value;

struct Vlen {
    count: usize,
    utf8: bool,
}

pub(super) fn build(_: &Value, chunk: &mut ChunkSpec) -> Built {
    if !chunk.dtype.is_variable() {
        fail!(InvalidMetadata, "needs the data type string or bytes");
    }
    let codec = Vlen {
        count: chunk.count(),
        utf8: chunk.dtype == DataType::String,
    };
    chunk.become_bytes(chunk.size);
    built(codec)
}

fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    let (length, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_le_bytes(*length) as usize)
}

impl Codec for Vlen {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        let mut rest = input;
        if take_length(&mut rest) != Some(self.count) || rest.len() / 4 < self.count {
            fail!(
                CorruptChunk,
                "does not hold the {} elements of a chunk",
                self.count
            );
        }
        let table = self.count * 8;
        output.resize(table)?;
        output.extend(input)?;
        for (index, handle) in output[..table].as_chunks_mut().0.iter_mut().enumerate() {
            let Some(content) = take_length(&mut rest).and_then(|length| rest.split_off(..length))
            else {
                fail!(CorruptChunk, "is cut short at element {index}")
            };
            if self.utf8 && core::str::from_utf8(content).is_err() {
                fail!(CorruptChunk, "element {index} is not UTF-8");
            }
            *handle = Elements::handle(
                table + input.len() - rest.len() - content.len(),
                content.len(),
            );
        }
        if !rest.is_empty() {
            fail!(
                CorruptChunk,
                "has {} bytes after its last element",
                rest.len()
            );
        }
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        output.assign(&(self.count as u32).to_le_bytes())?;
        (0..self.count)
            .map(|index| Elements::content(input, index))
            .try_for_each(|content| {
                output.extend(&(content.len() as u32).to_le_bytes())?;
                output.extend(content)
            })
    }
}
