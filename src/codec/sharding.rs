//! `sharding_indexed`: many inner chunks and an index in one object.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/sharding-indexed/>
//!
//! This codec handles a shard as a whole, which nested shards and shards under further codecs need.
//! An array's outermost shards are instead planned chunk by chunk; see [`crate::Array`].

use super::*;
use crate::index::{Elements, Offsets, product, strides, unravel};
use crate::json::{self, Value};

#[derive(Debug, Clone)]
pub struct ShardConfig {
    pub chunk_shape: Vec<u64>,
    pub codecs: Vec<CodecSpec>,
    pub index_codecs: Vec<CodecSpec>,
    pub index_at_start: bool,
}

impl ShardConfig {
    pub fn parse(config: &Value) -> Result<Self> {
        let chain = |key, default: &[&str]| match json::member(config, key) {
            Some(list) => CodecSpec::parse_chain(list, key),
            None => Ok(default
                .iter()
                .map(|name| CodecSpec::new(name, Value::Null))
                .collect()),
        };
        Ok(Self {
            chunk_shape: json::lengths(
                json::required(config, "chunk_shape")?,
                "the inner chunk_shape",
            )?,
            codecs: chain("codecs", &["bytes"])?,
            index_codecs: chain("index_codecs", &["bytes", "crc32c"])?,
            index_at_start: options::choice(config, "index_location", &["end", "start"])? == 1,
        })
    }
}

struct Sharding {
    index: ShardIndex,
    inner: Pipeline,
    elements: Elements,
    fill: Vec<u8>,
    shape: Vec<u64>,
    chunk_shape: Vec<u64>,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.expect_elements()?;
    let config = ShardConfig::parse(config)?;
    let index = ShardIndex::new(&config, &chunk.shape)?;
    let mut spec = ChunkSpec::new(&chunk.dtype, &config.chunk_shape, &chunk.fill, chunk.custom)?;
    (spec.depth, spec.traits) = (chunk.depth + 1000, chunk.traits.clone());
    let inner = Pipeline::new(&config.codecs, spec)?;
    chunk.traits = inner.traits.clone();
    let (elements, fill, shape) = (
        Elements::of(&chunk.dtype),
        chunk.fill.clone(),
        chunk.shape.clone(),
    );
    // A shard may have gaps, so nothing smaller bounds it.
    chunk.become_bytes(Size::AtMost(MAX_CHUNK_BYTES));
    built(Sharding {
        index,
        inner,
        elements,
        fill,
        shape,
        chunk_shape: config.chunk_shape,
    })
}

impl Sharding {
    /// Calls `visit` with the place of each inner chunk. Custom codecs that are pending do not stop the
    /// loop, so that one round can answer them all.
    fn each_chunk(&self, visit: &mut dyn FnMut(usize, &[Offsets]) -> Result<()>) -> Result<()> {
        let (strides, mut origin, mut outcome) =
            (strides(&self.shape), vec![0; self.shape.len()], Ok(()));
        for slot in 0..self.index.slots() {
            unravel(slot as u64, &self.index.counts, &mut origin);
            origin
                .iter_mut()
                .zip(&self.chunk_shape)
                .for_each(|(at, length)| *at *= length);
            match visit(slot, &Offsets::of_box(&origin, &self.chunk_shape, &strides)) {
                Err(error) if error.kind == ErrorKind::Pending => outcome = Err(error),
                other => {
                    other.map_err(|error| error.with_context(&format!("inner chunk {slot}")))?
                }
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
        let entries = self.index.decode(input, context)?;
        self.elements
            .fill(&self.fill, product(&self.shape) as usize, output)?;
        context.with_buffer(|buffer, context| {
            self.each_chunk(&mut |slot, place| match &entries[slot] {
                None => Ok(()),
                Some(range) if range.end > input.len() as u64 => {
                    fail!(CorruptChunk, "lies past the end of the shard")
                }
                Some(range) => {
                    let chunk = self.inner.decode(
                        &input[range.start as usize..range.end as usize],
                        buffer,
                        None,
                        context,
                    )?;
                    self.elements.scatter(chunk, place, output)
                }
            })
        })
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        let (mut lengths, mut chunk, mut buffer) = (
            vec![None; self.index.slots()],
            Buffer::default(),
            Buffer::default(),
        );
        output.resize(if self.index.at_start {
            self.index.size
        } else {
            0
        })?;
        self.each_chunk(&mut |slot, place| {
            self.elements.gather(input, place, &mut chunk)?;
            if self
                .elements
                .all_equal(&chunk, product(&self.chunk_shape) as usize, &self.fill)
            {
                return Ok(());
            }
            let encoded = self.inner.encode(&chunk, &mut buffer, context)?;
            lengths[slot] = Some(encoded.len() as u64);
            output.extend(encoded)
        })?;
        let index = self.index.encode(&lengths, context)?;
        let place = if self.index.at_start {
            &mut output[..index.len()]
        } else {
            output.grow(index.len())?
        };
        place.copy_from_slice(&index);
        Ok(())
    }

    fn list_rare_codecs(&self, names: &mut Vec<&'static str>) {
        self.inner.list_rare_codecs(names);
    }
}
