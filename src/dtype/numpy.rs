//! NumPy's spellings: type strings such as `"<f4"`, and field lists.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v2/v2.0.html#data-type-encoding>

use super::{DataType, Float, Record, TimeUnit, UTF32_CHAR_SIZE, checked_element_size, named};
use crate::json::{self, Value};
use crate::prelude::*;

/// Reads the `dtype` of a `.zarray`. Returns the type, and whether it is stored big-endian.
/// The fields of a record each say that for themselves.
pub fn parse(spelling: &Value) -> Result<(DataType, bool)> {
    match spelling {
        Value::String(text) => Ok((parse_type_string(text)?, text.starts_with('>'))),
        Value::Array(fields) => Ok((parse_fields(fields, parse)?, false)),
        _ => fail!(
            InvalidMetadata,
            "dtype must be a string or a list of fields, not {spelling}"
        ),
    }
}

/// Whether a `dtype` is that of Python objects, which [`parse`] refuses.
pub(crate) fn is_object(spelling: &Value) -> bool {
    spelling
        .as_str()
        .is_some_and(|text| matches!(text.trim_start_matches('|'), "O" | "O8" | "object"))
}

/// Reads a code such as `f4` or `M8[ms]`, or a name such as `float32`, after any byte order.
fn parse_type_string(text: &str) -> Result<DataType> {
    let code = text.strip_prefix(['<', '>', '|', '=']).unwrap_or(text);
    if let Some(dtype) = named::numeric_by_name(code) {
        return Ok(dtype);
    }
    let (base, unit) = code
        .strip_suffix(']')
        .and_then(|unclosed| unclosed.split_once('['))
        .unwrap_or((code, "generic"));
    let dtype = match base {
        "M8" | "datetime64" => Some(DataType::DateTime(parse_time_unit(unit)?)),
        "m8" | "timedelta64" => Some(DataType::TimeDelta(parse_time_unit(unit)?)),
        "?" | "b1" => Some(DataType::Bool),
        _ => parse_sized_code(code)?,
    };
    dtype.ok_or_else(|| error!(Unsupported, "the data type \"{text}\" is not supported"))
}

/// Reads a unit with an optional scale before it, such as `ms` or `10ms`.
fn parse_time_unit(text: &str) -> Result<TimeUnit> {
    let name = text.trim_start_matches(|character: char| character.is_ascii_digit());
    let digits = &text[..text.len() - name.len()];
    TimeUnit::new(name, digits.parse().unwrap_or(1))
}

/// Reads a letter and a size, such as `i4` or `U10`. Gives `None` if that is not a known type.
fn parse_sized_code(code: &str) -> Result<Option<DataType>> {
    let Some((letter, digits)) = code.split_at_checked(1) else {
        return Ok(None);
    };
    let Ok(size) = digits.parse::<u64>() else {
        return Ok(None);
    };
    let dtype = match (letter, size) {
        ("i", 1 | 2 | 4 | 8) => DataType::Int(size as usize),
        ("u", 1 | 2 | 4 | 8) => DataType::UInt(size as usize),
        ("f", 2) => DataType::Float(Float::F16),
        ("f", 4) => DataType::Float(Float::F32),
        ("f", 8) => DataType::Float(Float::F64),
        ("c", 8) => DataType::Complex(Float::F32),
        ("c", 16) => DataType::Complex(Float::F64),
        ("U", characters) => {
            let bytes = characters.saturating_mul(UTF32_CHAR_SIZE as u64);
            DataType::Utf32(checked_element_size(bytes)?)
        }
        ("S" | "a", _) => DataType::Chars(checked_element_size(size)?),
        ("V", _) => DataType::Raw(checked_element_size(size)?),
        _ => return Ok(None),
    };
    Ok(Some(dtype))
}

/// Reads a list of `[name, dtype, shape?]`, in which a nameless entry of raw bytes is padding.
/// `parse_type` reads each `dtype`, and returns what [`parse`] does.
pub(super) fn parse_fields(
    fields: &[Value],
    parse_type: fn(&Value) -> Result<(DataType, bool)>,
) -> Result<DataType> {
    let mut record = Record::default();
    for field in fields {
        let (name, spelling, shape) = match json::list(field, "a field")? {
            [name, spelling] => (name, spelling, &Value::Null),
            [name, spelling, shape] => (name, spelling, shape),
            _ => fail!(
                InvalidMetadata,
                "a field must be [name, dtype] or [name, dtype, shape], not {field}"
            ),
        };
        let shape = parse_field_shape(shape)?;
        let name = parse_field_name(name)?;
        let (dtype, big_endian) = parse_type(spelling)?;
        match dtype {
            DataType::Raw(size) if name.is_empty() && shape.is_empty() => {
                record.pad(size as u64)?;
            }
            _ => record.push(name, dtype, shape, big_endian)?,
        }
    }
    record.finish()
}

/// Reads a list of lengths, a single length, or null for a field that is not a sub-array.
fn parse_field_shape(shape: &Value) -> Result<Vec<u64>> {
    match shape {
        Value::Null => Ok(Vec::new()),
        Value::Array(_) => json::lengths(shape, "a field's shape"),
        length => Ok(vec![json::length(length, "a field's shape")?]),
    }
}

/// Reads a name, or the `[title, name]` of a field that has a title.
fn parse_field_name(name: &Value) -> Result<&str> {
    match name.as_str().or_else(|| name.get(1)?.as_str()) {
        Some(name) => Ok(name),
        None => fail!(
            InvalidMetadata,
            "a field's name must be a string, not {name}"
        ),
    }
}

/// The `dtype` of a `.zarray`. A record ignores `big_endian`, because its fields have their own.
#[cfg(feature = "encode")]
pub fn print(dtype: &DataType, big_endian: bool) -> Result<Value> {
    let size = dtype.size();
    let order = match size {
        1 => '|',
        _ if big_endian => '>',
        _ => '<',
    };
    let text = match dtype {
        DataType::Bool => "|b1".into(),
        DataType::Int(_) => format!("{order}i{size}"),
        DataType::UInt(_) => format!("{order}u{size}"),
        // NumPy has no type string for bfloat16 or the float8 types. TensorStore writes the name.
        DataType::Float(float) if float.is_narrow() && *float != Float::F16 => float.name().into(),
        DataType::Float(_) => format!("{order}f{size}"),
        DataType::Complex(float) if float.is_narrow() => fail!(
            Unsupported,
            "{} has no Zarr v2 spelling; use zarrFormat 3",
            named::name(dtype)
        ),
        DataType::Complex(_) => format!("{order}c{size}"),
        DataType::DateTime(unit) => format!("{order}M8{}", print_time_unit(unit)),
        DataType::TimeDelta(unit) => format!("{order}m8{}", print_time_unit(unit)),
        DataType::Utf32(_) => format!("{order}U{}", size / UTF32_CHAR_SIZE),
        DataType::Chars(_) => format!("|S{size}"),
        DataType::Raw(_) => format!("|V{size}"),
        DataType::String | DataType::Bytes => "|O".into(),
        DataType::Struct(record) => return print_fields(record),
    };
    Ok(Value::String(text))
}

/// The part of a type string after `M8` or `m8`, such as `[10ms]`.
#[cfg(feature = "encode")]
fn print_time_unit(unit: &TimeUnit) -> String {
    match (unit.name, unit.scale) {
        ("generic", _) => String::new(),
        (name, 1) => format!("[{name}]"),
        (name, scale) => format!("[{scale}{name}]"),
    }
}

/// The inverse of [`parse_fields`].
#[cfg(feature = "encode")]
fn print_fields(record: &Record) -> Result<Value> {
    let padding = |bytes: usize| Value::from(vec![String::new(), format!("|V{bytes}")]);
    let mut entries = Vec::new();
    let mut end = 0;
    for field in &record.fields {
        if field.offset > end {
            entries.push(padding(field.offset - end));
        }
        let spelling = print(&field.dtype, field.big_endian)?;
        let mut entry = vec![field.name.as_str().into(), spelling];
        if !field.shape.is_empty() {
            entry.push(json::from_lengths(&field.shape));
        }
        entries.push(Value::Array(entry));
        end = field.byte_range().end;
    }
    if record.size > end {
        entries.push(padding(record.size - end));
    }
    Ok(Value::Array(entries))
}
