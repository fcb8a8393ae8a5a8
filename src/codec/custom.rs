//! Bytes-to-bytes codecs that the caller supplies.

use super::*;
use crate::json::Value;

/// One use of a custom codec.
pub struct CustomCall<'a> {
    pub name: &'a str,
    pub config: &'a Value,
    /// Tells apart two uses of one codec in a chain.
    pub depth: u32,
    pub encode: bool,
    pub input: &'a [u8],
}

/// Runs the caller's own codecs.
pub trait CustomCodecs {
    /// Returns `None` when the answer is not ready, as with an asynchronous codec. The operation then
    /// fails with [`ErrorKind::Pending`], having made every call that it can. When it is repeated, the
    /// calls for each `depth` and direction come in the same order.
    fn run(&mut self, call: CustomCall) -> Result<Option<Vec<u8>>>;
}

struct Custom {
    name: String,
    config: Value,
    depth: u32,
}

pub(super) fn build(name: &str, config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.traits.custom = true;
    chunk.become_bytes(Size::AtMost(MAX_CHUNK_BYTES));
    built(Custom {
        name: name.into(),
        config: config.clone(),
        depth: chunk.depth,
    })
}

impl Custom {
    fn run(
        &self,
        encode: bool,
        input: &[u8],
        output: &mut Buffer,
        context: &mut Context,
    ) -> Result<()> {
        let Some(codecs) = &mut context.custom else {
            fail!(Unsupported, "no custom codecs were supplied")
        };
        match codecs.run(CustomCall {
            name: &self.name,
            config: &self.config,
            depth: self.depth,
            encode,
            input,
        })? {
            Some(bytes) => output.assign(&bytes),
            None => fail!(Pending, "is waiting for its answer"),
        }
    }
}

impl Codec for Custom {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        _: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        self.run(false, input, output, context)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        self.run(true, input, output, context)
    }
}
