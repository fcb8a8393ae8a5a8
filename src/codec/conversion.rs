//! The element-by-element loop that the arithmetic codecs share.

use super::{ChunkSpec, Size};
use crate::dtype::{Number, Numeric};
use crate::json::{self, Value};
use crate::prelude::*;

/// The two types of a filter. The decoded one defaults to the chunk's, the encoded one to that.
pub struct Conversion {
    pub decoded: Numeric,
    pub encoded: Numeric,
}

impl Conversion {
    pub fn new(
        config: &Value,
        [decoded, encoded]: [&str; 2],
        chunk: &mut ChunkSpec,
    ) -> Result<Self> {
        let decoded =
            json::member(config, decoded).map_or_else(|| chunk.numeric(), Numeric::parse)?;
        let encoded =
            json::member(config, encoded).map_or_else(|| Ok(decoded.clone()), Numeric::parse)?;
        chunk.retype(&decoded, &encoded)?;
        Ok(Self { decoded, encoded })
    }

    /// The fill value as the filter sees it. NumPy stores it even where it does not fit, and so must we,
    /// or a chunk that is partly unwritten could not be stored at all.
    #[cfg(feature = "encode")]
    pub fn fill(chunk: &ChunkSpec) -> Option<Number> {
        Numeric::new(&chunk.dtype, false)
            .ok()
            .map(|own| own.load(&chunk.fill))
    }

    pub fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        limit: Size,
        change: &mut Change,
    ) -> Result<()> {
        limit.check((input.len() / self.encoded.size) as u64 * self.decoded.size as u64)?;
        convert(&self.encoded, &self.decoded, input, output, change)
    }

    #[cfg(feature = "encode")]
    pub fn encode(&self, input: &[u8], output: &mut Buffer, change: &mut Change) -> Result<()> {
        convert(&self.decoded, &self.encoded, input, output, change)
    }
}

type Change<'a> = dyn FnMut(Number) -> Result<Number> + 'a;

fn convert(
    from: &Numeric,
    to: &Numeric,
    input: &[u8],
    output: &mut Buffer,
    change: &mut Change,
) -> Result<()> {
    if !input.len().is_multiple_of(from.size) {
        fail!(
            CorruptChunk,
            "{} bytes are not a whole number of {}-byte elements",
            input.len(),
            from.size
        );
    }
    let output = output.resize((input.len() / from.size).saturating_mul(to.size))?;
    for (source, target) in input
        .chunks_exact(from.size)
        .zip(output.chunks_exact_mut(to.size))
    {
        to.store(change(from.load(source))?, target);
    }
    Ok(())
}
