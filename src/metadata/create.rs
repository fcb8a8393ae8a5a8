//! The documents of new arrays and groups, from the options of the JavaScript API.
//!
//! Stored digests depend on the text of these documents, so the order of members must not change.

use super::node::DIMENSIONS_ATTRIBUTE;
use super::{Format, Kind, Node, chunk_shape, codec_chain, nczarr, parse_dimension_names, v2, v3};
use crate::Array;
use crate::codec::{CodecSpec, Role, parse_order};
use crate::dtype::{DataType, description, fill, named, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

/// NumPy's "not a time", which is the default fill value of the time types.
const NOT_A_TIME: i64 = i64::MIN;

/// A new group, from the options `zarrFormat` and `attrs`.
pub fn group(options: &Value) -> Result<Node> {
    let format = Format::from_options(options)?;
    new_node(format, Kind::Group, Value::Null, options)
}

/// A new array, from the options of `createArray`.
///
/// `fill` holds the fill value's bytes. Without it, `options.fillValue` is read as in metadata.
/// `custom` names the codecs that the caller provides.
pub fn array(options: &Value, fill: Option<&[u8]>, custom: Vec<String>) -> Result<Node> {
    checked_array(options, fill, custom).map_err(Error::of_argument)
}

/// The type that an array made with these options will have, and whether it is stored big-endian.
pub fn dtype(options: &Value) -> Result<(DataType, bool)> {
    parse_dtype(options).map_err(Error::of_argument)
}

fn parse_dtype(options: &Value) -> Result<(DataType, bool)> {
    let (requested, big_endian) = description::parse(json::required(options, "dtype")?)?;
    let stored = description::as_stored_in(requested, Format::from_options(options)?)?;
    Ok((stored, big_endian))
}

/// Writes the documents and then opens them, so that no array is made that could not be used.
fn checked_array(options: &Value, fill: Option<&[u8]>, custom: Vec<String>) -> Result<Node> {
    let node = NewArray::from_options(options, &custom)?.into_node(fill)?;
    let array = Array::new(node.array()?, custom)?;
    if let Some(name) = array.traits().rare {
        fail!(Unsupported, "{name}: can be read but not written");
    }
    array.check_fill_encodes()?;
    Ok(node)
}

/// Completes `document` with what every node has: its format, its type and its attributes.
fn new_node(format: Format, kind: Kind, mut document: Value, options: &Value) -> Result<Node> {
    json::insert(&mut document, "zarr_format", (format as u8).into());
    if format == Format::V3 {
        let node_type = match kind {
            Kind::Array => "array",
            Kind::Group => "group",
        };
        json::insert(&mut document, "node_type", node_type.into());
    }
    let mut node = Node::new(format, kind, document);
    match json::member(options, "attrs") {
        Some(attributes) => node.update_attributes(attributes, &[])?,
        None => node.set_attributes(json::Object::default()),
    }
    Ok(node)
}

/// The options of a new array, parsed and with defaults filled in.
struct NewArray<'a> {
    options: &'a Value,
    format: Format,
    dtype: DataType,
    big_endian: bool,
    shape: Vec<u64>,
    chunk_shape: Vec<u64>,
    shard_shape: Option<Vec<u64>>,
    fortran_order: bool,
    /// The codecs. They lack the one that turns elements into bytes, unless the user named it.
    codecs: Vec<CodecSpec>,
    /// The codecs that the caller provides.
    custom: &'a [String],
}

impl<'a> NewArray<'a> {
    fn from_options(options: &'a Value, custom: &'a [String]) -> Result<Self> {
        let (dtype, big_endian) = parse_dtype(options)?;
        let shape = json::lengths(json::required(options, "shape")?, "shape")?;
        let shard_shape = parse_shape_option(options, "shards", shape.len())?;
        let requested_chunk_shape = parse_shape_option(options, "chunks", shape.len())?;
        let chunk_shape = requested_chunk_shape.unwrap_or_else(|| match &shard_shape {
            Some(shard_shape) => chunk_shape::guess_within(shard_shape, dtype.size()),
            None => chunk_shape::guess(&shape, dtype.size()),
        });
        let array = Self {
            options,
            format: Format::from_options(options)?,
            dtype,
            big_endian,
            shape,
            chunk_shape,
            shard_shape,
            fortran_order: v2::is_fortran_order(options)?,
            codecs: codec_chain::from_options(options)?,
            custom,
        };
        chunk_shape::check_writable(&array.decoded_shape()?, array.dtype.size())?;
        Ok(array)
    }

    /// The shape of what is decoded at once. If the user's only codec is a sharding codec, then
    /// `chunks` is really the shape of a shard, and this is the shape of the chunks inside it.
    fn decoded_shape(&self) -> Result<Vec<u64>> {
        match &self.codecs[..] {
            [codec] if codec.id() == "sharding_indexed" && self.shard_shape.is_none() => {
                json::lengths(&codec.config["chunk_shape"], "chunk_shape")
            }
            _ => Ok(self.chunk_shape.clone()),
        }
    }

    fn into_node(self, fill: Option<&[u8]>) -> Result<Node> {
        let options = self.options;
        let format = self.format;
        let dtype = self.dtype.clone();
        let fill = match fill {
            Some(bytes) => bytes.to_vec(),
            None => self.fill_from_options()?,
        };
        let names = &options["dimensionNames"];
        check_dimension_names(names, self.shape.len(), format)?;

        let document = match format {
            Format::V2 => self.into_v2_document(&fill)?,
            Format::V3 => self.into_v3_document(&fill)?,
        };
        let mut node = new_node(format, Kind::Array, document, options)?;
        if format == Format::V2 && !names.is_null() {
            json::insert(&mut node.zattrs, DIMENSIONS_ATTRIBUTE, names.clone());
        }
        nczarr::edit::respell_fill_value(&mut node, &dtype, &fill);
        Ok(node)
    }

    fn fill_from_options(&self) -> Result<Vec<u8>> {
        if self.dtype.is_time() && self.options.get("fillValue").is_none() {
            return Ok(NOT_A_TIME.to_le_bytes().to_vec());
        }
        let big_endian = false;
        fill::parse(&self.dtype, &self.options["fillValue"], big_endian)
    }

    /// Whether the option is given as null, which differs from leaving it out.
    fn is_explicitly_null(&self, option: &str) -> bool {
        self.options.get(option).is_some_and(Value::is_null)
    }

    fn separator_or(&self, default: &str) -> Value {
        match json::member(self.options, "separator") {
            Some(separator) => separator.clone(),
            None => default.into(),
        }
    }

    fn into_v2_document(mut self, fill: &[u8]) -> Result<Value> {
        if self.shard_shape.is_some() {
            fail!(Unsupported, "Zarr v2 has no shards; use zarrFormat 3");
        }
        // v2 says with its dtype and order what v3 says with codecs.
        self.fold_serializer_into_dtype();
        self.fold_transpose_into_order()?;

        let has_compressor = self.ends_in_compressor();
        let names_serializer = self.dtype == DataType::Bytes
            && self.codecs.first().map(CodecSpec::id) == Some("vlen-array");
        if self.dtype.is_variable() && !names_serializer {
            self.codecs.insert(0, codec_chain::serializer(&self.dtype));
        }
        let mut filters = codec_chain::print_v2(&self.codecs, &self.dtype, self.big_endian)?;
        let compressor = if has_compressor { filters.pop() } else { None };
        let filters = if filters.is_empty() {
            Value::Null
        } else {
            Value::Array(filters)
        };
        let fill_value = match &self.dtype {
            _ if self.is_explicitly_null("fillValue") => Value::Null,
            DataType::Struct(_) => fill::print_stored(&self.dtype, fill),
            _ => fill::print(&self.dtype, fill)?,
        };
        let order = if self.fortran_order { "F" } else { "C" };
        Ok(json::object([
            ("shape", json::from_lengths(&self.shape)),
            ("chunks", json::from_lengths(&self.chunk_shape)),
            ("dtype", numpy::print(&self.dtype, self.big_endian)?),
            ("fill_value", fill_value),
            ("order", order.into()),
            ("filters", filters),
            ("compressor", compressor.unwrap_or(Value::Null)),
            ("dimension_separator", self.separator_or(".")),
        ]))
    }

    /// Removes any codec that turns elements into bytes, keeping the byte order that it asks for.
    fn fold_serializer_into_dtype(&mut self) {
        self.big_endian |= self
            .codecs
            .iter()
            .any(|codec| codec.id() == "bytes" && codec.config["endian"] == "big");
        self.codecs
            .retain(|codec| !matches!(codec.id(), "bytes" | "vlen-utf8" | "vlen-bytes"));
    }

    /// Removes a leading transpose that keeps or reverses the axes, since `order` can say that.
    fn fold_transpose_into_order(&mut self) -> Result<()> {
        let Some(transpose) = self
            .codecs
            .first()
            .filter(|codec| codec.id() == "transpose")
        else {
            return Ok(());
        };
        let axes = parse_order(&transpose.config, self.shape.len())?;
        if axes.is_sorted() {
            self.codecs.remove(0);
        } else if axes.iter().rev().is_sorted() {
            self.codecs.remove(0);
            self.fortran_order = !self.fortran_order;
        }
        Ok(())
    }

    /// Whether the last codec is written as v2's `compressor` rather than as a filter.
    fn ends_in_compressor(&self) -> bool {
        let Some(last) = self.codecs.last() else {
            return false;
        };
        // A codec without a known role is one of the caller's own.
        let takes_bytes = matches!(last.role(), None | Some(Role::BytesToBytes));
        takes_bytes && !self.is_explicitly_null("compressor")
    }

    fn into_v3_document(self, fill: &[u8]) -> Result<Value> {
        let codecs = self.print_v3_codecs()?;
        let (data_type, fill_value) = self.print_v3_type_and_fill(fill, &codecs)?;
        let stored_shape = self.shard_shape.as_ref().unwrap_or(&self.chunk_shape);
        let grid_config = json::object([("chunk_shape", json::from_lengths(stored_shape))]);
        let key_config = json::object([("separator", self.separator_or("/"))]);
        let key_encoding = json::from_extension("default", key_config);
        let mut document = json::object([
            ("shape", json::from_lengths(&self.shape)),
            ("data_type", data_type),
            ("chunk_grid", json::from_extension("regular", grid_config)),
            ("chunk_key_encoding", key_encoding),
            ("fill_value", fill_value),
            ("codecs", codecs),
        ]);
        if let Some(names) = json::member(self.options, "dimensionNames") {
            json::insert(&mut document, "dimension_names", names.clone());
        }
        Ok(document)
    }

    /// The `data_type` and the `fill_value`. The fill value of a `structured` record is written as
    /// its stored bytes, in base64.
    fn print_v3_type_and_fill(&self, fill: &[u8], codecs: &Value) -> Result<(Value, Value)> {
        let dtype = &self.dtype;
        if !named::is_legacy_record(&self.options["dtype"]) {
            return Ok((named::print(dtype)?, fill::print(dtype, fill)?));
        }
        let big_endian = v3::is_big_endian(&CodecSpec::parse_chain(codecs, "codecs")?);
        let fill_value = fill::print_in_byte_order(dtype, fill, big_endian);
        Ok((named::print_legacy(dtype)?, fill_value))
    }

    /// The v3 chain, in which the options `order` and `shards` are codecs too.
    fn print_v3_codecs(&self) -> Result<Value> {
        let rank = self.shape.len();
        let mut codecs = self.codecs.clone();
        if self.fortran_order && rank > 1 {
            let config = json::object([("order", "F".into())]);
            codecs.insert(0, CodecSpec::new("transpose", config));
        }
        let chunk_codecs =
            codec_chain::print_v3(codecs, rank, &self.dtype, self.big_endian, self.custom)?;
        match self.shard_shape {
            Some(_) => codec_chain::print_sharded(&self.chunk_shape, chunk_codecs),
            None => Ok(chunk_codecs),
        }
    }
}

/// Reads the option `chunks` or `shards`, if it is given.
fn parse_shape_option(options: &Value, key: &str, rank: usize) -> Result<Option<Vec<u64>>> {
    let Some(value) = json::member(options, key) else {
        return Ok(None);
    };
    let lengths = json::lengths(value, key)?;
    if lengths.len() != rank || lengths.contains(&0) {
        fail!(
            InvalidValue,
            "{key} {value} must have a length above 0 for each of {rank} axes"
        );
    }
    Ok(Some(lengths))
}

/// Checks the option `dimensionNames`, which is null if it is not given.
pub(super) fn check_dimension_names(names: &Value, rank: usize, format: Format) -> Result<()> {
    let is_valid = match parse_dimension_names(names, rank) {
        Some(parsed) => format == Format::V3 || parsed.iter().all(Option::is_some),
        None => names.is_null(),
    };
    if !is_valid {
        fail!(
            InvalidValue,
            "dimensionNames {names} must have a name (or in v3, null) for each of {rank} axes"
        );
    }
    Ok(())
}
