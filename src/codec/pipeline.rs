//! A chain of codecs, built for chunks of one shape.

use super::{ChunkSpec, Codec, CodecSpec, Context, OutsideCodecs, Size, Traits, Wanted};
use crate::prelude::*;
use core::ops::Range;

/// Encodes and decodes chunks of one shape and data type.
pub struct Pipeline {
    /// The codecs that have something to do, in the order of encoding.
    stages: Vec<Stage>,
    /// The size of an encoded chunk, or a bound on it.
    pub encoded: Size,
    /// What callers need to know about the chain as a whole.
    pub traits: Traits,
    /// The most that a chunk may decode to, if its elements have variable length.
    variable_length_limit: Option<Size>,
}

struct Stage {
    /// The codec's name, which is put in front of its error messages.
    name: String,
    codec: Box<dyn Codec>,
    decoded_size: Size,
}

/// Runs one stage. It takes the number of steps before it, its input and its output.
type Step<'a> = dyn FnMut(usize, &[u8], &mut Buffer, &mut Context) -> Result<()> + 'a;

impl Pipeline {
    /// Builds `codecs`, which are in the order of encoding, for chunks like `chunk`.
    pub fn new(codecs: &[CodecSpec], mut chunk: ChunkSpec) -> Result<Self> {
        let variable_length_limit = chunk.dtype.is_variable().then_some(chunk.size);
        let mut stages = Vec::new();
        for spec in codecs {
            let decoded_size = chunk.size;
            if let Some(codec) = spec.build(&mut chunk)? {
                stages.push(Stage {
                    name: spec.id().into(),
                    codec,
                    decoded_size,
                });
            }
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
            variable_length_limit,
        })
    }

    /// How many of the codecs have something to do.
    pub fn stage_count(&self) -> usize {
        self.stages.len()
    }

    /// Whether an element is stored where it lies in memory, so that parts can be read by range.
    pub fn keeps_positions(&self) -> bool {
        self.leading_stages_that_keep_positions() == self.stages.len()
    }

    fn leading_stages_that_keep_positions(&self) -> usize {
        self.stages
            .iter()
            .take_while(|stage| stage.codec.keeps_positions())
            .count()
    }

    /// Adds each rare or custom codec in the chain, nested shards included.
    pub(crate) fn list_outside_codecs(&self, names: &mut OutsideCodecs) {
        for stage in &self.stages {
            stage.codec.list_outside_codecs(names);
        }
    }

    /// Whether the metadata says that one of its codecs uses DEFLATE, at any depth.
    pub(crate) fn uses_deflate(&self) -> bool {
        self.stages.iter().any(|stage| stage.codec.uses_deflate())
    }

    /// Decodes a chunk. With `ranges`, only those bytes of the result are meaningful.
    ///
    /// The result is in `output`, or is `input` itself if there are no stages.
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
        // The ranges apply to a stage's output only if nothing moves the bytes afterwards.
        let last_stage_with_ranges = self.leading_stages_that_keep_positions();
        self.run(input, output, context, &mut |step, from, to, context| {
            let index = self.stages.len() - 1 - step;
            let stage = &self.stages[index];
            let ranges = ranges.filter(|_| index <= last_stage_with_ranges);
            stage
                .decode(from, to, ranges, context)
                .map_err(|error| self.explain_decoding_error(error, stage))
        })
    }

    /// Puts the codec's name in front of an error. The exception is a chunk of variable-length
    /// elements that is too large. It is not corrupt but beyond the caller's limit, so it gets that
    /// error.
    fn explain_decoding_error(&self, error: Error, stage: &Stage) -> Error {
        match self.variable_length_limit {
            Some(limit) if error == limit.overrun() => {
                error!(LimitExceeded, "{error} (limits.maxChunkBytes)")
            }
            _ => error.with_context(&stage.name),
        }
    }

    /// Encodes a chunk. The result is in `output`, or is `input` itself if there are no stages.
    #[cfg(feature = "encode")]
    pub fn encode<'a>(
        &self,
        input: &'a [u8],
        output: &'a mut Buffer,
        context: &mut Context,
    ) -> Result<&'a [u8]> {
        self.run(input, output, context, &mut |step, from, to, context| {
            let stage = &self.stages[step];
            let outcome = stage.codec.encode(from, to, context);
            outcome.map_err(|error| error.with_context(&stage.name))
        })
    }

    /// Runs one step for each stage, alternating between `output` and a scratch buffer.
    fn run<'a>(
        &self,
        input: &'a [u8],
        output: &'a mut Buffer,
        context: &mut Context,
        run_step: &mut Step,
    ) -> Result<&'a [u8]> {
        if self.stages.is_empty() {
            return Ok(input);
        }
        run_step(0, input, output, context)?;
        if self.stages.len() > 1 {
            context.with_buffer(|scratch, context| -> Result<()> {
                for step in 1..self.stages.len() {
                    run_step(step, output, scratch, context)?;
                    core::mem::swap(output, scratch);
                }
                Ok(())
            })?;
        }
        Ok(output)
    }
}

impl Stage {
    /// Decodes, and checks the size of the result.
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        ranges: Option<&[Range<usize>]>,
        context: &mut Context,
    ) -> Result<()> {
        let wanted = Wanted {
            size: self.decoded_size,
            ranges,
        };
        self.codec.decode(input, output, wanted, context)?;
        self.decoded_size.check(output.len() as u64)?;
        Ok(())
    }
}
