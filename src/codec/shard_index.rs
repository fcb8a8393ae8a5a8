//! A shard's index: an offset and a length for each inner chunk, both all ones if it is absent.

use super::{ChunkSpec, Context, Pipeline, ShardConfig, Size};
use crate::dtype::DataType;
use crate::index::{product, show};
use crate::json::MAX_LENGTH;
use crate::prelude::*;
use core::ops::Range;

/// The offset and the length of an inner chunk that is not stored.
const ABSENT: u64 = u64::MAX;

/// An offset and a length, each a little-endian `u64`.
type Entry = [[u8; 8]; 2];

/// Reads and writes the indexes of shards of one shape.
pub struct ShardIndex {
    pipeline: Pipeline,
    /// The number of inner chunks along each axis.
    pub counts: Vec<u64>,
    /// The encoded size in bytes.
    pub size: usize,
    /// Whether the index comes before the inner chunks rather than after them.
    pub at_start: bool,
}

impl ShardIndex {
    /// Fails unless the inner chunks divide the shard and the encoded index has a fixed size.
    pub fn new(config: &ShardConfig, shard_shape: &[u64]) -> Result<Self> {
        let counts = count_inner_chunks(shard_shape, &config.chunk_shape)?;
        // The index is encoded as an array with one more axis, for the offset and the length.
        let index_shape = [&counts[..], &[2]].concat();
        let entries = ChunkSpec::new(&DataType::UInt(8), &index_shape, &ABSENT.to_le_bytes(), &[])
            .map_err(|error| error.with_context("the shard index"))?;
        let pipeline = Pipeline::new(&config.index_codecs, entries)?;
        let Size::Exact(size) = pipeline.encoded else {
            fail!(
                InvalidMetadata,
                "index_codecs must give an index of fixed size"
            )
        };
        Ok(Self {
            pipeline,
            counts,
            size,
            at_start: config.index_at_start,
        })
    }

    /// The number of inner chunks in a shard, stored or not.
    pub fn slots(&self) -> usize {
        product(&self.counts) as usize
    }

    /// The byte range of each inner chunk, or `None` for one that is absent. `bytes` is the whole
    /// shard, or just the end that holds the index.
    pub fn decode(&self, bytes: &[u8], context: &mut Context) -> Result<Vec<Option<Range<u64>>>> {
        if bytes.len() < self.size {
            fail!(
                CorruptChunk,
                "has {} bytes, fewer than the {} of its shard index",
                bytes.len(),
                self.size
            );
        }
        let encoded = if self.at_start {
            &bytes[..self.size]
        } else {
            &bytes[bytes.len() - self.size..]
        };
        context.with_buffer(|scratch, context| {
            let decoded = self.pipeline.decode(encoded, scratch, None, context);
            let table = decoded.map_err(|error| error.with_context("shard index"))?;
            let (numbers, _) = table.as_chunks();
            let (entries, _) = numbers.as_chunks();
            entries.iter().map(parse_entry).collect()
        })
    }

    /// The index of a shard whose inner chunks, of these lengths, lie one after another.
    #[cfg(feature = "encode")]
    pub fn encode(&self, lengths: &[Option<u64>], context: &mut Context) -> Result<Vec<u8>> {
        let mut next_offset = if self.at_start { self.size as u64 } else { 0 };
        let mut table = Vec::with_capacity(size_of::<Entry>() * lengths.len());
        for &length in lengths {
            let entry = match length {
                Some(length) => [next_offset, length],
                None => [ABSENT, ABSENT],
            };
            table.extend(entry.map(u64::to_le_bytes).as_flattened());
            next_offset += length.unwrap_or(0);
        }
        context.with_buffer(|scratch, context| {
            let encoded = self.pipeline.encode(&table, scratch, context)?;
            Ok(encoded.to_vec())
        })
    }
}

/// The number of inner chunks along each axis of a shard.
fn count_inner_chunks(shard_shape: &[u64], chunk_shape: &[u64]) -> Result<Vec<u64>> {
    let axes = || shard_shape.iter().zip(chunk_shape);
    let divides = chunk_shape.len() == shard_shape.len()
        && axes().all(|(&shard, &chunk)| chunk != 0 && shard % chunk == 0);
    if !divides {
        fail!(
            InvalidMetadata,
            "the inner chunk shape {} does not divide the shard {}",
            show(chunk_shape),
            show(shard_shape)
        );
    }
    Ok(axes().map(|(shard, chunk)| shard / chunk).collect())
}

fn parse_entry(entry: &Entry) -> Result<Option<Range<u64>>> {
    match entry.map(u64::from_le_bytes) {
        [ABSENT, ABSENT] => Ok(None),
        [offset, length] if offset.saturating_add(length) <= MAX_LENGTH => {
            Ok(Some(offset..offset + length))
        }
        _ => fail!(CorruptChunk, "the shard index points outside the shard"),
    }
}
