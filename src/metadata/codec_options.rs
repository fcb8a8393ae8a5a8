//! Turns a codec as a user names it, in either format's spelling, into its complete form in one
//! format. This is for new arrays, so it is stricter than the codecs are with stored metadata.

mod rules;
mod settings;

use super::Format;
use crate::codec::{CodecSpec, Role, rare};
use crate::dtype::DataType;
use crate::json::{self, Value};
use crate::prelude::*;
use settings::Settings;

/// The codecs that Zarr v3 defines itself, and that v2 has too.
const NATIVE_IN_BOTH: [&str; 6] = ["blosc", "crc32c", "gzip", "zstd", "vlen-utf8", "vlen-bytes"];
/// The codecs that only Zarr v3 has.
const V3_ONLY: [&str; 5] = [
    "bytes",
    "transpose",
    "sharding_indexed",
    "scale_offset",
    "cast_value",
];

/// The form of the elements that reach a codec of a chain. [`complete`] updates it for the next
/// codec.
pub struct CodecInput {
    /// The type of the elements.
    pub dtype: DataType,
    /// The byte order of the elements.
    pub big_endian: bool,
}

/// Reads a codec that is given as a name, as `{ id, ... }` or as `{ name, configuration }`.
pub fn parse(option: &Value) -> Result<CodecSpec> {
    let name = option
        .as_str()
        .or(json::text(option, "id"))
        .or(json::text(option, "name"));
    let Some(name) = name else {
        fail!(
            InvalidValue,
            "a codec must be a name or have an \"id\" or a \"name\", not {option}"
        )
    };
    let beside_the_name =
        members(option).filter(|(key, _)| !["id", "name", "configuration"].contains(key));
    let config = json::object(beside_the_name.chain(members(&option["configuration"])));
    let name = match name {
        // With no settings, this means the numcodecs filter, which is the one zarr-python reads.
        "packbits" if !has_members(&config) => "numcodecs.packbits",
        "endian" => "bytes",
        _ => name,
    };
    Ok(CodecSpec::new(name, config))
}

/// The codec's JSON in `format`, with every setting checked and the defaults filled in as
/// zarr-python does.
pub fn complete(codec: &CodecSpec, format: Format, input: &mut CodecInput) -> Result<Value> {
    let id = codec.id();
    if format != Format::V3 && (V3_ONLY.contains(&id) || codec.name == "packbits") {
        fail!(Unsupported, "does not exist in Zarr v2; use zarrFormat 3");
    }
    if format == Format::V3 && id == "vlen-array" {
        fail!(Unsupported, "does not exist in Zarr v3; use zarrFormat 2");
    }
    if rare::COMPRESSOR_NAMES.contains(&id) {
        fail!(Unsupported, "can be read but not written; use zstd");
    }
    let is_native = is_native_in_v3(codec, input);

    let mut settings = Settings::new(&codec.config);
    rules::apply(codec, format, &mut settings, input)?;
    let config = settings.finish()?;

    // Later codecs see only bytes, except after a shuffle, which keeps the size of the elements.
    let takes_bytes = codec.role().is_none_or(|role| role == Role::BytesToBytes);
    if takes_bytes && id != "shuffle" {
        input.dtype = DataType::UInt(1);
    }

    if format != Format::V3 {
        let id_first = [("id", id.into())].into_iter().chain(members(&config));
        return Ok(json::object(id_first));
    }
    if !is_native {
        return Ok(json::from_extension(&format!("numcodecs.{id}"), config));
    }
    // The vlen codecs are written with a configuration although it is empty.
    if !has_members(&config) && !id.starts_with("vlen") {
        return Ok(json::object([("name", id.into())]));
    }
    let is_built_in = codec.role().is_some();
    let name = if is_built_in { id } else { &codec.name };
    Ok(json::from_extension(name, config))
}

/// Whether v3 writes the codec under its own name, rather than as `numcodecs.<id>`.
fn is_native_in_v3(codec: &CodecSpec, input: &CodecInput) -> bool {
    match codec.id() {
        "crc32c" => rules::has_checksum_at_end(&codec.config),
        // The numcodecs filter takes only floats.
        "bitround" => !matches!(input.dtype, DataType::Float(_)),
        "packbits" => codec.name == "packbits",
        id => NATIVE_IN_BOTH.contains(&id) || V3_ONLY.contains(&id) || codec.role().is_none(),
    }
}

/// Copies of an object's members. Any other value has none.
fn members(value: &Value) -> impl Iterator<Item = (&str, Value)> {
    let members = value.as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value.clone()))
}

fn has_members(value: &Value) -> bool {
    value.as_object().is_some_and(|object| !object.is_empty())
}
