//! Fill values: every JSON spelling to an element's bytes, and back.
//!
//! For a variable-length type the bytes are the content itself.

use super::{DataType, Float, Number, Numeric, Rounding, Swaps, named};
use crate::json::{self, Value};
use crate::prelude::*;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

/// `big_endian` is the stored byte order, which a base64 record follows.
pub fn parse(dtype: &DataType, value: &Value, big_endian: bool) -> Result<Vec<u8>> {
    let invalid = || {
        error!(
            InvalidMetadata,
            "fill_value {value} is not a value of {}",
            named::name(dtype)
        )
    };
    let size = if dtype.is_variable() { 0 } else { dtype.size() };
    // zarr-python 2 gave every type the default fill value 0.
    let zero = value.is_number() && json::integer(value) == Some(0);
    let mut bytes = match dtype {
        _ if value.is_null() => Some(Vec::new()),
        DataType::Float(float) => parse_float(*float, value),
        DataType::Complex(float) => match value.as_array().map(Vec::as_slice) {
            Some([re, im]) => parse_float(*float, re)
                .zip(parse_float(*float, im))
                .map(|(re, im)| [re, im].concat()),
            _ => parse_float(*float, value),
        },
        _ if zero => Some(Vec::new()),
        DataType::Bool
        | DataType::Int(_)
        | DataType::UInt(_)
        | DataType::DateTime(_)
        | DataType::TimeDelta(_) => parse_integer(&Numeric::new(dtype, false)?, value),
        DataType::String if value.is_number() => Some(value.to_string().into_bytes()),
        DataType::String => value.as_str().map(Vec::from),
        DataType::Utf32(_) => value.as_str().map(|text| {
            text.chars()
                .flat_map(|c| u32::from(c).to_le_bytes())
                .collect()
        }),
        // Before zarr-python 2.2, `S` fill values were plain text.
        DataType::Chars(_) => parse_bytes(value).or_else(|| value.as_str().map(Vec::from)),
        DataType::Bytes => parse_bytes(value),
        DataType::Struct(record) if value.is_object() => {
            let mut bytes = vec![0; size];
            for field in &record.fields {
                let member = value.get(&field.name).ok_or_else(|| {
                    error!(
                        InvalidMetadata,
                        "fill_value lacks the field \"{}\"", field.name
                    )
                })?;
                let one = parse(&field.dtype, member, big_endian)
                    .map_err(|error| error.with_context(&field.name))?;
                bytes[field.offset..][..field.size()].copy_from_slice(&one.repeat(field.count()));
            }
            Some(bytes)
        }
        DataType::Raw(_) | DataType::Struct(_) => parse_bytes(value)
            .filter(|bytes| bytes.is_empty() || bytes.len() == size)
            .map(|mut bytes| {
                Swaps::new(dtype, big_endian).apply(&mut bytes);
                bytes
            }),
    }
    .ok_or_else(invalid)?;
    if !dtype.is_variable() {
        if bytes.len() > size {
            return Err(invalid());
        }
        bytes.resize(size, 0);
    }
    Ok(bytes)
}

fn parse_integer(numeric: &Numeric, value: &Value) -> Option<Vec<u8>> {
    let (min, max) = numeric.range();
    let is_time = matches!(
        numeric.dtype,
        DataType::DateTime(_) | DataType::TimeDelta(_)
    );
    let number = match (value.as_bool(), value.as_str()) {
        (Some(truth), _) => truth.into(),
        (_, Some("true" | "True")) => 1,
        (_, Some("false" | "False")) => 0,
        (_, Some("NaT")) if is_time => min,
        // Writers that hold numbers as doubles round the largest 64-bit integers up by one.
        _ => json::integer(value).map(|n| {
            if numeric.size == 8 && n == max + 1 && !is_plain(value) {
                max
            } else {
                n
            }
        })?,
    };
    let mut bytes = vec![0; numeric.size];
    numeric.store(Number::Int(number), &mut bytes);
    (min..=max).contains(&number).then_some(bytes)
}

fn is_plain(number: &Value) -> bool {
    !number.to_string().contains(['.', 'e', 'E'])
}

fn parse_float(float: Float, value: &Value) -> Option<Vec<u8>> {
    let code = match value.as_str().and_then(|text| text.strip_prefix("0x")) {
        Some(hex) => u64::from_str_radix(hex, 16)
            .ok()
            .filter(|_| hex.len() <= 2 * float.size())?,
        None => match json::float(value)? {
            number if number.is_nan() => float.nan(),
            number if number.is_infinite() => float.encode(number, Rounding::NearestEven)?,
            number => float.nearest(number),
        },
    };
    Some(code.to_le_bytes()[..float.size()].to_vec())
}

fn parse_bytes(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::String(text) => STANDARD
            .decode(text)
            .or_else(|_| STANDARD_NO_PAD.decode(text))
            .ok(),
        Value::Array(items) => items
            .iter()
            .map(|item| u8::try_from(json::integer(item)?).ok())
            .collect(),
        _ => None,
    }
}

/// One number in the fill value spelling, as codec configurations use it.
pub fn parse_number(numeric: &Numeric, value: &Value) -> Result<Number> {
    Ok(numeric.load(&parse(&numeric.dtype, value, false)?))
}

/// A record as base64 of its stored bytes.
#[cfg(feature = "encode")]
pub fn print_stored(dtype: &DataType, bytes: &[u8]) -> Value {
    let mut stored = bytes.to_vec();
    Swaps::new(dtype, false).apply(&mut stored);
    STANDARD.encode(stored).into()
}

/// Every NaN is printed as `"NaN"`, and a record as an object.
#[cfg(feature = "encode")]
pub fn print(dtype: &DataType, bytes: &[u8]) -> Result<Value> {
    Ok(match dtype {
        DataType::Bool => (bytes[0] != 0).into(),
        DataType::Complex(float) => bytes
            .chunks(float.size())
            .map(|part| print(&DataType::Float(*float), part))
            .collect::<Result<_>>()?,
        DataType::String => String::from_utf8_lossy(bytes).into(),
        DataType::Utf32(_) => {
            let text: String = bytes
                .as_chunks()
                .0
                .iter()
                .filter_map(|&c| char::from_u32(u32::from_le_bytes(c)))
                .collect();
            text.trim_end_matches('\0').into()
        }
        DataType::Chars(_) => STANDARD
            .encode(&bytes[..bytes.iter().rposition(|&b| b != 0).map_or(0, |at| at + 1)])
            .into(),
        DataType::Raw(_) | DataType::Bytes => STANDARD.encode(bytes).into(),
        DataType::Struct(record) => {
            let mut object = Value::Null;
            for field in &record.fields {
                json::insert(
                    &mut object,
                    &field.name,
                    print(&field.dtype, &bytes[field.offset..][..field.size()])?,
                );
            }
            object
        }
        _ => match Numeric::new(dtype, false)?.load(bytes) {
            Number::Int(value) if value < 0 => (value as i64).into(),
            Number::Int(value) => (value as u64).into(),
            Number::Float(value) if value.is_finite() => value.into(),
            other => other.to_string().into(),
        },
    })
}
