//! Making and changing metadata. Users' options arrive as JSON text.

use super::boundary::{from_js, parse_argument, to_js};
use super::metadata::{MetadataFile, MetadataFiles};
use crate::metadata::{self, Node, consolidated, create, derive};
use crate::prelude::*;
use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

fn read_node(files: MetadataFiles) -> Result<Node> {
    Node::read(&files.into())?.ok_or_else(|| error!(InvalidMetadata, "the node has no metadata"))
}

fn files_of(node: &Node) -> Ts<MetadataFiles> {
    let files = node.files();
    to_js(&MetadataFiles(
        files
            .iter()
            .map(|(name, bytes)| MetadataFile::new(name, bytes))
            .collect(),
    ))
}

/// The arguments from which the metadata of a new array is made.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewArray {
    options_json: String,
    /// The bytes of the fill value. If given, they replace the option `fillValue`.
    #[tsify(optional, type = "Uint8Array")]
    fill: Option<Vec<u8>>,
    custom_codecs: Vec<String>,
    /// An array from which to take what the options leave out.
    #[tsify(optional)]
    like: Option<MetadataFiles>,
    /// Whether to copy the metadata of `like` as it is, changing only the shape, the dimension
    /// names and the attributes.
    keep_document: bool,
}

/// The metadata files of a new array.
#[wasm_bindgen(js_name = newArrayFiles)]
pub fn new_array_files(request: Ts<NewArray>) -> Result<Ts<MetadataFiles>> {
    let request = from_js(&request);
    let options = parse_argument(&request.options_json)?;
    let fill = request.fill.as_deref();
    let node = match request.like.map(read_node).transpose()? {
        None => create::array(&options, fill, request.custom_codecs)?,
        Some(like) if request.keep_document => {
            derive::twin(&like, &options).map_err(Error::of_argument)?
        }
        Some(like) => derive::array(&like, &options, fill, request.custom_codecs)?,
    };
    Ok(files_of(&node))
}

/// The metadata files of a new group. An attribute that has the same value in the group `like`
/// keeps the spelling that it has there, such as `1.0` for 1.
#[wasm_bindgen(js_name = newGroupFiles)]
pub fn new_group_files(
    options_json: &str,
    like: Option<Ts<MetadataFiles>>,
) -> Result<Ts<MetadataFiles>> {
    let options = parse_argument(options_json)?;
    let node = match like {
        Some(like) => derive::group(&read_node(from_js(&like))?, &options)?,
        None => create::group(&options)?,
    };
    Ok(files_of(&node))
}

/// The metadata files of an array after it is given a new shape.
#[wasm_bindgen(js_name = withShape)]
pub fn with_shape(files: Ts<MetadataFiles>, shape_json: &str) -> Result<Ts<MetadataFiles>> {
    let mut node = read_node(from_js(&files))?;
    node.set_shape(&parse_argument(shape_json)?)?;
    Ok(files_of(&node))
}

/// The metadata files of a node after the `removed` attributes are dropped and the given ones set.
#[wasm_bindgen(js_name = withAttributes)]
pub fn with_attributes(
    files: Ts<MetadataFiles>,
    attrs_json: &str,
    removed: Vec<String>,
) -> Result<Ts<MetadataFiles>> {
    let mut node = read_node(from_js(&files))?;
    node.update_attributes(&parse_argument(attrs_json)?, &removed)?;
    Ok(files_of(&node))
}

/// The path of each of an array's dimensions, if netCDF has recorded them.
#[wasm_bindgen(js_name = netcdfDimensionPaths)]
pub fn netcdf_dimension_paths(array: Ts<MetadataFiles>) -> Result<Vec<String>> {
    Ok(read_node(from_js(&array))?.netcdf_dimension_paths())
}

/// Whether netCDF has marked this group as the root, from which the paths of dimensions start.
#[wasm_bindgen(js_name = isNetcdfRoot)]
pub fn is_netcdf_root(group: Ts<MetadataFiles>) -> Result<bool> {
    Ok(read_node(from_js(&group))?.is_netcdf_root())
}

/// Sets the length of one of a group's netCDF dimensions. Returns the file that has to be
/// rewritten, or undefined if nothing changes.
#[wasm_bindgen(js_name = withNetcdfDimension)]
pub fn with_netcdf_dimension(
    group: Ts<MetadataFiles>,
    name: &str,
    length: f64,
) -> Result<Option<Ts<MetadataFile>>> {
    let mut group = read_node(from_js(&group))?;
    let changed = group.set_netcdf_dimension(name, length as u64);
    let mut files = group.files().into_iter();
    let file = files.find(|(file_name, _)| Some(file_name.as_str()) == changed);
    Ok(file.map(|(file_name, bytes)| to_js(&MetadataFile::new(&file_name, &bytes))))
}

/// A node below a group, with its path from that group.
#[derive(Tsify, Deserialize)]
pub struct Descendant {
    path: String,
    files: MetadataFiles,
}

/// A change to a group's consolidated metadata.
#[derive(Tsify, Deserialize)]
pub struct ConsolidatedChange {
    /// Paths whose copies are dropped, with those of all that is below them.
    removed: Vec<String>,
    /// Nodes to copy in.
    added: Vec<Descendant>,
}

/// The file that holds the group's consolidated metadata after the change.
#[wasm_bindgen]
pub fn consolidate(
    group: Ts<MetadataFiles>,
    change: Ts<ConsolidatedChange>,
) -> Result<Ts<MetadataFile>> {
    let change = from_js(&change);
    let mut added = Vec::with_capacity(change.added.len());
    for Descendant { path, files } in change.added {
        let node = read_node(files).map_err(|error| error.with_context(&path))?;
        added.push((path, node));
    }
    let (name, bytes) = consolidated::update(&read_node(from_js(&group))?, &change.removed, &added);
    Ok(to_js(&MetadataFile::new(&name, &bytes)))
}

/// Whether the stored objects of one array are also valid ones of the other.
#[wasm_bindgen(js_name = sameEncoding)]
pub fn same_encoding(first: Ts<MetadataFiles>, second: Ts<MetadataFiles>) -> Result<bool> {
    let first = read_node(from_js(&first))?.array()?;
    let second = read_node(from_js(&second))?.array()?;
    Ok(derive::same_encoding(&first, &second))
}

/// Whether some array could have a chunk with this key.
#[wasm_bindgen(js_name = looksLikeChunkKey)]
pub fn looks_like_chunk_key(key: &str) -> bool {
    metadata::parse_any_chunk_key(key).is_some()
}
