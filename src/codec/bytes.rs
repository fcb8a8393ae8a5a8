//! `bytes` (once `endian`): fixed-size elements in a stated byte order.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/bytes/>
//!
//! `numpy.dtype` is the same step for v2, where each field of a record has its own byte order.

use super::*;
use crate::dtype::{Swaps, numpy};
use crate::json::{self, Value};

struct Swap(Swaps);

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    swap(
        options::choice(config, "endian", &["little", "big"])? == 1,
        chunk,
    )
}

pub(super) fn build_numpy(config: &Value, chunk: &mut ChunkSpec) -> Built {
    swap(numpy::parse(json::required(config, "dtype")?)?.1, chunk)
}

fn swap(big_endian: bool, chunk: &mut ChunkSpec) -> Built {
    if chunk.dtype.is_variable() {
        fail!(
            InvalidMetadata,
            "needs elements of a fixed size; use vlen-utf8 or vlen-bytes"
        );
    }
    let swaps = Swaps::new(&chunk.dtype, big_endian != chunk.big_endian);
    chunk.big_endian = big_endian;
    if swaps.is_empty() {
        Ok(None)
    } else {
        built(Swap(swaps))
    }
}

impl Swap {
    fn apply(&self, input: &[u8], output: &mut Buffer) -> Result<()> {
        output.assign(input).map(|()| self.0.apply(output))
    }
}

impl Codec for Swap {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        self.apply(input, output)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        self.apply(input, output)
    }

    fn keeps_positions(&self) -> bool {
        true
    }
}
