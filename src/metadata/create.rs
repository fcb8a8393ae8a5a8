//! The documents of new arrays and groups, from the options of the JavaScript API.

use super::codec_options::{self, Stream};
use super::node::DIMENSIONS;
use super::{Format, Kind, Node, chunk_shape, dimension_names};
use crate::Array;
use crate::codec::{CodecSpec, Role, parse_order};
use crate::dtype::{DataType, description, fill, named, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

fn node(format: Format, kind: Kind, mut document: Value, options: &Value) -> Result<Node> {
    json::insert(&mut document, "zarr_format", (format as u8).into());
    if format == Format::V3 {
        json::insert(
            &mut document,
            "node_type",
            if kind == Kind::Array {
                "array"
            } else {
                "group"
            }
            .into(),
        );
    }
    let mut node = Node {
        format,
        kind,
        document,
        zattrs: Value::Null,
        zmetadata: Value::Null,
    };
    node.update_attributes(
        json::member(options, "attrs").unwrap_or(&json::object([])),
        &[],
    )?;
    Ok(node)
}

pub fn group(options: &Value) -> Result<Node> {
    node(
        Format::from_options(options)?,
        Kind::Group,
        Value::Null,
        options,
    )
}

/// The type that an array made with these options will have, and whether it is stored big-endian.
pub fn dtype(options: &Value) -> Result<(DataType, bool)> {
    let parse = || {
        let (dtype, big_endian) = description::parse(json::required(options, "dtype")?)?;
        let stored = description::as_stored_in(dtype, Format::from_options(options)?)?;
        Ok((stored, big_endian))
    };
    parse().map_err(Error::of_argument)
}

/// `fill` holds the fill value's bytes. Without it, `options.fillValue` is read as in metadata.
pub fn array(options: &Value, fill: Option<&[u8]>, custom: Vec<String>) -> Result<Node> {
    let build = || {
        let node = Draft::new(options)?.node(fill)?;
        let array = Array::new(node.array()?, custom)?;
        array.check_fill_encodes()?;
        Ok(node)
    };
    build().map_err(Error::of_argument)
}

struct Draft<'a> {
    options: &'a Value,
    format: Format,
    dtype: DataType,
    big_endian: bool,
    shape: Vec<u64>,
    chunks: Vec<u64>,
    shards: Option<Vec<u64>>,
    fortran: bool,
    /// Without the codec that turns elements into bytes, unless the user named one.
    codecs: Vec<CodecSpec>,
}

impl<'a> Draft<'a> {
    fn new(options: &'a Value) -> Result<Self> {
        let ((dtype, big_endian), shape) = (
            dtype(options)?,
            json::lengths(json::required(options, "shape")?, "shape")?,
        );
        let lengths = |key| match json::member(options, key)
            .map(|given| json::lengths(given, key))
            .transpose()?
        {
            Some(given) if given.len() != shape.len() || given.contains(&0) => {
                fail!(
                    InvalidValue,
                    "{key} {} must have a length above 0 for each of {} axes",
                    options[key],
                    shape.len()
                )
            }
            given => Ok(given),
        };
        let shards = lengths("shards")?;
        let chunks = lengths("chunks")?.unwrap_or_else(|| match &shards {
            Some(shard) => chunk_shape::guess_within(shard, dtype.size()),
            None => chunk_shape::guess(&shape, dtype.size()),
        });
        let fortran = match json::member(options, "order") {
            Some(order) if order != "C" && order != "F" => {
                fail!(InvalidValue, "order must be \"C\" or \"F\", not {order}")
            }
            order => order.is_some_and(|order| order == "F"),
        };
        let codecs = chosen_codecs(options)?;
        let decoded_whole = match &codecs[..] {
            [shard] if shard.id() == "sharding_indexed" && shards.is_none() => {
                json::lengths(&shard.config["chunk_shape"], "chunk_shape")?
            }
            _ => chunks.clone(),
        };
        chunk_shape::check_writable(&decoded_whole, dtype.size())?;
        Ok(Self {
            options,
            format: Format::from_options(options)?,
            dtype,
            big_endian,
            shape,
            chunks,
            shards,
            fortran,
            codecs,
        })
    }

    fn node(mut self, fill: Option<&[u8]>) -> Result<Node> {
        let options = self.options;
        let fill = match (fill, options.get("fillValue"), &self.dtype) {
            (Some(bytes), ..) => bytes.to_vec(),
            (_, None, DataType::DateTime(_) | DataType::TimeDelta(_)) => {
                i64::MIN.to_le_bytes().to_vec()
            }
            (_, spelled, dtype) => fill::parse(dtype, spelled.unwrap_or(&Value::Null), false)?,
        };
        let names = json::member(options, "dimensionNames");
        check_names(&options["dimensionNames"], self.shape.len(), self.format)?;
        let mut document = if self.format == Format::V3 {
            self.v3(&fill)?
        } else {
            self.v2(&fill)?
        };
        if let (Some(names), Format::V3) = (names, self.format) {
            json::insert(&mut document, "dimension_names", names.clone());
        }
        let mut node = node(self.format, Kind::Array, document, options)?;
        if let (Some(names), Format::V2) = (names, self.format) {
            json::insert(&mut node.zattrs, DIMENSIONS, names.clone());
        }
        Ok(node)
    }

    fn separator(&self, default: &str) -> Value {
        json::member(self.options, "separator")
            .cloned()
            .unwrap_or(default.into())
    }

    fn v2(&mut self, fill: &[u8]) -> Result<Value> {
        if self.shards.is_some() {
            fail!(Unsupported, "Zarr v2 has no shards; use zarrFormat 3");
        }
        // v2 says in its dtype and order what v3 says with codecs.
        self.big_endian |= self
            .codecs
            .iter()
            .any(|codec| codec.id() == "bytes" && codec.config["endian"] == "big");
        self.codecs
            .retain(|codec| !matches!(codec.id(), "bytes" | "vlen-utf8" | "vlen-bytes"));
        if let Some(transpose) = self
            .codecs
            .first()
            .filter(|codec| codec.id() == "transpose")
        {
            let order = parse_order(&transpose.config, self.shape.len())?;
            if order.is_sorted() || order.iter().rev().is_sorted() {
                self.fortran ^= !order.is_sorted();
                self.codecs.remove(0);
            }
        }
        let compressed = self
            .options
            .get("compressor")
            .is_none_or(|given| !given.is_null())
            && self
                .codecs
                .last()
                .is_some_and(|last| last.role().is_none_or(|role| role == Role::BytesToBytes));
        if self.dtype.is_variable() {
            self.codecs.insert(0, serializer(&self.dtype));
        }
        let mut filters = complete(
            &self.codecs,
            Format::V2,
            &mut Stream {
                dtype: self.dtype.clone(),
                big_endian: self.big_endian,
            },
        )?;
        let compressor = if compressed { filters.pop() } else { None };
        let fill_value = match &self.dtype {
            _ if self.options.get("fillValue") == Some(&Value::Null) => Value::Null,
            DataType::Struct(_) => fill::print_stored(&self.dtype, fill),
            dtype => fill::print(dtype, fill)?,
        };
        Ok(json::object([
            ("shape", json::from_lengths(&self.shape)),
            ("chunks", json::from_lengths(&self.chunks)),
            ("dtype", numpy::print(&self.dtype, self.big_endian)?),
            ("fill_value", fill_value),
            ("order", if self.fortran { "F" } else { "C" }.into()),
            (
                "filters",
                if filters.is_empty() {
                    Value::Null
                } else {
                    filters.into()
                },
            ),
            ("compressor", compressor.unwrap_or_default()),
            ("dimension_separator", self.separator(".")),
        ]))
    }

    fn v3(&mut self, fill: &[u8]) -> Result<Value> {
        if self.fortran && self.shape.len() > 1 {
            self.codecs.insert(
                0,
                CodecSpec::new("transpose", json::object([("order", "F".into())])),
            );
        }
        let stream = &mut Stream {
            dtype: self.dtype.clone(),
            big_endian: self.big_endian,
        };
        let mut codecs = v3_chain(self.codecs.clone(), self.shape.len(), stream)?;
        if self.shards.is_some() {
            let config = json::object([
                ("chunk_shape", json::from_lengths(&self.chunks)),
                ("codecs", codecs),
            ]);
            codecs = vec![sharding(&config, None, stream)?].into();
        }
        let grid = json::object([(
            "chunk_shape",
            json::from_lengths(self.shards.as_ref().unwrap_or(&self.chunks)),
        )]);
        Ok(json::object([
            ("shape", json::from_lengths(&self.shape)),
            ("data_type", named::print(&self.dtype)?),
            ("chunk_grid", json::from_extension("regular", grid)),
            (
                "chunk_key_encoding",
                json::from_extension(
                    "default",
                    json::object([("separator", self.separator("/"))]),
                ),
            ),
            ("fill_value", fill::print(&self.dtype, fill)?),
            ("codecs", codecs),
        ]))
    }
}

pub(super) fn check_names(names: &Value, rank: usize, format: Format) -> Result<()> {
    let parsed = dimension_names(names, rank);
    if !names.is_null() && parsed.is_none_or(|names| format == Format::V2 && names.contains(&None))
    {
        fail!(
            InvalidValue,
            "dimensionNames {names} must have a name (or in v3, null) for each of {rank} axes"
        );
    }
    Ok(())
}

fn parse_codecs(given: &Value) -> Result<Vec<CodecSpec>> {
    let items = given
        .as_array()
        .map_or(core::slice::from_ref(given), Vec::as_slice);
    items
        .iter()
        .filter(|item| !item.is_null())
        .map(codec_options::parse)
        .collect()
}

fn chosen_codecs(options: &Value) -> Result<Vec<CodecSpec>> {
    let (filters, compressor) = (
        parse_codecs(&options["filters"])?,
        options.get("compressor"),
    );
    match json::member(options, "codecs") {
        Some(_) if !filters.is_empty() || compressor.is_some_and(|given| !given.is_null()) => {
            fail!(
                InvalidValue,
                "give either codecs, or filters and compressor, but not both"
            )
        }
        Some(chain) => parse_codecs(chain),
        None => Ok([filters, parse_codecs(compressor.unwrap_or(&"zstd".into()))?].concat()),
    }
}

fn serializer(dtype: &DataType) -> CodecSpec {
    let name = match dtype {
        DataType::String => "vlen-utf8",
        DataType::Bytes => "vlen-bytes",
        _ => "bytes",
    };
    CodecSpec::new(name, Value::Null)
}

fn complete(codecs: &[CodecSpec], format: Format, stream: &mut Stream) -> Result<Vec<Value>> {
    codecs
        .iter()
        .map(|codec| {
            codec_options::complete(codec, format, stream)
                .map_err(|error| error.with_context(codec.id()))
        })
        .collect()
}

/// The chain as v3 spells it, with every default filled in.
pub(super) fn v3_codecs(
    codecs: Vec<CodecSpec>,
    rank: usize,
    dtype: &DataType,
    big_endian: bool,
) -> Result<Value> {
    v3_chain(
        codecs,
        rank,
        &mut Stream {
            dtype: dtype.clone(),
            big_endian,
        },
    )
}

fn v3_chain(mut codecs: Vec<CodecSpec>, rank: usize, stream: &mut Stream) -> Result<Value> {
    let arrays = codecs
        .iter()
        .take_while(|codec| codec.role() == Some(Role::ArrayToArray))
        .count();
    if !codecs
        .iter()
        .any(|codec| codec.role() == Some(Role::ArrayToBytes))
    {
        codecs.insert(arrays, serializer(&stream.dtype));
    }
    // In v3 the elements are native until the codec that turns them into bytes.
    let (big_endian, mut chain) = (core::mem::take(&mut stream.big_endian), Vec::new());
    for (position, mut codec) in codecs.into_iter().enumerate() {
        stream.big_endian = big_endian && position >= arrays;
        if codec.id() == "transpose" {
            let order = parse_order(&codec.config, rank)?;
            json::insert(&mut codec.config, "order", order.into());
        }
        match codec.id() {
            "sharding_indexed" => chain.push(sharding(&codec.config, Some(rank), stream)?),
            _ => chain.extend(complete(&[codec], Format::V3, stream)?),
        }
    }
    Ok(chain.into())
}

/// With `rank`, the inner codecs are the user's and still to be completed.
fn sharding(config: &Value, rank: Option<usize>, stream: &mut Stream) -> Result<Value> {
    let inner = match rank {
        Some(rank) => v3_chain(parse_codecs(&config["codecs"])?, rank, stream)?,
        None => config["codecs"].clone(),
    };
    let index = parse_codecs(json::member(config, "index_codecs").unwrap_or(&"crc32c".into()))?;
    let entries = &mut Stream {
        dtype: DataType::UInt(8),
        big_endian: false,
    };
    let config = json::object([
        (
            "chunk_shape",
            json::from_lengths(&json::lengths(
                json::required(config, "chunk_shape")?,
                "chunk_shape",
            )?),
        ),
        ("codecs", inner),
        (
            "index_codecs",
            v3_chain(index, rank.unwrap_or(0) + 1, entries)?,
        ),
        (
            "index_location",
            json::member(config, "index_location")
                .cloned()
                .unwrap_or("end".into()),
        ),
    ]);
    Ok(json::from_extension("sharding_indexed", config))
}
