//! The plug-ins of the image codecs, which decode as Python's imagecodecs does.
//!
//! Each decoder reads the image's header, has [`check_fits`] compare it with the chunk, and only
//! then allocates memory for the samples. It returns the chunk's elements, little-endian.

#[cfg(feature = "jpeg")]
mod jpeg;
#[cfg(feature = "jpeg2k")]
mod jpeg2k;
#[cfg(feature = "jpegxl")]
mod jpegxl;
#[cfg(feature = "png")]
mod png;

#[cfg(feature = "jpeg")]
pub use jpeg::decode;
#[cfg(feature = "jpeg2k")]
pub use jpeg2k::decode;
#[cfg(feature = "jpegxl")]
pub use jpegxl::decode;
#[cfg(feature = "png")]
pub use png::decode;

use crate::chunk::Chunk;
use std::fmt::Display;
use zarr_wasm::{Error, ErrorKind, Result};

/// The type of an image's samples, with their size in bytes.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "no one format has every type")]
enum Sample {
    Unsigned(usize),
    Signed(usize),
    Float(usize),
}

impl Sample {
    fn size(self) -> usize {
        let (Self::Unsigned(size) | Self::Signed(size) | Self::Float(size)) = self;
        size
    }

    /// Zarr v3's name for the type.
    fn name(self) -> String {
        let kind = match self {
            Self::Unsigned(_) => "uint",
            Self::Signed(_) => "int",
            Self::Float(_) => "float",
        };
        format!("{kind}{}", 8 * self.size())
    }
}

/// Fails unless an image of this shape and type is the chunk. Axes of length 1 do not count,
/// because imagecodecs drops them before it encodes.
fn check_fits(chunk: &Chunk, image_shape: &[usize], sample: Sample) -> Result<()> {
    let chunk_shape: Vec<usize> = chunk.shape.iter().map(|&length| length as usize).collect();
    if squeezed(image_shape) != squeezed(&chunk_shape) {
        return Err(corrupt(format_args!(
            "holds an image of shape {image_shape:?} where the chunk has {chunk_shape:?}"
        )));
    }
    // JPEG and PNG have no sign, so a TIFF file stores the bits of signed samples in them.
    let type_fits = chunk.dtype == sample.name()
        || matches!(sample, Sample::Unsigned(size) if chunk.dtype == Sample::Signed(size).name());
    if !type_fits {
        return Err(corrupt(format_args!(
            "holds an image of {} where the chunk has {}",
            sample.name(),
            chunk.dtype
        )));
    }
    Ok(())
}

fn squeezed(shape: &[usize]) -> Vec<usize> {
    let lengths = shape.iter().copied();
    lengths.filter(|&length| length != 1).collect()
}

fn corrupt(reason: impl Display) -> Error {
    Error::new(ErrorKind::CorruptChunk, format_args!("{reason}"))
}

/// The error for a valid image, or a setting, that the decoder cannot handle.
#[cfg(not(feature = "png"))]
fn unsupported(feature: impl Display) -> Error {
    let message = format_args!("{feature} is not supported");
    Error::new(ErrorKind::Unsupported, message)
}
