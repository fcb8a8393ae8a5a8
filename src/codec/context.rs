//! State that codecs keep between chunks.

use super::{CustomCodecs, checksum, zstd};
use crate::prelude::*;

/// What is too costly to make for each chunk: decoders, tables and scratch buffers. One context
/// serves any number of pipelines.
#[derive(Default)]
pub struct Context {
    /// The caller's own codecs and plug-ins, if it has any.
    pub custom: Option<Box<dyn CustomCodecs>>,
    pub(super) zstd: zstd::State,
    pub(super) crc32c: checksum::CrcTable,
    pub(super) crc32: checksum::CrcTable,
    spare_buffers: Vec<Buffer>,
}

impl Context {
    /// Lends `job` a scratch buffer of unspecified content. Calls may nest.
    pub fn with_buffer<T>(&mut self, job: impl FnOnce(&mut Buffer, &mut Self) -> T) -> T {
        let mut buffer = self.spare_buffers.pop().unwrap_or_default();
        let outcome = job(&mut buffer, self);
        self.spare_buffers.push(buffer);
        outcome
    }
}
