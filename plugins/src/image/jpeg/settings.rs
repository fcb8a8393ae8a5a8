//! The settings of `imagecodecs_jpeg` that affect decoding.

use crate::image::unsupported;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use libjpeg_turbo_rs::ColorSpace;
use zarr_wasm::json::{self, Value};
use zarr_wasm::{Error, ErrorKind, Result};

pub struct Settings {
    /// `tables`: a stream with the quantization and Huffman tables that all chunks share.
    pub tables: Option<Vec<u8>>,
    /// `header`: the markers up to the start of the scan, if the chunks hold only coded data.
    pub header: Option<Vec<u8>>,
    /// `colorspace_jpeg`.
    pub stored_colors: Option<ColorSpace>,
    /// `colorspace_data`.
    pub array_colors: Option<ColorSpace>,
    /// `fancyupsampling`. Without it, subsampled chroma is repeated.
    pub interpolates_chroma: bool,
}

impl Settings {
    pub fn parse(config: &Value) -> Result<Self> {
        Ok(Self {
            tables: parse_base64(config, "tables")?,
            header: parse_base64(config, "header")?,
            stored_colors: parse_color_space(config, "colorspace_jpeg")?,
            array_colors: parse_color_space(config, "colorspace_data")?,
            interpolates_chroma: config["fancyupsampling"] != false,
        })
    }
}

fn parse_base64(config: &Value, key: &str) -> Result<Option<Vec<u8>>> {
    let Some(value) = json::member(config, key) else {
        return Ok(None);
    };
    let bytes = value.as_str().and_then(|text| STANDARD.decode(text).ok());
    bytes.map(Some).ok_or_else(|| {
        let message = format_args!("the setting \"{key}\" must be base64 text");
        Error::new(ErrorKind::InvalidMetadata, message)
    })
}

/// imagecodecs writes a name. tifffile writes libjpeg's number, or the name that TIFF has.
fn parse_color_space(config: &Value, key: &str) -> Result<Option<ColorSpace>> {
    let Some(value) = json::member(config, key) else {
        return Ok(None);
    };
    let spelling = match value.as_str() {
        Some(name) => name.to_ascii_uppercase(),
        None => json::print(value),
    };
    match spelling.trim() {
        "0" | "UNKNOWN" | "CFA" | "LINEAR_RAW" => Ok(None),
        "1" | "GRAY" | "GRAYSCALE" | "MINISBLACK" | "MINISWHITE" => Ok(Some(ColorSpace::Grayscale)),
        "2" | "RGB" | "6" | "EXT_RGB" => Ok(Some(ColorSpace::Rgb)),
        "3" | "YCBCR" => Ok(Some(ColorSpace::YCbCr)),
        "4" | "CMYK" | "SEPARATED" => Ok(Some(ColorSpace::Cmyk)),
        "5" | "YCCK" => Ok(Some(ColorSpace::Ycck)),
        other => Err(unsupported(format_args!("the {key} {other}"))),
    }
}
