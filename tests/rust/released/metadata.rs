//! The module `metadata`, as released in 0.1.0.

use std::fmt::Debug;

use zarr_wasm::codec::CodecSpec;
use zarr_wasm::dtype::DataType;
use zarr_wasm::index::Grid;
use zarr_wasm::json::Value;
use zarr_wasm::metadata::consolidated::Entry;
use zarr_wasm::metadata::{
    ArrayMetadata, Files, Format, KeyEncoding, Kind, Node, consolidated, create, derive,
};
use zarr_wasm::{Limits, Result, metadata};

use super::any;

fn entry<'a>() {
    let _: (String, &'a str, &'a Value) = any::<consolidated::Entry<'a>>();
}

fn key_encoding() {
    all_fields! { KeyEncoding {
        prefixed: bool,
        separator: char,
    }}
    implements!(KeyEncoding: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(KeyEncoding, &[u64]) -> String = KeyEncoding::key;
    let _: fn(KeyEncoding, &str, usize) -> Option<Vec<u64>> = KeyEncoding::coordinates;
}

fn files() {
    let _: Vec<(String, Vec<u8>)> = any::<metadata::Files>();
}

fn kind() {
    all_variants! { Kind {
        Array,
        Group,
    }}
    implements!(Kind: Send, Sync, Debug, Clone, Copy, PartialEq);
}

fn node() {
    public_fields! { Node {
        format: Format,
        kind: Kind,
        document: Value,
    }}
    implements!(Node: Send, Sync, Debug, Clone);
    let _: fn(&Node) -> Files = Node::files;
    let _: fn(&mut Node, &Value, &[String]) -> Result<()> = Node::update_attributes;
    let _: fn(&mut Node, &Value) -> Result<()> = Node::set_shape;
    let _: fn(&Files) -> Result<Option<Node>> = Node::read;
    let _: fn(&Files, &Limits) -> Result<Option<Node>> = Node::read_within;
    let _: fn(&Node) -> &'static str = Node::file_name;
    let _: fn(&Node) -> &Value = Node::attributes;
    let _: fn(&Node) -> Result<ArrayMetadata> = Node::array;
    let _: fn(&Node, &Limits) -> Result<ArrayMetadata> = Node::array_within;
    let _: fn(&Node) -> Value = Node::essence;
    let _: fn(Value) -> Result<Node> = Node::from_essence;
}

fn format() {
    all_variants! { Format {
        V2,
        V3,
    }}
    implements!(Format: Send, Sync, Debug, Clone, Copy, PartialEq);
}

fn array_metadata() {
    all_fields! { ArrayMetadata {
        shape: Vec<u64>,
        grid: Grid,
        dtype: DataType,
        fill: Vec<u8>,
        has_fill: bool,
        keys: KeyEncoding,
        codecs: Vec<CodecSpec>,
        dimension_names: Option<Vec<Option<String>>>,
    }}
    implements!(ArrayMetadata: Send, Sync, Debug, Clone);
    let _: fn(&Value) -> Result<ArrayMetadata> = ArrayMetadata::parse;
    let _: fn(&Value, &Limits) -> Result<ArrayMetadata> = ArrayMetadata::parse_within;
}

fn consolidated_functions() {
    let _: fn(&Node) -> Option<Vec<Entry<'_>>> = consolidated::entries;
    let _: fn(&Value) -> Value = consolidated::without_copies;
    let _: fn(&Node, &[String], &[(String, Node)]) -> (String, Vec<u8>) = consolidated::update;
}

fn create_functions() {
    let _: fn(&Value) -> Result<Node> = create::group;
    let _: fn(&Value) -> Result<(DataType, bool)> = create::dtype;
    let _: fn(&Value, Option<&[u8]>, Vec<String>) -> Result<Node> = create::array;
}

fn derive_functions() {
    let _: fn(&Node, &Value) -> Result<Node> = derive::group;
    let _: fn(&Node, &Value, Option<&[u8]>, Vec<String>) -> Result<Node> = derive::array;
    let _: fn(&Node, &Value) -> Result<Node> = derive::twin;
    let _: fn(&ArrayMetadata, &ArrayMetadata) -> bool = derive::same_encoding;
}

#[test]
fn constants_keep_their_values() {
    assert_eq!(const { metadata::MAX_RANK }, 64_usize);
    assert_eq!(Format::V2 as u8, 2);
    assert_eq!(Format::V3 as u8, 3);
}
