//! Every codec, by name.

use super::*;
use crate::json::{self, Value};

/// Where a codec may stand in a v3 chain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    ArrayToArray,
    ArrayToBytes,
    BytesToBytes,
}

type Entry = (&'static str, Role, fn(&Value, &mut ChunkSpec) -> Built);

/// A name is looked up as it is, then without its `numcodecs.` prefix.
static CODECS: &[Entry] = &[
    ("transpose", Role::ArrayToArray, transpose::build),
    ("scale_offset", Role::ArrayToArray, scale_offset::build),
    ("cast_value", Role::ArrayToArray, cast_value::build),
    ("bitround", Role::ArrayToArray, bitround::build),
    ("astype", Role::ArrayToArray, astype::build),
    ("delta", Role::ArrayToArray, delta::build),
    (
        "fixedscaleoffset",
        Role::ArrayToArray,
        fixed_scale_offset::build,
    ),
    ("quantize", Role::ArrayToArray, quantize::build),
    (
        "numcodecs.packbits",
        Role::ArrayToArray,
        packbits::build_numcodecs,
    ),
    ("bytes", Role::ArrayToBytes, bytes::build),
    ("endian", Role::ArrayToBytes, bytes::build),
    ("numpy.dtype", Role::ArrayToBytes, bytes::build_numpy),
    ("packbits", Role::ArrayToBytes, packbits::build),
    ("pcodec", Role::ArrayToBytes, rare::build_pcodec),
    ("sharding_indexed", Role::ArrayToBytes, sharding::build),
    ("vlen-bytes", Role::ArrayToBytes, vlen::build),
    ("vlen-utf8", Role::ArrayToBytes, vlen::build),
    ("blosc", Role::BytesToBytes, blosc::build),
    ("bz2", Role::BytesToBytes, rare::build_bz2),
    ("gzip", Role::BytesToBytes, deflate::build_gzip),
    ("lz4", Role::BytesToBytes, lz4::build),
    ("lzma", Role::BytesToBytes, rare::build_lzma),
    ("zlib", Role::BytesToBytes, deflate::build_zlib),
    ("zstd", Role::BytesToBytes, zstd::build),
    ("shuffle", Role::BytesToBytes, shuffle::build),
    ("adler32", Role::BytesToBytes, checksum::build_adler32),
    ("crc32", Role::BytesToBytes, checksum::build_crc32),
    ("crc32c", Role::BytesToBytes, checksum::build_crc32c),
    ("fletcher32", Role::BytesToBytes, checksum::build_fletcher32),
];

/// A codec's name and configuration. A v2 codec is named `numcodecs.<id>`.
#[derive(Debug, Clone, PartialEq)]
pub struct CodecSpec {
    pub name: String,
    pub config: Value,
    /// Marked `"must_understand": false`, and so skipped if it is unknown.
    pub optional: bool,
}

impl CodecSpec {
    pub fn new(name: &str, config: Value) -> Self {
        Self {
            name: name.into(),
            config,
            optional: false,
        }
    }

    /// The name without its `numcodecs.` prefix.
    pub fn id(&self) -> &str {
        self.name.strip_prefix("numcodecs.").unwrap_or(&self.name)
    }

    fn entry(&self) -> Option<&'static Entry> {
        [self.name.as_str(), self.id()]
            .iter()
            .find_map(|name| CODECS.iter().find(|entry| entry.0 == *name))
    }

    /// `None` unless the codec is built in.
    pub fn role(&self) -> Option<Role> {
        self.entry().map(|entry| entry.1)
    }

    /// Reads a v3 `codecs` list and checks its order.
    pub fn parse_chain(value: &Value, what: &str) -> Result<Vec<Self>> {
        let (mut chain, mut serialized, mut unknown) = (Vec::new(), false, None);
        for item in json::list(value, what)? {
            let (name, config) = json::extension(item, "a codec")?;
            let codec = Self {
                optional: json::is_optional(item),
                ..Self::new(name, config.clone())
            };
            match (codec.role(), serialized) {
                (None, _) if codec.optional => {}
                (None, false) => unknown = unknown.or(Some(name)),
                (Some(Role::ArrayToBytes), false) => serialized = true,
                (Some(Role::ArrayToArray), false) | (Some(Role::BytesToBytes) | None, true) => {}
                _ if unknown.is_some() => {}
                (_, false) => fail!(
                    InvalidMetadata,
                    "in {what}, \"{name}\" must follow a codec such as \"bytes\""
                ),
                (_, true) => {
                    fail!(
                        InvalidMetadata,
                        "in {what}, \"{name}\" needs an array but follows a codec that gives bytes"
                    )
                }
            }
            chain.push(codec);
        }
        match unknown {
            Some(name) => {
                fail!(
                    Unsupported,
                    "the codec \"{name}\" is not supported; only bytes-to-bytes codecs can be added"
                )
            }
            None if !serialized => fail!(
                InvalidMetadata,
                "{what} needs an array-to-bytes codec such as \"bytes\""
            ),
            None => Ok(chain),
        }
    }

    pub(super) fn build(&self, chunk: &mut ChunkSpec) -> Built {
        chunk.depth += 1;
        if self.id() == "pickle" {
            fail!(
                Unsupported,
                "the codec \"pickle\" is refused, because unpickling runs code from the store"
            );
        }
        let own = chunk
            .custom
            .iter()
            .find(|name| **name == self.name || *name == self.id());
        match (own, self.entry()) {
            (Some(name), None | Some((_, Role::BytesToBytes, _))) => {
                custom::build(name, &self.config, chunk)
            }
            (_, Some((_, _, build))) => {
                build(&self.config, chunk).map_err(|error| error.with_context(self.id()))
            }
            _ if self.optional => Ok(None),
            _ => fail!(
                Unsupported,
                "the codec \"{}\" is not supported; add it with registerCodec",
                self.id()
            ),
        }
    }
}
