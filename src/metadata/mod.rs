//! Turns v2 and v3 documents into one model of an array, and back.
//!
//! A [`Node`] holds the documents of an array or group as they are stored, and [`ArrayMetadata`] is
//! what those of an array mean. With the `encode` feature, `create` writes the documents of a new
//! node, and `derive` those of a copy.

#[cfg(feature = "encode")]
mod chunk_shape;
#[cfg(feature = "encode")]
mod codec_chain;
#[cfg(feature = "encode")]
mod codec_options;
pub mod consolidated;
#[cfg(feature = "encode")]
pub mod create;
#[cfg(feature = "encode")]
pub mod derive;
#[cfg(feature = "encode")]
mod edit;
mod keys;
mod nczarr;
mod node;
mod v2;
mod v3;

pub use keys::{KeyEncoding, parse_any_chunk_key};
pub use node::{Files, Kind, Node};

use crate::codec::CodecSpec;
use crate::dtype::DataType;
use crate::index::{Grid, show};
use crate::json::{self, Value};
use crate::limits::{self, Limits};
use crate::prelude::*;

/// NumPy's limit on the number of axes, and a good one for [`Limits::rank`].
pub const MAX_RANK: usize = 64;

/// A version of the Zarr specification. As a number, it is the `zarr_format` of a document.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    /// Metadata is in `.zarray`, `.zgroup` and `.zattrs`.
    V2 = 2,
    /// Metadata is in `zarr.json`.
    V3 = 3,
}

impl Format {
    /// The format that the `zarrFormat` option of the JavaScript API asks for: v3 unless given.
    pub fn from_options(options: &Value) -> Result<Self> {
        let Some(version) = json::member(options, "zarrFormat") else {
            return Ok(Self::V3);
        };
        match json::integer(version) {
            Some(2) => Ok(Self::V2),
            Some(3) => Ok(Self::V3),
            _ => fail!(InvalidValue, "zarrFormat must be 2 or 3, not {version}"),
        }
    }

    /// The format that a stored document declares: v2 if it declares none.
    fn from_document(document: &Value) -> Result<Self> {
        let Some(version) = json::member(document, "zarr_format") else {
            return Ok(Self::V2);
        };
        match json::integer(version) {
            Some(2) => Ok(Self::V2),
            Some(3) => Ok(Self::V3),
            Some(_) => fail!(
                Unsupported,
                "zarr_format {version} is not supported; it must be 2 or 3"
            ),
            None => fail!(InvalidMetadata, "zarr_format must be 2 or 3, not {version}"),
        }
    }
}

/// What the metadata of an array says, in the same terms for both formats.
#[derive(Debug, Clone)]
pub struct ArrayMetadata {
    /// The length of each axis.
    pub shape: Vec<u64>,
    /// The grid of stored objects: shards, where there are any.
    pub grid: Grid,
    /// The type of the elements.
    pub dtype: DataType,
    /// The bytes of the fill value, as [`crate::dtype::fill::parse`] gives them.
    pub fill: Vec<u8>,
    /// False for a null fill value, which reads as zeros.
    pub has_fill: bool,
    /// How the keys of stored objects are spelled.
    pub keys: KeyEncoding,
    /// The codecs in the order of encoding. In v2, the memory order and the dtype are among them.
    pub codecs: Vec<CodecSpec>,
    /// A name or `None` for each axis, if the array names its axes at all.
    pub dimension_names: Option<Vec<Option<String>>>,
}

impl ArrayMetadata {
    /// Reads a `zarr.json` or a `.zarray`. A v2 array's dimension names are in its attributes, so
    /// only [`Node::array`] finds those.
    pub fn parse(document: &Value) -> Result<Self> {
        Self::parse_within(document, &Limits::WIDEST)
    }

    /// As [`Self::parse`], refusing an array that is beyond `limits`.
    pub fn parse_within(document: &Value, limits: &Limits) -> Result<Self> {
        let shape = parse_shape(document, "shape")?;
        let rank = shape.len() as u64;
        limits::check("the number of axes", rank, limits.rank, "maxRank")?;
        match Format::from_document(document)? {
            Format::V2 => v2::parse(document, shape, limits),
            Format::V3 => v3::parse(document, shape, limits),
        }
    }
}

/// Reads the member `key` of `object`: a list of lengths, or as old R packages wrote it for one
/// axis, a bare number.
fn parse_shape(object: &Value, key: &str) -> Result<Vec<u64>> {
    match json::required(object, key)? {
        length @ Value::Number(_) => Ok(vec![json::length(length, key)?]),
        lengths => json::lengths(lengths, key),
    }
}

/// Reads the regular grid whose chunk shape is the member `key` of `object`.
fn parse_regular_grid(object: &Value, key: &str, shape: &[u64]) -> Result<Grid> {
    let mut chunk_shape = parse_shape(object, key)?;
    if chunk_shape.len() != shape.len() {
        fail!(
            InvalidMetadata,
            "{key} {} does not have the {} axes of shape {}",
            show(&chunk_shape),
            shape.len(),
            show(shape)
        );
    }
    // zarr-python gave an empty axis a chunk length of 0, which is read as 1.
    let has_invalid_zero = chunk_shape
        .iter()
        .zip(shape)
        .any(|(&chunk_length, &axis_length)| chunk_length == 0 && axis_length > 0);
    if has_invalid_zero {
        fail!(
            InvalidMetadata,
            "{key} {} has a length of 0",
            show(&chunk_shape)
        );
    }
    for chunk_length in &mut chunk_shape {
        *chunk_length = (*chunk_length).max(1);
    }
    Ok(Grid::regular(&chunk_shape))
}

/// Gives `None` unless `names` is a list with a string or null for each axis.
#[inline(never)]
fn parse_dimension_names(names: &Value, rank: usize) -> Option<Vec<Option<String>>> {
    let names = names.as_array().filter(|names| names.len() == rank)?;
    let mut parsed = Vec::new();
    for name in names {
        match name {
            Value::String(name) => parsed.push(Some(name.clone())),
            Value::Null => parsed.push(None),
            _ => return None,
        }
    }
    Some(parsed)
}
