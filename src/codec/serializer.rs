//! The array-to-bytes codecs that run outside the crate: the image codecs, and the caller's own.
//!
//! - Specification: <https://github.com/cgohlke/imagecodecs>
//! - Names: `imagecodecs_jpeg`, `imagecodecs_jpeg2k`, `imagecodecs_jpegxl`, `imagecodecs_png`
//!
//! These have no fixed place in a chain, and so no [`Role`]. One is the serializer of a v3 chain,
//! or else it follows the serializer, as a v2 compressor does. Either way it stores values and not
//! their bytes, so it is always given little-endian elements.

use super::custom::{self, Custom};
use super::{
    Built, ChunkSpec, Codec, CodecSpec, Context, OutsideCodecs, Role, Wanted, built, rare,
};
use crate::dtype::Swaps;
use crate::prelude::*;

/// The image codecs. They can be read but not written, and always need a plug-in.
pub(super) const IMAGE_CODECS: [&str; 4] = [
    "imagecodecs_jpeg",
    "imagecodecs_jpeg2k",
    "imagecodecs_jpegxl",
    "imagecodecs_png",
];

/// The name of the image codec that `codec` is, unless one of the caller's own replaces it.
pub(crate) fn image_codec_name(codec: &CodecSpec, custom: &[String]) -> Option<&'static str> {
    let name = IMAGE_CODECS.into_iter().find(|name| *name == codec.id());
    name.filter(|_| custom::find(custom, codec).is_none())
}

/// Fails if one of the caller's bytes-to-bytes codecs stands where a chain needs its serializer.
pub(crate) fn check_serializer(chain: &[CodecSpec], custom: &[String]) -> Result<()> {
    for codec in chain {
        match (codec.role(), custom::find(custom, codec)) {
            (Some(Role::ArrayToArray), _) => {}
            (None, Some((name, Role::BytesToBytes))) if !codec.optional => fail!(
                Unsupported,
                "the codec \"{name}\" is given an array, but was not registered with the kind \
                 \"array-to-bytes\""
            ),
            (None, _) if codec.optional => {}
            _ => break,
        }
    }
    Ok(())
}

pub(super) fn build_image(name: &'static str, codec: &CodecSpec, chunk: &mut ChunkSpec) -> Built {
    let swaps = swaps_to_little_endian(chunk)?;
    let inner = Box::new(rare::RareCodec::new(name, None, &codec.config, chunk));
    built(LittleEndian { inner, swaps })
}

pub(super) fn build_custom(name: &str, codec: &CodecSpec, chunk: &mut ChunkSpec) -> Built {
    let swaps = swaps_to_little_endian(chunk)?;
    let inner = Box::new(Custom::of_caller(name, &codec.config, chunk));
    built(LittleEndian { inner, swaps })
}

/// Fails unless the chunk is still an array of elements of one size.
fn swaps_to_little_endian(chunk: &ChunkSpec) -> Result<Swaps> {
    if chunk.dtype.is_variable() {
        fail!(Unsupported, "needs elements of a fixed size");
    }
    chunk.expect_elements()?;
    Ok(Swaps::new(&chunk.dtype, chunk.big_endian))
}

/// Gives a codec little-endian elements, whatever their byte order is at its place in the chain.
struct LittleEndian {
    inner: Box<dyn Codec>,
    swaps: Swaps,
}

impl Codec for LittleEndian {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        wanted: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        self.inner.decode(input, output, wanted, context)?;
        wanted.size.check(output.len() as u64)?;
        self.swaps.apply(output);
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        if self.swaps.is_empty() {
            return self.inner.encode(input, output, context);
        }
        context.with_buffer(|swapped, context| {
            swapped.assign(input)?;
            self.swaps.apply(swapped);
            self.inner.encode(swapped, output, context)
        })
    }

    fn list_outside_codecs(&self, names: &mut OutsideCodecs) {
        self.inner.list_outside_codecs(names);
    }
}
