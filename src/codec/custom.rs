//! Codecs that run outside the crate: the caller's own, and plug-ins for the
//! [rare](super::rare) ones.

use super::deflate::{Framing, inflate_streams};
use super::{
    ChunkSpec, Codec, CodecSpec, Context, MAX_CHUNK_BYTES, OutsideCodecs, Role, Size, Wanted,
};
use crate::dtype::DataType;
use crate::json::Value;
use crate::prelude::*;

/// The prefix that marks an array-to-bytes codec in a list of the caller's own. It must match the
/// one in js/core/codec-registry.ts.
const ARRAY_TO_BYTES_PREFIX: &str = "array-to-bytes:";

/// The entry for an array-to-bytes codec in a list of the caller's own codecs, such as
/// [`Array::new`](crate::Array::new) takes. A plain name in that list is a bytes-to-bytes codec.
///
/// Such a codec decodes to the chunk's elements, little-endian and in C order, and encodes those.
///
/// ```
/// let custom = vec!["brotli".to_string(), zarr_wasm::codec::array_to_bytes_codec("zfp")];
/// ```
pub fn array_to_bytes_codec(name: &str) -> String {
    format!("{ARRAY_TO_BYTES_PREFIX}{name}")
}

/// The name and the role of the caller's own codec that `codec` names, if there is one.
#[inline(never)]
pub(crate) fn find<'a>(custom: &'a [String], codec: &CodecSpec) -> Option<(&'a str, Role)> {
    custom.iter().find_map(|entry| {
        let (name, role) = match entry.strip_prefix(ARRAY_TO_BYTES_PREFIX) {
            Some(name) => (name, Role::ArrayToBytes),
            None => (entry.as_str(), Role::BytesToBytes),
        };
        (name == codec.name || name == codec.id()).then_some((name, role))
    })
}

/// One use of a custom codec.
pub struct CustomCall<'a> {
    /// The name that the caller gave the codec, or that of a rare codec.
    pub name: &'a str,
    /// The codec's configuration in the metadata.
    pub config: &'a Value,
    /// Tells apart two uses of one codec in a chain.
    pub depth: u32,
    /// Whether to encode `input` rather than decode it.
    pub encode: bool,
    /// The bytes to encode or decode.
    pub input: &'a [u8],
}

/// What a chunk is like on the decoded side of a custom codec.
///
/// A codec that follows a compressor sees a flat list of bytes, as long as their upper bound.
#[non_exhaustive]
pub struct CustomChunk<'a> {
    /// The shape that the chunk has where the codec stands in the chain.
    pub shape: &'a [u64],
    /// The data type that the chunk has where the codec stands in the chain.
    pub dtype: &'a DataType,
    /// The most that decoding may produce.
    pub decoded_size: Size,
}

/// Runs the caller's own codecs, and plug-ins for rare codecs that this build leaves out.
pub trait CustomCodecs {
    /// Encodes or decodes the call's input.
    ///
    /// Returns `None` when the answer is not ready, as with an asynchronous codec. The operation
    /// then fails with [`ErrorKind::Pending`], having made every call that it can. When it is
    /// repeated, the calls for each `depth` and direction come in the same order.
    fn run(&mut self, call: CustomCall) -> Result<Option<Vec<u8>>>;

    /// Like [`run`](Self::run), for codecs that need to know about the chunk. The crate always
    /// calls this method, which by default calls `run`.
    #[allow(unused_variables)]
    fn run_on_chunk(&mut self, call: CustomCall, chunk: &CustomChunk) -> Result<Option<Vec<u8>>> {
        self.run(call)
    }

    /// Whether [`run_on_chunk`](Self::run_on_chunk) can decode the rare codec `name`, such as
    /// `"bz2"`, or an image codec, such as `"imagecodecs_png"`. It is asked about a rare codec only
    /// if that codec's Cargo feature is off.
    #[allow(unused_variables)]
    fn provides_plugin(&self, name: &str) -> bool {
        false
    }

    /// Stands in for the DEFLATE decoder in the npm package's `read` build, and is called in no
    /// other. Returns how many bytes it wrote, or `None` if they do not fit.
    #[doc(hidden)]
    fn inflate(
        &mut self,
        input: &[u8],
        output: &mut [u8],
        framing: Framing,
    ) -> Result<Option<usize>> {
        inflate_streams(input, output, framing)
    }
}

/// A codec that hands its work to the context's [`CustomCodecs`].
pub(super) struct Custom {
    name: String,
    config: Value,
    depth: u32,
    shape: Vec<u64>,
    dtype: DataType,
    decoded_size: Size,
}

impl Custom {
    /// Makes one of the caller's own codecs, and updates `chunk` to describe its output.
    pub(super) fn of_caller(name: &str, config: &Value, chunk: &mut ChunkSpec) -> Self {
        let codec = Self::new(name, config, chunk);
        chunk.traits.custom = true;
        chunk.become_bytes(Size::AtMost(MAX_CHUNK_BYTES));
        codec
    }

    /// Makes the codec without changing `chunk`, which describes its decoded side.
    pub(super) fn new(name: &str, config: &Value, chunk: &ChunkSpec) -> Self {
        Self {
            name: name.into(),
            config: config.clone(),
            depth: chunk.depth,
            shape: chunk.shape.clone(),
            dtype: chunk.dtype.clone(),
            decoded_size: chunk.size,
        }
    }

    /// The codec's configuration in the metadata.
    pub(super) fn config(&self) -> &Value {
        &self.config
    }

    fn decoding_call<'a>(&'a self, input: &'a [u8]) -> CustomCall<'a> {
        CustomCall {
            name: &self.name,
            config: &self.config,
            depth: self.depth,
            encode: false,
            input,
        }
    }

    fn run(&self, call: CustomCall, output: &mut Buffer, context: &mut Context) -> Result<()> {
        let Some(codecs) = &mut context.custom else {
            fail!(Unsupported, "no custom codecs were supplied")
        };
        let chunk = CustomChunk {
            shape: &self.shape,
            dtype: &self.dtype,
            decoded_size: self.decoded_size,
        };
        match codecs.run_on_chunk(call, &chunk)? {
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
        self.run(self.decoding_call(input), output, context)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        let call = CustomCall {
            encode: true,
            ..self.decoding_call(input)
        };
        self.run(call, output, context)
    }

    fn list_outside_codecs(&self, names: &mut OutsideCodecs) {
        if !names.custom.contains(&self.name) {
            names.custom.push(self.name.clone());
        }
    }
}
