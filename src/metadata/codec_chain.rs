//! The codec chain of a new array: from the options that a user gives to the JSON that is stored.
//!
//! This module decides which codecs there are, and in what order. [`codec_options`] fills in the
//! settings of each.

use super::Format;
use super::codec_options::{self, CodecInput};
use crate::codec::{CodecSpec, Role, custom, parse_order};
use crate::dtype::DataType;
use crate::json::{self, Value};
use crate::prelude::*;

const DEFAULT_COMPRESSOR: &str = "zstd";
const DEFAULT_INDEX_CODEC: &str = "crc32c";

/// The codecs that `options` ask for: either `codecs`, or `filters` and then `compressor`.
/// They lack a serializer, unless the user named one.
pub fn from_options(options: &Value) -> Result<Vec<CodecSpec>> {
    let filters = parse_list(&options["filters"])?;
    if let Some(chain) = json::member(options, "codecs") {
        if !filters.is_empty() || json::member(options, "compressor").is_some() {
            fail!(
                InvalidValue,
                "give either codecs, or filters and compressor, but not both"
            );
        }
        return parse_list(chain);
    }
    // A null compressor means none, which differs from leaving the option out.
    let compressors = match options.get("compressor") {
        Some(compressor) => parse_list(compressor)?,
        None => parse_list(&DEFAULT_COMPRESSOR.into())?,
    };
    Ok([filters, compressors].concat())
}

/// Reads one codec or a list of them, skipping nulls.
fn parse_list(codecs: &Value) -> Result<Vec<CodecSpec>> {
    json::one_or_many(codecs)
        .iter()
        .filter(|codec| !codec.is_null())
        .map(codec_options::parse)
        .collect()
}

/// The usual codec for turning elements of this type into bytes.
pub fn serializer(dtype: &DataType) -> CodecSpec {
    let name = match dtype {
        DataType::String => "vlen-utf8",
        DataType::Bytes => "vlen-bytes",
        _ => "bytes",
    };
    CodecSpec::new(name, Value::Null)
}

/// The codecs as v2 spells them, with every default filled in. The arguments after `codecs`
/// describe the elements that enter the chain.
pub fn print_v2(codecs: &[CodecSpec], dtype: &DataType, big_endian: bool) -> Result<Vec<Value>> {
    let mut input = CodecInput {
        dtype: dtype.clone(),
        big_endian,
    };
    codecs
        .iter()
        .map(|codec| print_codec(codec, Format::V2, &mut input))
        .collect()
}

/// The chain as v3 spells it, with a serializer and with every default filled in. The arguments
/// after `codecs` describe the array, the byte order in which it is to be stored, and the caller's
/// own codecs.
pub fn print_v3(
    codecs: Vec<CodecSpec>,
    rank: usize,
    dtype: &DataType,
    big_endian: bool,
    custom: &[String],
) -> Result<Value> {
    let mut input = CodecInput {
        dtype: dtype.clone(),
        big_endian,
    };
    print_v3_chain(codecs, rank, &mut input, custom)
}

/// The v3 chain that gathers chunks into shards with the default index. `chunk_codecs` is the
/// result of [`print_v3`].
pub fn print_sharded(chunk_shape: &[u64], chunk_codecs: Value) -> Result<Value> {
    let config = json::object([("chunk_shape", json::from_lengths(chunk_shape))]);
    // The default index is never transposed, so its rank does not matter.
    let index_rank = 1;
    let sharding = print_sharding(&config, chunk_codecs, index_rank)?;
    Ok(Value::Array(vec![sharding]))
}

/// Prints one codec, and updates `input` to describe its output.
fn print_codec(codec: &CodecSpec, format: Format, input: &mut CodecInput) -> Result<Value> {
    codec_options::complete(codec, format, input).map_err(|error| error.with_context(codec.id()))
}

fn print_v3_chain(
    mut codecs: Vec<CodecSpec>,
    rank: usize,
    input: &mut CodecInput,
    custom: &[String],
) -> Result<Value> {
    let array_codec_count = codecs
        .iter()
        .take_while(|codec| codec.role() == Some(Role::ArrayToArray))
        .count();
    let has_serializer = codecs.iter().any(|codec| {
        let own_role = || custom::find(custom, codec).map(|(_name, role)| role);
        codec.role().or_else(own_role) == Some(Role::ArrayToBytes)
    });
    if !has_serializer {
        codecs.insert(array_codec_count, serializer(&input.dtype));
    }

    let stores_big_endian = input.big_endian;
    let mut chain = Vec::new();
    for (position, mut codec) in codecs.into_iter().enumerate() {
        // In v3 the elements are native until the codec that turns them into bytes.
        input.big_endian = stores_big_endian && position >= array_codec_count;
        if codec.id() == "transpose" {
            // v3 needs a list of axes where the user may have given "C" or "F".
            let order = parse_order(&codec.config, rank)?;
            json::insert(&mut codec.config, "order", order.into());
        }
        if codec.id() == "sharding_indexed" {
            let chunk_codecs = parse_list(&codec.config["codecs"])?;
            let chunk_codecs = print_v3_chain(chunk_codecs, rank, input, custom)?;
            // The index has one more axis than the array, for each chunk's offset and length.
            chain.push(print_sharding(&codec.config, chunk_codecs, rank + 1)?);
        } else {
            chain.push(print_codec(&codec, Format::V3, input)?);
        }
    }
    Ok(Value::Array(chain))
}

/// The `sharding_indexed` codec around a printed chain, with its other settings from `config`.
fn print_sharding(config: &Value, chunk_codecs: Value, index_rank: usize) -> Result<Value> {
    let index_codecs = match json::member(config, "index_codecs") {
        Some(codecs) => parse_list(codecs)?,
        None => parse_list(&DEFAULT_INDEX_CODEC.into())?,
    };
    let chunk_shape = json::lengths(json::required(config, "chunk_shape")?, "chunk_shape")?;
    let mut index_input = CodecInput {
        dtype: DataType::UInt(8),
        big_endian: false,
    };
    let index_codecs = print_v3_chain(index_codecs, index_rank, &mut index_input, &[])?;
    let index_location = match json::member(config, "index_location") {
        Some(location) => location.clone(),
        None => "end".into(),
    };
    let config = json::object([
        ("chunk_shape", json::from_lengths(&chunk_shape)),
        ("codecs", chunk_codecs),
        ("index_codecs", index_codecs),
        ("index_location", index_location),
    ]);
    Ok(json::from_extension("sharding_indexed", config))
}
