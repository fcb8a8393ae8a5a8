//! Stores many inner chunks and an index in one object.
//!
//! - Specification: <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/sharding-indexed/>
//! - Name: `sharding_indexed`
//!
//! This codec handles a shard as a whole, which nested shards and shards under further codecs need.
//! An array's outermost shards are instead planned chunk by chunk; see [`crate::Array`].

use super::serializer::check_serializer;
use super::{
    Built, ChunkSpec, Codec, CodecSpec, Context, MAX_CHUNK_BYTES, OutsideCodecs, Pipeline,
    ShardIndex, Size, Wanted, built, settings,
};
use crate::index::{Elements, Offsets, product, strides, unravel};
use crate::json::{self, Value};
use crate::prelude::*;

/// What is added to the depth of the codecs inside a shard, so that none has the same depth as a
/// codec that follows the shard.
const INNER_DEPTH_OFFSET: u32 = 1000;

/// The settings of `sharding_indexed`.
#[derive(Debug, Clone)]
pub struct ShardConfig {
    /// The shape of the inner chunks.
    pub chunk_shape: Vec<u64>,
    /// The codecs of the inner chunks.
    pub codecs: Vec<CodecSpec>,
    /// The codecs of the index.
    pub index_codecs: Vec<CodecSpec>,
    /// Whether the index comes before the inner chunks rather than after them.
    pub index_at_start: bool,
}

impl ShardConfig {
    /// Reads the codec's configuration, and fills in the defaults.
    pub fn parse(config: &Value) -> Result<Self> {
        let chunk_shape = json::required(config, "chunk_shape")?;
        let is_start = [("end", false), ("start", true)];
        Ok(Self {
            chunk_shape: json::lengths(chunk_shape, "the inner chunk_shape")?,
            codecs: parse_chain_or(config, "codecs", &["bytes"])?,
            index_codecs: parse_chain_or(config, "index_codecs", &["bytes", "crc32c"])?,
            index_at_start: settings::choice(config, "index_location", is_start)?,
        })
    }
}

fn parse_chain_or(config: &Value, key: &str, default_names: &[&str]) -> Result<Vec<CodecSpec>> {
    if let Some(list) = json::member(config, key) {
        return CodecSpec::parse_chain(list, key);
    }
    let without_settings = |name: &&str| CodecSpec::new(name, Value::Null);
    Ok(default_names.iter().map(without_settings).collect())
}

struct Sharding {
    index: ShardIndex,
    inner_pipeline: Pipeline,
    elements: Elements,
    fill: Vec<u8>,
    shard_shape: Vec<u64>,
    chunk_shape: Vec<u64>,
}

/// Takes an inner chunk's slot in the index, and the offsets of its elements in the shard.
type ChunkVisitor<'a> = dyn FnMut(usize, &[Offsets]) -> Result<()> + 'a;

pub(super) fn build(config: &Value, shard: &mut ChunkSpec) -> Built {
    shard.expect_elements()?;
    let config = ShardConfig::parse(config)?;
    let index = ShardIndex::new(&config, &shard.shape)?;
    check_serializer(&config.codecs, shard.custom)?;

    let mut inner = ChunkSpec::new(&shard.dtype, &config.chunk_shape, &shard.fill, shard.custom)?;
    inner.depth = shard.depth + INNER_DEPTH_OFFSET;
    inner.traits = shard.traits.clone();
    let inner_pipeline = Pipeline::new(&config.codecs, inner)?;
    shard.traits = inner_pipeline.traits.clone();

    let codec = Sharding {
        index,
        inner_pipeline,
        elements: Elements::of(&shard.dtype),
        fill: shard.fill.clone(),
        shard_shape: shard.shape.clone(),
        chunk_shape: config.chunk_shape,
    };
    // A shard may have gaps between its chunks, so only the general limit bounds its size.
    shard.become_bytes(Size::AtMost(MAX_CHUNK_BYTES));
    built(codec)
}

impl Sharding {
    /// Visits each inner chunk in the order of the index. Custom codecs that are pending do not
    /// stop the loop, so that one round can answer them all.
    fn for_each_chunk(&self, visit: &mut ChunkVisitor) -> Result<()> {
        let shard_strides = strides(&self.shard_shape);
        let mut origin = vec![0; self.shard_shape.len()];
        let mut outcome = Ok(());
        for slot in 0..self.index.slots() {
            unravel(slot as u64, &self.index.counts, &mut origin);
            for (coordinate, length) in origin.iter_mut().zip(&self.chunk_shape) {
                *coordinate *= length;
            }
            let offsets = Offsets::of_box(&origin, &self.chunk_shape, &shard_strides);
            match visit(slot, &offsets) {
                Ok(()) => {}
                Err(error) if error.kind == ErrorKind::Pending => outcome = Err(error),
                Err(error) => return Err(error.with_context(&format!("inner chunk {slot}"))),
            }
        }
        outcome
    }
}

impl Codec for Sharding {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        _: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        let chunk_ranges = self.index.decode(input, context)?;
        let element_count = product(&self.shard_shape) as usize;
        self.elements.fill(&self.fill, element_count, output)?;
        context.with_buffer(|scratch, context| {
            self.for_each_chunk(&mut |slot, offsets| {
                let Some(range) = &chunk_ranges[slot] else {
                    return Ok(());
                };
                if range.end > input.len() as u64 {
                    fail!(CorruptChunk, "lies past the end of the shard");
                }
                let stored = &input[range.start as usize..range.end as usize];
                let chunk = self.inner_pipeline.decode(stored, scratch, None, context)?;
                self.elements.scatter(chunk, offsets, output)
            })
        })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        output.truncate(0);
        if self.index.at_start {
            output.grow(self.index.size)?;
        }

        let elements_per_chunk = product(&self.chunk_shape) as usize;
        let mut stored_lengths = vec![None; self.index.slots()];
        let mut chunk = Buffer::default();
        let mut scratch = Buffer::default();
        self.for_each_chunk(&mut |slot, offsets| {
            let elements = self.elements;
            elements.gather(input, offsets, &mut chunk)?;
            if elements.all_equal(&chunk, elements_per_chunk, &self.fill) {
                return Ok(());
            }
            let stored = self.inner_pipeline.encode(&chunk, &mut scratch, context)?;
            stored_lengths[slot] = Some(stored.len() as u64);
            output.extend(stored)
        })?;

        let index = self.index.encode(&stored_lengths, context)?;
        if self.index.at_start {
            output[..index.len()].copy_from_slice(&index);
            Ok(())
        } else {
            output.extend(&index)
        }
    }

    fn uses_deflate(&self) -> bool {
        self.inner_pipeline.uses_deflate()
    }

    fn list_outside_codecs(&self, names: &mut OutsideCodecs) {
        self.inner_pipeline.list_outside_codecs(names);
    }
}
