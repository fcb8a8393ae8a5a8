//! What the fuzz targets and their seeds share.

use zarr_wasm::index::{Selection, Selector};
use zarr_wasm::metadata::{Node, create};
use zarr_wasm::plan::{ChunkProjection, Plan};
use zarr_wasm::{Array, Limits, Outcome, Workspace, dtype::ElementLayout, json};

/// Small enough that no input is slow or large for a good reason.
pub const LIMITS: Limits = Limits {
    rank: 8,
    element_bytes: 1 << 12,
    chunk_bytes: 1 << 18,
    ..Limits::WIDEST
};

pub const BLOSC: &str =
    r#"{"shape": [700], "chunks": [700], "dtype": "int32", "compressor": "blosc"}"#;
pub const STRINGS: &str =
    r#"{"shape": [2, 3], "chunks": [2, 3], "dtype": "string", "compressor": null}"#;
/// Shards inside a shard's chunks are decoded whole, so this takes bytes through both the index and the chunks.
pub const SHARDS: &str = r#"{"shape": [4, 4], "chunks": [4, 4], "dtype": "uint8", "codecs": [
    {"name": "sharding_indexed", "configuration": {"chunk_shape": [2, 2], "codecs": ["bytes"], "index_codecs": ["bytes"]}},
    {"id": "shuffle", "elementsize": 1}]}"#;

pub fn node(options: &str) -> Node {
    create::array(&json::parse(options.as_bytes()).unwrap(), None, Vec::new()).unwrap()
}

pub fn array(options: &str) -> Array {
    Array::within(node(options).array().unwrap(), Vec::new(), &LIMITS).unwrap()
}

/// The first chunk's share of a selection that has this slice on every axis.
pub fn part(array: &Array, start: Option<i64>, stop: Option<i64>) -> Option<ChunkProjection> {
    let (shape, slice) = (
        &array.metadata.shape,
        Selector::Slice {
            start,
            stop,
            step: None,
        },
    );
    let selection = Selection::new(shape, vec![slice; shape.len()]).ok()?;
    Plan::new(array, selection)
        .ok()?
        .next()?
        .parts
        .into_iter()
        .next()
}

/// The stored bytes of a chunk that has these packed elements at the part.
pub fn encode(array: &Array, part: &ChunkProjection, values: &[u8]) -> Option<Vec<u8>> {
    let form = ElementLayout::new(&array.metadata.dtype, &json::Value::Null, false).ok()?;
    match Workspace::default()
        .write(array, part, (&form, values), None, true)
        .ok()?
    {
        Outcome::Store(bytes) => Some(bytes.to_vec()),
        _ => None,
    }
}

/// Decodes `stored` whole and in part. Whatever decodes must also survive being encoded again.
pub fn exercise(array: &Array, stored: &[u8]) {
    let (whole, some) = (
        part(array, None, None).unwrap(),
        part(array, Some(1), Some(-1)),
    );
    let partial = some.as_ref().and_then(|some| {
        Workspace::default()
            .read(array, some, stored)
            .ok()
            .map(<[u8]>::to_vec)
    });
    let Ok(values) = Workspace::default()
        .read(array, &whole, stored)
        .map(<[u8]>::to_vec)
    else {
        return;
    };
    let again = encode(array, &whole, &values).unwrap();
    assert_eq!(
        Workspace::default().read(array, &whole, &again).unwrap(),
        values
    );
    assert_eq!(
        some.map(|some| Workspace::default()
            .read(array, &some, &again)
            .unwrap()
            .to_vec()),
        partial
    );
}
