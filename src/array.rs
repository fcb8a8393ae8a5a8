//! An array ready for work: its metadata, arranged into a layout and a pipeline.

use crate::codec::{ChunkSpec, CodecSpec, Pipeline, ShardConfig, ShardIndex, Traits, parse_order};
use crate::index::{Elements, Grid, permute, product, show, unpermute};
use crate::limits::{self, Limits};
use crate::metadata::ArrayMetadata;
use crate::plan::Layout;
use crate::prelude::*;
use alloc::rc::Rc;

/// A *chunk* is the unit of decoding. A stored object is one chunk or a shard of them.
///
/// Transposes at the head of a chain become strides, and a sharding codec with only transposes around
/// it becomes part of the layout, so that its chunks can be read by range. The rest is the pipeline.
pub struct Array {
    pub metadata: ArrayMetadata,
    pub layout: Layout,
    pub elements: Elements,
    shard: Option<ShardConfig>,
    chunk_codecs: Vec<CodecSpec>,
    custom: Vec<String>,
    most_bytes: u64,
    /// The pipeline for the largest chunk, which in a regular grid is every chunk.
    usual: (Vec<u64>, Rc<Pipeline>),
}

fn fold_transposes(codecs: &mut &[CodecSpec], order: &mut Vec<usize>) -> Result<()> {
    while let Some(transpose) = codecs.first().filter(|codec| codec.id() == "transpose") {
        *order = parse_order(&transpose.config, order.len())?
            .iter()
            .map(|&axis| order[axis])
            .collect();
        *codecs = &codecs[1..];
    }
    Ok(())
}

/// The size of variable-length elements is not known in advance, so their decoders are given the limit.
fn chunk_spec<'a>(
    metadata: &ArrayMetadata,
    shape: &[u64],
    custom: &'a [String],
    most: u64,
) -> Result<ChunkSpec<'a>> {
    let bytes = product(shape).saturating_mul(metadata.dtype.size() as u64);
    limits::check("the size of a chunk", bytes, most, "maxChunkBytes")
        .map_err(|error| error.with_context(&show(shape)))?;
    let mut spec = ChunkSpec::new(&metadata.dtype, shape, &metadata.fill, custom)?;
    if metadata.dtype.is_variable() {
        spec.size = spec.size.map(|_| most);
    }
    Ok(spec)
}

impl Array {
    /// `custom` names the caller's own codecs; see [`crate::codec::CustomCodecs`].
    pub fn new(metadata: ArrayMetadata, custom: Vec<String>) -> Result<Self> {
        Self::within(metadata, custom, &Limits::WIDEST)
    }

    pub fn within(metadata: ArrayMetadata, custom: Vec<String>, limits: &Limits) -> Result<Self> {
        let (mut codecs, mut order) = (&metadata.codecs[..], (0..metadata.shape.len()).collect());
        fold_transposes(&mut codecs, &mut order)?;
        let (shard_order, mut chunks) = (order.clone(), metadata.grid.clone());
        let shard = match codecs {
            [only] if only.id() == "sharding_indexed" => Some(ShardConfig::parse(&only.config)?),
            _ => None,
        };
        if let Some(shard) = &shard {
            let index = ShardIndex::new(shard, &permute(&metadata.grid.largest(), &order))?;
            limits::check(
                "the size of a shard's index",
                index.size as u64,
                limits.chunk_bytes,
                "maxChunkBytes",
            )?;
            let inner = unpermute(&shard.chunk_shape, &order);
            if !metadata
                .grid
                .axes
                .iter()
                .zip(&inner)
                .all(|(edges, chunk)| edges.lengths().all(|edge| edge % chunk == 0))
            {
                fail!(
                    InvalidMetadata,
                    "the inner chunk shape does not divide every shard"
                );
            }
            (chunks, codecs) = (Grid::regular(&inner), &shard.codecs);
            fold_transposes(&mut codecs, &mut order)?;
        }
        let largest = chunks.largest();
        let spec = chunk_spec(
            &metadata,
            &permute(&largest, &order),
            &custom,
            limits.chunk_bytes,
        )?;
        let usual = (largest, Rc::new(Pipeline::new(codecs, spec)?));
        let layout = Layout {
            keys: metadata.keys,
            objects: metadata.grid.clone(),
            chunks,
            shard_order,
            order,
        };
        let (elements, chunk_codecs) = (Elements::of(&metadata.dtype), codecs.to_vec());
        Ok(Self {
            metadata,
            layout,
            elements,
            shard,
            chunk_codecs,
            custom,
            usual,
            most_bytes: limits.chunk_bytes,
        })
    }

    /// Whether stored objects are shards whose chunks are planned one by one.
    pub fn is_sharded(&self) -> bool {
        self.shard.is_some()
    }

    /// The chunk and shard shapes as metadata states them, whether or not the shards are planned.
    pub fn chunks_and_shards(&self) -> Result<(Vec<u64>, Option<Vec<u64>>)> {
        let (outer, mut order) = (
            self.metadata.grid.largest(),
            (0..self.metadata.shape.len()).collect(),
        );
        for (at, codec) in self.metadata.codecs.iter().enumerate() {
            fold_transposes(&mut &self.metadata.codecs[at..=at], &mut order)?;
            if codec.id() == "sharding_indexed" {
                let inner = ShardConfig::parse(&codec.config)?.chunk_shape;
                return Ok(if inner.len() == order.len() {
                    (unpermute(&inner, &order), Some(outer))
                } else {
                    (outer, None)
                });
            }
        }
        Ok((outer, None))
    }

    pub fn traits(&self) -> &Traits {
        &self.usual.1.traits
    }

    /// Every [rare codec](crate::codec::rare) in the chain, nested shards included, once each.
    ///
    /// One that a codec of the caller's own has replaced is left out.
    pub fn plugin_codecs(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        self.usual.1.list_rare_codecs(&mut names);
        names
    }

    /// Whether chunks are stored element for element, so that parts of them can be read by range.
    pub fn is_plain(&self) -> bool {
        self.usual.1.keeps_positions()
    }

    /// How many codecs change a chunk's bytes.
    pub fn codec_count(&self) -> usize {
        self.usual.1.stage_count()
    }

    pub fn pipeline(&self, chunk_shape: &[u64]) -> Result<Rc<Pipeline>> {
        if chunk_shape == self.usual.0 {
            return Ok(self.usual.1.clone());
        }
        let spec = chunk_spec(
            &self.metadata,
            &permute(chunk_shape, &self.layout.order),
            &self.custom,
            self.most_bytes,
        )?;
        Pipeline::new(&self.chunk_codecs, spec).map(Rc::new)
    }

    pub fn shard_index(&self, shard_shape: &[u64]) -> Result<ShardIndex> {
        let Some(config) = &self.shard else {
            fail!(InvalidValue, "the array has no shards")
        };
        ShardIndex::new(config, &permute(shard_shape, &self.layout.shard_order))
    }

    /// Fails if the filters would change the fill value, so that unwritten cells of a stored chunk
    /// would differ from those of an absent one.
    #[cfg(feature = "encode")]
    pub(crate) fn check_fill_encodes(&self) -> Result<()> {
        use crate::codec::{Context, Role};
        use crate::dtype::Numeric;
        let ArrayMetadata {
            dtype,
            fill,
            has_fill,
            ..
        } = &self.metadata;
        let (Ok(numeric), true) = (
            Numeric::new(dtype, false),
            self.traits().refuses_values && *has_fill,
        ) else {
            return Ok(());
        };
        let filters = self
            .chunk_codecs
            .iter()
            .filter(|codec| codec.id() != "transpose");
        let filters: Vec<_> = filters
            .filter(|codec| codec.role() == Some(Role::ArrayToArray) || codec.id() == "numpy.dtype")
            .cloned()
            .collect();
        let pipeline = Pipeline::new(&filters, ChunkSpec::new(dtype, &[1], fill, &[])?)?;
        let (context, mut there, mut back) = (
            &mut Context::default(),
            Buffer::default(),
            Buffer::default(),
        );
        let value = numeric.load(fill);
        let read_back = pipeline
            .encode(fill, &mut there, context)
            .and_then(|stored| pipeline.decode(stored, &mut back, None, context));
        let read_back = numeric.load(read_back.map_err(|error| error.with_context("fillValue"))?);
        // Lossy filters may round the fill value, as they do every other, but not turn it into another.
        let close = (read_back.float() - value.float()).abs() <= value.float().abs().max(1.0);
        if !(read_back.same(value) || (close && value.float().is_finite())) {
            fail!(
                InvalidValue,
                "the filters would store the fill value {value} as {read_back}; give a fillValue that they can store"
            );
        }
        Ok(())
    }
}
