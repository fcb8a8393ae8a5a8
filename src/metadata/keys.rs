//! Chunk key encodings.

use crate::json::{self, Value};
use crate::prelude::*;
use core::fmt::Write;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KeyEncoding {
    /// Whether keys start with `c`, as in v3's default encoding.
    pub prefixed: bool,
    pub separator: char,
}

impl KeyEncoding {
    pub(super) fn new(prefixed: bool, holder: &Value, member: &str) -> Result<Self> {
        let separator = match json::member(holder, member) {
            None if prefixed => '/',
            None => '.',
            Some(given) if given == "/" => '/',
            Some(given) if given == "." => '.',
            Some(given) => fail!(
                InvalidMetadata,
                "{member} must be \"/\" or \".\", not {given}"
            ),
        };
        Ok(Self {
            prefixed,
            separator,
        })
    }

    /// The key of a chunk, relative to its array.
    pub fn key(self, coordinates: &[u64]) -> String {
        let mut key = String::from(match (self.prefixed, coordinates) {
            (true, _) => "c",
            (false, []) => "0",
            _ => "",
        });
        for coordinate in coordinates {
            if !key.is_empty() {
                key.push(self.separator);
            }
            // Writing to a string cannot fail.
            let _ = write!(key, "{coordinate}");
        }
        key
    }

    /// The inverse of [`Self::key`], or `None` for a key that is not a chunk's.
    pub fn coordinates(self, key: &str, rank: usize) -> Option<Vec<u64>> {
        let numbers = key
            .split(self.separator)
            .skip(self.prefixed.into())
            .take(rank);
        let coordinates: Vec<u64> = numbers
            .map(|number| number.parse().ok())
            .collect::<Option<_>>()?;
        (coordinates.len() == rank && self.key(&coordinates) == key).then_some(coordinates)
    }
}
