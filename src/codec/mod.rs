//! Codecs, and the pipeline that chains them.
//!
//! Every codec maps one buffer to another. A [`CodecSpec`] is a codec as the metadata names it. A
//! [`Pipeline`] builds a list of them for the chunks that a [`ChunkSpec`] describes, and runs them.
//!
//! A new codec is a file with a `build` function, and a line in `table.rs`. That function parses
//! the codec's JSON configuration into typed settings, and updates the `ChunkSpec` to describe what
//! the codec produces.

mod astype;
mod bitround;
pub mod blosc;
mod bytes;
mod cast_value;
pub(crate) mod checksum;
mod context;
mod conversion;
pub(crate) mod custom;
pub(crate) mod deflate;
mod delta;
mod fixed_scale_offset;
mod lz4;
#[cfg(feature = "encode")]
mod matches;
mod packbits;
mod pipeline;
mod quantize;
pub mod rare;
mod scale_offset;
pub(crate) mod serializer;
mod settings;
mod shard_index;
mod sharding;
pub mod shuffle;
mod spec;
mod table;
mod transpose;
mod vlen;
pub mod zstd;

pub use context::Context;
#[cfg(feature = "encode")]
pub(crate) use conversion::TypeKeys;
pub use custom::{CustomCall, CustomChunk, CustomCodecs, array_to_bytes_codec};
pub use deflate::{inflate_bare, inflate_wrapped};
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
    /// The size of the decoded bytes, or a bound on it.
    pub size: Size,
    /// The only bytes that will be looked at, in order. A decoder may leave the others unwritten.
    pub ranges: Option<&'a [Range<usize>]>,
}

/// The names of a chain's codecs that may run outside the crate, each once.
#[derive(Default)]
pub(crate) struct OutsideCodecs {
    pub rare: Vec<&'static str>,
    /// The caller's own.
    pub custom: Vec<String>,
}

/// A codec, configured for chunks of one shape and type.
trait Codec {
    /// Replaces whatever `output` holds with the decoded form of `input`.
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()>;

    /// Replaces whatever `output` holds with the encoded form of `input`.
    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()>;

    /// Whether each element stays where it is and decodes without its neighbours.
    fn keeps_positions(&self) -> bool {
        false
    }

    /// Adds each rare or custom codec that this codec is or contains.
    fn list_outside_codecs(&self, _names: &mut OutsideCodecs) {}

    /// Whether the metadata says that this codec, or one that it contains, uses DEFLATE.
    fn uses_deflate(&self) -> bool {
        false
    }
}

/// What a codec's `build` function returns. It is `None` if the codec has nothing to do to the
/// chunk, as when `bytes` is asked for the byte order that the elements already have.
type Built = Result<Option<Box<dyn Codec>>>;

/// Wraps a codec for returning from a `build` function.
fn built(codec: impl Codec + 'static) -> Built {
    Ok(Some(Box::new(codec)))
}
