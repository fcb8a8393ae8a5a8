//! The work on one chunk, in buffers that are reused from chunk to chunk.

use crate::Array;
use crate::codec::{Context, Size};
use crate::index::product;
use crate::plan::ChunkProjection;
use crate::prelude::*;

#[derive(Default)]
pub struct Workspace {
    pub context: Context,
    decoded: Buffer,
    packed: Buffer,
    #[cfg(feature = "encode")]
    chunk: Buffer,
}

/// What to do with a chunk's key after a change.
#[cfg(feature = "encode")]
#[derive(Debug, PartialEq)]
pub enum Outcome<'a> {
    Store(&'a [u8]),
    /// The chunk holds only the fill value.
    Remove,
    Keep,
}

impl Workspace {
    /// All the elements of the part's chunk, in its stored order.
    pub fn decode<'a>(
        &'a mut self,
        array: &Array,
        part: &ChunkProjection,
        encoded: &'a [u8],
    ) -> Result<&'a [u8]> {
        array
            .pipeline(&part.shape)?
            .decode(encoded, &mut self.decoded, None, &mut self.context)
    }

    /// The part's elements, packed in C order, decoding no more than they need.
    pub fn read<'a>(
        &'a mut self,
        array: &Array,
        part: &ChunkProjection,
        encoded: &'a [u8],
    ) -> Result<&'a [u8]> {
        let ranges = part.byte_ranges(array.elements);
        let chunk = array.pipeline(&part.shape)?.decode(
            encoded,
            &mut self.decoded,
            ranges.as_deref(),
            &mut self.context,
        )?;
        pack(array, part, chunk, &mut self.packed)
    }

    /// Another part of the chunk that was last decoded whole, without decoding it again.
    pub fn reread<'a>(
        &'a mut self,
        array: &Array,
        part: &ChunkProjection,
        encoded: &'a [u8],
    ) -> Result<&'a [u8]> {
        pack(
            array,
            part,
            if array.codec_count() == 0 {
                encoded
            } else {
                &self.decoded
            },
            &mut self.packed,
        )
    }

    /// The part's elements from the output of [`Self::decode`].
    pub fn extract<'a>(
        &'a mut self,
        array: &Array,
        part: &ChunkProjection,
        chunk: &'a [u8],
    ) -> Result<&'a [u8]> {
        if !array.elements.variable {
            Size::Exact(product(&part.shape) as usize * array.elements.size)
                .check(chunk.len() as u64)?;
        }
        pack(array, part, chunk, &mut self.packed)
    }
}

fn pack<'a>(
    array: &Array,
    part: &ChunkProjection,
    chunk: &'a [u8],
    packed: &'a mut Buffer,
) -> Result<&'a [u8]> {
    match part.contiguous() {
        Some(run) if !array.elements.variable => {
            Ok(&chunk[run.start * array.elements.size..run.end * array.elements.size])
        }
        _ => array
            .elements
            .gather(chunk, &part.source, packed)
            .map(|()| &packed[..]),
    }
}

#[cfg(feature = "encode")]
impl Workspace {
    /// Puts packed `values` into the part's chunk, which starts as `existing` or else as the fill value.
    pub fn write<'a>(
        &'a mut self,
        array: &Array,
        part: &ChunkProjection,
        (form, values): (&crate::dtype::ElementLayout, &'a [u8]),
        existing: Option<&[u8]>,
        keep_empty: bool,
    ) -> Result<Outcome<'a>> {
        let (elements, count, fill) = (
            array.elements,
            product(&part.shape) as usize,
            &array.metadata.fill,
        );
        let pipeline = array.pipeline(&part.shape)?;
        let chunk = if form.is_identity() && part.contiguous() == Some(0..count) {
            values
        } else {
            match existing {
                Some(bytes) => self.chunk.assign(pipeline.decode(
                    bytes,
                    &mut self.decoded,
                    None,
                    &mut self.context,
                )?)?,
                None => elements.fill(fill, count, &mut self.chunk)?,
            }
            if !form.is_identity() {
                elements.gather(&self.chunk, &part.source, &mut self.packed)?;
                form.overwrite(&mut self.packed, values);
            }
            elements.scatter(
                if form.is_identity() {
                    values
                } else {
                    &self.packed
                },
                &part.source,
                &mut self.chunk,
            )?;
            &self.chunk
        };
        // Without a fill value, other readers may take an absent chunk for anything.
        if !keep_empty && array.metadata.has_fill && elements.all_equal(chunk, count, fill) {
            return Ok(Outcome::Remove);
        }
        pipeline
            .encode(chunk, &mut self.decoded, &mut self.context)
            .map(Outcome::Store)
    }

    /// Resets every element of the chunk outside the part to the fill value.
    pub fn trim(
        &mut self,
        array: &Array,
        part: &ChunkProjection,
        existing: &[u8],
        keep_empty: bool,
    ) -> Result<Outcome<'_>> {
        let (elements, count, fill) = (
            array.elements,
            product(&part.shape) as usize,
            &array.metadata.fill,
        );
        let pipeline = array.pipeline(&part.shape)?;
        let before = pipeline.decode(existing, &mut self.decoded, None, &mut self.context)?;
        elements.gather(before, &part.source, &mut self.packed)?;
        elements.fill(fill, count, &mut self.chunk)?;
        elements.scatter(&self.packed, &part.source, &mut self.chunk)?;
        if elements.equal(before, &self.chunk, count) {
            Ok(Outcome::Keep)
        } else if !keep_empty
            && array.metadata.has_fill
            && elements.all_equal(&self.chunk, count, fill)
        {
            Ok(Outcome::Remove)
        } else {
            pipeline
                .encode(&self.chunk, &mut self.decoded, &mut self.context)
                .map(Outcome::Store)
        }
    }
}
