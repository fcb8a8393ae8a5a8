//! Decodes JPEG: lossy with 8 or 12 bits, and lossless with 2 to 16.
//!
//! - Specification: ITU-T T.81
//! - Name: `imagecodecs_jpeg`

mod settings;
mod stream;

use super::{Sample, check_fits, corrupt, unsupported};
use crate::chunk::Chunk;
use libjpeg_turbo_rs::precision::{decompress_12bit, decompress_lossless_arbitrary};
use libjpeg_turbo_rs::{ColorSpace, Decoder, FrameHeader, JpegError};
use settings::Settings;
use stream::Transform;
use zarr_wasm::json::Value;
use zarr_wasm::{Error, Result};

pub fn decode(config: &Value, input: &[u8], chunk: &Chunk) -> Result<Vec<u8>> {
    let settings = Settings::parse(config)?;
    let stream = stream::assemble(&settings, input)?;
    // This reads only the markers.
    let decoder = Decoder::new(&stream).map_err(refusal)?;
    let frame = decoder.header();
    let sample = Sample::Unsigned(if frame.precision > 8 { 2 } else { 1 });
    let shape = [
        usize::from(frame.height),
        usize::from(frame.width),
        frame.components.len(),
    ];
    check_fits(chunk, &shape, sample)?;
    if frame.is_lossless || frame.precision != 8 {
        check_is_sequential(&decoder)?;
    }

    let bytes = if frame.is_lossless {
        decode_lossless(&stream, frame)?
    } else if frame.precision == 8 && frame.components.len() == 2 {
        decode_two_components(decoder)?
    } else {
        let transform = color_transform(&settings, &decoder)?;
        let relabelled = stream::with_transform(&stream, transform)?;
        match frame.precision {
            8 => decode_8_bits(&relabelled, &settings)?,
            12 => decode_12_bits(&relabelled, &settings, frame)?,
            bits => return Err(corrupt(format_args!("lossy JPEG cannot have {bits} bits"))),
        }
    };
    Ok(bytes)
}

/// The decoders of lossless and of 12-bit images take only one scan with Huffman codes.
fn check_is_sequential(decoder: &Decoder) -> Result<()> {
    if decoder.is_arithmetic() {
        return Err(unsupported("arithmetic coding in 12-bit or lossless JPEG"));
    }
    if decoder.header().is_progressive || decoder.has_multiple_scans() {
        return Err(unsupported("more than one scan in 12-bit or lossless JPEG"));
    }
    Ok(())
}

fn is_subsampled(frame: &FrameHeader) -> bool {
    let components = frame.components.iter();
    let mut factors = components.map(|own| (own.horizontal_sampling, own.vertical_sampling));
    frame.components.len() > 1 && factors.any(|factor| factor != (1, 1))
}

/// The conversion from the colour space of the image to that of the array. The settings overrule
/// the image's markers, which in a TIFF file are often missing.
fn color_transform(settings: &Settings, decoder: &Decoder) -> Result<Transform> {
    if decoder.header().components.len() <= 2 {
        return Ok(Transform::None);
    }
    let stored = settings.stored_colors.unwrap_or(decoder.jpeg_color_space());
    // As in imagecodecs, naming only the image's colour space asks for no conversion.
    match (stored, settings.array_colors.or(settings.stored_colors)) {
        (ColorSpace::YCbCr, None | Some(ColorSpace::Rgb)) => Ok(Transform::FromYCbCr),
        (ColorSpace::Ycck, None | Some(ColorSpace::Cmyk)) => Ok(Transform::FromYcck),
        (_, Some(wanted)) if wanted != stored => Err(unsupported(format_args!(
            "converting colours from {stored:?} to {wanted:?}"
        ))),
        _ => Ok(Transform::None),
    }
}

fn decode_8_bits(stream: &[u8], settings: &Settings) -> Result<Vec<u8>> {
    let mut decoder = Decoder::new(stream).map_err(refusal)?;
    decoder.set_stop_on_warning(true);
    decoder.set_fast_upsample(!settings.interpolates_chroma);
    Ok(decoder.decode_image().map_err(refusal)?.into_vec())
}

/// Grey and alpha have no colour space in JPEG, so the decoder gives them only as planes.
fn decode_two_components(mut decoder: Decoder) -> Result<Vec<u8>> {
    if is_subsampled(decoder.header()) {
        return Err(unsupported("subsampling in an image of two components"));
    }
    decoder.set_stop_on_warning(true);
    let image = decoder.decode_raw().map_err(refusal)?;
    let mut bytes = Vec::with_capacity(2 * image.width * image.height);
    for row in 0..image.height {
        for column in 0..image.width {
            for (plane, plane_width) in image.planes.iter().zip(&image.plane_widths) {
                bytes.push(plane[row * plane_width + column]);
            }
        }
    }
    Ok(bytes)
}

fn decode_12_bits(stream: &[u8], settings: &Settings, frame: &FrameHeader) -> Result<Vec<u8>> {
    if !settings.interpolates_chroma && is_subsampled(frame) {
        return Err(unsupported(
            "turning \"fancyupsampling\" off in 12-bit JPEG",
        ));
    }
    let samples = decompress_12bit(stream).map_err(refusal)?.data;
    Ok(samples.into_iter().flat_map(i16::to_le_bytes).collect())
}

/// The colours of a lossless image are never converted, since that would lose bits.
fn decode_lossless(stream: &[u8], frame: &FrameHeader) -> Result<Vec<u8>> {
    if is_subsampled(frame) {
        return Err(unsupported("subsampling in lossless JPEG"));
    }
    let samples = decompress_lossless_arbitrary(stream).map_err(refusal)?.data;
    if frame.precision <= 8 {
        return Ok(samples.into_iter().map(|sample| sample as u8).collect());
    }
    Ok(samples.into_iter().flat_map(u16::to_le_bytes).collect())
}

fn refusal(cause: JpegError) -> Error {
    match cause {
        JpegError::Unsupported(feature) => unsupported(format_args!("this image ({feature})")),
        _ => corrupt(cause),
    }
}
