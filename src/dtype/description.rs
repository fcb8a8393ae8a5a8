//! The `dtype` object of the JavaScript API, and every spelling that API accepts for one.

use super::{DataType, named};
use crate::json::{self, Value};
#[cfg(feature = "encode")]
use crate::prelude::*;

pub fn describe(dtype: &DataType) -> Value {
    let kind = match dtype {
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
    };
    let size = if dtype.is_variable() {
        Value::Null
    } else {
        dtype.size().into()
    };
    let mut description = json::object([
        ("name", named::name(dtype).into()),
        ("kind", kind.into()),
        ("size", size),
    ]);
    match dtype {
        DataType::DateTime(unit) | DataType::TimeDelta(unit) => {
            json::insert(&mut description, "unit", unit.name.into());
            json::insert(&mut description, "scaleFactor", unit.scale.into());
        }
        DataType::Struct(record) => {
            let fields = record.fields.iter().map(|field| {
                let (dtype, shape) = (describe(&field.dtype), json::from_lengths(&field.shape));
                json::object([
                    ("name", field.name.as_str().into()),
                    ("dtype", dtype),
                    ("shape", shape),
                    ("offset", field.offset.into()),
                ])
            });
            json::insert(&mut description, "fields", fields.collect());
        }
        _ => {}
    }
    description
}

/// Reads a v3 name or object, a NumPy string, a field list, or the output of [`describe`].
/// Returns the type and whether it was asked for big-endian.
#[cfg(feature = "encode")]
pub fn parse(argument: &Value) -> Result<(DataType, bool)> {
    use super::numpy;
    match argument {
        Value::Array(fields) => Ok((numpy::parse_fields(fields, parse)?, false)),
        Value::String(name) if name == "str" => Ok((DataType::String, false)),
        Value::String(_) => named::parse(argument)
            .map(|dtype| (dtype, false))
            .or_else(|_| numpy::parse(argument)),
        _ if json::member(argument, "configuration").is_some() => {
            Ok((named::parse(argument)?, false))
        }
        _ if json::member(argument, "fields").is_some() => Ok((parse_record(argument)?, false)),
        _ => {
            let renamed = [
                ("length_bytes", "size"),
                ("unit", "unit"),
                ("scale_factor", "scaleFactor"),
            ];
            let config = json::object(renamed.map(|(to, from)| (to, argument[from].clone())));
            Ok((
                named::parse(&json::from_extension(
                    json::extension(argument, "dtype")?.0,
                    config,
                ))?,
                false,
            ))
        }
    }
}

#[cfg(feature = "encode")]
fn parse_record(description: &Value) -> Result<DataType> {
    fn pad_to(record: &mut super::Record, end: Option<&Value>) -> Result<()> {
        match end
            .map(|end| json::length(end, "offset"))
            .transpose()?
            .map(|end| end.checked_sub(record.size as u64))
        {
            None | Some(Some(0)) => Ok(()),
            Some(Some(gap)) => record.pad(gap),
            Some(None) => fail!(
                InvalidMetadata,
                "the fields of a record overlap or run past its size"
            ),
        }
    }
    let mut record = super::Record::default();
    for field in json::list(&description["fields"], "fields")? {
        pad_to(&mut record, json::member(field, "offset"))?;
        let (dtype, big_endian) = parse(json::required(field, "dtype")?)?;
        let shape = json::member(field, "shape")
            .map_or(Ok(Vec::new()), |shape| json::lengths(shape, "shape"))?;
        record.push(
            json::text(field, "name").unwrap_or_default(),
            dtype,
            shape,
            big_endian,
        )?;
    }
    pad_to(&mut record, json::member(description, "size"))?;
    record.finish()
}
