//! Reads a `.zarray`: <https://zarr-specs.readthedocs.io/en/latest/v2/v2.0.html>

use super::{ArrayMetadata, KeyEncoding, nczarr, parse_regular_grid};
use crate::Limits;
use crate::codec::CodecSpec;
use crate::dtype::{DataType, fill, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

/// Reads everything but the shape, which the caller has read.
///
/// What v2 says with `dtype` and `order` is put in front of the filters as codecs, so that the
/// chain describes the whole encoding, as it does in v3.
pub fn parse(document: &Value, shape: Vec<u64>, limits: &Limits) -> Result<ArrayMetadata> {
    let mut codecs = parse_filters_and_compressor(document)?;
    let spelling = json::required(document, "dtype")?;
    // `json2` lists the elements in C order, however they lay in memory.
    let follows_order = codecs.first().map(CodecSpec::id) != Some("json2");
    let (dtype, big_endian) = match variable_length_type(spelling, &mut codecs)? {
        Some(dtype) => (dtype, false),
        None if nczarr::has_mislabelled_chars(document) => {
            codecs.insert(0, CodecSpec::new("bytes", Value::Null));
            (DataType::Chars(1), false)
        }
        None => {
            let config = json::object([("dtype", spelling.clone())]);
            codecs.insert(0, CodecSpec::new("numpy.dtype", config));
            numpy::parse(spelling)?
        }
    };
    if is_fortran_order(document)? && follows_order {
        let config = json::object([("order", "F".into())]);
        codecs.insert(0, CodecSpec::new("transpose", config));
    }
    limits.check_dtype(&dtype)?;
    for codec in &mut codecs {
        if codec.id() == "shuffle" {
            state_element_size(&mut codec.config, &dtype);
        }
    }

    let grid = parse_regular_grid(document, "chunks", &shape)?;
    let mut fill_value = &document["fill_value"];
    // netCDF 4.8.0 puts the fill value in a list of one. For a type of bytes, though, a list spells
    // out the bytes, so that reading is tried first.
    if let Some([only]) = fill_value.as_array().map(Vec::as_slice)
        && fill::parse(&dtype, fill_value, big_endian).is_err()
    {
        fill_value = only;
    }
    let fill = fill::parse(&dtype, fill_value, big_endian)?;
    let keys = KeyEncoding::V2_DEFAULT.with_separator_from(document, "dimension_separator")?;
    Ok(ArrayMetadata {
        shape,
        grid,
        dtype,
        fill,
        has_fill: !fill_value.is_null(),
        keys,
        codecs,
        dimension_names: None,
    })
}

/// Writes the real `elementsize` into a shuffle's configuration, so that it keeps its meaning in a
/// copy. A missing size means 4, as in numcodecs. A size of 0 is netCDF's way to say the size of
/// the array's elements, whatever filters come before.
fn state_element_size(config: &mut Value, dtype: &DataType) {
    const NUMCODECS_DEFAULT: usize = 4;
    let size = match json::member(config, "elementsize").map(json::integer) {
        None => NUMCODECS_DEFAULT,
        Some(Some(0)) if !dtype.is_variable() => dtype.size(),
        _ => return,
    };
    json::insert(config, "elementsize", (size as u64).into());
}

fn parse_filters_and_compressor(document: &Value) -> Result<Vec<CodecSpec>> {
    let mut codecs = Vec::new();
    if let Some(filters) = json::member(document, "filters") {
        for filter in json::list(filters, "filters")? {
            codecs.push(parse_codec(filter)?);
        }
    }
    if let Some(compressor) = json::member(document, "compressor") {
        codecs.push(parse_codec(compressor)?);
    }
    Ok(codecs)
}

fn parse_codec(config: &Value) -> Result<CodecSpec> {
    let Some(id) = json::text(config, "id") else {
        fail!(InvalidMetadata, "the codec {config} has no \"id\"")
    };
    Ok(CodecSpec::new(&format!("numcodecs.{id}"), config.clone()))
}

/// The type of an array of Python objects, which only its first codec tells. Gives `None` for an
/// array whose `dtype` says what it holds.
fn variable_length_type(spelling: &Value, codecs: &mut Vec<CodecSpec>) -> Result<Option<DataType>> {
    let is_object = numpy::is_object(spelling);
    match codecs.first().map(CodecSpec::id) {
        Some("vlen-utf8") => Ok(Some(DataType::String)),
        Some("vlen-bytes") => Ok(Some(DataType::Bytes)),
        Some("vlen-array") if is_object => Ok(Some(DataType::Bytes)),
        Some("json2" | "categorize") if is_object => {
            // These two are decoded to what `vlen-utf8` stores.
            codecs.insert(0, CodecSpec::new("vlen-utf8", Value::Null));
            Ok(Some(DataType::String))
        }
        Some("pickle") => fail!(
            Unsupported,
            "the codec \"pickle\" is refused, because unpickling runs code from the store"
        ),
        Some(id) if is_object => fail!(
            Unsupported,
            "Python objects stored with \"{id}\" are not supported"
        ),
        None if is_object => fail!(
            InvalidMetadata,
            "dtype \"|O\" needs the filter vlen-utf8 or vlen-bytes"
        ),
        _ => Ok(None),
    }
}

/// Whether the `order` member of `object` is `"F"`. It is `"C"` unless given.
pub fn is_fortran_order(object: &Value) -> Result<bool> {
    match json::member(object, "order") {
        None => Ok(false),
        Some(order) if order == "C" => Ok(false),
        Some(order) if order == "F" => Ok(true),
        Some(order) => fail!(InvalidMetadata, "order must be \"C\" or \"F\", not {order}"),
    }
}
