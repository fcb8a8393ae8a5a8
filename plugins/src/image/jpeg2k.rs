//! Decodes JPEG 2000, as a bare codestream or in the boxes of a JP2 file.
//!
//! - Specification: ITU-T T.800
//! - Name: `imagecodecs_jpeg2k`

use super::{Sample, check_fits, corrupt, unsupported};
use crate::chunk::Chunk;
use hayro_jpeg2000::{
    ComponentData, DecodeError, DecodeSettings, DecoderContext, FormatError, Image, MarkerError,
    ValidationError,
};
use zarr_wasm::json::{self, Value};
use zarr_wasm::{Error, Result};

/// The markers SOC and SIZ.
const CODESTREAM_START: [u8; 4] = [0xFF, 0x4F, 0xFF, 0x51];
/// The decoder computes in `f32`, in which much wider samples would not come out exactly.
const MOST_BITS: u8 = 16;

/// What the codestream's SIZ marker says. The decoder does not tell all of this.
struct Header {
    width: usize,
    height: usize,
    component_count: usize,
    bits: u8,
    is_signed: bool,
    /// Whether the second and third of three components have fewer samples than the first.
    has_subsampled_chroma: bool,
}

pub fn decode(config: &Value, input: &[u8], chunk: &Chunk) -> Result<Vec<u8>> {
    if json::member(config, "skipres").is_some_and(|levels| json::integer(levels) != Some(0)) {
        return Err(unsupported("the setting \"skipres\""));
    }
    let codestream = find_codestream(input)?;
    let header = Header::parse(codestream)?;
    let is_planar = config["planar"] == true;
    let shape = if is_planar {
        [header.component_count, header.height, header.width]
    } else {
        [header.height, header.width, header.component_count]
    };
    check_fits(chunk, &shape, header.sample())?;

    // imagecodecs takes subsampled chroma for YCbCr, whatever the boxes say. The decoder does so
    // only if there are none.
    let source = if header.has_subsampled_chroma {
        codestream
    } else {
        input
    };
    let settings = DecodeSettings {
        strict: true,
        ..DecodeSettings::default()
    };
    let image = Image::new(source, &settings).map_err(refusal)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(refusal)?;
    to_integers(decoded.components(), &header, is_planar)
}

/// The input itself, or the content of its codestream box.
fn find_codestream(input: &[u8]) -> Result<&[u8]> {
    if input.starts_with(&CODESTREAM_START) {
        return Ok(input);
    }
    if find_box(input, b"jp2h").is_some_and(|header| find_box(header, b"pclr").is_some()) {
        return Err(unsupported("an image with a palette"));
    }
    find_box(input, b"jp2c")
        .filter(|content| content.starts_with(&CODESTREAM_START))
        .ok_or_else(|| corrupt("holds no complete JPEG 2000 codestream"))
}

/// The content of the first box of this type, unless that or an earlier box is cut short.
fn find_box<'a>(mut boxes: &'a [u8], wanted_type: &[u8; 4]) -> Option<&'a [u8]> {
    loop {
        let (length, after_length) = boxes.split_first_chunk()?;
        let (box_type, after_type) = after_length.split_first_chunk::<4>()?;
        let (start, end) = match u32::from_be_bytes(*length) {
            // The box reaches to the end of the file.
            0 => (8, boxes.len()),
            // Its length follows in 64 bits.
            1 => {
                let length = u64::from_be_bytes(*after_type.first_chunk()?);
                (16, usize::try_from(length).ok()?)
            }
            length => (8, length as usize),
        };
        let content = boxes.get(start..end)?;
        if box_type == wanted_type {
            return Some(content);
        }
        boxes = &boxes[end..];
    }
}

impl Header {
    /// The offsets are those of table A.9 in the specification, counted from the SOC marker.
    fn parse(codestream: &[u8]) -> Result<Self> {
        const HIGH_THROUGHPUT_CAPABILITY: usize = 0x4000;
        const SIGN_FLAG: u8 = 0x80;

        let bytes_at = |offset: usize, length: usize| {
            let bytes = codestream.get(offset..offset + length);
            bytes.ok_or_else(|| corrupt("the image's header is cut short"))
        };
        let number_at = |offset: usize, length: usize| -> Result<usize> {
            let bytes = bytes_at(offset, length)?.iter();
            Ok(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
        };
        if number_at(6, 2)? & HIGH_THROUGHPUT_CAPABILITY != 0 {
            return Err(unsupported("high-throughput JPEG 2000"));
        }
        let width = number_at(8, 4)?.saturating_sub(number_at(16, 4)?);
        let height = number_at(12, 4)?.saturating_sub(number_at(20, 4)?);
        let component_count = number_at(40, 2)?;

        // Each has its sample type, and its steps across and down.
        let (components, _) = bytes_at(42, 3 * component_count)?.as_chunks::<3>();
        let Some(&[sample_type, ..]) = components.first() else {
            return Err(corrupt("the image has no components"));
        };
        if components.iter().any(|[own, ..]| *own != sample_type) {
            return Err(unsupported("an image whose components differ in type"));
        }
        let is_subsampled = components.iter().any(|[_, steps @ ..]| *steps != [1, 1]);
        let has_ycbcr_steps = matches!(components, [[_, 1, 1], blue, red] if blue == red);
        if is_subsampled && !has_ycbcr_steps {
            return Err(unsupported("subsampling other than that of chroma"));
        }
        let bits = (sample_type & !SIGN_FLAG) + 1;
        if bits > MOST_BITS {
            return Err(unsupported(format_args!("a sample of {bits} bits")));
        }
        Ok(Self {
            width,
            height,
            component_count,
            bits,
            is_signed: sample_type & SIGN_FLAG != 0,
            has_subsampled_chroma: is_subsampled,
        })
    }

    fn sample(&self) -> Sample {
        let size = usize::from(self.bits.div_ceil(8));
        if self.is_signed {
            Sample::Signed(size)
        } else {
            Sample::Unsigned(size)
        }
    }
}

/// Rounds the decoder's floats to little-endian integers, and puts them in the chunk's order.
fn to_integers(components: &[ComponentData], header: &Header, is_planar: bool) -> Result<Vec<u8>> {
    let pixel_count = header.width * header.height;
    let is_whole = |component: &ComponentData| component.samples().len() == pixel_count;
    if components.len() != header.component_count || !components.iter().all(is_whole) {
        return Err(corrupt("the image's boxes and its codestream disagree"));
    }
    let highest = (1 << header.bits) - 1;
    // The decoder shifts signed samples up too, as if they were unsigned.
    let shift = i32::from(header.is_signed) << (header.bits - 1);
    let (component_stride, pixel_stride) = if is_planar {
        (pixel_count, 1)
    } else {
        (1, components.len())
    };

    let size = header.sample().size();
    let mut bytes = vec![0; pixel_count * components.len() * size];
    for (index, component) in components.iter().enumerate() {
        let elements = bytes[index * component_stride * size..].chunks_exact_mut(size);
        for (element, value) in elements.step_by(pixel_stride).zip(component.samples()) {
            let integer = (value.round_ties_even() as i32).clamp(0, highest) - shift;
            let [low_byte, high_byte, ..] = integer.to_le_bytes();
            element[0] = low_byte;
            if size == 2 {
                element[1] = high_byte;
            }
        }
    }
    Ok(bytes)
}

fn refusal(cause: DecodeError) -> Error {
    match cause {
        DecodeError::Format(FormatError::Unsupported) => unsupported("the image's colour space"),
        DecodeError::Marker(MarkerError::Unsupported) => corrupt("the image has an unknown marker"),
        DecodeError::Validation(ValidationError::TooManyChannels) => {
            unsupported("an image with more than 255 components")
        }
        DecodeError::Validation(ValidationError::ImageTooLarge) => {
            unsupported("an image this large")
        }
        _ => corrupt(cause),
    }
}
