//! Codecs, and the pipeline that chains them.
//!
//! Every codec maps one buffer to another. A new codec is a file with a `build` function and a line
//! in [`table`].

mod astype;
mod bitround;
pub mod blosc;
mod bytes;
mod cast_value;
mod checksum;
mod context;
mod conversion;
mod custom;
mod deflate;
mod delta;
mod fixed_scale_offset;
mod lz4;
#[cfg(feature = "encode")]
mod matches;
mod options;
mod packbits;
mod pipeline;
mod quantize;
pub mod rare;
mod scale_offset;
mod shard_index;
mod sharding;
pub mod shuffle;
mod spec;
mod table;
mod transpose;
mod vlen;
pub mod zstd;

pub use context::Context;
pub use custom::{CustomCall, CustomChunk, CustomCodecs};
pub use deflate::inflate_bare;
pub use pipeline::Pipeline;
pub use shard_index::ShardIndex;
pub use sharding::ShardConfig;
pub use spec::{ChunkSpec, MAX_CHUNK_BYTES, Size, Traits};
pub use table::{CodecSpec, Role};
pub use transpose::parse_order;

use crate::prelude::*;
use core::ops::Range;

/// What a decoder has to produce.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub size: Size,
    /// The only bytes that will be looked at, in order; a decoder may leave the others unwritten.
    pub ranges: Option<&'a [Range<usize>]>,
}

/// A codec, configured for chunks of one shape and type. `output` arrives with unspecified content.
trait Codec {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()>;

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()>;

    /// Whether each element stays where it is and decodes without its neighbours.
    fn keeps_positions(&self) -> bool {
        false
    }

    /// Adds each rare codec that this codec is or contains, unless `names` has it already.
    fn list_rare_codecs(&self, _names: &mut Vec<&'static str>) {}
}

/// `None` for a codec that has nothing to do to this chunk.
type Built = Result<Option<Box<dyn Codec>>>;

fn built(codec: impl Codec + 'static) -> Built {
    Ok(Some(Box::new(codec)))
}
