//! A byte buffer that is reused without being cleared.

use crate::prelude::*;
use core::ops::{Deref, DerefMut};

/// A list of bytes that can grow and shrink. Bytes beyond its length stay allocated and
/// initialised, so growing it again needs neither allocation nor zeroing.
#[derive(Default)]
pub struct Buffer {
    /// Every byte that has ever been in use.
    bytes: Vec<u8>,
    /// How many of them are in use now.
    len: usize,
}

impl Buffer {
    /// Sets the length and returns the bytes. Those up to the old length are kept, and the rest
    /// hold whatever was there. Running out of memory is an error rather than an abort.
    #[inline(never)]
    pub fn resize(&mut self, len: usize) -> Result<&mut [u8]> {
        if len > self.bytes.len() {
            let extra = len - self.bytes.len();
            // Growing with room to spare can fail where the exact size would still fit.
            let reserved = self
                .bytes
                .try_reserve(extra)
                .or_else(|_| self.bytes.try_reserve_exact(extra));
            if reserved.is_err() {
                fail!(
                    LimitExceeded,
                    "there is no memory for a buffer of {len} bytes; use smaller chunks"
                );
            }
            self.bytes.resize(len, 0);
        }
        self.len = len;
        Ok(self)
    }

    /// Shortens the buffer to `len` bytes, if it is longer.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Adds `len` bytes of unspecified content and returns them.
    pub fn grow(&mut self, len: usize) -> Result<&mut [u8]> {
        let start = self.len;
        let bytes = self.resize(start.saturating_add(len))?;
        Ok(&mut bytes[start..])
    }

    /// Adds a copy of `bytes` at the end.
    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.grow(bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// Replaces the content with a copy of `bytes`.
    pub fn assign(&mut self, bytes: &[u8]) -> Result<()> {
        self.len = 0;
        self.extend(bytes)
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len]
    }
}
