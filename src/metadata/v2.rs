//! `.zarray`: <https://zarr-specs.readthedocs.io/en/latest/v2/v2.0.html>

use super::{ArrayMetadata, KeyEncoding, regular_grid};
use crate::Limits;
use crate::codec::CodecSpec;
use crate::dtype::{DataType, fill, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

pub fn parse(document: &Value, shape: Vec<u64>, limits: &Limits) -> Result<ArrayMetadata> {
    let filters = json::member(document, "filters")
        .map_or(Ok(&[][..]), |filters| json::list(filters, "filters"))?;
    let mut codecs = filters
        .iter()
        .chain(json::member(document, "compressor"))
        .map(codec)
        .collect::<Result<Vec<_>>>()?;

    let spelling = json::required(document, "dtype")?;
    let is_object = spelling
        .as_str()
        .is_some_and(|text| matches!(text.trim_start_matches('|'), "O" | "O8" | "object"));
    let (dtype, big_endian) = match codecs.first().map(CodecSpec::id) {
        Some("vlen-utf8") => (DataType::String, false),
        Some("vlen-bytes") => (DataType::Bytes, false),
        Some("pickle") => {
            fail!(
                Unsupported,
                "the codec \"pickle\" is refused, because unpickling runs code from the store"
            )
        }
        Some(id) if is_object => fail!(
            Unsupported,
            "Python objects stored with \"{id}\" are not supported"
        ),
        None if is_object => fail!(
            InvalidMetadata,
            "dtype \"|O\" needs the filter vlen-utf8 or vlen-bytes"
        ),
        _ => {
            codecs.insert(
                0,
                CodecSpec::new("numpy.dtype", json::object([("dtype", spelling.clone())])),
            );
            numpy::parse(spelling)?
        }
    };
    match json::member(document, "order") {
        Some(order) if order == "F" => codecs.insert(
            0,
            CodecSpec::new("transpose", json::object([("order", order.clone())])),
        ),
        Some(order) if order != "C" => {
            fail!(InvalidMetadata, "order must be \"C\" or \"F\", not {order}")
        }
        _ => {}
    }
    limits.check_dtype(&dtype)?;
    let fill_value = json::member(document, "fill_value");
    Ok(ArrayMetadata {
        grid: regular_grid(json::required(document, "chunks")?, &shape, "chunks")?,
        fill: fill::parse(&dtype, fill_value.unwrap_or(&Value::Null), big_endian)?,
        has_fill: fill_value.is_some(),
        keys: KeyEncoding::V2_DEFAULT.with_separator_from(document, "dimension_separator")?,
        dimension_names: None,
        shape,
        dtype,
        codecs,
    })
}

fn codec(config: &Value) -> Result<CodecSpec> {
    let Some(id) = json::text(config, "id") else {
        fail!(InvalidMetadata, "the codec {config} has no \"id\"")
    };
    Ok(CodecSpec::new(&format!("numcodecs.{id}"), config.clone()))
}
