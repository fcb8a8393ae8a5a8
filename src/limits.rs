//! How much a store's metadata may ask for. Each is checked before anything of that size is allocated.

use crate::codec::MAX_CHUNK_BYTES;
use crate::dtype::DataType;
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// How deep JSON may nest.
    pub metadata_depth: u64,
    pub rank: u64,
    /// How deep records may nest.
    pub record_depth: u64,
    pub element_bytes: u64,
    /// Of a decoded chunk, and of a shard's index.
    pub chunk_bytes: u64,
}

impl Limits {
    /// The most that the crate itself can take, and so what applies where no limits are given. The depths
    /// keep recursion within wasm's stack.
    pub const WIDEST: Self = Self {
        metadata_depth: 512,
        rank: 1024,
        record_depth: 128,
        element_bytes: 1 << 30,
        chunk_bytes: MAX_CHUNK_BYTES as u64,
    };

    pub(crate) fn check_dtype(&self, dtype: &DataType) -> Result<()> {
        fn depth(dtype: &DataType) -> u64 {
            let DataType::Struct(record) = dtype else {
                return 0;
            };
            1 + record
                .fields
                .iter()
                .map(|field| depth(&field.dtype))
                .fold(0, u64::max)
        }
        check(
            "the nesting of records",
            depth(dtype),
            self.record_depth,
            "maxRecordDepth",
        )?;
        check(
            "the size of an element",
            dtype.size() as u64,
            self.element_bytes,
            "maxElementBytes",
        )
    }
}

/// `setting` is the limit's name in the JavaScript API.
#[inline(never)]
pub(crate) fn check(what: &str, found: u64, limit: u64, setting: &str) -> Result<()> {
    if found > limit {
        fail!(
            LimitExceeded,
            "{what} is {found}, above the limit of {limit} (limits.{setting})"
        );
    }
    Ok(())
}
