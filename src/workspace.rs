//! The work on one chunk, in buffers that are reused from chunk to chunk.
//!
//! A read decodes the stored bytes and packs the selected elements. A write starts from the old
//! chunk or the fill value, scatters the new elements into it, and encodes it. A result borrows
//! from the workspace or from the input, so it must be used before the next call.

use crate::Array;
use crate::codec::{Context, Size};
#[cfg(feature = "encode")]
use crate::dtype::ElementLayout;
use crate::index::product;
use crate::plan::ChunkProjection;
use crate::prelude::*;

/// The buffers and the codecs' state for working on one chunk at a time.
#[derive(Default)]
pub struct Workspace {
    /// What the codecs keep from one chunk to the next.
    pub context: Context,
    /// What the codecs last produced: a decoded chunk or an encoded one.
    codec_output: Buffer,
    /// The selected elements, side by side.
    packed: Buffer,
    /// The chunk that is being put together for writing.
    #[cfg(feature = "encode")]
    new_chunk: Buffer,
}

/// What to do with a chunk's key after a change.
#[cfg(feature = "encode")]
#[derive(Debug, PartialEq)]
pub enum Outcome<'a> {
    /// Store these bytes.
    Store(&'a [u8]),
    /// Delete it, because the chunk holds only the fill value.
    Remove,
    /// Leave it, because nothing has changed.
    Keep,
}

impl Workspace {
    /// Decodes the whole of the projection's chunk. The elements keep their stored order of axes.
    pub fn decode<'a>(
        &'a mut self,
        array: &Array,
        projection: &ChunkProjection,
        encoded: &'a [u8],
    ) -> Result<&'a [u8]> {
        let pipeline = array.pipeline(&projection.shape)?;
        pipeline.decode(encoded, &mut self.codec_output, None, &mut self.context)
    }

    /// Returns the projection's elements, packed in C order. It decodes only as much of the chunk
    /// as they need.
    pub fn read<'a>(
        &'a mut self,
        array: &Array,
        projection: &ChunkProjection,
        encoded: &'a [u8],
    ) -> Result<&'a [u8]> {
        let ranges = projection.byte_ranges(array.elements);
        let chunk = array.pipeline(&projection.shape)?.decode(
            encoded,
            &mut self.codec_output,
            ranges.as_deref(),
            &mut self.context,
        )?;
        pack(array, projection, chunk, &mut self.packed)
    }

    /// Returns another projection's elements without decoding again. The last call of
    /// [`Self::read`] or [`Self::decode`] must have decoded the whole of the same chunk.
    pub fn reread<'a>(
        &'a mut self,
        array: &Array,
        projection: &ChunkProjection,
        encoded: &'a [u8],
    ) -> Result<&'a [u8]> {
        // Without codecs, the stored bytes are the chunk and were never copied.
        let chunk = if array.codec_count() == 0 {
            encoded
        } else {
            &self.codec_output
        };
        pack(array, projection, chunk, &mut self.packed)
    }

    /// Returns the projection's elements from `chunk`, which is an earlier result of
    /// [`Self::decode`].
    pub fn extract<'a>(
        &'a mut self,
        array: &Array,
        projection: &ChunkProjection,
        chunk: &'a [u8],
    ) -> Result<&'a [u8]> {
        if !array.elements.variable {
            let chunk_bytes = product(&projection.shape) as usize * array.elements.size;
            Size::Exact(chunk_bytes).check(chunk.len() as u64)?;
        }
        pack(array, projection, chunk, &mut self.packed)
    }
}

/// Packs the projection's elements side by side. Nothing is copied if they already lie that way in
/// `chunk`.
fn pack<'a>(
    array: &Array,
    projection: &ChunkProjection,
    chunk: &'a [u8],
    packed: &'a mut Buffer,
) -> Result<&'a [u8]> {
    let elements = array.elements;
    if !elements.variable
        && let Some(range) = projection.contiguous()
    {
        return Ok(&chunk[range.start * elements.size..range.end * elements.size]);
    }
    elements.gather(chunk, &projection.source, packed)?;
    Ok(packed)
}

#[cfg(feature = "encode")]
impl Workspace {
    /// Puts packed `values` into the projection's chunk, which starts as `existing` or else as the
    /// fill value. `layout` says which fields of each element the values hold. With `keep_empty`,
    /// a chunk is stored even if it holds only the fill value.
    pub fn write<'a>(
        &'a mut self,
        array: &Array,
        projection: &ChunkProjection,
        (layout, values): (&ElementLayout, &'a [u8]),
        existing: Option<&[u8]>,
        keep_empty: bool,
    ) -> Result<Outcome<'a>> {
        let elements = array.elements;
        let count = product(&projection.shape) as usize;
        let pipeline = array.pipeline(&projection.shape)?;
        let values_are_chunk = layout.is_identity() && projection.contiguous() == Some(0..count);
        let chunk = if values_are_chunk {
            values
        } else {
            if let Some(encoded) = existing {
                let old_chunk =
                    pipeline.decode(encoded, &mut self.codec_output, None, &mut self.context)?;
                self.new_chunk.assign(old_chunk)?;
            } else {
                elements.fill(&array.metadata.fill, count, &mut self.new_chunk)?;
            }
            self.scatter_values(array, projection, layout, values)?;
            &self.new_chunk
        };
        if !keep_empty && can_be_absent(array, chunk, count) {
            return Ok(Outcome::Remove);
        }
        let encoded = pipeline.encode(chunk, &mut self.codec_output, &mut self.context)?;
        Ok(Outcome::Store(encoded))
    }

    /// Writes `values` to the projection's elements of the new chunk.
    fn scatter_values(
        &mut self,
        array: &Array,
        projection: &ChunkProjection,
        layout: &ElementLayout,
        values: &[u8],
    ) -> Result<()> {
        let elements = array.elements;
        let offsets = &projection.source;
        if layout.is_identity() {
            return elements.scatter(values, offsets, &mut self.new_chunk);
        }
        // The values hold only some fields, so the others are taken from the chunk.
        elements.gather(&self.new_chunk, offsets, &mut self.packed)?;
        layout.overwrite(&mut self.packed, values);
        elements.scatter(&self.packed, offsets, &mut self.new_chunk)
    }

    /// Resets every element of the chunk outside the projection to the fill value. With
    /// `keep_empty`, the chunk is stored even if it then holds nothing else.
    pub fn trim(
        &mut self,
        array: &Array,
        projection: &ChunkProjection,
        existing: &[u8],
        keep_empty: bool,
    ) -> Result<Outcome<'_>> {
        let elements = array.elements;
        let count = product(&projection.shape) as usize;
        let pipeline = array.pipeline(&projection.shape)?;
        let old_chunk =
            pipeline.decode(existing, &mut self.codec_output, None, &mut self.context)?;
        elements.gather(old_chunk, &projection.source, &mut self.packed)?;
        elements.fill(&array.metadata.fill, count, &mut self.new_chunk)?;
        elements.scatter(&self.packed, &projection.source, &mut self.new_chunk)?;
        if elements.equal(old_chunk, &self.new_chunk, count) {
            return Ok(Outcome::Keep);
        }
        if !keep_empty && can_be_absent(array, &self.new_chunk, count) {
            return Ok(Outcome::Remove);
        }
        let encoded =
            pipeline.encode(&self.new_chunk, &mut self.codec_output, &mut self.context)?;
        Ok(Outcome::Store(encoded))
    }
}

/// Whether a chunk of `count` elements can be left unstored, because it holds only the fill value.
/// That is never so if the array has no fill value, because other readers may then give any values
/// for an absent chunk.
#[cfg(feature = "encode")]
fn can_be_absent(array: &Array, chunk: &[u8], count: usize) -> bool {
    array.metadata.has_fill && array.elements.all_equal(chunk, count, &array.metadata.fill)
}
