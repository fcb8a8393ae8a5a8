//! An array or group, as the metadata files in its folder describe it.

use super::{ArrayMetadata, Format, nczarr, parse_dimension_names, v3};
use crate::Limits;
use crate::json::{self, Value};
use crate::prelude::*;

/// Metadata files as pairs of a name, such as `zarr.json` or `.zattrs`, and the content.
pub type Files = Vec<(String, Vec<u8>)>;

/// The attribute in which xarray keeps a v2 array's dimension names.
pub(super) const DIMENSIONS_ATTRIBUTE: &str = "_ARRAY_DIMENSIONS";

/// What a [`Node`] is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A node that holds elements.
    Array,
    /// A node that holds other nodes.
    Group,
}

/// The parsed metadata files of an array or group, with every member kept as it was spelled.
#[derive(Debug, Clone)]
pub struct Node {
    /// The format of the files.
    pub format: Format,
    /// Whether it is an array or a group.
    pub kind: Kind,
    /// The content of `zarr.json`, `.zarray` or `.zgroup`.
    pub document: Value,
    /// The content of `.zattrs`, or null.
    pub(super) zattrs: Value,
    /// The content of `.zmetadata`, or null.
    pub(super) zmetadata: Value,
}

impl Node {
    /// A node that has only its main document.
    pub(super) fn new(format: Format, kind: Kind, document: Value) -> Self {
        Self {
            format,
            kind,
            document,
            zattrs: Value::Null,
            zmetadata: Value::Null,
        }
    }

    /// Reads the files of one folder, or gives `None` if they describe no node.
    /// Where both formats are present v3 wins, as in zarr-python.
    pub fn read(files: &Files) -> Result<Option<Self>> {
        Self::read_within(files, &Limits::WIDEST)
    }

    /// As [`Self::read`], refusing documents that nest deeper than `limits` allow.
    pub fn read_within(files: &Files, limits: &Limits) -> Result<Option<Self>> {
        let Some(node) = Self::parse_files(files, limits)? else {
            return Ok(None);
        };
        node.check()
            .map_err(|error| error.with_context(node.file_name()))?;
        Ok(Some(node))
    }

    /// Parses only the files that belong to the first kind of node that is found.
    fn parse_files(files: &Files, limits: &Limits) -> Result<Option<Self>> {
        let zarr_json = parse_file(files, "zarr.json", limits)?;
        if !zarr_json.is_null() {
            let kind = parse_node_type(&zarr_json)?;
            return Ok(Some(Self::new(Format::V3, kind, zarr_json)));
        }

        let zarray = parse_file(files, ".zarray", limits)?;
        let zattrs = parse_file(files, ".zattrs", limits)?;
        if !zarray.is_null() {
            let mut array = Self::new(Format::V2, Kind::Array, zarray);
            array.zattrs = zattrs;
            return Ok(Some(array));
        }

        let zmetadata = parse_file(files, ".zmetadata", limits)?;
        let zgroup = parse_file(files, ".zgroup", limits)?;
        Ok(Self::v2_group(zgroup, zattrs, zmetadata))
    }

    /// The group that these documents describe, if any. Each is null if its file is absent.
    fn v2_group(mut zgroup: Value, mut zattrs: Value, zmetadata: Value) -> Option<Self> {
        if zgroup.is_null() {
            // Some hosts publish only the consolidated file.
            let copies = &zmetadata["metadata"];
            zgroup = json::member(copies, ".zgroup")?.clone();
            if zattrs.is_null() {
                zattrs = copies[".zattrs"].clone();
            }
        }
        Some(Self {
            format: Format::V2,
            kind: Kind::Group,
            document: zgroup,
            zattrs,
            zmetadata,
        })
    }

    /// Checks the format, the attributes and a group's extensions. [`Self::array`] checks the rest
    /// of an array.
    fn check(&self) -> Result<()> {
        if Format::from_document(&self.document)? != self.format {
            fail!(InvalidMetadata, "zarr_format must be {}", self.format as u8);
        }
        if !matches!(self.attributes(), Value::Object(_) | Value::Null) {
            fail!(InvalidMetadata, "attributes must be an object");
        }
        if self.format == Format::V3 && self.kind == Kind::Group {
            v3::check_extensions(&self.document, &[])?;
        }
        Ok(())
    }

    /// The name of the file that holds [`Self::document`].
    pub fn file_name(&self) -> &'static str {
        match (self.format, self.kind) {
            (Format::V3, _) => "zarr.json",
            (Format::V2, Kind::Array) => ".zarray",
            (Format::V2, Kind::Group) => ".zgroup",
        }
    }

    /// The user's attributes: an object, or null if there are none.
    pub fn attributes(&self) -> &Value {
        match self.format {
            Format::V2 => &self.zattrs,
            Format::V3 => &self.document["attributes"],
        }
    }

    /// What the documents of an array mean, with any dimension names from its attributes.
    pub fn array(&self) -> Result<ArrayMetadata> {
        self.array_within(&Limits::WIDEST)
    }

    /// As [`Self::array`], refusing an array that is beyond `limits`.
    pub fn array_within(&self, limits: &Limits) -> Result<ArrayMetadata> {
        let mut metadata = ArrayMetadata::parse_within(&self.document, limits)?;
        if metadata.dimension_names.is_none() {
            let names = &self.attributes()[DIMENSIONS_ATTRIBUTE];
            metadata.dimension_names = parse_dimension_names(names, metadata.shape.len());
        }
        nczarr::apply(self, &mut metadata);
        Ok(metadata)
    }

    /// One small document from which [`Self::from_layout_json`] gives the same array. It leaves out
    /// every attribute except xarray's dimension names and netCDF's entry for the array.
    ///
    /// Stored digests depend on its text, so its members and their order must not change.
    pub fn layout_json(&self) -> Value {
        let names = self.attributes()[DIMENSIONS_ATTRIBUTE].clone();
        let mut attributes = json::object([(DIMENSIONS_ATTRIBUTE, names)]);
        if let Some(entry) = json::member(&self.zattrs, nczarr::ARRAY_KEY) {
            json::insert(&mut attributes, nczarr::ARRAY_KEY, entry.clone());
        }
        let mut document = self.document.clone();
        json::insert(&mut document, "attributes", attributes);
        document
    }

    /// The array that the result of [`Self::layout_json`] describes.
    pub fn from_layout_json(document: Value) -> Result<Self> {
        let format = Format::from_document(&document)?;
        let mut array = Self::new(format, Kind::Array, document);
        array.zattrs = array.document["attributes"].clone();
        Ok(array)
    }

    /// A deprecated name of [`Self::layout_json`].
    #[deprecated(note = "renamed to `layout_json`")]
    pub fn essence(&self) -> Value {
        self.layout_json()
    }

    /// A deprecated name of [`Self::from_layout_json`].
    #[deprecated(note = "renamed to `from_layout_json`")]
    pub fn from_essence(document: Value) -> Result<Self> {
        Self::from_layout_json(document)
    }
}

/// The object in the file of this name, or null if there is no such file.
fn parse_file(files: &Files, name: &str, limits: &Limits) -> Result<Value> {
    let Some((_, bytes)) = files.iter().find(|(file_name, _)| file_name == name) else {
        return Ok(Value::Null);
    };
    let document = json::parse_within(bytes, limits)
        .map_err(|error| Error::new(error.kind, format_args!("{name} {error}")))?;
    match document {
        Value::Object(_) => Ok(document),
        Value::Null if name == ".zattrs" => Ok(document),
        _ => fail!(InvalidMetadata, "{name} must hold a JSON object"),
    }
}

fn parse_node_type(zarr_json: &Value) -> Result<Kind> {
    match json::text(zarr_json, "node_type") {
        Some("array") => Ok(Kind::Array),
        Some("group") => Ok(Kind::Group),
        _ => fail!(
            InvalidMetadata,
            "zarr.json: node_type must be \"array\" or \"group\""
        ),
    }
}
