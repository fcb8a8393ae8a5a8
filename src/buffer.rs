//! A byte buffer that is reused without being cleared.

use crate::prelude::*;
use core::ops::{Deref, DerefMut};

/// Keeps its largest allocation initialised, so that reuse costs neither allocation nor zeroing.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    /// Sets the length. Bytes up to the old length are kept; the rest hold whatever was there.
    #[inline(never)]
    pub fn resize(&mut self, len: usize) -> Result<&mut [u8]> {
        if len > self.bytes.len() {
            let extra = len - self.bytes.len();
            if self.bytes.try_reserve(extra).is_err()
                && self.bytes.try_reserve_exact(extra).is_err()
            {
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

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Adds `len` bytes of unspecified content and returns them.
    pub fn grow(&mut self, len: usize) -> Result<&mut [u8]> {
        let start = self.len;
        Ok(&mut self.resize(start.saturating_add(len))?[start..])
    }

    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.grow(bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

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
