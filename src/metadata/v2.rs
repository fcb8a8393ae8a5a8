//! Reads a `.zarray`: <https://zarr-specs.readthedocs.io/en/latest/v2/v2.0.html>

use super::{ArrayMetadata, KeyEncoding, parse_regular_grid};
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
    let (dtype, big_endian) = match variable_length_type(spelling, codecs.first())? {
        Some(dtype) => (dtype, false),
        None => {
            let config = json::object([("dtype", spelling.clone())]);
            codecs.insert(0, CodecSpec::new("numpy.dtype", config));
            numpy::parse(spelling)?
        }
    };
    if is_fortran_order(document)? {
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
    let fill_value = &document["fill_value"];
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

/// Spells out the `elementsize` of a shuffle, so that it keeps its meaning in a copy. numcodecs
/// takes 4 where there is none. netCDF writes 0 for the size of the array's elements, whatever
/// filters come before.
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
fn variable_length_type(
    spelling: &Value,
    first_codec: Option<&CodecSpec>,
) -> Result<Option<DataType>> {
    let is_object = spelling
        .as_str()
        .is_some_and(|text| matches!(text.trim_start_matches('|'), "O" | "O8" | "object"));
    match first_codec.map(CodecSpec::id) {
        Some("vlen-utf8") => Ok(Some(DataType::String)),
        Some("vlen-bytes") => Ok(Some(DataType::Bytes)),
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
