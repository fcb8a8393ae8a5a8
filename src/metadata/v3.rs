//! Reads a `zarr.json`: <https://zarr-specs.readthedocs.io/en/latest/v3/core/>

use super::{ArrayMetadata, KeyEncoding, parse_dimension_names, parse_regular_grid};
use crate::Limits;
use crate::codec::{CodecSpec, ShardConfig};
use crate::dtype::{fill, named};
use crate::index::{Edges, Grid};
use crate::json::{self, Value};
use crate::prelude::*;

/// The members that both arrays and groups may have.
const NODE_MEMBERS: [&str; 4] = [
    "zarr_format",
    "node_type",
    "attributes",
    "consolidated_metadata",
];

/// The members that only arrays may have.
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

/// Reads everything but the shape, which the caller has read.
pub fn parse(document: &Value, shape: Vec<u64>, limits: &Limits) -> Result<ArrayMetadata> {
    check_extensions(document, &ARRAY_MEMBERS)?;
    check_storage_transformers(document)?;
    let dtype = named::parse(json::required(document, "data_type")?)?;
    limits.check_dtype(&dtype)?;

    let codecs = CodecSpec::parse_chain(json::required(document, "codecs")?, "codecs")?;
    let grid = parse_grid(json::required(document, "chunk_grid")?, &shape)?;
    let fill_value = &document["fill_value"];
    let fill = fill::parse(&dtype, fill_value, is_big_endian(&codecs))?;
    let keys = parse_key_encoding(document)?;

    let names = &document["dimension_names"];
    let dimension_names = parse_dimension_names(names, shape.len());
    if dimension_names.is_none() && !names.is_null() {
        fail!(
            InvalidMetadata,
            "dimension_names {names} must have a name or null for each axis"
        );
    }
    Ok(ArrayMetadata {
        shape,
        grid,
        dtype,
        fill,
        has_fill: !fill_value.is_null(),
        keys,
        codecs,
        dimension_names,
    })
}

/// Refuses a member that is unknown, unless it is empty or marked `"must_understand": false`.
/// `extra_members` are those that are known besides the members of every node.
pub fn check_extensions(document: &Value, extra_members: &[&str]) -> Result<()> {
    let Some(members) = document.as_object() else {
        return Ok(());
    };
    for (name, value) in members {
        let name = name.as_str();
        let is_known = NODE_MEMBERS.contains(&name) || extra_members.contains(&name);
        let is_empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        if !is_known && !is_empty && !json::is_optional(value) {
            fail!(
                Unsupported,
                "the extension \"{name}\" must be understood to read this node, \
                 and is not supported"
            );
        }
    }
    Ok(())
}

/// No storage transformer is supported, so this refuses any that a reader may not ignore.
fn check_storage_transformers(document: &Value) -> Result<()> {
    let Some(transformers) = json::member(document, "storage_transformers") else {
        return Ok(());
    };
    for transformer in json::list(transformers, "storage_transformers")? {
        if !json::is_optional(transformer) {
            fail!(
                Unsupported,
                "the storage transformer {transformer} is not supported"
            );
        }
    }
    Ok(())
}

/// Whether the chain, or one inside a shard, stores elements big-endian.
pub fn is_big_endian(codecs: &[CodecSpec]) -> bool {
    codecs.iter().any(|codec| match codec.id() {
        "sharding_indexed" => {
            ShardConfig::parse(&codec.config).is_ok_and(|shard| is_big_endian(&shard.codecs))
        }
        _ => json::text(&codec.config, "endian") == Some("big"),
    })
}

fn parse_key_encoding(document: &Value) -> Result<KeyEncoding> {
    let Some(encoding) = json::member(document, "chunk_key_encoding") else {
        return Ok(KeyEncoding::V3_DEFAULT);
    };
    let (name, config) = json::extension(encoding, "chunk_key_encoding")?;
    let default = match name {
        "default" => KeyEncoding::V3_DEFAULT,
        "v2" => KeyEncoding::V2_DEFAULT,
        _ => fail!(
            Unsupported,
            "the chunk key encoding \"{name}\" is not supported"
        ),
    };
    default.with_separator_from(config, "separator")
}

fn parse_grid(chunk_grid: &Value, shape: &[u64]) -> Result<Grid> {
    let (name, config) = json::extension(chunk_grid, "chunk_grid")?;
    match name {
        "regular" => parse_regular_grid(config, "chunk_shape", shape),
        "rectilinear" => parse_rectilinear_grid(config, shape),
        _ => fail!(Unsupported, "the chunk grid \"{name}\" is not supported"),
    }
}

/// Reads a grid whose chunks differ in length along an axis.
///
/// <https://github.com/zarr-developers/zarr-extensions/tree/main/chunk-grids/rectilinear>
fn parse_rectilinear_grid(config: &Value, shape: &[u64]) -> Result<Grid> {
    if let Some(kind) = json::member(config, "kind")
        && kind != "inline"
    {
        fail!(
            Unsupported,
            "the rectilinear chunk grid of kind {kind} is not supported"
        );
    }
    let chunk_shapes = json::list(json::required(config, "chunk_shapes")?, "chunk_shapes")?;
    if chunk_shapes.len() != shape.len() {
        fail!(
            InvalidMetadata,
            "chunk_shapes has {} axes where shape has {}",
            chunk_shapes.len(),
            shape.len()
        );
    }
    let mut axes = Vec::new();
    for (chunk_lengths, &axis_length) in chunk_shapes.iter().zip(shape) {
        axes.push(parse_rectilinear_axis(chunk_lengths, axis_length)?);
    }
    Ok(Grid {
        axes,
        regular: false,
    })
}

/// Reads one length for every chunk, or a list of lengths and `[length, count]` runs.
fn parse_rectilinear_axis(chunk_lengths: &Value, axis_length: u64) -> Result<Edges> {
    let Value::Array(items) = chunk_lengths else {
        return Ok(Edges::regular(parse_positive(chunk_lengths)?));
    };
    let mut runs = Vec::new();
    let mut covered = 0u64;
    for item in items {
        let (length, count) = match item.as_array().map(Vec::as_slice) {
            Some([length, count]) => (parse_positive(length)?, parse_positive(count)?),
            _ => (parse_positive(item)?, 1),
        };
        runs.push((length, count));
        covered = covered.saturating_add(length.saturating_mul(count));
    }
    if covered < axis_length {
        fail!(
            InvalidMetadata,
            "the chunk edges of an axis add up to {covered}, less than its length {axis_length}"
        );
    }
    // Only an empty axis gets this far without any chunks.
    if runs.is_empty() {
        return Ok(Edges::regular(1));
    }
    Ok(Edges::from_runs(&runs))
}

/// Reads a length or a count in `chunk_shapes`.
fn parse_positive(value: &Value) -> Result<u64> {
    match json::length(value, "chunk_shapes")? {
        0 => fail!(InvalidMetadata, "chunk_shapes holds a 0"),
        number => Ok(number),
    }
}
