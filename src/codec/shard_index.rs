//! A shard's index: an offset and a length for each inner chunk, both all ones if it is absent.

use super::{ChunkSpec, Context, Pipeline, ShardConfig, Size};
use crate::dtype::DataType;
use crate::index::{product, show};
use crate::json::MAX_LENGTH;
use crate::prelude::*;
use core::ops::Range;

pub struct ShardIndex {
    pipeline: Pipeline,
    /// Inner chunks along each axis.
    pub counts: Vec<u64>,
    /// The encoded size in bytes.
    pub size: usize,
    pub at_start: bool,
}

impl ShardIndex {
    pub fn new(config: &ShardConfig, shard_shape: &[u64]) -> Result<Self> {
        let inner = &config.chunk_shape;
        if inner.len() != shard_shape.len()
            || shard_shape
                .iter()
                .zip(inner)
                .any(|(&shard, &chunk)| chunk == 0 || shard % chunk != 0)
        {
            fail!(
                InvalidMetadata,
                "the inner chunk shape {} does not divide the shard {}",
                show(inner),
                show(shard_shape)
            );
        }
        let counts: Vec<u64> = shard_shape
            .iter()
            .zip(inner)
            .map(|(shard, chunk)| shard / chunk)
            .collect();
        let entries = ChunkSpec::new(
            &DataType::UInt(8),
            &[&counts[..], &[2]].concat(),
            &[0xff; 8],
            &[],
        );
        let pipeline = Pipeline::new(
            &config.index_codecs,
            entries.map_err(|error| error.with_context("the shard index"))?,
        )?;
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

    pub fn slots(&self) -> usize {
        product(&self.counts) as usize
    }

    /// The byte range of each inner chunk. `bytes` is the whole shard, or just the end that holds the index.
    pub fn decode(&self, bytes: &[u8], context: &mut Context) -> Result<Vec<Option<Range<u64>>>> {
        let Some(rest) = bytes.len().checked_sub(self.size) else {
            fail!(
                CorruptChunk,
                "has {} bytes, fewer than the {} of its shard index",
                bytes.len(),
                self.size
            )
        };
        let encoded = if self.at_start {
            &bytes[..self.size]
        } else {
            &bytes[rest..]
        };
        context.with_buffer(|buffer, context| {
            let table = self
                .pipeline
                .decode(encoded, buffer, None, context)
                .map_err(|error| error.with_context("shard index"))?;
            let entry = |pair: &[[u8; 8]; 2]| match pair.map(u64::from_le_bytes) {
                [u64::MAX, u64::MAX] => Ok(None),
                [offset, length] if offset.saturating_add(length) <= MAX_LENGTH => {
                    Ok(Some(offset..offset + length))
                }
                _ => fail!(CorruptChunk, "the shard index points outside the shard"),
            };
            table
                .as_chunks()
                .0
                .as_chunks()
                .0
                .iter()
                .map(entry)
                .collect()
        })
    }

    /// The index of a shard whose inner chunks, of these lengths, lie one after another.
    #[cfg(feature = "encode")]
    pub fn encode(&self, lengths: &[Option<u64>], context: &mut Context) -> Result<Vec<u8>> {
        let mut offset = if self.at_start { self.size as u64 } else { 0 };
        let mut table = Vec::with_capacity(16 * lengths.len());
        for length in lengths {
            table.extend(
                length
                    .map_or([u64::MAX; 2], |length| [offset, length])
                    .map(u64::to_le_bytes)
                    .as_flattened(),
            );
            offset += length.unwrap_or(0);
        }
        context.with_buffer(|buffer, context| {
            self.pipeline
                .encode(&table, buffer, context)
                .map(<[u8]>::to_vec)
        })
    }
}
