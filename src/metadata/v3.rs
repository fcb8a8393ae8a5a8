//! `zarr.json`: <https://zarr-specs.readthedocs.io/en/latest/v3/core/>

use super::{ArrayMetadata, KeyEncoding, dimension_names, regular_grid};
use crate::Limits;
use crate::codec::{CodecSpec, ShardConfig};
use crate::dtype::{fill, named};
use crate::index::{Edges, Grid};
use crate::json::{self, Value};
use crate::prelude::*;

const NODE_MEMBERS: [&str; 4] = [
    "zarr_format",
    "node_type",
    "attributes",
    "consolidated_metadata",
];
const ARRAY_MEMBERS: [&str; 8] = [
    "shape",
    "data_type",
    "chunk_grid",
    "chunk_key_encoding",
    "fill_value",
    "codecs",
    "dimension_names",
    "storage_transformers",
];

/// Refuses members that are unknown and not marked `"must_understand": false`.
pub fn check_extensions(document: &Value, known: &[&str]) -> Result<()> {
    for (name, value) in document.as_object().into_iter().flatten() {
        let empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        if !(NODE_MEMBERS.contains(&name.as_str())
            || known.contains(&name.as_str())
            || empty
            || json::is_optional(value))
        {
            fail!(
                Unsupported,
                "the extension \"{name}\" must be understood to read this node, and is not supported"
            );
        }
    }
    Ok(())
}

pub fn parse(document: &Value, shape: Vec<u64>, limits: &Limits) -> Result<ArrayMetadata> {
    check_extensions(document, &ARRAY_MEMBERS)?;
    if let Some(transformers) = json::member(document, "storage_transformers")
        && let Some(needed) = json::list(transformers, "storage_transformers")?
            .iter()
            .find(|one| !json::is_optional(one))
    {
        fail!(
            Unsupported,
            "the storage transformer {needed} is not supported"
        );
    }
    let dtype = named::parse(json::required(document, "data_type")?)?;
    limits.check_dtype(&dtype)?;
    let codecs = CodecSpec::parse_chain(json::required(document, "codecs")?, "codecs")?;
    let fill_value = json::member(document, "fill_value");
    let names = json::member(document, "dimension_names").map(|names| {
        let wrong = || {
            error!(
                InvalidMetadata,
                "dimension_names {names} must have a name or null for each axis"
            )
        };
        dimension_names(names, shape.len()).ok_or_else(wrong)
    });
    Ok(ArrayMetadata {
        grid: grid(json::required(document, "chunk_grid")?, &shape)?,
        fill: fill::parse(
            &dtype,
            fill_value.unwrap_or(&Value::Null),
            is_big_endian(&codecs),
        )?,
        has_fill: fill_value.is_some(),
        keys: keys(json::member(document, "chunk_key_encoding"))?,
        dimension_names: names.transpose()?,
        shape,
        dtype,
        codecs,
    })
}

fn is_big_endian(codecs: &[CodecSpec]) -> bool {
    codecs.iter().any(|codec| match codec.id() {
        "sharding_indexed" => {
            ShardConfig::parse(&codec.config).is_ok_and(|shard| is_big_endian(&shard.codecs))
        }
        _ => json::text(&codec.config, "endian") == Some("big"),
    })
}

fn keys(encoding: Option<&Value>) -> Result<KeyEncoding> {
    let named = encoding
        .map(|encoding| json::extension(encoding, "chunk_key_encoding"))
        .transpose()?;
    match named.unwrap_or(("default", &Value::Null)) {
        ("default", config) => KeyEncoding::V3_DEFAULT.with_separator_from(config, "separator"),
        ("v2", config) => KeyEncoding::V2_DEFAULT.with_separator_from(config, "separator"),
        (name, _) => fail!(
            Unsupported,
            "the chunk key encoding \"{name}\" is not supported"
        ),
    }
}

fn grid(value: &Value, shape: &[u64]) -> Result<Grid> {
    match json::extension(value, "chunk_grid")? {
        ("regular", config) => {
            regular_grid(json::required(config, "chunk_shape")?, shape, "chunk_shape")
        }
        ("rectilinear", config) => {
            if let Some(kind) = json::member(config, "kind").filter(|kind| *kind != "inline") {
                fail!(
                    Unsupported,
                    "the rectilinear chunk grid of kind {kind} is not supported"
                );
            }
            let axes = json::list(json::required(config, "chunk_shapes")?, "chunk_shapes")?;
            if axes.len() != shape.len() {
                fail!(
                    InvalidMetadata,
                    "chunk_shapes has {} axes where shape has {}",
                    axes.len(),
                    shape.len()
                );
            }
            let axes = axes
                .iter()
                .zip(shape)
                .map(|(edges, &length)| rectilinear_axis(edges, length));
            Ok(Grid {
                axes: axes.collect::<Result<_>>()?,
                regular: false,
            })
        }
        (name, _) => fail!(Unsupported, "the chunk grid \"{name}\" is not supported"),
    }
}

/// <https://github.com/zarr-developers/zarr-extensions/tree/main/chunk-grids/rectilinear>
fn rectilinear_axis(edges: &Value, length: u64) -> Result<Edges> {
    let positive = |value| match json::length(value, "chunk_shapes")? {
        0 => fail!(InvalidMetadata, "chunk_shapes holds a 0"),
        number => Ok(number),
    };
    let Value::Array(items) = edges else {
        return Ok(Edges::regular(positive(edges)?));
    };
    let run = |item| match Value::as_array(item).map(Vec::as_slice) {
        Some([edge, count]) => Ok((positive(edge)?, positive(count)?)),
        _ => Ok((positive(item)?, 1)),
    };
    let runs = items.iter().map(run).collect::<Result<Vec<_>>>()?;
    let covered = runs.iter().fold(0u64, |sum, &(edge, count)| {
        sum.saturating_add(edge.saturating_mul(count))
    });
    if covered < length {
        fail!(
            InvalidMetadata,
            "the chunk edges of an axis add up to {covered}, less than its length {length}"
        );
    }
    Ok(if runs.is_empty() {
        Edges::regular(1)
    } else {
        Edges::from_runs(&runs)
    })
}
