//! The settings that each codec has in new metadata, with their ranges and zarr-python's defaults.

use super::CodecInput;
use super::settings::Settings;
use crate::codec::blosc::{BloscSettings, Compressor, Shuffle};
use crate::codec::shuffle::asks_for_item_size;
use crate::codec::{CodecSpec, TypeKeys};
use crate::dtype::{DataType, named, numpy};
use crate::json::{self, Value};
use crate::metadata::Format;
use crate::prelude::*;

/// The largest size that a setting may state.
const MAX_SIZE: i64 = i32::MAX as i64;

/// Checks and writes the settings of `codec`. If the codec is a filter that changes the type of the
/// elements, this also updates `input`.
pub fn apply(
    codec: &CodecSpec,
    format: Format,
    settings: &mut Settings,
    input: &mut CodecInput,
) -> Result<()> {
    match codec.id() {
        "blosc" => blosc(settings, format, element_size(input))?,
        "gzip" if format == Format::V3 => settings.integer("level", 0..=9, Some(5))?,
        "gzip" | "zlib" => settings.integer("level", 0..=9, Some(1))?,
        "lz4" => settings.integer("acceleration", 0..=65537, Some(1))?,
        "zstd" => zstd(settings, format)?,
        "shuffle" => shuffle(settings, &codec.config, element_size(input))?,
        "crc32" | "adler32" => settings.copy(&["location"]),
        "crc32c" => {
            settings.allow("location");
            if !has_checksum_at_end(&codec.config) {
                settings.copy(&["location"]);
            }
        }
        "bitround" => bitround(settings, format, &input.dtype)?,
        "astype" => filter_types(settings, TypeKeys::ASTYPE, input)?,
        "delta" => filter_types(settings, TypeKeys::ARITHMETIC, input)?,
        "quantize" => {
            settings.integer("digits", -300..=300, None)?;
            filter_types(settings, TypeKeys::ARITHMETIC, input)?;
        }
        "fixedscaleoffset" => {
            settings.copy_or("scale", 1.into());
            settings.copy_or("offset", 0.into());
            filter_types(settings, TypeKeys::ARITHMETIC, input)?;
        }
        "bytes" if input.dtype.size() > 1 => {
            let endian = if input.big_endian { "big" } else { "little" };
            settings.copy_or("endian", endian.into());
        }
        "bytes" => settings.copy(&["endian"]),
        "transpose" => settings.copy(&["order"]),
        "scale_offset" => settings.copy(&["offset", "scale"]),
        "cast_value" => {
            settings.copy(&["data_type", "rounding", "out_of_range", "scalar_map"]);
            input.dtype = named::parse(json::required(&codec.config, "data_type")?)?;
        }
        "packbits" => {
            // `numcodecs.packbits` has no settings.
            if codec.name == "packbits" {
                settings.copy(&["padding_encoding", "first_bit", "last_bit"]);
            }
            input.dtype = DataType::UInt(1);
        }
        "fletcher32" | "vlen-utf8" | "vlen-bytes" => {}
        _ => settings.copy_all(),
    }
    Ok(())
}

/// Whether a `crc32c` has its checksum at the end, which is the only place that v3's own allows.
pub fn has_checksum_at_end(config: &Value) -> bool {
    json::member(config, "location").is_none_or(|location| location == "end")
}

/// The size of an element for shuffling. Variable-length elements count as bytes.
fn element_size(input: &CodecInput) -> usize {
    if input.dtype.is_variable() {
        1
    } else {
        input.dtype.size()
    }
}

fn blosc(settings: &mut Settings, format: Format, element_size: usize) -> Result<()> {
    let is_v3 = format == Format::V3;

    let compressor = match settings.read("cname") {
        Some(value) => parse_blosc_compressor(value)?,
        None if is_v3 => Compressor::Zstd,
        None => Compressor::Lz4,
    };
    settings.write("cname", compressor.name().into());

    let levels = 0..=BloscSettings::MAX_LEVEL.into();
    settings.integer("clevel", levels, Some(BloscSettings::DEFAULT_LEVEL.into()))?;

    let shuffle = match settings.read("shuffle") {
        Some(value) => parse_blosc_shuffle(value, element_size)?,
        None if is_v3 => Shuffle::automatic(element_size),
        None => Shuffle::Bytes,
    };
    if is_v3 {
        settings.write("shuffle", shuffle.name().into());
        let type_size = BloscSettings::type_size_for(element_size) as i64;
        settings.integer("typesize", 1..=MAX_SIZE, Some(type_size))?;
    } else {
        settings.write("shuffle", shuffle.number().into());
    }
    // v2 does not store this setting, but takes options that were written for v3.
    settings.allow("typesize");

    settings.integer("blocksize", 0..=MAX_SIZE, Some(0))
}

fn parse_blosc_compressor(value: &Value) -> Result<Compressor> {
    Compressor::parse(value).ok_or_else(|| {
        let names = Compressor::ALL.map(Compressor::name).join(", ");
        error!(
            InvalidValue,
            "\"cname\" must be one of {names}, not {value}"
        )
    })
}

fn parse_blosc_shuffle(value: &Value, element_size: usize) -> Result<Shuffle> {
    Shuffle::parse(value, element_size).ok_or_else(|| {
        let names = Shuffle::ALL.map(Shuffle::name).join(", ");
        error!(
            InvalidValue,
            "\"shuffle\" must be one of {names} or 0, 1, 2, not {value}"
        )
    })
}

fn zstd(settings: &mut Settings, format: Format) -> Result<()> {
    settings.integer("level", -131_072..=22, Some(0))?;
    let checksum = match settings.read("checksum") {
        None => false,
        Some(Value::Bool(checksum)) => *checksum,
        Some(other) => fail!(
            InvalidValue,
            "\"checksum\" must be true or false, not {other}"
        ),
    };
    // Older readers of v2 reject the key, so it is left out there unless it is needed.
    if checksum || format == Format::V3 {
        settings.write("checksum", checksum.into());
    }
    Ok(())
}

fn bitround(settings: &mut Settings, format: Format, dtype: &DataType) -> Result<()> {
    let kept_bits = match dtype {
        DataType::Float(float) => 0..=float.mantissa_bits().into(),
        _ if format == Format::V3 => 1..=64,
        _ => fail!(Unsupported, "needs floats in Zarr v2"),
    };
    settings.integer("keepbits", kept_bits, None)
}

/// Writes a filter's two types as NumPy strings, and leaves the encoded one in `input`.
fn filter_types(settings: &mut Settings, keys: TypeKeys, input: &mut CodecInput) -> Result<()> {
    for key in [keys.decoded, keys.encoded] {
        if let Some(spelling) = settings.read(key) {
            let (dtype, big_endian) = numpy::parse(spelling)?;
            if key == keys.decoded && dtype.size() != input.dtype.size() {
                fail!(
                    InvalidValue,
                    "\"{key}\" is {spelling}, but the elements are {}",
                    named::name(&input.dtype)
                );
            }
            *input = CodecInput { dtype, big_endian };
        }
        settings.write(key, numpy::print(&input.dtype, input.big_endian)?);
    }
    Ok(())
}

/// An `elementsize` of 0 is never written, since netCDF and numcodecs read it differently.
fn shuffle(settings: &mut Settings, config: &Value, item_size: usize) -> Result<()> {
    settings.integer("elementsize", 0..=MAX_SIZE, Some(item_size as i64))?;
    if asks_for_item_size(config) {
        settings.write("elementsize", item_size.into());
    } else if json::integer(&config["elementsize"]) == Some(0) {
        settings.write("elementsize", 1.into());
    }
    Ok(())
}
