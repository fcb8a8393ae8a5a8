//! A codec as a user names it, in either format's spelling, to its complete form in one format.

use super::Format;
use crate::codec::{CodecSpec, Role};
use crate::dtype::{DataType, named, numpy};
use crate::json::{self, Value};
use crate::prelude::*;

const SHUFFLES: [&str; 3] = ["noshuffle", "shuffle", "bitshuffle"];
const BLOSC_NAMES: [&str; 6] = ["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"];
/// Codecs that Zarr v3 defines itself. The others are written as `numcodecs.<id>`.
const V3_NATIVE: [&str; 6] = ["blosc", "crc32c", "gzip", "zstd", "vlen-utf8", "vlen-bytes"];
const V3_ONLY: [&str; 5] = [
    "bytes",
    "transpose",
    "sharding_indexed",
    "scale_offset",
    "cast_value",
];

/// Reads a name, `{ id, ... }` or `{ name, configuration }`.
pub fn parse(given: &Value) -> Result<CodecSpec> {
    let name = given
        .as_str()
        .or(json::text(given, "id"))
        .or(json::text(given, "name"));
    let Some(name) = name else {
        fail!(
            InvalidValue,
            "a codec must be a name or have an \"id\" or a \"name\", not {given}"
        )
    };
    let loose = given
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !["id", "name", "configuration"].contains(&key.as_str()));
    let members = loose.chain(given["configuration"].as_object().into_iter().flatten());
    let config = json::object(members.map(|(key, value)| (key.as_str(), value.clone())));
    // With no settings, "packbits" means the numcodecs filter, which is the one that zarr-python reads.
    let numcodecs = name == "packbits" && config.as_object().is_some_and(json::Object::is_empty);
    Ok(CodecSpec::new(
        if numcodecs {
            "numcodecs.packbits"
        } else if name == "endian" {
            "bytes"
        } else {
            name
        },
        config,
    ))
}

/// The type of the elements that reach each codec of a chain.
pub struct Stream {
    pub dtype: DataType,
    pub big_endian: bool,
}

struct Settings<'a> {
    given: &'a Value,
    written: Value,
    known: Vec<&'static str>,
}

impl Settings<'_> {
    fn get(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        json::member(self.given, key).cloned()
    }

    fn keep(&mut self, key: &'static str, default: Option<Value>) {
        if let Some(value) = self.get(key).or(default) {
            json::insert(&mut self.written, key, value);
        }
    }

    fn integer(
        &mut self,
        key: &'static str,
        range: core::ops::RangeInclusive<i64>,
        default: Option<i64>,
    ) -> Result<i64> {
        let value = self
            .get(key)
            .or(default.map(Value::from))
            .unwrap_or_default();
        let Some(number) = json::integer(&value)
            .and_then(|n| i64::try_from(n).ok())
            .filter(|n| range.contains(n))
        else {
            fail!(
                InvalidValue,
                "\"{key}\" must be a whole number from {} to {}, not {value}",
                range.start(),
                range.end()
            )
        };
        json::insert(&mut self.written, key, number.into());
        Ok(number)
    }

    /// Writes a filter's two types as NumPy strings, and passes the encoded one downstream.
    fn types(&mut self, [decoded, encoded]: [&'static str; 2], stream: &mut Stream) -> Result<()> {
        for key in [decoded, encoded] {
            if let Some(given) = self.get(key) {
                let (dtype, big_endian) = numpy::parse(&given)?;
                if key == decoded && dtype.size() != stream.dtype.size() {
                    fail!(
                        InvalidValue,
                        "\"{key}\" is {given}, but the elements are {}",
                        named::name(&stream.dtype)
                    );
                }
                *stream = Stream { dtype, big_endian };
            }
            json::insert(
                &mut self.written,
                key,
                numpy::print(&stream.dtype, stream.big_endian)?,
            );
        }
        Ok(())
    }

    fn blosc(&mut self, format: Format, stream: &Stream) -> Result<()> {
        let (v3, size) = (
            format == Format::V3,
            if stream.dtype.is_variable() {
                1
            } else {
                stream.dtype.size()
            },
        );
        let name = self
            .get("cname")
            .unwrap_or(if v3 { "zstd" } else { "lz4" }.into());
        if !BLOSC_NAMES.iter().any(|known| name == *known) {
            fail!(
                InvalidValue,
                "\"cname\" must be one of {}, not {name}",
                BLOSC_NAMES.join(", ")
            );
        }
        json::insert(&mut self.written, "cname", name);
        self.integer("clevel", 0..=9, Some(5))?;
        let shuffle = self
            .get("shuffle")
            .unwrap_or(if v3 { -1 } else { 1 }.into());
        let shuffle = match (
            SHUFFLES.iter().position(|known| shuffle == *known),
            json::integer(&shuffle),
        ) {
            (Some(code), _) => code,
            (_, Some(code @ 0..=2)) => code as usize,
            (_, Some(-1)) => 1 + usize::from(size == 1),
            _ => fail!(
                InvalidValue,
                "\"shuffle\" must be one of {} or 0, 1, 2, not {shuffle}",
                SHUFFLES.join(", ")
            ),
        };
        json::insert(
            &mut self.written,
            "shuffle",
            if v3 {
                SHUFFLES[shuffle].into()
            } else {
                shuffle.into()
            },
        );
        if v3 {
            self.integer(
                "typesize",
                1..=i32::MAX.into(),
                Some(if size > 255 { 1 } else { size as i64 }),
            )?;
        }
        self.known.push("typesize");
        self.integer("blocksize", 0..=i32::MAX.into(), Some(0))
            .map(drop)
    }
}

/// The codec's JSON in `format`, with every setting checked and defaults filled in as zarr-python does.
pub fn complete(codec: &CodecSpec, format: Format, stream: &mut Stream) -> Result<Value> {
    let (id, v3) = (codec.id(), format == Format::V3);
    let mut settings = Settings {
        given: &codec.config,
        written: json::object([]),
        known: Vec::new(),
    };
    let mut native = V3_NATIVE.contains(&id) || V3_ONLY.contains(&id) || codec.role().is_none();
    match id {
        _ if !v3 && (V3_ONLY.contains(&id) || codec.name == "packbits") => {
            fail!(Unsupported, "does not exist in Zarr v2; use zarrFormat 3")
        }
        "bz2" | "lzma" | "pcodec" => fail!(Unsupported, "can be read but not written; use zstd"),
        "blosc" => settings.blosc(format, stream)?,
        "gzip" | "zlib" => {
            drop(settings.integer("level", 0..=9, Some(if native && v3 { 5 } else { 1 }))?)
        }
        "lz4" => drop(settings.integer("acceleration", 0..=65537, Some(1))?),
        "zstd" => {
            settings.integer("level", -131_072..=22, Some(0))?;
            match settings.get("checksum").unwrap_or(false.into()) {
                // Older readers of v2 reject the key.
                Value::Bool(false) if !v3 => {}
                checksum @ Value::Bool(_) => {
                    json::insert(&mut settings.written, "checksum", checksum)
                }
                other => fail!(
                    InvalidValue,
                    "\"checksum\" must be true or false, not {other}"
                ),
            }
        }
        "shuffle" => drop(settings.integer(
            "elementsize",
            0..=i32::MAX.into(),
            Some(if stream.dtype.is_variable() {
                1
            } else {
                stream.dtype.size() as i64
            }),
        )?),
        "crc32" | "adler32" => settings.keep("location", None),
        "crc32c" => {
            native = settings
                .get("location")
                .is_none_or(|location| location == "end");
            if !native {
                settings.keep("location", None);
            }
        }
        "bitround" => {
            let float = if let DataType::Float(float) = stream.dtype {
                Some(float)
            } else {
                None
            };
            native = float.is_none();
            if native && !v3 {
                fail!(Unsupported, "needs floats in Zarr v2");
            }
            settings.integer(
                "keepbits",
                i64::from(native)..=float.map_or(64, |float| float.mantissa_bits().into()),
                None,
            )?;
        }
        "astype" => settings.types(["decode_dtype", "encode_dtype"], stream)?,
        "delta" | "quantize" | "fixedscaleoffset" => {
            match id {
                "quantize" => drop(settings.integer("digits", -300..=300, None)?),
                "fixedscaleoffset" => [("scale", 1), ("offset", 0)]
                    .into_iter()
                    .for_each(|(key, default)| settings.keep(key, Some(default.into()))),
                _ => {}
            }
            settings.types(["dtype", "astype"], stream)?;
        }
        "bytes" => {
            let endian = if stream.big_endian { "big" } else { "little" };
            settings.keep("endian", (stream.dtype.size() > 1).then(|| endian.into()));
        }
        "transpose" => settings.keep("order", None),
        "scale_offset" => ["offset", "scale"]
            .into_iter()
            .for_each(|key| settings.keep(key, None)),
        "cast_value" => {
            ["data_type", "rounding", "out_of_range", "scalar_map"]
                .into_iter()
                .for_each(|key| settings.keep(key, None));
            stream.dtype = named::parse(json::required(&codec.config, "data_type")?)?;
        }
        "packbits" => {
            native = codec.name == "packbits";
            ["padding_encoding", "first_bit", "last_bit"]
                .into_iter()
                .filter(|_| native)
                .for_each(|key| settings.keep(key, None));
            stream.dtype = DataType::UInt(1);
        }
        "fletcher32" | "vlen-utf8" | "vlen-bytes" => {}
        _ => (settings.written, settings.given) = (codec.config.clone(), &Value::Null),
    }
    let mut keys = settings
        .given
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str());
    if let Some(key) = keys.find(|key| !settings.known.contains(key)) {
        fail!(
            InvalidValue,
            "has no setting \"{key}\"; its settings are: {}",
            settings.known.join(", ")
        );
    }
    if !json::is_strict(&settings.written) {
        fail!(
            InvalidValue,
            "a setting is NaN or Infinity; write it as a string"
        );
    }
    if codec.role().is_none_or(|role| role == Role::BytesToBytes) && id != "shuffle" {
        stream.dtype = DataType::UInt(1);
    }
    let members = settings
        .written
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value.clone()));
    Ok(match (v3, native) {
        (false, _) => json::object([("id", id.into())].into_iter().chain(members)),
        (true, false) => json::from_extension(&format!("numcodecs.{id}"), settings.written),
        (true, true) if members.count() == 0 && !id.starts_with("vlen") => {
            json::object([("name", id.into())])
        }
        (true, true) => json::from_extension(
            if codec.role().is_none() {
                &codec.name
            } else {
                id
            },
            settings.written,
        ),
    })
}
