//! What the fuzz targets and their seeds share.

use zarr_wasm::dtype::ElementLayout;
use zarr_wasm::index::{Selection, Selector};
use zarr_wasm::json::{self, Value};
use zarr_wasm::metadata::{Node, create};
use zarr_wasm::plan::{ChunkProjection, Plan};
use zarr_wasm::{Array, Limits, Outcome, Result, Workspace};

/// Limits that are small enough that no input is slow or large for a good reason.
pub const LIMITS: Limits = Limits {
    rank: 8,
    element_bytes: 1 << 12,
    chunk_bytes: 1 << 18,
    ..Limits::WIDEST
};

/// The options of an array of one chunk that is compressed with Blosc.
pub const BLOSC_OPTIONS: &str =
    r#"{"shape": [700], "chunks": [700], "dtype": "int32", "compressor": "blosc"}"#;

/// The options of an array of one uncompressed chunk of strings.
pub const STRING_OPTIONS: &str =
    r#"{"shape": [2, 3], "chunks": [2, 3], "dtype": "string", "compressor": null}"#;

/// The options of an array of one shard. A shard with a codec after it is decoded whole, so this
/// takes bytes through both the index and the chunks.
pub const SHARD_OPTIONS: &str = r#"{
    "shape": [4, 4], "chunks": [4, 4], "dtype": "uint8",
    "codecs": [
        {
            "name": "sharding_indexed",
            "configuration": {"chunk_shape": [2, 2], "codecs": ["bytes"], "index_codecs": ["bytes"]}
        },
        {"id": "shuffle", "elementsize": 1}
    ]
}"#;

/// The documents of a new array, from the JSON of valid options.
pub fn create_node(options: &str) -> Node {
    let options = json::parse(options.as_bytes()).unwrap();
    create::array(&options, None, Vec::new()).unwrap()
}

/// A new array, from the JSON of valid options.
pub fn create_array(options: &str) -> Array {
    let metadata = create_node(options).array().unwrap();
    Array::within(metadata, Vec::new(), &LIMITS).unwrap()
}

/// The first chunk's share of a selection that has this slice on every axis.
pub fn first_projection(
    array: &Array,
    start: Option<i64>,
    stop: Option<i64>,
) -> Option<ChunkProjection> {
    let shape = &array.metadata.shape;
    let slice = Selector::Slice {
        start,
        stop,
        step: None,
    };
    let selection = Selection::new(shape, vec![slice; shape.len()]).ok()?;
    let first_task = Plan::new(array, selection).ok()?.next()?;
    first_task.parts.into_iter().next()
}

/// The stored bytes of a new chunk that has these packed `values` at `projection`.
pub fn encode(array: &Array, projection: &ChunkProjection, values: &[u8]) -> Option<Vec<u8>> {
    let widen = false;
    let layout = ElementLayout::new(&array.metadata.dtype, &Value::Null, widen).ok()?;
    let keep_empty = true;
    let mut workspace = Workspace::default();
    match workspace.write(array, projection, (&layout, values), None, keep_empty) {
        Ok(Outcome::Store(bytes)) => Some(bytes.to_vec()),
        _ => None,
    }
}

/// The packed values at `projection` of a stored chunk.
pub fn decode(array: &Array, projection: &ChunkProjection, stored: &[u8]) -> Result<Vec<u8>> {
    let mut workspace = Workspace::default();
    Ok(workspace.read(array, projection, stored)?.to_vec())
}

/// Decodes `stored` whole and in part. Whatever decodes must also survive being encoded again.
pub fn check_round_trip(array: &Array, stored: &[u8]) {
    let whole = first_projection(array, None, None).unwrap();
    let interior = first_projection(array, Some(1), Some(-1));
    let interior_values = match &interior {
        Some(interior) => decode(array, interior, stored).ok(),
        None => None,
    };
    let Ok(values) = decode(array, &whole, stored) else {
        return;
    };

    let encoded_again = encode(array, &whole, &values).unwrap();
    assert_eq!(decode(array, &whole, &encoded_again).unwrap(), values);
    let interior_values_again =
        interior.map(|interior| decode(array, &interior, &encoded_again).unwrap());
    assert_eq!(interior_values_again, interior_values);
}
