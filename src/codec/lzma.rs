//! `lzma`, `numcodecs.lzma`: the `.xz`, `.lzma` and raw containers of Python's `lzma`. Read-only.
//!
//! <https://numcodecs.readthedocs.io/en/stable/compression/lzma.html>

use super::*;
use crate::json::Value;

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(not(feature = "lzma"))]
    return read_only::build("lzma", None, config, chunk);
    #[cfg(feature = "lzma")]
    read_only::build("lzma", Some(decoder::decode), config, chunk)
}

#[cfg(feature = "lzma")]
mod decoder {
    use super::Size;
    use crate::json::{self, Value};
    use crate::prelude::*;
    use lzma_rust2::{Lzma2Reader, LzmaReader, XzReader, filter::delta::DeltaReader};
    use std::io::Read;

    const FORMAT_RAW: i128 = 3;
    const FILTER_DELTA: i128 = 3;
    const FILTER_LZMA1: i128 = 0x4000_0000_0000_0001;
    const FILTER_LZMA2: i128 = 0x21;
    /// Room for four times the dictionary of preset 9.
    const MEMORY_LIMIT_KB: u32 = 257 << 10;

    fn damaged(cause: std::io::Error) -> Error {
        error!(CorruptChunk, "{cause}")
    }

    pub fn decode(config: &Value, input: &[u8], output: &mut Buffer, size: Size) -> Result<()> {
        let mut reader: Box<dyn Read> = if json::integer(&config["format"]) == Some(FORMAT_RAW) {
            raw(
                json::list(json::required(config, "filters")?, "filters")?,
                input,
                size,
            )?
        } else if input.starts_with(b"\xfd7zXZ") {
            Box::new(XzReader::new_mem_limit(input, true, MEMORY_LIMIT_KB))
        } else {
            Box::new(LzmaReader::new_mem_limit(input, MEMORY_LIMIT_KB, None).map_err(damaged)?)
        };
        output.truncate(0);
        while output.len() <= size.limit() {
            let start = output.len();
            let read = reader.read(output.grow(1 << 16)?).map_err(damaged)?;
            output.truncate(start + read);
            if read == 0 {
                return Ok(());
            }
        }
        Err(size.overrun())
    }

    fn raw<'a>(filters: &[Value], input: &'a [u8], size: Size) -> Result<Box<dyn Read + 'a>> {
        filters
            .iter()
            .rev()
            .try_fold(Box::new(input) as Box<dyn Read>, |reader, filter| {
                let setting = |key, default| {
                    json::integer(&filter[key])
                        .and_then(|n| n.try_into().ok())
                        .unwrap_or(default)
                };
                // No match reaches further back than the output is long, and no preset goes beyond 64 MiB.
                let dictionary = setting("dict_size", 64 << 20)
                    .min(size.limit() as u32)
                    .max(4096);
                Ok(match json::integer(&filter["id"]) {
                    Some(FILTER_LZMA2) => {
                        Box::new(Lzma2Reader::new(reader, dictionary, None)) as Box<dyn Read>
                    }
                    Some(FILTER_LZMA1) => {
                        let (lc, lp, pb) = (setting("lc", 3), setting("lp", 0), setting("pb", 2));
                        Box::new(
                            LzmaReader::new(reader, u64::MAX, lc, lp, pb, dictionary, None)
                                .map_err(damaged)?,
                        )
                    }
                    Some(FILTER_DELTA) => Box::new(DeltaReader::new(
                        reader,
                        setting("dist", 1).clamp(1, 256) as usize,
                    )),
                    _ => fail!(Unsupported, "the raw filter {filter} is not supported"),
                })
            })
    }
}
