//! The table of built-in codecs, and [`CodecSpec`], which looks a codec up in it by name.

use super::custom::Custom;
use super::{
    Built, ChunkSpec, astype, bitround, blosc, built, bytes, cast_value, checksum, custom, deflate,
    delta, fixed_scale_offset, lz4, packbits, quantize, rare, scale_offset, serializer, sharding,
    shuffle, transpose, vlen, zstd,
};
use crate::json::{self, Value};
use crate::prelude::*;

/// Every built-in codec but the image codecs, which are in [`serializer`].
/// A name is looked up as it is, then without its `numcodecs.` prefix.
static CODECS: &[Entry] = &[
    array_to_array("transpose", transpose::build),
    array_to_array("scale_offset", scale_offset::build),
    array_to_array("cast_value", cast_value::build),
    array_to_array("bitround", bitround::build),
    array_to_array("astype", astype::build),
    array_to_array("delta", delta::build),
    array_to_array("fixedscaleoffset", fixed_scale_offset::build),
    array_to_array("quantize", quantize::build),
    array_to_array("numcodecs.packbits", packbits::build_numcodecs),
    array_to_bytes("bytes", bytes::build),
    array_to_bytes("endian", bytes::build),
    array_to_bytes("numpy.dtype", bytes::build_numpy),
    array_to_bytes("packbits", packbits::build),
    array_to_bytes("pcodec", rare::build_pcodec),
    array_to_bytes("sharding_indexed", sharding::build),
    array_to_bytes("vlen-array", vlen::build_array),
    array_to_bytes("vlen-bytes", vlen::build),
    array_to_bytes("vlen-utf8", vlen::build),
    bytes_to_bytes("blosc", blosc::build),
    bytes_to_bytes("bz2", rare::build_bz2),
    bytes_to_bytes("categorize", rare::build_categorize),
    bytes_to_bytes("gzip", deflate::build_gzip),
    bytes_to_bytes("json2", rare::build_json2),
    bytes_to_bytes("lz4", lz4::build),
    bytes_to_bytes("lzma", rare::build_lzma),
    bytes_to_bytes("zlib", deflate::build_zlib),
    bytes_to_bytes("zstd", zstd::build),
    bytes_to_bytes("shuffle", shuffle::build),
    bytes_to_bytes("adler32", checksum::build_adler32),
    bytes_to_bytes("crc32", checksum::build_crc32),
    bytes_to_bytes("crc32c", checksum::build_crc32c),
    bytes_to_bytes("fletcher32", checksum::build_fletcher32),
];

/// Where a codec may stand in a v3 chain. The variants are in the order of the chain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// A filter, which changes the elements or their order.
    ArrayToArray,
    /// A serializer, of which a chain has exactly one.
    ArrayToBytes,
    /// A compressor, a checksum or the like.
    BytesToBytes,
}

struct Entry {
    name: &'static str,
    role: Role,
    build: Build,
}

/// Makes a codec from its configuration, and updates the chunk to describe that codec's output.
type Build = fn(&Value, &mut ChunkSpec) -> Built;

const fn array_to_array(name: &'static str, build: Build) -> Entry {
    let role = Role::ArrayToArray;
    Entry { name, role, build }
}

const fn array_to_bytes(name: &'static str, build: Build) -> Entry {
    let role = Role::ArrayToBytes;
    Entry { name, role, build }
}

const fn bytes_to_bytes(name: &'static str, build: Build) -> Entry {
    let role = Role::BytesToBytes;
    Entry { name, role, build }
}

fn find_entry(name: &str) -> Option<&'static Entry> {
    CODECS.iter().find(|entry| entry.name == name)
}

/// A codec as the metadata states it.
#[derive(Debug, Clone, PartialEq)]
pub struct CodecSpec {
    /// The codec's name. A v2 codec is named `numcodecs.<id>`.
    pub name: String,
    /// The codec's configuration, which is null if it has none.
    pub config: Value,
    /// Whether it is marked `"must_understand": false`, and so is skipped if it is unknown.
    pub optional: bool,
}

impl CodecSpec {
    /// A codec that is not optional.
    #[inline(never)]
    pub fn new(name: &str, config: Value) -> Self {
        Self {
            name: name.into(),
            config,
            optional: false,
        }
    }

    /// The name without its `numcodecs.` prefix.
    #[inline(never)]
    pub fn id(&self) -> &str {
        self.name.strip_prefix("numcodecs.").unwrap_or(&self.name)
    }

    fn entry(&self) -> Option<&'static Entry> {
        find_entry(&self.name).or_else(|| find_entry(self.id()))
    }

    /// Where the codec may stand in a chain, or `None` for an image codec or an unknown one.
    pub fn role(&self) -> Option<Role> {
        self.entry().map(|entry| entry.role)
    }

    /// Reads a v3 `codecs` list and checks its order. `what` names the list in messages.
    pub fn parse_chain(value: &Value, what: &str) -> Result<Vec<Self>> {
        let mut chain = Vec::new();
        let mut has_serializer = false;
        // A codec without a role that is given an array. It is taken for the serializer.
        let mut presumed_serializer = None;
        for item in json::list(value, what)? {
            let (name, config) = json::extension(item, "a codec")?;
            let codec = Self {
                optional: json::is_optional(item),
                ..Self::new(name, config.clone())
            };
            match codec.role() {
                None if codec.optional || has_serializer => {}
                None => {
                    presumed_serializer = Some(name);
                    has_serializer = true;
                }
                Some(Role::ArrayToArray | Role::ArrayToBytes) if presumed_serializer.is_some() => {
                    fail!(
                        Unsupported,
                        "the codec \"{}\" is not supported; array-to-array codecs cannot be added",
                        presumed_serializer.unwrap_or_default()
                    )
                }
                Some(Role::BytesToBytes) if !has_serializer => fail!(
                    InvalidMetadata,
                    "in {what}, \"{name}\" must follow a codec such as \"bytes\""
                ),
                Some(Role::ArrayToArray | Role::ArrayToBytes) if has_serializer => fail!(
                    InvalidMetadata,
                    "in {what}, \"{name}\" needs an array but follows a codec that gives bytes"
                ),
                Some(Role::ArrayToBytes) => has_serializer = true,
                Some(Role::ArrayToArray | Role::BytesToBytes) => {}
            }
            chain.push(codec);
        }
        if chain.is_empty() {
            // Early drafts of v3 stored little-endian bytes unless a codec said otherwise.
            chain.push(Self::new("bytes", Value::Null));
        } else if !has_serializer {
            fail!(
                InvalidMetadata,
                "{what} needs an array-to-bytes codec such as \"bytes\""
            );
        }
        Ok(chain)
    }

    /// Makes the codec for `chunk`, and updates `chunk` to describe the codec's output.
    pub(super) fn build(&self, chunk: &mut ChunkSpec) -> Built {
        chunk.depth += 1;
        let id = self.id();
        if id == "pickle" {
            fail!(
                Unsupported,
                "the codec \"pickle\" is refused, because unpickling runs code from the store"
            );
        }
        let entry = self.entry();
        // One of the caller's own codecs replaces a built-in one that maps bytes to bytes.
        let is_replaceable = entry.is_none_or(|entry| entry.role == Role::BytesToBytes);
        let own_codec = custom::find(chunk.custom, self).filter(|_| is_replaceable);
        let codec = if let Some((name, role)) = own_codec {
            match role {
                Role::ArrayToBytes => serializer::build_custom(name, self, chunk),
                _ => built(Custom::of_caller(name, &self.config, chunk)),
            }
        } else if let Some(entry) = entry {
            (entry.build)(&self.config, chunk)
        } else if let Some(name) = serializer::image_codec_name(self, chunk.custom) {
            serializer::build_image(name, self, chunk)
        } else if self.optional {
            Ok(None)
        } else {
            fail!(
                Unsupported,
                "the codec \"{id}\" is not supported; add it with registerCodec"
            )
        };
        codec.map_err(|error| error.with_context(id))
    }
}
