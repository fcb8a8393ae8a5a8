//! Stores a checksum, as four little-endian bytes before or after the data.
//!
//! - Specifications: <https://zarr-specs.readthedocs.io/en/latest/v3/codecs/crc32c/> and
//!   <https://numcodecs.readthedocs.io/en/stable/checksum32.html>
//! - Names: `crc32c`, `crc32`, `adler32` and `fletcher32`, each with or without `numcodecs.`

use super::{Built, ChunkSpec, Codec, Context, Wanted, built, settings};
use crate::json::Value;
use crate::prelude::*;
use crc::{CRC_32_ISCSI, CRC_32_ISO_HDLC, Crc, Table};

const CHECKSUM_BYTES: usize = 4;

/// Which end of the data the checksum is stored at.
#[derive(Clone, Copy)]
enum Location {
    Start,
    End,
}

impl Location {
    fn parse(config: &Value, default: Self) -> Result<Self> {
        let start = ("start", Self::Start);
        let end = ("end", Self::End);
        let default_first = match default {
            Self::Start => [start, end],
            Self::End => [end, start],
        };
        settings::choice(config, "location", default_first)
    }
}

/// Computes a checksum.
type Algorithm = fn(&[u8], &mut Context) -> u32;

struct Checksum {
    algorithm: Algorithm,
    location: Location,
}

pub(super) fn build_crc32c(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(crc32c, Location::parse(config, Location::End)?, chunk)
}

pub(super) fn build_crc32(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(crc32, Location::parse(config, Location::Start)?, chunk)
}

pub(super) fn build_adler32(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(adler32, Location::parse(config, Location::Start)?, chunk)
}

pub(super) fn build_fletcher32(config: &Value, chunk: &mut ChunkSpec) -> Built {
    build(fletcher32, Location::parse(config, Location::End)?, chunk)
}

fn build(algorithm: Algorithm, location: Location, chunk: &mut ChunkSpec) -> Built {
    chunk.become_bytes(chunk.size.map(|bytes| bytes + CHECKSUM_BYTES as u64));
    built(Checksum {
        algorithm,
        location,
    })
}

/// The 16 KB table of a CRC, which is computed on first use rather than downloaded.
#[derive(Default)]
pub(super) struct CrcTable {
    table: Option<Box<Crc<u32, Table<16>>>>,
}

impl CrcTable {
    /// `parameters` must be the same in every call.
    fn checksum(&mut self, parameters: &'static crc::Algorithm<u32>, bytes: &[u8]) -> u32 {
        let table = self.table.get_or_insert_with(|| {
            // Hiding the parameters keeps the compiler from computing the table ahead of time.
            let parameters = core::hint::black_box(parameters);
            Box::new(Crc::<u32, Table<16>>::new(parameters))
        });
        table.checksum(bytes)
    }
}

fn crc32c(bytes: &[u8], context: &mut Context) -> u32 {
    context.crc32c.checksum(&CRC_32_ISCSI, bytes)
}

/// The CRC of gzip and zip. zlib's tables for it are used only in a build that has them anyway.
pub(crate) fn crc32(bytes: &[u8], context: &mut Context) -> u32 {
    if cfg!(deflate_plugin) {
        return context.crc32.checksum(&CRC_32_ISO_HDLC, bytes);
    }
    let initial_sum = 0;
    zlib_rs::crc32::crc32(initial_sum, bytes)
}

fn adler32(bytes: &[u8], _: &mut Context) -> u32 {
    let initial_sum = 1;
    zlib_rs::adler32::adler32(initial_sum, bytes)
}

/// HDF5's variant, in which words are big-endian and a non-zero sum never reduces to zero.
fn fletcher32(bytes: &[u8], _: &mut Context) -> u32 {
    const MODULUS: u64 = 65535;
    /// The sums cannot overflow within this many bytes.
    const BYTES_PER_REDUCTION: usize = 1 << 16;

    let reduce = |sum: u64| if sum == 0 { 0 } else { (sum - 1) % MODULUS + 1 };
    let mut sum = 0;
    let mut sum_of_sums = 0;
    for block in bytes.chunks(BYTES_PER_REDUCTION) {
        for word in block.chunks(2) {
            let high_byte = u64::from(word[0]);
            let low_byte = u64::from(*word.get(1).unwrap_or(&0));
            sum += (high_byte << 8) | low_byte;
            sum_of_sums += sum;
        }
        sum = reduce(sum);
        sum_of_sums = reduce(sum_of_sums);
    }
    ((sum_of_sums << 16) | sum) as u32
}

impl Codec for Checksum {
    fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        _: Wanted,
        context: &mut Context,
    ) -> Result<()> {
        let checksum_and_data = match self.location {
            Location::Start => input.split_first_chunk::<CHECKSUM_BYTES>(),
            Location::End => input.split_last_chunk().map(|(data, sum)| (sum, data)),
        };
        let Some((&checksum, data)) = checksum_and_data else {
            fail!(CorruptChunk, "is too short to hold a checksum")
        };
        let stored = u32::from_le_bytes(checksum);
        let computed = (self.algorithm)(data, context);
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
        let checksum = (self.algorithm)(input, context).to_le_bytes();
        match self.location {
            Location::Start => {
                output.assign(&checksum)?;
                output.extend(input)
            }
            Location::End => {
                output.assign(input)?;
                output.extend(&checksum)
            }
        }
    }
}
