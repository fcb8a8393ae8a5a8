//! Fill values: every JSON spelling to an element's bytes, and back.
//!
//! For a variable-length type the bytes are the content itself.

use super::{DataType, Float, Number, Numeric, Record, Rounding, Swaps, named};
use crate::json::{self, Value};
use crate::prelude::*;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

/// The bytes in memory of a `fill_value`. Null gives zeros, or an empty variable-length element.
///
/// `big_endian` is the stored byte order, which a record in base64 follows.
pub fn parse(dtype: &DataType, value: &Value, big_endian: bool) -> Result<Vec<u8>> {
    match parse_unpadded(dtype, value, big_endian)? {
        Some(bytes) if dtype.is_variable() => Ok(bytes),
        Some(mut bytes) if bytes.len() <= dtype.size() => {
            bytes.resize(dtype.size(), 0);
            Ok(bytes)
        }
        _ => fail!(
            InvalidMetadata,
            "fill_value {value} is not a value of {}",
            named::name(dtype)
        ),
    }
}

/// One number in the fill value spelling, as codec configurations use it.
pub fn parse_number(numeric: &Numeric, value: &Value) -> Result<Number> {
    let bytes = parse(&numeric.dtype, value, false)?;
    Ok(numeric.load(&bytes))
}

/// The bytes that `value` spells, which may be more or fewer than an element has. Gives `None` if
/// it is no spelling of this type.
fn parse_unpadded(dtype: &DataType, value: &Value, big_endian: bool) -> Result<Option<Vec<u8>>> {
    let is_zero = value.is_number() && json::integer(value) == Some(0);
    let bytes = match dtype {
        _ if value.is_null() => Some(Vec::new()),
        DataType::Float(float) => parse_float(*float, value),
        DataType::Complex(float) => parse_complex(*float, value),
        // zarr-python 2 gave every type the default fill value 0.
        _ if is_zero => Some(Vec::new()),
        DataType::Bool
        | DataType::Int(_)
        | DataType::UInt(_)
        | DataType::DateTime(_)
        | DataType::TimeDelta(_) => parse_integer(&Numeric::little_endian(dtype)?, value),
        DataType::String if value.is_number() => Some(value.to_string().into_bytes()),
        DataType::String => value.as_str().map(Vec::from),
        DataType::Utf32(_) => value.as_str().map(encode_utf32),
        // Before zarr-python 2.2, `S` fill values were plain text.
        DataType::Chars(_) => parse_bytes(value).or_else(|| value.as_str().map(Vec::from)),
        DataType::Bytes => parse_bytes(value),
        DataType::Struct(record) if value.is_object() => {
            Some(parse_record(record, value, big_endian)?)
        }
        DataType::Raw(_) | DataType::Struct(_) => parse_stored_bytes(dtype, value, big_endian),
    };
    Ok(bytes)
}

/// Reads a number, a boolean, or for times `"NaT"`. Gives `None` if it is out of range.
fn parse_integer(numeric: &Numeric, value: &Value) -> Option<Vec<u8>> {
    let (min, max) = numeric.range();
    let number = match (value.as_bool(), value.as_str()) {
        (Some(truth), _) => truth.into(),
        (_, Some("true" | "True")) => 1,
        (_, Some("false" | "False")) => 0,
        (_, Some("NaT")) if numeric.dtype.is_time() => min,
        _ => {
            let number = json::integer(value)?;
            // Writers that hold numbers as doubles round the largest 64-bit integers up by one.
            let was_rounded_up =
                numeric.size == 8 && number == max + 1 && json::is_written_as_float(value);
            if was_rounded_up { max } else { number }
        }
    };
    if !(min..=max).contains(&number) {
        return None;
    }
    let mut bytes = vec![0; numeric.size];
    numeric.store(Number::Int(number), &mut bytes);
    Some(bytes)
}

/// Reads a number, a word such as `"NaN"`, or exact bits such as `"0x7fc00001"`.
fn parse_float(float: Float, value: &Value) -> Option<Vec<u8>> {
    let code = match value.as_str().and_then(|text| text.strip_prefix("0x")) {
        Some(hex) if hex.len() > 2 * float.size() => return None,
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => match json::float(value)? {
            number if number.is_nan() => float.nan(),
            // Not every format has infinities.
            number if number.is_infinite() => float.encode(number, Rounding::NearestEven)?,
            number => float.nearest(number),
        },
    };
    Some(code.to_le_bytes()[..float.size()].to_vec())
}

/// Reads `[real, imaginary]`, or the real part alone.
fn parse_complex(float: Float, value: &Value) -> Option<Vec<u8>> {
    let Some([real, imaginary]) = value.as_array().map(Vec::as_slice) else {
        return parse_float(float, value);
    };
    let mut bytes = parse_float(float, real)?;
    bytes.extend_from_slice(&parse_float(float, imaginary)?);
    Some(bytes)
}

fn encode_utf32(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for character in text.chars() {
        bytes.extend_from_slice(&u32::from(character).to_le_bytes());
    }
    bytes
}

/// Reads an object with a value for each field. A sub-array field repeats its one value.
fn parse_record(record: &Record, object: &Value, big_endian: bool) -> Result<Vec<u8>> {
    let mut bytes = vec![0; record.size];
    for field in &record.fields {
        let name = &field.name;
        let Some(value) = object.get(name) else {
            fail!(InvalidMetadata, "fill_value lacks the field \"{name}\"")
        };
        let element =
            parse(&field.dtype, value, big_endian).map_err(|error| error.with_context(name))?;
        bytes[field.byte_range()].copy_from_slice(&element.repeat(field.count()));
    }
    Ok(bytes)
}

/// Reads all the bytes of an element as it is stored, or no bytes at all.
fn parse_stored_bytes(dtype: &DataType, value: &Value, big_endian: bool) -> Option<Vec<u8>> {
    let mut bytes = parse_bytes(value)?;
    if !bytes.is_empty() && bytes.len() != dtype.size() {
        return None;
    }
    Swaps::new(dtype, big_endian).apply(&mut bytes);
    Some(bytes)
}

/// Reads base64, with or without padding, or a list of numbers from 0 to 255.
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

/// The `fill_value` for the bytes of an element. Every NaN is printed as `"NaN"`, and a record as
/// an object.
#[cfg(feature = "encode")]
pub fn print(dtype: &DataType, bytes: &[u8]) -> Result<Value> {
    let value = match dtype {
        DataType::Bool => (bytes[0] != 0).into(),
        DataType::Int(_)
        | DataType::UInt(_)
        | DataType::Float(_)
        | DataType::DateTime(_)
        | DataType::TimeDelta(_) => print_number(Numeric::little_endian(dtype)?.load(bytes)),
        DataType::Complex(float) => bytes
            .chunks(float.size())
            .map(|part| print(&DataType::Float(*float), part))
            .collect::<Result<_>>()?,
        DataType::String => String::from_utf8_lossy(bytes).into(),
        DataType::Utf32(_) => decode_utf32(bytes).trim_end_matches('\0').into(),
        DataType::Chars(_) => STANDARD.encode(without_trailing_nuls(bytes)).into(),
        DataType::Raw(_) | DataType::Bytes => STANDARD.encode(bytes).into(),
        DataType::Struct(record) => print_record(record, bytes)?,
    };
    Ok(value)
}

/// The `fill_value` of a v2 record: base64 of its stored bytes.
#[cfg(feature = "encode")]
pub fn print_stored(dtype: &DataType, bytes: &[u8]) -> Value {
    print_in_byte_order(dtype, bytes, false)
}

/// As [`print_stored`], for an array whose codecs may store it big-endian.
#[cfg(feature = "encode")]
pub(crate) fn print_in_byte_order(dtype: &DataType, bytes: &[u8], big_endian: bool) -> Value {
    let mut stored = bytes.to_vec();
    Swaps::new(dtype, big_endian).apply(&mut stored);
    STANDARD.encode(stored).into()
}

#[cfg(feature = "encode")]
fn print_number(number: Number) -> Value {
    match number {
        Number::Int(value) if value < 0 => (value as i64).into(),
        Number::Int(value) => (value as u64).into(),
        Number::Float(value) if value.is_finite() => value.into(),
        // This gives "NaN", "Infinity" or "-Infinity".
        Number::Float(_) => number.to_string().into(),
    }
}

#[cfg(feature = "encode")]
fn print_record(record: &Record, bytes: &[u8]) -> Result<Value> {
    let mut object = Value::Null;
    for field in &record.fields {
        let value = print(&field.dtype, &bytes[field.byte_range()])?;
        json::insert(&mut object, &field.name, value);
    }
    Ok(object)
}

/// Leaves out any code that is not a character.
#[cfg(feature = "encode")]
fn decode_utf32(bytes: &[u8]) -> String {
    let (codes, _) = bytes.as_chunks();
    codes
        .iter()
        .filter_map(|&code| char::from_u32(u32::from_le_bytes(code)))
        .collect()
}

#[cfg(feature = "encode")]
fn without_trailing_nuls(bytes: &[u8]) -> &[u8] {
    match bytes.iter().rposition(|&byte| byte != 0) {
        Some(last) => &bytes[..=last],
        None => &[],
    }
}
