//! The named data types of Zarr v3 and its extensions.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/data-types>

use super::{DataType, Field, Float, Record, TimeUnit, UTF32_CHAR_SIZE, checked_element_size};
use crate::json::{self, Value};
use crate::prelude::*;

/// Reads the `data_type` of a `zarr.json`: a name, or an object with a name and a configuration.
pub fn parse(spelling: &Value) -> Result<DataType> {
    let (name, config) = json::extension(spelling, "data_type")?;
    let dtype = match name {
        "string" => DataType::String,
        "bytes" | "variable_length_bytes" => DataType::Bytes,
        "numpy.datetime64" => DataType::DateTime(parse_time_unit(config)?),
        "numpy.timedelta64" => DataType::TimeDelta(parse_time_unit(config)?),
        "fixed_length_utf32" => {
            let size = parse_length_bytes(config)?;
            if !size.is_multiple_of(UTF32_CHAR_SIZE) {
                fail!(InvalidMetadata, "length_bytes must be a multiple of 4");
            }
            DataType::Utf32(size)
        }
        "null_terminated_bytes" => DataType::Chars(parse_length_bytes(config)?),
        "raw_bytes" => DataType::Raw(parse_length_bytes(config)?),
        "struct" | "structured" => parse_record(config)?,
        _ => match numeric_by_name(name) {
            Some(dtype) => dtype,
            None => parse_raw_bits(name)?,
        },
    };
    Ok(dtype)
}

/// The boolean, integer, float or complex type of this name. These need no configuration.
pub(super) fn numeric_by_name(name: &str) -> Option<DataType> {
    if let Some(bits) = name.strip_prefix("int") {
        return integer_size(bits).map(DataType::Int);
    }
    if let Some(bits) = name.strip_prefix("uint") {
        return integer_size(bits).map(DataType::UInt);
    }
    if let Some(part) = name.strip_prefix("complex_") {
        return Float::named(part).map(DataType::Complex);
    }
    match name {
        "bool" => Some(DataType::Bool),
        "complex64" => Some(DataType::Complex(Float::F32)),
        "complex128" => Some(DataType::Complex(Float::F64)),
        _ => Float::named(name).map(DataType::Float),
    }
}

/// The bytes of an integer whose name ends in this number of bits.
fn integer_size(bits: &str) -> Option<usize> {
    match bits {
        "8" => Some(1),
        "16" => Some(2),
        "32" => Some(4),
        "64" => Some(8),
        _ => None,
    }
}

/// Reads a name such as `r16`, which stands for 16 opaque bits. Any other name is unsupported.
fn parse_raw_bits(name: &str) -> Result<DataType> {
    let bits: Option<u64> = name.strip_prefix('r').and_then(|bits| bits.parse().ok());
    match bits {
        Some(bits) if bits % 8 == 0 => Ok(DataType::Raw(checked_element_size(bits / 8)?)),
        _ => fail!(Unsupported, "the data type \"{name}\" is not supported"),
    }
}

fn parse_length_bytes(config: &Value) -> Result<usize> {
    let length = json::required(config, "length_bytes")?;
    checked_element_size(json::length(length, "length_bytes")?)
}

fn parse_time_unit(config: &Value) -> Result<TimeUnit> {
    let scale = match json::member(config, "scale_factor") {
        Some(scale) => json::length(scale, "scale_factor")?,
        None => 1,
    };
    let name = json::required(config, "unit")?.as_str().unwrap_or_default();
    TimeUnit::new(name, scale)
}

fn parse_record(config: &Value) -> Result<DataType> {
    let mut record = Record::default();
    for field in json::list(json::required(config, "fields")?, "fields")? {
        // The fields of the legacy `structured` type are [name, data_type] pairs.
        let name = json::member(field, "name").or(field.get(0));
        let data_type = json::member(field, "data_type").or(field.get(1));
        let (Some(Value::String(name)), Some(data_type)) = (name, data_type) else {
            fail!(
                InvalidMetadata,
                "a field needs a name and a data_type, not {field}"
            )
        };
        record.push_little_endian(name, parse(data_type)?, Vec::new())?;
    }
    record.finish()
}

/// The v3 name of a type, without its configuration.
pub fn name(dtype: &DataType) -> String {
    let fixed_name = match dtype {
        DataType::Int(size) => return format!("int{}", 8 * size),
        DataType::UInt(size) => return format!("uint{}", 8 * size),
        DataType::Complex(float) if float.is_narrow() => {
            return format!("complex_{}", float.name());
        }
        DataType::Complex(_) => return format!("complex{}", 8 * dtype.size()),
        DataType::Bool => "bool",
        DataType::Float(float) => float.name(),
        DataType::DateTime(_) => "numpy.datetime64",
        DataType::TimeDelta(_) => "numpy.timedelta64",
        DataType::Utf32(_) => "fixed_length_utf32",
        DataType::Chars(_) => "null_terminated_bytes",
        DataType::Raw(_) => "raw_bytes",
        DataType::String => "string",
        DataType::Bytes => "bytes",
        DataType::Struct(_) => "struct",
    };
    fixed_name.into()
}

/// The `data_type` of a `zarr.json`.
///
/// Records lose their padding and per-field byte order, which `struct` cannot express.
pub fn print(dtype: &DataType) -> Result<Value> {
    let config = match dtype {
        DataType::DateTime(unit) | DataType::TimeDelta(unit) => json::object([
            ("unit", unit.name.into()),
            ("scale_factor", unit.scale.into()),
        ]),
        DataType::Utf32(size) | DataType::Chars(size) | DataType::Raw(size) => {
            json::object([("length_bytes", (*size).into())])
        }
        DataType::Struct(record) => {
            let mut fields = Vec::new();
            for field in &record.fields {
                fields.push(print_field(field)?);
            }
            json::object([("fields", Value::Array(fields))])
        }
        _ => return Ok(name(dtype).into()),
    };
    Ok(json::from_extension(&name(dtype), config))
}

/// Whether a `data_type` has the name `structured`, which zarr-python used before `struct` was
/// specified.
#[cfg(feature = "encode")]
pub(crate) fn is_legacy_record(spelling: &Value) -> bool {
    json::text(spelling, "name") == Some("structured")
}

/// As [`print()`], with a record and those inside it spelled as `structured`.
#[cfg(feature = "encode")]
pub(crate) fn print_legacy(dtype: &DataType) -> Result<Value> {
    let mut spelling = print(dtype)?;
    if let DataType::Struct(record) = dtype {
        let mut pairs = Vec::new();
        for field in &record.fields {
            let pair = vec![field.name.as_str().into(), print_legacy(&field.dtype)?];
            pairs.push(Value::Array(pair));
        }
        let config = json::object([("fields", Value::Array(pairs))]);
        spelling = json::from_extension("structured", config);
    }
    Ok(spelling)
}

fn print_field(field: &Field) -> Result<Value> {
    let name = field.name.as_str();
    if !field.shape.is_empty() {
        fail!(
            Unsupported,
            "Zarr v3 has no sub-array fields such as \"{name}\"; use zarrFormat 2"
        );
    }
    Ok(json::object([
        ("name", name.into()),
        ("data_type", print(&field.dtype)?),
    ]))
}
