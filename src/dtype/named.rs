//! The named data types of Zarr v3 and its extensions.
//!
//! <https://github.com/zarr-developers/zarr-extensions/tree/main/data-types>

use super::{DataType, Float, Record, TimeUnit, element_size};
use crate::json::{self, Value};
use crate::prelude::*;

/// The types that need no configuration.
pub(super) fn by_name(name: &str) -> Option<DataType> {
    let bytes = |bits: &str| {
        ["8", "16", "32", "64"]
            .iter()
            .position(|&known| known == bits)
            .map(|log| 1 << log)
    };
    match name {
        "bool" => Some(DataType::Bool),
        "complex64" => Some(DataType::Complex(Float::F32)),
        "complex128" => Some(DataType::Complex(Float::F64)),
        _ => Float::named(name)
            .map(DataType::Float)
            .or_else(|| Float::named(name.strip_prefix("complex_")?).map(DataType::Complex))
            .or_else(|| bytes(name.strip_prefix("int")?).map(DataType::Int))
            .or_else(|| bytes(name.strip_prefix("uint")?).map(DataType::UInt)),
    }
}

pub fn parse(spelling: &Value) -> Result<DataType> {
    let (name, config) = json::extension(spelling, "data_type")?;
    let size = || {
        element_size(json::length(
            json::required(config, "length_bytes")?,
            "length_bytes",
        )?)
    };
    let time = || {
        let scale = json::member(config, "scale_factor")
            .map_or(Ok(1), |scale| json::length(scale, "scale_factor"))?;
        TimeUnit::new(
            json::required(config, "unit")?.as_str().unwrap_or_default(),
            scale,
        )
    };
    Ok(match name {
        "string" => DataType::String,
        "bytes" | "variable_length_bytes" => DataType::Bytes,
        "numpy.datetime64" => DataType::DateTime(time()?),
        "numpy.timedelta64" => DataType::TimeDelta(time()?),
        "fixed_length_utf32" if size()? % 4 != 0 => {
            fail!(InvalidMetadata, "length_bytes must be a multiple of 4")
        }
        "fixed_length_utf32" => DataType::Utf32(size()?),
        "null_terminated_bytes" => DataType::Chars(size()?),
        "raw_bytes" => DataType::Raw(size()?),
        "struct" | "structured" => {
            parse_fields(json::list(json::required(config, "fields")?, "fields")?)?
        }
        _ => match (
            by_name(name),
            name.strip_prefix('r')
                .and_then(|bits| bits.parse::<u64>().ok()),
        ) {
            (Some(dtype), _) => dtype,
            (_, Some(bits)) if bits % 8 == 0 => DataType::Raw(element_size(bits / 8)?),
            _ => fail!(Unsupported, "the data type \"{name}\" is not supported"),
        },
    })
}

fn parse_fields(fields: &[Value]) -> Result<DataType> {
    let mut record = Record::default();
    for field in fields {
        // Legacy `structured` fields are [name, data_type] pairs.
        let name = json::member(field, "name")
            .or(field.get(0))
            .and_then(Value::as_str);
        let (Some(name), Some(dtype)) = (name, json::member(field, "data_type").or(field.get(1)))
        else {
            fail!(
                InvalidMetadata,
                "a field needs a name and a data_type, not {field}"
            )
        };
        record.push(name, parse(dtype)?, Vec::new(), false)?;
    }
    record.finish()
}

pub fn name(dtype: &DataType) -> String {
    match dtype {
        DataType::Bool => "bool",
        DataType::Int(size) => return format!("int{}", 8 * size),
        DataType::UInt(size) => return format!("uint{}", 8 * size),
        DataType::Float(float) => float.name(),
        DataType::Complex(float) if float.size() >= 4 => {
            return format!("complex{}", 16 * float.size());
        }
        DataType::Complex(float) => return format!("complex_{}", float.name()),
        DataType::DateTime(_) => "numpy.datetime64",
        DataType::TimeDelta(_) => "numpy.timedelta64",
        DataType::Utf32(_) => "fixed_length_utf32",
        DataType::Chars(_) => "null_terminated_bytes",
        DataType::Raw(_) => "raw_bytes",
        DataType::String => "string",
        DataType::Bytes => "bytes",
        DataType::Struct(_) => "struct",
    }
    .into()
}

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
            let fields = record.fields.iter().map(|field| match field.shape[..] {
                [] => Ok(json::object([
                    ("name", field.name.as_str().into()),
                    ("data_type", print(&field.dtype)?),
                ])),
                _ => fail!(
                    Unsupported,
                    "Zarr v3 has no sub-array fields such as \"{}\"; use zarrFormat 2",
                    field.name
                ),
            });
            json::object([("fields", fields.collect::<Result<_>>()?)])
        }
        _ => return Ok(name(dtype).into()),
    };
    Ok(json::from_extension(&name(dtype), config))
}
