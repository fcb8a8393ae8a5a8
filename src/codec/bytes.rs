//! Stores fixed-size elements in a stated byte order.
//!
//! - Specification: <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/bytes/>
//! - Names: `bytes`, and `endian` in early drafts
//!
//! `numpy.dtype` is this crate's name for the same step in v2, where each field of a record has its
//! own byte order.

use super::{Built, ChunkSpec, Codec, Context, Wanted, built, settings};
use crate::dtype::{Swaps, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

struct BytesSettings {
    big_endian: bool,
}

/// Reverses the bytes of the numbers that are stored in the other byte order.
struct ByteSwap {
    swaps: Swaps,
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let big_endian = settings::choice(config, "endian", [("little", false), ("big", true)])?;
    build_swap(BytesSettings { big_endian }, chunk)
}

pub(super) fn build_numpy(config: &Value, chunk: &mut ChunkSpec) -> Built {
    let (_, big_endian) = numpy::parse(json::required(config, "dtype")?)?;
    build_swap(BytesSettings { big_endian }, chunk)
}

fn build_swap(settings: BytesSettings, chunk: &mut ChunkSpec) -> Built {
    if chunk.dtype.is_variable() {
        fail!(
            InvalidMetadata,
            "needs elements of a fixed size; use vlen-utf8 or vlen-bytes"
        );
    }
    let changes_order = settings.big_endian != chunk.big_endian;
    let swaps = Swaps::new(&chunk.dtype, changes_order);
    chunk.big_endian = settings.big_endian;
    if swaps.is_empty() {
        return Ok(None);
    }
    built(ByteSwap { swaps })
}

impl ByteSwap {
    /// Swapping undoes itself, so this both encodes and decodes.
    fn swap(&self, input: &[u8], output: &mut Buffer) -> Result<()> {
        output.assign(input)?;
        self.swaps.apply(output);
        Ok(())
    }
}

impl Codec for ByteSwap {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        self.swap(input, output)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        self.swap(input, output)
    }

    fn keeps_positions(&self) -> bool {
        true
    }
}
