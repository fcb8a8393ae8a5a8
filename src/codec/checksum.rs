//! `crc32c`, `crc32`, `adler32`, `fletcher32`: four little-endian bytes before or after the data.
//!
//! <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/crc32c/>
//! <https://numcodecs.readthedocs.io/en/stable/checksum32.html>

use super::*;
use crate::json::Value;
use crc::{CRC_32_ISCSI, Crc, Table};

/// The 16 KB table is computed on first use rather than downloaded.
#[derive(Default)]
pub(super) struct Crc32c(Option<Box<Crc<u32, Table<16>>>>);

struct Checksum {
    sum: fn(&[u8], &mut Context) -> u32,
    at_start: bool,
}

pub(super) fn build_crc32c(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, chunk, ["end", "start"], |bytes, context| {
        let table = || {
            Box::new(Crc::<u32, Table<16>>::new(core::hint::black_box(
                &CRC_32_ISCSI,
            )))
        };
        context.crc32c.0.get_or_insert_with(table).checksum(bytes)
    })
}

pub(super) fn build_crc32(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, chunk, ["start", "end"], |bytes, _| {
        zlib_rs::crc32::crc32(0, bytes)
    })
}

pub(super) fn build_adler32(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, chunk, ["start", "end"], |bytes, _| {
        zlib_rs::adler32::adler32(1, bytes)
    })
}

pub(super) fn build_fletcher32(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(config, chunk, ["end", "start"], |bytes, _| {
        fletcher32(bytes)
    })
}

fn build(
    config: &Value,
    chunk: &mut ChunkSpec,
    locations: [&str; 2],
    sum: fn(&[u8], &mut Context) -> u32,
) -> Built {
    chunk.become_bytes(chunk.size.map(|bytes| bytes + 4));
    built(Checksum {
        sum,
        at_start: locations[options::choice(config, "location", &locations)?] == "start",
    })
}

/// HDF5's variant: big-endian words, and a non-zero sum never reduces to zero.
fn fletcher32(bytes: &[u8]) -> u32 {
    let reduce = |sum: u64| sum.checked_sub(1).map_or(0, |less| less % 65535 + 1);
    let (mut low, mut high) = (0, 0);
    for block in bytes.chunks(1 << 16) {
        for word in block.chunks(2) {
            low += u64::from(word[0]) << 8 | u64::from(*word.get(1).unwrap_or(&0));
            high += low;
        }
        (low, high) = (reduce(low), reduce(high));
    }
    (high << 16 | low) as u32
}

impl Codec for Checksum {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        _: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        let last = || input.split_last_chunk().map(|(data, sum)| (sum, data));
        let Some((&stored, data)) = (if self.at_start {
            input.split_first_chunk()
        } else {
            last()
        }) else {
            fail!(CorruptChunk, "is too short to hold a checksum")
        };
        let (stored, computed) = (u32::from_le_bytes(stored), (self.sum)(data, context));
        if stored != computed {
            fail!(
                CorruptChunk,
                "the checksum does not match (stored {stored}, computed {computed})"
            );
        }
        output.assign(data)
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, context: &mut Context) -> Result<()> {
        let sum = (self.sum)(input, context).to_le_bytes();
        let [first, second] = if self.at_start {
            [&sum, input]
        } else {
            [input, &sum]
        };
        output.assign(first)?;
        output.extend(second)
    }
}
