//! Reading metadata files and data types.

use super::boundary::{from_js, json_to_js, parse_argument, to_js};
use crate::dtype::{Float, description};
use crate::metadata::{Files, Format, Kind, Node, consolidated};
use crate::prelude::*;
use crate::{Limits, json};
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// One of a node's metadata files, such as `zarr.json` or `.zattrs`.
#[derive(Tsify, Serialize, Deserialize)]
pub struct MetadataFile {
    name: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    bytes: Uint8Array,
}

impl MetadataFile {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
        }
    }
}

/// The metadata files of one node.
#[derive(Tsify, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MetadataFiles(pub Vec<MetadataFile>);

impl From<MetadataFiles> for Files {
    fn from(files: MetadataFiles) -> Self {
        files
            .0
            .into_iter()
            .map(|file| (file.name, file.bytes.to_vec()))
            .collect()
    }
}

/// Those of the npm package's `Limits` that the core enforces.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CoreLimits {
    max_metadata_depth: f64,
    max_rank: f64,
    max_record_depth: f64,
    max_element_bytes: f64,
    max_chunk_bytes: f64,
}

impl From<CoreLimits> for Limits {
    fn from(given: CoreLimits) -> Self {
        let widest = Limits::WIDEST;
        Limits {
            metadata_depth: widest.metadata_depth.min(given.max_metadata_depth as u64),
            rank: widest.rank.min(given.max_rank as u64),
            record_depth: widest.record_depth.min(given.max_record_depth as u64),
            element_bytes: widest.element_bytes.min(given.max_element_bytes as u64),
            chunk_bytes: widest.chunk_bytes.min(given.max_chunk_bytes as u64),
        }
    }
}

/// What a node's metadata files say.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeDescription {
    #[tsify(type = r#""array" | "group""#)]
    kind: &'static str,
    #[tsify(type = "2 | 3")]
    format: u8,
    /// The name of the file that makes the node exist.
    main_file: &'static str,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Record<string, unknown>")]
    attrs: JsValue,
    /// The content of the main file, less any consolidated metadata.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Record<string, unknown>")]
    document: JsValue,
    /// For an array, its metadata without its attributes. Empty for a group.
    layout_json: String,
    /// For a group with consolidated metadata, the copies of its descendants' files.
    #[tsify(optional)]
    consolidated: Option<Vec<ConsolidatedFile>>,
}

/// The copy of one descendant's metadata file in a group's consolidated metadata.
#[derive(Tsify, Serialize)]
pub struct ConsolidatedFile {
    /// The descendant's path below the group.
    path: String,
    file: MetadataFile,
}

/// Parses the metadata files of an array or a group. Returns undefined if they describe neither.
#[wasm_bindgen(js_name = describeNode)]
pub fn describe_node(
    files: Ts<MetadataFiles>,
    limits: Ts<CoreLimits>,
) -> Result<Option<Ts<NodeDescription>>> {
    let Some(node) = Node::read_within(&from_js(&files).into(), &from_js(&limits).into())? else {
        return Ok(None);
    };
    let (kind, layout_json) = match node.kind {
        Kind::Array => ("array", node.layout_json().to_string()),
        Kind::Group => ("group", String::new()),
    };
    let attrs = match node.attributes() {
        json::Value::Null => js_sys::Object::new().into(),
        attributes => json_to_js(attributes),
    };
    let copy = |(path, name, document): consolidated::Entry| ConsolidatedFile {
        path,
        file: MetadataFile::new(name, document.to_string().as_bytes()),
    };
    let copies = consolidated::entries(&node);
    Ok(Some(to_js(&NodeDescription {
        kind,
        format: node.format as u8,
        main_file: node.file_name(),
        attrs,
        document: json_to_js(&consolidated::without_copies(&node.document)),
        layout_json,
        consolidated: copies.map(|entries| entries.into_iter().map(copy).collect()),
    })))
}

/// The text of a document, in whichever of the accepted encodings it was saved.
#[wasm_bindgen(js_name = decodeDocument)]
pub fn decode_document(bytes: &[u8]) -> Result<String> {
    Ok(crate::text::decode(bytes)?.into_owned())
}

/// The data type that a new array of this format gets from a `dtype` argument.
#[wasm_bindgen(js_name = describeDtype, unchecked_return_type = "DataType")]
pub fn describe_dtype(dtype_json: &str, zarr_format: u8) -> Result<JsValue> {
    let format = if zarr_format == 2 {
        Format::V2
    } else {
        Format::V3
    };
    let dtype = description::parse_argument(&parse_argument(dtype_json)?, Some(format))?;
    Ok(json_to_js(&description::describe(&dtype)))
}

/// The data type that can hold the values of both given types, as NumPy chooses it. It is undefined
/// if there is none.
#[wasm_bindgen(js_name = promoteDtypes, unchecked_return_type = "DataType | undefined")]
pub fn promote_dtypes(first_json: &str, second_json: &str) -> Result<JsValue> {
    let (first, _) = description::parse(&parse_argument(first_json)?)?;
    let (second, _) = description::parse(&parse_argument(second_json)?)?;
    let joint = crate::dtype::promote(&first, &second);
    Ok(joint.map_or(JsValue::UNDEFINED, |dtype| {
        json_to_js(&description::describe(&dtype))
    }))
}

/// The float type of this name, or of the parts of the complex type of this name.
pub fn float_named(name: &str) -> Result<Float> {
    Float::named(name.trim_start_matches("complex_"))
        .ok_or_else(|| error!(InvalidValue, "{name} is not a float type"))
}

/// Converts floats of the named type, which is narrower than float32, to the bytes of float32.
#[wasm_bindgen(js_name = widenFloats)]
pub fn widen_floats(name: &str, narrow: &[u8]) -> Result<Uint8Array> {
    let mut wide = Buffer::default();
    float_named(name)?.widen(narrow, &mut wide)?;
    Ok(wide[..].into())
}
