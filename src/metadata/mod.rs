//! v2 and v3 documents to one array model and back. No other module knows the two formats.

#[cfg(feature = "encode")]
mod chunk_shape;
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

/// NumPy's limit, and a good one for [`Limits::rank`].
pub const MAX_RANK: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    V2 = 2,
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

    fn of(document: &Value) -> Result<Option<Self>> {
        let Some(version) = json::member(document, "zarr_format") else {
            return Ok(None);
        };
        match json::integer(version) {
            Some(2) => Ok(Some(Self::V2)),
            Some(3) => Ok(Some(Self::V3)),
            Some(_) => fail!(
                Unsupported,
                "zarr_format {version} is not supported; it must be 2 or 3"
            ),
            None => fail!(InvalidMetadata, "zarr_format must be 2 or 3, not {version}"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct ArrayMetadata {
    pub shape: Vec<u64>,
    /// The grid of stored objects: shards, where there are any.
    pub grid: Grid,
    pub dtype: DataType,
    pub fill: Vec<u8>,
    /// False for a null fill value, which reads as zeros.
    pub has_fill: bool,
    pub keys: KeyEncoding,
    pub codecs: Vec<CodecSpec>,
    pub dimension_names: Option<Vec<Option<String>>>,
}

impl ArrayMetadata {
    /// Reads a `zarr.json` or a `.zarray`. A v2 array's dimension names are in its attributes; see [`Node`].
    pub fn parse(document: &Value) -> Result<Self> {
        Self::parse_within(document, &Limits::WIDEST)
    }

    pub fn parse_within(document: &Value, limits: &Limits) -> Result<Self> {
        let shape = json::lengths(json::required(document, "shape")?, "shape")?;
        limits::check(
            "the number of axes",
            shape.len() as u64,
            limits.rank,
            "maxRank",
        )?;
        match Format::of(document)? {
            Some(Format::V3) => v3::parse(document, shape, limits),
            _ => v2::parse(document, shape, limits),
        }
    }
}

fn regular_grid(chunks: &Value, shape: &[u64], what: &str) -> Result<Grid> {
    let mut chunks = json::lengths(chunks, what)?;
    if chunks.len() != shape.len() {
        fail!(
            InvalidMetadata,
            "{what} {} does not have the {} axes of shape {}",
            show(&chunks),
            shape.len(),
            show(shape)
        );
    }
    // zarr-python gave an empty axis a chunk length of 0.
    if chunks
        .iter()
        .zip(shape)
        .any(|(&chunk, &length)| chunk == 0 && length > 0)
    {
        fail!(
            InvalidMetadata,
            "{what} {} has a length of 0",
            show(&chunks)
        );
    }
    chunks.iter_mut().for_each(|chunk| *chunk = (*chunk).max(1));
    Ok(Grid::regular(&chunks))
}

/// `None` unless there is a string or null for each axis.
fn dimension_names(names: &Value, rank: usize) -> Option<Vec<Option<String>>> {
    let names = names.as_array().filter(|names| names.len() == rank)?;
    names
        .iter()
        .map(|name| (name.is_string() || name.is_null()).then(|| name.as_str().map(String::from)))
        .collect()
}
