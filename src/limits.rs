//! How much a store's metadata may ask for.
//!
//! Each limit is checked before anything of that size is allocated.

use crate::codec::MAX_CHUNK_BYTES;
use crate::dtype::DataType;
use crate::prelude::*;

/// The most that metadata may ask for. Anything more is an [`ErrorKind::LimitExceeded`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// How deep JSON may nest.
    pub metadata_depth: u64,
    /// How many axes an array may have.
    pub rank: u64,
    /// How deep records may nest.
    pub record_depth: u64,
    /// The size of one element of a fixed-size type.
    pub element_bytes: u64,
    /// The size of a decoded chunk, and of a shard's index.
    pub chunk_bytes: u64,
}

impl Limits {
    /// The highest limits that the crate can support, which apply where none are given. The two
    /// depths keep recursion within wasm's stack.
    pub const WIDEST: Self = Self {
        metadata_depth: 512,
        rank: 1024,
        record_depth: 128,
        element_bytes: 1 << 30,
        chunk_bytes: MAX_CHUNK_BYTES as u64,
    };

    /// Refuses a type whose records nest too deep, or whose elements are too large.
    pub(crate) fn check_dtype(&self, dtype: &DataType) -> Result<()> {
        check(
            "the nesting of records",
            record_depth(dtype),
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

/// How deep records nest in a type: 0 for a scalar, and 1 for a record of scalars.
fn record_depth(dtype: &DataType) -> u64 {
    let DataType::Struct(record) = dtype else {
        return 0;
    };
    let field_depths = record.fields.iter().map(|field| record_depth(&field.dtype));
    1 + field_depths.fold(0, u64::max)
}

/// Fails if `found` is above `limit`. The message calls the quantity `what`, and points to
/// `setting`, which is the limit's name in the JavaScript API.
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
