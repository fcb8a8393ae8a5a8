//! Decompresses the `.xz`, `.lzma` and raw containers of Python's `lzma` module.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/compression/lzma.html>
//! - Names: `lzma`, `numcodecs.lzma`

use crate::codec::Size;
use crate::json::{self, Value};
use crate::prelude::*;
use lzma_rust2::{Lzma2Reader, LzmaReader, XzReader, filter::delta::DeltaReader};
use std::io::Read;

// These have the values of the constants of the same names in Python's `lzma`.
const FORMAT_RAW: i128 = 3;
const FILTER_DELTA: i128 = 3;
const FILTER_LZMA1: i128 = 0x4000_0000_0000_0001;
const FILTER_LZMA2: i128 = 0x21;

const XZ_MAGIC: &[u8] = b"\xfd7zXZ";
/// Room for four times the dictionary of preset 9.
const MEMORY_LIMIT_KB: u32 = 257 << 10;
const MIN_DICTIONARY_BYTES: u32 = 4096;
/// No preset has a larger dictionary.
const DEFAULT_DICTIONARY_BYTES: u32 = 64 << 20;
/// How much the output grows for each read.
const READ_BYTES: usize = 1 << 16;

type Reader<'a> = Box<dyn Read + 'a>;

/// Decodes an `lzma` chunk into `output`, and fails if it holds more than `size` allows.
pub fn decode_lzma(config: &Value, input: &[u8], output: &mut Buffer, size: Size) -> Result<()> {
    let mut reader = Container::parse(config)?.open(input, size)?;
    output.truncate(0);
    while output.len() <= size.limit() {
        let start = output.len();
        let read = reader.read(output.grow(READ_BYTES)?).map_err(damaged)?;
        output.truncate(start + read);
        if read == 0 {
            return Ok(());
        }
    }
    Err(size.overrun())
}

fn damaged(cause: std::io::Error) -> Error {
    error!(CorruptChunk, "{cause}")
}

/// What surrounds the compressed stream.
enum Container {
    /// `.xz` or `.lzma`. The chunk's own header says which, and holds the settings.
    SelfDescribing,
    /// A bare stream and its filters, in the order of decoding.
    Raw(Vec<RawFilter>),
}

impl Container {
    fn parse(config: &Value) -> Result<Self> {
        if json::integer(&config["format"]) != Some(FORMAT_RAW) {
            return Ok(Self::SelfDescribing);
        }
        let filters = json::list(json::required(config, "filters")?, "filters")?;
        let filters: Result<_> = filters.iter().rev().map(RawFilter::parse).collect();
        Ok(Self::Raw(filters?))
    }

    fn open<'a>(&self, input: &'a [u8], size: Size) -> Result<Reader<'a>> {
        match self {
            Self::SelfDescribing if input.starts_with(XZ_MAGIC) => {
                let allow_multiple_streams = true;
                let xz = XzReader::new_mem_limit(input, allow_multiple_streams, MEMORY_LIMIT_KB);
                Ok(Box::new(xz))
            }
            Self::SelfDescribing => {
                let lzma = LzmaReader::new_mem_limit(input, MEMORY_LIMIT_KB, None);
                Ok(Box::new(lzma.map_err(damaged)?))
            }
            Self::Raw(filters) => {
                let mut reader: Reader = Box::new(input);
                for filter in filters {
                    reader = filter.open(reader, size)?;
                }
                Ok(reader)
            }
        }
    }
}

/// One entry in the `filters` of a raw stream.
enum RawFilter {
    Lzma1 {
        dictionary_bytes: u32,
        literal_context_bits: u32,
        literal_position_bits: u32,
        position_bits: u32,
    },
    Lzma2 {
        dictionary_bytes: u32,
    },
    Delta {
        distance: usize,
    },
}

impl RawFilter {
    fn parse(filter: &Value) -> Result<Self> {
        let setting = |key: &str, default: u32| {
            json::integer(&filter[key])
                .and_then(|value| value.try_into().ok())
                .unwrap_or(default)
        };
        let dictionary_bytes = setting("dict_size", DEFAULT_DICTIONARY_BYTES);
        match json::integer(&filter["id"]) {
            Some(FILTER_LZMA1) => Ok(Self::Lzma1 {
                dictionary_bytes,
                literal_context_bits: setting("lc", 3),
                literal_position_bits: setting("lp", 0),
                position_bits: setting("pb", 2),
            }),
            Some(FILTER_LZMA2) => Ok(Self::Lzma2 { dictionary_bytes }),
            Some(FILTER_DELTA) => Ok(Self::Delta {
                distance: setting("dist", 1).clamp(1, 256) as usize,
            }),
            _ => fail!(Unsupported, "the raw filter {filter} is not supported"),
        }
    }

    /// A reader that undoes this filter on what `source` gives.
    fn open<'a>(&self, source: Reader<'a>, size: Size) -> Result<Reader<'a>> {
        // No match reaches further back than the output is long.
        let fit_to_output = |bytes: u32| bytes.min(size.limit() as u32).max(MIN_DICTIONARY_BYTES);
        match *self {
            Self::Lzma1 {
                dictionary_bytes,
                literal_context_bits,
                literal_position_bits,
                position_bits,
            } => {
                let unknown_length = u64::MAX;
                let reader = LzmaReader::new(
                    source,
                    unknown_length,
                    literal_context_bits,
                    literal_position_bits,
                    position_bits,
                    fit_to_output(dictionary_bytes),
                    None,
                );
                Ok(Box::new(reader.map_err(damaged)?))
            }
            Self::Lzma2 { dictionary_bytes } => {
                let reader = Lzma2Reader::new(source, fit_to_output(dictionary_bytes), None);
                Ok(Box::new(reader))
            }
            Self::Delta { distance } => Ok(Box::new(DeltaReader::new(source, distance))),
        }
    }
}
