//! Decodes JPEG XL.
//!
//! - Specification: ISO/IEC 18181
//! - Name: `imagecodecs_jpegxl`
//!
//! An image decodes to (frames, height, width, channels). The exception is a grey image with extra
//! channels and no alpha, which is how imagecodecs stores (frames, channels, height, width).

use super::{Sample, check_fits, corrupt, unsupported};
use crate::chunk::Chunk;
use jxl::api::{
    Endianness, Event, ExtraChannel, JxlBasicInfo, JxlBitDepth, JxlColorType, JxlDataFormat,
    JxlDecoder, JxlDecoderOptions, JxlOutputBuffer, JxlPixelFormat, ProfileLevel,
};
use zarr_wasm::Result;
use zarr_wasm::json::{self, Value};

/// How the samples of one frame are laid out.
struct FrameLayout {
    width: usize,
    height: usize,
    sample: Sample,
    /// The channels of the first plane, which are interleaved.
    color_type: JxlColorType,
    /// More than 1 if each extra channel follows as a plane of its own.
    plane_count: usize,
}

impl FrameLayout {
    fn shape(&self, frame_count: usize) -> [usize; 5] {
        let channels = self.color_type.samples_per_pixel();
        [
            frame_count,
            self.plane_count,
            self.height,
            self.width,
            channels,
        ]
    }

    fn row_bytes(&self) -> usize {
        self.width * self.color_type.samples_per_pixel() * self.sample.size()
    }

    fn plane_bytes(&self) -> usize {
        self.height * self.row_bytes()
    }
}

/// A decoder and the input that it has yet to read.
struct Reader<'a> {
    decoder: JxlDecoder,
    input: &'a [u8],
}

pub fn decode(config: &Value, input: &[u8], chunk: &Chunk) -> Result<Vec<u8>> {
    let only_frame = match json::member(config, "index") {
        Some(index) => Some(json::length(index, "index")?),
        None => None,
    };
    let mut reader = Reader::new(input, config, chunk);
    let (layout, is_animation) = reader.read_header()?;

    // The header does not count the frames, so an animation is expected to have enough to fill
    // the chunk.
    let frame_lengths = layout.shape(1).into_iter();
    let frame_samples = frame_lengths.fold(1, usize::saturating_mul);
    let frame_count = if is_animation && only_frame.is_none() {
        (element_count(chunk) / frame_samples).max(1)
    } else {
        1
    };
    check_fits(chunk, &layout.shape(frame_count), layout.sample)?;

    let frame_bytes = layout.plane_count * layout.plane_bytes();
    let mut bytes = vec![0; frame_count * frame_bytes];
    let mut has_more_frames = true;
    for _ in 0..only_frame.unwrap_or(0) {
        has_more_frames = reader.read_frame(None)?;
    }
    for frame in bytes.chunks_exact_mut(frame_bytes) {
        let mut planes: Vec<JxlOutputBuffer> = frame
            .chunks_exact_mut(layout.plane_bytes())
            .map(|plane| JxlOutputBuffer::new(plane, layout.height, layout.row_bytes()))
            .collect();
        has_more_frames = reader.read_frame(Some(&mut planes))?;
    }
    if has_more_frames && only_frame.is_none() {
        return Err(corrupt("holds more frames than the chunk has"));
    }
    Ok(bytes)
}

fn element_count(chunk: &Chunk) -> usize {
    chunk.shape.iter().map(|&length| length as usize).product()
}

impl<'a> Reader<'a> {
    fn new(input: &'a [u8], config: &Value, chunk: &Chunk) -> Self {
        // Each frame states a size of its own, which this bounds. The decoder counts three colour
        // channels even in a grey image, and at least 16 columns.
        const MOST_COUNTED_PER_ELEMENT: usize = 4;
        const ROOM_FOR_NARROW_IMAGES: usize = 1 << 22;
        let sample_limit = element_count(chunk)
            .saturating_mul(MOST_COUNTED_PER_ELEMENT)
            .saturating_add(ROOM_FOR_NARROW_IMAGES);

        let mut options = JxlDecoderOptions::default();
        options.sample_limit = Some(sample_limit);
        options.adjust_orientation = config["keeporientation"] != true;
        options.max_profile_level = ProfileLevel::Main10;
        let decoder = JxlDecoder::new(options);
        Self { decoder, input }
    }

    fn next_event(&mut self, planes: Option<&mut [JxlOutputBuffer]>) -> Result<Event> {
        match self.decoder.process(&mut self.input, planes, None) {
            Ok(Event::NeedMoreInput { .. }) => Err(corrupt("the image is cut short")),
            Ok(event) => Ok(event),
            Err(cause) => Err(corrupt(cause)),
        }
    }

    /// Reads the image's header, and tells the decoder how to lay out the frames. Also returns
    /// whether there may be several.
    fn read_header(&mut self) -> Result<(FrameLayout, bool)> {
        self.next_event(None)?;
        let info = self.decoder.basic_info().cloned();
        let default_format = self.decoder.current_pixel_format();
        let (Some(info), Some(default_format)) = (info, default_format) else {
            return Err(corrupt("the image has no header"));
        };
        let (sample, data_format) = sample_format(&info.bit_depth)?;
        let layout = frame_layout(&info, default_format.color_type.is_grayscale(), sample);
        let extra_format = (layout.plane_count > 1).then_some(data_format);
        let pixel_format = JxlPixelFormat {
            color_type: layout.color_type,
            color_data_format: Some(data_format),
            extra_channel_format: vec![extra_format; info.extra_channels.len()],
        };
        let outcome = self.decoder.set_pixel_format(pixel_format);
        outcome.map_err(corrupt)?;
        Ok((layout, info.animation.is_some()))
    }

    /// Decodes the next frame into `planes`, or skips it. Returns whether more frames follow.
    fn read_frame(&mut self, planes: Option<&mut [JxlOutputBuffer]>) -> Result<bool> {
        if self.next_event(None)? == Event::FrameHeader
            && let Event::FrameComplete { has_more_frames } = self.next_event(planes)?
        {
            return Ok(has_more_frames);
        }
        Err(corrupt("holds fewer frames than the chunk needs"))
    }
}

/// Integers keep their own range: 12-bit samples are not scaled to 16 bits.
fn sample_format(bit_depth: &JxlBitDepth) -> Result<(Sample, JxlDataFormat)> {
    let endianness = Endianness::LittleEndian;
    let is_float = matches!(bit_depth, JxlBitDepth::Float { .. });
    let bits = bit_depth.bits_per_sample();
    let bit_depth = bits as u8;
    match (is_float, bits) {
        (false, 1..=8) => Ok((Sample::Unsigned(1), JxlDataFormat::U8 { bit_depth })),
        (false, 9..=16) => {
            let format = JxlDataFormat::U16 {
                endianness,
                bit_depth,
            };
            Ok((Sample::Unsigned(2), format))
        }
        (true, 16) => Ok((Sample::Float(2), JxlDataFormat::F16 { endianness })),
        (true, 32) => Ok((Sample::Float(4), JxlDataFormat::F32 { endianness })),
        _ => Err(unsupported(format_args!("a sample of {bits} bits"))),
    }
}

fn frame_layout(info: &JxlBasicInfo, is_grey: bool, sample: Sample) -> FrameLayout {
    let mut extra_channels = info.extra_channels.iter();
    let has_alpha = extra_channels.any(|channel| channel.ec_type == ExtraChannel::Alpha);
    let (color_type, plane_count) = match (is_grey, has_alpha) {
        (true, false) => (JxlColorType::Grayscale, 1 + info.extra_channels.len()),
        (true, true) => (JxlColorType::GrayscaleAlpha, 1),
        (false, false) => (JxlColorType::Rgb, 1),
        (false, true) => (JxlColorType::Rgba, 1),
    };
    let (width, height) = info.size;
    FrameLayout {
        width,
        height,
        sample,
        color_type,
        plane_count,
    }
}
