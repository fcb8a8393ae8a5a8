//! A chain of codecs, built for chunks of one shape.

use super::{ChunkSpec, Codec, CodecSpec, Context, Size, Traits, Wanted};
use crate::prelude::*;
use core::ops::Range;

struct Stage {
    name: String,
    codec: Box<dyn Codec>,
    decoded: Size,
}

pub struct Pipeline {
    /// In the order of encoding.
    stages: Vec<Stage>,
    pub encoded: Size,
    pub traits: Traits,
    /// For variable-length elements: the most that a chunk may decode to.
    bound: Option<Size>,
}

impl Pipeline {
    pub fn new(codecs: &[CodecSpec], mut chunk: ChunkSpec) -> Result<Self> {
        let (mut stages, bound) = (Vec::new(), chunk.dtype.is_variable().then_some(chunk.size));
        for spec in codecs {
            let decoded = chunk.size;
            stages.extend(spec.build(&mut chunk)?.map(|codec| Stage {
                name: spec.id().into(),
                codec,
                decoded,
            }));
        }
        if chunk.dtype.is_variable() {
            fail!(
                InvalidMetadata,
                "a variable-length data type needs the codec vlen-utf8 or vlen-bytes"
            );
        }
        Ok(Self {
            stages,
            encoded: chunk.size,
            traits: chunk.traits,
            bound,
        })
    }

    pub fn stage_count(&self) -> usize {
        self.stages.len()
    }

    /// Whether an element is stored where it lies in memory, so that parts can be read by range.
    pub fn keeps_positions(&self) -> bool {
        self.stages
            .iter()
            .all(|stage| stage.codec.keeps_positions())
    }

    /// Adds each rare codec in the chain, nested shards included, unless `names` has it already.
    pub(crate) fn list_rare_codecs(&self, names: &mut Vec<&'static str>) {
        for stage in &self.stages {
            stage.codec.list_rare_codecs(names);
        }
    }

    /// Decodes a chunk. With `ranges`, only those bytes of the result are meaningful.
    pub fn decode<'a>(
        &self,
        input: &'a [u8],
        output: &'a mut Buffer,
        ranges: Option<&[Range<usize>]>,
        context: &mut Context,
    ) -> Result<&'a [u8]> {
        if let Size::Exact(_) = self.encoded {
            self.encoded.check(input.len() as u64)?;
        }
        let partial = self
            .stages
            .iter()
            .take_while(|stage| stage.codec.keeps_positions())
            .count();
        self.run(input, output, context, &mut |step, from, to, context| {
            let at = self.stages.len() - 1 - step;
            let stage = &self.stages[at];
            let wanted = Wanted {
                size: stage.decoded,
                ranges: ranges.filter(|_| at <= partial),
            };
            let outcome = stage.codec.decode(from, to, wanted, context);
            outcome
                .and_then(|()| stage.decoded.check(to.len() as u64).map(drop))
                .map_err(|error| match self.bound {
                    Some(bound) if error == bound.overrun() => {
                        error!(LimitExceeded, "{error} (limits.maxChunkBytes)")
                    }
                    _ => error.with_context(&stage.name),
                })
        })
    }

    #[cfg(feature = "encode")]
    pub fn encode<'a>(
        &self,
        input: &'a [u8],
        output: &'a mut Buffer,
        context: &mut Context,
    ) -> Result<&'a [u8]> {
        self.run(input, output, context, &mut |step, from, to, context| {
            let stage = &self.stages[step];
            stage
                .codec
                .encode(from, to, context)
                .map_err(|error| error.with_context(&stage.name))
        })
    }

    /// Runs one step for each stage, alternating between `output` and a borrowed buffer.
    fn run<'a>(
        &self,
        input: &'a [u8],
        output: &'a mut Buffer,
        context: &mut Context,
        step: &mut Step,
    ) -> Result<&'a [u8]> {
        if self.stages.is_empty() {
            return Ok(input);
        }
        step(0, input, output, context)?;
        if self.stages.len() > 1 {
            context.with_buffer(|next, context| {
                (1..self.stages.len()).try_for_each(|index| {
                    step(index, output, next, context).map(|()| core::mem::swap(output, next))
                })
            })?;
        }
        Ok(output)
    }
}

type Step<'a> = dyn FnMut(usize, &[u8], &mut Buffer, &mut Context) -> Result<()> + 'a;
