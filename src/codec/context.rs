//! State that codecs keep between chunks.

use super::{CustomCodecs, checksum, zstd};
use crate::prelude::*;

#[derive(Default)]
pub struct Context {
    pub custom: Option<Box<dyn CustomCodecs>>,
    pub(super) zstd: zstd::State,
    pub(super) crc32c: checksum::Crc32c,
    spare: Vec<Buffer>,
}

impl Context {
    /// Lends a buffer for the length of `job`.
    pub fn with_buffer<T>(&mut self, job: impl FnOnce(&mut Buffer, &mut Self) -> T) -> T {
        let mut buffer = self.spare.pop().unwrap_or_default();
        let outcome = job(&mut buffer, self);
        self.spare.push(buffer);
        outcome
    }
}
