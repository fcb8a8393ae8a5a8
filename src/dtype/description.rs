//! The `dtype` object of the JavaScript API, and every spelling that API accepts for one.

use super::{DataType, Field, Record, named, numpy};
use crate::json::{self, Value};
use crate::metadata::Format;
use crate::prelude::*;

/// The `dtype` object for a type: its `name`, `kind` and `size`, with `unit` and `scaleFactor`
/// for times and `fields` for records. The size of a variable-length type is null.
pub fn describe(dtype: &DataType) -> Value {
    let size = if dtype.is_variable() {
        Value::Null
    } else {
        dtype.size().into()
    };
    let mut description = json::object([
        ("name", named::name(dtype).into()),
        ("kind", kind_name(dtype).into()),
        ("size", size),
    ]);
    match dtype {
        DataType::DateTime(unit) | DataType::TimeDelta(unit) => {
            json::insert(&mut description, "unit", unit.name.into());
            json::insert(&mut description, "scaleFactor", unit.scale.into());
        }
        DataType::Struct(record) => {
            let fields = record.fields.iter().map(describe_field).collect();
            json::insert(&mut description, "fields", fields);
        }
        _ => {}
    }
    description
}

fn kind_name(dtype: &DataType) -> &'static str {
    match dtype {
        DataType::Bool => "bool",
        DataType::Int(_) => "int",
        DataType::UInt(_) => "uint",
        DataType::Float(_) => "float",
        DataType::Complex(_) => "complex",
        DataType::DateTime(_) => "datetime",
        DataType::TimeDelta(_) => "timedelta",
        DataType::Utf32(_) | DataType::Chars(_) | DataType::String => "string",
        DataType::Raw(_) | DataType::Bytes => "bytes",
        DataType::Struct(_) => "struct",
    }
}

fn describe_field(field: &Field) -> Value {
    json::object([
        ("name", field.name.as_str().into()),
        ("dtype", describe(&field.dtype)),
        ("shape", json::from_lengths(&field.shape)),
        ("offset", field.offset.into()),
    ])
}

/// The type that a new array gets from this `dtype` argument. The format is v3 unless given.
///
/// It differs from what [`parse`] gives in v3, where a record loses its padding and byte order,
/// and cannot have sub-array fields. Errors blame the argument rather than stored metadata.
pub fn parse_argument(dtype: &Value, zarr_format: Option<Format>) -> Result<DataType> {
    if dtype.is_null() {
        fail!(InvalidValue, "\"dtype\" is missing");
    }
    let (requested, _big_endian) = parse(dtype).map_err(Error::of_argument)?;
    as_stored_in(requested, zarr_format.unwrap_or(Format::V3)).map_err(Error::of_argument)
}

/// The type that is read back after `dtype` has been written to metadata of this format.
pub(crate) fn as_stored_in(dtype: DataType, format: Format) -> Result<DataType> {
    match format {
        Format::V2 => Ok(dtype),
        Format::V3 => named::parse(&named::print(&dtype)?),
    }
}

/// Reads a v3 name or object, a NumPy string, a field list, or the output of [`describe`].
/// Returns the type and whether it was asked for big-endian.
pub fn parse(argument: &Value) -> Result<(DataType, bool)> {
    let dtype = match argument {
        Value::Array(fields) => numpy::parse_fields(fields, parse)?,
        Value::String(name) if name == "str" => DataType::String,
        Value::String(_) => match named::parse(argument) {
            Ok(dtype) => dtype,
            // Only NumPy's type strings can name a byte order.
            Err(_) => return numpy::parse(argument),
        },
        _ if json::member(argument, "configuration").is_some() => named::parse(argument)?,
        _ if json::member(argument, "fields").is_some() => parse_record_description(argument)?,
        _ => parse_scalar_description(argument)?,
    };
    Ok((dtype, false))
}

/// Reads what [`describe`] gives for any type but a record, by respelling it as v3 does.
fn parse_scalar_description(description: &Value) -> Result<DataType> {
    let (name, _) = json::extension(description, "dtype")?;
    let config = json::object([
        ("length_bytes", description["size"].clone()),
        ("unit", description["unit"].clone()),
        ("scale_factor", description["scaleFactor"].clone()),
    ]);
    named::parse(&json::from_extension(name, config))
}

/// Reads what [`describe`] gives for a record. Without offsets, the fields are packed.
fn parse_record_description(description: &Value) -> Result<DataType> {
    let mut record = Record::default();
    for field in json::list(&description["fields"], "fields")? {
        if let Some(offset) = json::member(field, "offset") {
            pad_to(&mut record, offset)?;
        }
        let (dtype, big_endian) = parse(json::required(field, "dtype")?)?;
        let shape = match json::member(field, "shape") {
            Some(shape) => json::lengths(shape, "shape")?,
            None => Vec::new(),
        };
        let name = json::text(field, "name").unwrap_or_default();
        record.push(name, dtype, shape, big_endian)?;
    }
    if let Some(size) = json::member(description, "size") {
        pad_to(&mut record, size)?;
    }
    record.finish()
}

/// Adds padding until the record is `end` bytes long.
fn pad_to(record: &mut Record, end: &Value) -> Result<()> {
    let end = json::length(end, "offset")?;
    match end.checked_sub(record.size as u64) {
        Some(0) => Ok(()),
        Some(gap) => record.pad(gap),
        None => fail!(
            InvalidMetadata,
            "the fields of a record overlap or run past its size"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_text(argument: &str, format: Option<Format>) -> Result<DataType> {
        parse_argument(&json::parse(argument.as_bytes()).unwrap(), format)
    }

    #[test]
    fn a_record_keeps_its_padding_only_in_v2() {
        let padded = r#"[["a", "u1"], ["", "|V3"], ["b", ">i4"]]"#;
        assert_eq!(parse_text(padded, Some(Format::V2)).unwrap().size(), 8);
        assert_eq!(parse_text(padded, Some(Format::V3)).unwrap().size(), 5);
        assert_eq!(parse_text(padded, None).unwrap().size(), 5);
    }

    #[test]
    fn a_malformed_argument_is_an_invalid_value() {
        for argument in ["null", "7", "[]"] {
            let error = parse_text(argument, None).unwrap_err();
            assert_eq!(error.kind, ErrorKind::InvalidValue);
        }
    }
}
