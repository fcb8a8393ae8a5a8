//! [`Array`], which turns an array's metadata into the layout of its chunks and a pipeline of
//! codecs.

use crate::codec::serializer::{check_serializer, image_codec_name};
use crate::codec::{
    ChunkSpec, CodecSpec, OutsideCodecs, Pipeline, ShardConfig, ShardIndex, Traits, parse_order,
};
#[cfg(feature = "encode")]
use crate::codec::{Context, Role};
#[cfg(feature = "encode")]
use crate::dtype::{Number, Numeric};
use crate::index::{Elements, Grid, permute, product, show, unpermute};
use crate::limits::{self, Limits};
use crate::metadata::ArrayMetadata;
use crate::plan::Layout;
use crate::prelude::*;
use alloc::rc::Rc;

/// An array whose codecs have been checked and built.
///
/// A *chunk* is the unit of decoding. A stored object is one chunk, or a shard of them.
///
/// Not every codec is run. Transposes at the start of the chain only change the strides with which
/// elements are copied. A sharding codec with only transposes before it becomes part of the layout,
/// so that its chunks can be read by range. The remaining codecs are the pipeline.
pub struct Array {
    /// What the array's document says.
    pub metadata: ArrayMetadata,
    /// Where each chunk is stored, and in what order its axes are.
    pub layout: Layout,
    /// How a buffer holds the array's elements.
    pub elements: Elements,
    /// The sharding codec that became part of the layout, if one did.
    shard: Option<ShardConfig>,
    /// The codecs that did not become part of the layout.
    chunk_codecs: Vec<CodecSpec>,
    /// The names of the caller's own codecs.
    custom_codecs: Vec<String>,
    max_chunk_bytes: u64,
    /// The shape of the largest chunk, which in a regular grid is that of every chunk.
    largest_chunk_shape: Vec<u64>,
    /// The pipeline for chunks of that shape.
    main_pipeline: Rc<Pipeline>,
}

impl Array {
    /// Builds the codecs under the widest limits. `custom` names the caller's own codecs; see
    /// [`crate::codec::CustomCodecs`].
    pub fn new(metadata: ArrayMetadata, custom: Vec<String>) -> Result<Self> {
        Self::within(metadata, custom, &Limits::WIDEST)
    }

    /// Like [`Self::new`], but fails if a chunk or a shard's index is larger than `limits` allow.
    pub fn within(metadata: ArrayMetadata, custom: Vec<String>, limits: &Limits) -> Result<Self> {
        let max_chunk_bytes = limits.chunk_bytes;
        let mut order: Vec<usize> = (0..metadata.shape.len()).collect();
        let codecs = without_ignored_order(&metadata.codecs, &custom);
        let mut codecs = fold_leading_transposes(codecs, &mut order)?;
        let shard_order = order.clone();

        let shard = match codecs {
            [only] if only.id() == "sharding_indexed" => Some(ShardConfig::parse(&only.config)?),
            _ => None,
        };
        let mut chunks = metadata.grid.clone();
        if let Some(shard) = &shard {
            chunks = inner_chunk_grid(&metadata.grid, shard, &shard_order, max_chunk_bytes)?;
            codecs = fold_leading_transposes(&shard.codecs, &mut order)?;
        }

        check_serializer(codecs, &custom)?;

        let largest_chunk_shape = chunks.largest();
        let stored_shape = permute(&largest_chunk_shape, &order);
        let chunk = chunk_spec(&metadata, &stored_shape, &custom, max_chunk_bytes)?;
        let main_pipeline = Rc::new(Pipeline::new(codecs, chunk)?);
        Ok(Self {
            layout: Layout {
                keys: metadata.keys,
                objects: metadata.grid.clone(),
                chunks,
                shard_order,
                order,
            },
            elements: Elements::of(&metadata.dtype),
            chunk_codecs: codecs.to_vec(),
            metadata,
            shard,
            custom_codecs: custom,
            max_chunk_bytes,
            largest_chunk_shape,
            main_pipeline,
        })
    }

    /// Whether stored objects are shards whose chunks are planned one by one.
    pub fn is_sharded(&self) -> bool {
        self.shard.is_some()
    }

    /// The chunk shape and the shard shape as the metadata states them, even for shards that are
    /// decoded whole. Both are in the order of the array's axes.
    pub fn chunks_and_shards(&self) -> Result<(Vec<u64>, Option<Vec<u64>>)> {
        let object_shape = self.metadata.grid.largest();
        let mut order: Vec<usize> = (0..self.metadata.shape.len()).collect();
        for codec in &self.metadata.codecs {
            if codec.id() == "transpose" {
                fold_transpose(codec, &mut order)?;
            } else if codec.id() == "sharding_indexed" {
                let inner_shape = ShardConfig::parse(&codec.config)?.chunk_shape;
                // An earlier codec may have flattened the array, and then the axes do not match.
                if inner_shape.len() != order.len() {
                    break;
                }
                return Ok((unpermute(&inner_shape, &order), Some(object_shape)));
            }
        }
        Ok((object_shape, None))
    }

    /// What callers need to know about the array's codecs as a whole.
    pub fn traits(&self) -> &Traits {
        &self.main_pipeline.traits
    }

    /// Every [rare codec](crate::codec::rare) and image codec in the chain, nested shards
    /// included, once each.
    ///
    /// A codec is left out if the caller has replaced it with one of its own.
    pub fn plugin_codecs(&self) -> Vec<&'static str> {
        self.outside_codecs().rare
    }

    /// The names of the codecs that plug-ins or the caller provide.
    pub(crate) fn outside_codecs(&self) -> OutsideCodecs {
        let mut names = OutsideCodecs::default();
        self.main_pipeline.list_outside_codecs(&mut names);
        names
    }

    /// Whether the metadata says that the chunks use DEFLATE: gzip, zlib, or Blosc with zlib.
    pub fn uses_deflate(&self) -> bool {
        self.main_pipeline.uses_deflate()
    }

    /// Whether chunks are stored element for element, so that parts of them can be read by range.
    pub fn is_plain(&self) -> bool {
        self.main_pipeline.keeps_positions()
    }

    /// How many codecs change a chunk's bytes.
    pub fn codec_count(&self) -> usize {
        self.main_pipeline.stage_count()
    }

    /// The pipeline for a chunk of this shape. Only an irregular grid needs more than one.
    pub fn pipeline(&self, chunk_shape: &[u64]) -> Result<Rc<Pipeline>> {
        if chunk_shape == self.largest_chunk_shape {
            return Ok(self.main_pipeline.clone());
        }
        let chunk = chunk_spec(
            &self.metadata,
            &permute(chunk_shape, &self.layout.order),
            &self.custom_codecs,
            self.max_chunk_bytes,
        )?;
        Pipeline::new(&self.chunk_codecs, chunk).map(Rc::new)
    }

    /// The reader and writer of the index of a shard of this shape. Fails unless
    /// [`Self::is_sharded`].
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
        if !self.traits().refuses_values || !self.metadata.has_fill {
            return Ok(());
        }
        let Ok(numeric) = Numeric::new(&self.metadata.dtype, false) else {
            return Ok(());
        };
        let value = numeric.load(&self.metadata.fill);
        let read_back = self.fill_after_filters(&numeric)?;
        // Lossy filters may round the fill value, as they do every other value, but they may not
        // turn it into another.
        let error = (read_back.float() - value.float()).abs();
        let is_only_rounded = value.float().is_finite() && error <= value.float().abs().max(1.0);
        if !read_back.same(value) && !is_only_rounded {
            fail!(
                InvalidValue,
                "the filters would store the fill value {value} as {read_back}; \
                 give a fillValue that they can store"
            );
        }
        Ok(())
    }

    /// What the fill value reads back as, once the codecs that change values have encoded it.
    #[cfg(feature = "encode")]
    fn fill_after_filters(&self, numeric: &Numeric) -> Result<Number> {
        let affects_values = |codec: &&CodecSpec| match codec.id() {
            "transpose" => false,
            // In v2, this sets the byte order that the filters are given.
            "numpy.dtype" => true,
            _ => codec.role() == Some(Role::ArrayToArray),
        };
        let filters = self.chunk_codecs.iter().filter(affects_values);
        let filters: Vec<CodecSpec> = filters.cloned().collect();
        let fill = &self.metadata.fill;
        let one_element = ChunkSpec::new(&self.metadata.dtype, &[1], fill, &[])?;
        let pipeline = Pipeline::new(&filters, one_element)?;

        let mut context = Context::default();
        let mut encoded = Buffer::default();
        let mut decoded = Buffer::default();
        let read_back = pipeline
            .encode(fill, &mut encoded, &mut context)
            .and_then(|stored| pipeline.decode(stored, &mut decoded, None, &mut context))
            .map_err(|error| error.with_context("fillValue"))?;
        Ok(numeric.load(read_back))
    }
}

/// Removes the transpose that stands for v2's order "F" if the elements go straight to an image
/// codec. imagecodecs ignores a chunk's order in memory, so such a chunk is not stored transposed.
fn without_ignored_order<'a>(codecs: &'a [CodecSpec], custom: &[String]) -> &'a [CodecSpec] {
    match codecs {
        [order, dtype, first_stated, ..]
            if order.name == "transpose"
                && dtype.name == "numpy.dtype"
                && image_codec_name(first_stated, custom).is_some() =>
        {
            &codecs[1..]
        }
        _ => codecs,
    }
}

/// Applies a `transpose` codec to `order`, which lists the array's axes as they are stored.
fn fold_transpose(transpose: &CodecSpec, order: &mut Vec<usize>) -> Result<()> {
    let permutation = parse_order(&transpose.config, order.len())?;
    *order = permutation.iter().map(|&axis| order[axis]).collect();
    Ok(())
}

/// Applies the transposes at the head of `codecs` to `order`, and returns the codecs after them.
fn fold_leading_transposes<'a>(
    mut codecs: &'a [CodecSpec],
    order: &mut Vec<usize>,
) -> Result<&'a [CodecSpec]> {
    while let [first, rest @ ..] = codecs
        && first.id() == "transpose"
    {
        fold_transpose(first, order)?;
        codecs = rest;
    }
    Ok(codecs)
}

/// The grid of the chunks inside the shards. Fails unless they divide every shard, and the largest
/// shard's index is within the limit.
fn inner_chunk_grid(
    shards: &Grid,
    config: &ShardConfig,
    shard_order: &[usize],
    max_index_bytes: u64,
) -> Result<Grid> {
    let largest_index = ShardIndex::new(config, &permute(&shards.largest(), shard_order))?;
    limits::check(
        "the size of a shard's index",
        largest_index.size as u64,
        max_index_bytes,
        "maxChunkBytes",
    )?;
    let chunk_shape = unpermute(&config.chunk_shape, shard_order);
    for (axis, chunk_length) in shards.axes.iter().zip(&chunk_shape) {
        if axis.lengths().any(|length| length % chunk_length != 0) {
            fail!(
                InvalidMetadata,
                "the inner chunk shape does not divide every shard"
            );
        }
    }
    Ok(Grid::regular(&chunk_shape))
}

/// Describes a chunk of the array for its pipeline. `stored_shape` is in the stored order of axes.
fn chunk_spec<'a>(
    metadata: &ArrayMetadata,
    stored_shape: &[u64],
    custom_codecs: &'a [String],
    max_bytes: u64,
) -> Result<ChunkSpec<'a>> {
    let bytes = product(stored_shape).saturating_mul(metadata.dtype.size() as u64);
    limits::check("the size of a chunk", bytes, max_bytes, "maxChunkBytes")
        .map_err(|error| error.with_context(&show(stored_shape)))?;
    let mut chunk = ChunkSpec::new(&metadata.dtype, stored_shape, &metadata.fill, custom_codecs)?;
    // The size of variable-length elements is not known in advance, so their decoders are given the
    // limit.
    if metadata.dtype.is_variable() {
        chunk.size = chunk.size.map(|_| max_bytes);
    }
    Ok(chunk)
}
