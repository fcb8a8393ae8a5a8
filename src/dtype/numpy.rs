//! NumPy's spellings: type strings such as `"<f4"`, and field lists.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v2/v2.0.html#data-type-encoding>

use super::{DataType, Float, Record, TimeUnit, element_size, named};
use crate::json::{self, Value};
use crate::prelude::*;

/// The type, and whether it is stored big-endian. A record's fields each say so for themselves.
pub fn parse(spelling: &Value) -> Result<(DataType, bool)> {
    match spelling {
        Value::String(text) => Ok((parse_text(text)?, text.starts_with('>'))),
        Value::Array(fields) => Ok((parse_fields(fields, parse)?, false)),
        _ => fail!(
            InvalidMetadata,
            "dtype must be a string or a list of fields, not {spelling}"
        ),
    }
}

fn parse_text(text: &str) -> Result<DataType> {
    let bare = text.strip_prefix(['<', '>', '|', '=']).unwrap_or(text);
    if let Some(dtype) = named::by_name(bare) {
        return Ok(dtype);
    }
    let (kind, unit) = bare
        .strip_suffix(']')
        .and_then(|inner| inner.split_once('['))
        .unwrap_or((bare, "generic"));
    let time = || {
        let name = unit.trim_start_matches(|c: char| c.is_ascii_digit());
        TimeUnit::new(name, unit[..unit.len() - name.len()].parse().unwrap_or(1))
    };
    let float = |size| {
        [Float::F16, Float::F32, Float::F64]
            .into_iter()
            .find(|float| float.size() as u64 == size)
    };
    let dtype = match (
        kind,
        bare.as_bytes().first(),
        bare.get(1..).and_then(|size| size.parse::<u64>().ok()),
    ) {
        ("M8" | "datetime64", ..) => Some(DataType::DateTime(time()?)),
        ("m8" | "timedelta64", ..) => Some(DataType::TimeDelta(time()?)),
        ("?" | "b1", ..) => Some(DataType::Bool),
        (_, Some(b'i'), Some(size @ (1 | 2 | 4 | 8))) => Some(DataType::Int(size as usize)),
        (_, Some(b'u'), Some(size @ (1 | 2 | 4 | 8))) => Some(DataType::UInt(size as usize)),
        (_, Some(b'f'), Some(size)) => float(size).map(DataType::Float),
        (_, Some(b'c'), Some(size @ (8 | 16))) => float(size / 2).map(DataType::Complex),
        (_, Some(b'U'), Some(length)) => {
            Some(DataType::Utf32(element_size(length.saturating_mul(4))?))
        }
        (_, Some(b'S' | b'a'), Some(size)) => Some(DataType::Chars(element_size(size)?)),
        (_, Some(b'V'), Some(size)) => Some(DataType::Raw(element_size(size)?)),
        _ => None,
    };
    dtype.ok_or_else(|| error!(Unsupported, "the data type \"{text}\" is not supported"))
}

/// A list of `[name, dtype, shape?]`, in which a nameless entry is padding.
pub(super) fn parse_fields(
    fields: &[Value],
    parse_type: fn(&Value) -> Result<(DataType, bool)>,
) -> Result<DataType> {
    let mut record = Record::default();
    for field in fields {
        let (name, dtype, shape) = match json::list(field, "a field")? {
            [name, dtype] | [name, dtype, Value::Null] => (name, dtype, Vec::new()),
            [name, dtype, shape @ Value::Array(_)] => {
                (name, dtype, json::lengths(shape, "a field's shape")?)
            }
            [name, dtype, length] => (name, dtype, vec![json::length(length, "a field's shape")?]),
            _ => fail!(
                InvalidMetadata,
                "a field must be [name, dtype] or [name, dtype, shape], not {field}"
            ),
        };
        // A field with a title is named [title, name].
        let Some(name) = name.as_str().or_else(|| name.get(1)?.as_str()) else {
            fail!(
                InvalidMetadata,
                "a field's name must be a string, not {name}"
            )
        };
        match parse_type(dtype)? {
            (DataType::Raw(size), _) if name.is_empty() && shape.is_empty() => {
                record.pad(size as u64)?
            }
            (dtype, big_endian) => record.push(name, dtype, shape, big_endian)?,
        }
    }
    record.finish()
}

#[cfg(feature = "encode")]
pub fn print(dtype: &DataType, big_endian: bool) -> Result<Value> {
    let (size, order) = (dtype.size(), if big_endian { '>' } else { '<' });
    let order = if size == 1 { '|' } else { order };
    let time = |kind: char, unit: &TimeUnit| match (unit.name, unit.scale) {
        ("generic", _) => format!("{order}{kind}8"),
        (name, 1) => format!("{order}{kind}8[{name}]"),
        (name, scale) => format!("{order}{kind}8[{scale}{name}]"),
    };
    Ok(Value::String(match dtype {
        DataType::Bool => "|b1".into(),
        DataType::Int(_) => format!("{order}i{size}"),
        DataType::UInt(_) => format!("{order}u{size}"),
        DataType::Float(float) if size >= 4 || *float == Float::F16 => format!("{order}f{size}"),
        DataType::Complex(_) if size >= 8 => format!("{order}c{size}"),
        DataType::DateTime(unit) => time('M', unit),
        DataType::TimeDelta(unit) => time('m', unit),
        DataType::Utf32(_) => format!("{order}U{}", size / 4),
        DataType::Chars(_) => format!("|S{size}"),
        DataType::Raw(_) => format!("|V{size}"),
        DataType::String | DataType::Bytes => "|O".into(),
        DataType::Struct(record) => return print_fields(record),
        // NumPy has no type string for these; TensorStore writes their names.
        DataType::Float(float) => float.name().into(),
        DataType::Complex(_) => fail!(
            Unsupported,
            "{} has no Zarr v2 spelling; use zarrFormat 3",
            named::name(dtype)
        ),
    }))
}

#[cfg(feature = "encode")]
fn print_fields(record: &Record) -> Result<Value> {
    let padding =
        |bytes: usize| (bytes > 0).then(|| Value::from(vec![String::new(), format!("|V{bytes}")]));
    let (mut entries, mut end) = (Vec::new(), 0);
    for field in &record.fields {
        entries.extend(padding(field.offset - end));
        let mut entry = vec![
            field.name.as_str().into(),
            print(&field.dtype, field.big_endian)?,
        ];
        entry.extend((!field.shape.is_empty()).then(|| json::from_lengths(&field.shape)));
        entries.push(Value::Array(entry));
        end = field.offset + field.size();
    }
    entries.extend(padding(record.size - end));
    Ok(Value::Array(entries))
}
