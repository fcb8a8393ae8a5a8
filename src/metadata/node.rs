//! An array or group, as the metadata files in its folder describe it.

use super::{ArrayMetadata, Format, dimension_names, v3};
use crate::Limits;
use crate::json::{self, Value};
use crate::prelude::*;

/// Metadata files by name, such as `zarr.json` or `.zattrs`.
pub type Files = Vec<(String, Vec<u8>)>;

/// The attribute in which xarray keeps a v2 array's dimension names.
pub(super) const DIMENSIONS: &str = "_ARRAY_DIMENSIONS";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Array,
    Group,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub format: Format,
    pub kind: Kind,
    /// `zarr.json`, `.zarray` or `.zgroup`.
    pub document: Value,
    /// `.zattrs`, or null.
    pub(super) zattrs: Value,
    /// `.zmetadata`, or null.
    pub(super) zmetadata: Value,
}

impl Node {
    /// `None` if the files describe no node. v3 wins where both formats are present, as in zarr-python.
    pub fn read(files: &Files) -> Result<Option<Self>> {
        Self::read_within(files, &Limits::WIDEST)
    }

    pub fn read_within(files: &Files, limits: &Limits) -> Result<Option<Self>> {
        let parse = |name: &str| {
            let Some((_, bytes)) = files.iter().find(|(file, _)| file == name) else {
                return Ok(Value::Null);
            };
            match json::parse_within(bytes, limits)
                .map_err(|error| Error::new(error.kind, format_args!("{name} {error}")))?
            {
                Value::Null if name == ".zattrs" => Ok(Value::Null),
                document @ Value::Object(_) => Ok(document),
                _ => fail!(InvalidMetadata, "{name} must hold a JSON object"),
            }
        };
        let (mut zattrs, mut zmetadata) = (Value::Null, Value::Null);
        let (format, kind, document) = if let document @ Value::Object(_) = parse("zarr.json")? {
            let kind = match json::text(&document, "node_type") {
                Some("array") => Kind::Array,
                Some("group") => Kind::Group,
                _ => fail!(
                    InvalidMetadata,
                    "zarr.json: node_type must be \"array\" or \"group\""
                ),
            };
            (Format::V3, kind, document)
        } else if let document @ Value::Object(_) = parse(".zarray")? {
            zattrs = parse(".zattrs")?;
            (Format::V2, Kind::Array, document)
        } else {
            (zattrs, zmetadata) = (parse(".zattrs")?, parse(".zmetadata")?);
            let mut document = parse(".zgroup")?;
            if document.is_null() {
                // Some hosts publish only the consolidated file.
                let copy = |name| zmetadata["metadata"][name].clone();
                (document, zattrs) = (
                    copy(".zgroup"),
                    if zattrs.is_null() {
                        copy(".zattrs")
                    } else {
                        zattrs
                    },
                );
            }
            if document.is_null() {
                return Ok(None);
            }
            (Format::V2, Kind::Group, document)
        };
        let node = Self {
            format,
            kind,
            document,
            zattrs,
            zmetadata,
        };
        node.check()
            .map_err(|error| error.with_context(node.file_name()))?;
        Ok(Some(node))
    }

    fn check(&self) -> Result<()> {
        if Format::of(&self.document)?.unwrap_or(Format::V2) != self.format {
            fail!(InvalidMetadata, "zarr_format must be {}", self.format as u8);
        }
        if !self.attributes().is_object() && !self.attributes().is_null() {
            fail!(InvalidMetadata, "attributes must be an object");
        }
        if (self.format, self.kind) == (Format::V3, Kind::Group) {
            v3::check_extensions(&self.document, &[])
        } else {
            Ok(())
        }
    }

    pub fn file_name(&self) -> &'static str {
        match (self.format, self.kind) {
            (Format::V3, _) => "zarr.json",
            (_, Kind::Array) => ".zarray",
            (_, Kind::Group) => ".zgroup",
        }
    }

    /// An object, or null if there are none.
    pub fn attributes(&self) -> &Value {
        if self.format == Format::V3 {
            &self.document["attributes"]
        } else {
            &self.zattrs
        }
    }

    pub fn array(&self) -> Result<ArrayMetadata> {
        self.array_within(&Limits::WIDEST)
    }

    pub fn array_within(&self, limits: &Limits) -> Result<ArrayMetadata> {
        let mut metadata = ArrayMetadata::parse_within(&self.document, limits)?;
        if metadata.dimension_names.is_none() {
            metadata.dimension_names =
                dimension_names(&self.attributes()[DIMENSIONS], metadata.shape.len());
        }
        Ok(metadata)
    }

    /// A small document from which [`Self::from_essence`] gives the same array, less its attributes.
    pub fn essence(&self) -> Value {
        let mut document = self.document.clone();
        json::insert(
            &mut document,
            "attributes",
            json::object([(DIMENSIONS, self.attributes()[DIMENSIONS].clone())]),
        );
        document
    }

    pub fn from_essence(document: Value) -> Result<Self> {
        let (format, zattrs) = (
            Format::of(&document)?.unwrap_or(Format::V2),
            document["attributes"].clone(),
        );
        Ok(Self {
            format,
            kind: Kind::Array,
            document,
            zattrs,
            zmetadata: Value::Null,
        })
    }
}
