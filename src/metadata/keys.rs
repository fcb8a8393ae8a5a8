//! Chunk key encodings.

use crate::json::{self, Value};
use crate::prelude::*;
use core::fmt::Write;

/// How the coordinates of a chunk are spelled as a key, such as `c/1/2` or `1.2`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KeyEncoding {
    /// Whether keys start with `c`, as in v3's default encoding.
    pub prefixed: bool,
    /// What stands between coordinates: `/` or `.`.
    pub separator: char,
}

impl KeyEncoding {
    /// The encoding that v3 calls `default`: `c/1/2`.
    pub(super) const V3_DEFAULT: Self = Self {
        prefixed: true,
        separator: '/',
    };

    /// The encoding of v2, which v3 calls `v2`: `1.2`.
    pub(super) const V2_DEFAULT: Self = Self {
        prefixed: false,
        separator: '.',
    };

    /// Takes the separator from the member `key` of `object`, if there is one.
    pub(super) fn with_separator_from(self, object: &Value, key: &str) -> Result<Self> {
        let separator = match json::member(object, key) {
            None => self.separator,
            Some(value) if value == "/" => '/',
            Some(value) if value == "." => '.',
            Some(value) => fail!(InvalidMetadata, "{key} must be \"/\" or \".\", not {value}"),
        };
        Ok(Self { separator, ..self })
    }

    /// The key of a chunk, relative to its array.
    pub fn key(self, coordinates: &[u64]) -> String {
        let mut key = String::new();
        if self.prefixed {
            key.push('c');
        } else if coordinates.is_empty() {
            key.push('0');
        }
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
        let prefix_segments = usize::from(self.prefixed);
        let mut coordinates = Vec::new();
        for segment in key.split(self.separator).skip(prefix_segments).take(rank) {
            coordinates.push(segment.parse().ok()?);
        }
        // Spelling the key again rules out a wrong prefix, extra segments, signs and leading zeros.
        let is_chunk_key = coordinates.len() == rank && self.key(&coordinates) == key;
        is_chunk_key.then_some(coordinates)
    }
}

/// The coordinates in `key`, if it is the key of a chunk in any encoding and of any rank.
///
/// In v2, `0` is the key of both a scalar and the first chunk of one axis. It gives `[0]`.
///
/// ```
/// use zarr_wasm::metadata::parse_any_chunk_key;
///
/// assert_eq!(parse_any_chunk_key("c/1/2"), Some(vec![1, 2]));
/// assert_eq!(parse_any_chunk_key("zarr.json"), None);
/// ```
pub fn parse_any_chunk_key(key: &str) -> Option<Vec<u64>> {
    let encoding = KeyEncoding {
        prefixed: key.starts_with('c'),
        separator: if key.contains('/') { '/' } else { '.' },
    };
    let segments = key.split(encoding.separator).count();
    let rank = segments - usize::from(encoding.prefixed);
    encoding.coordinates(key, rank)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_every_encoding_and_rank_give_their_coordinates() {
        assert_eq!(parse_any_chunk_key("c"), Some(vec![]));
        assert_eq!(parse_any_chunk_key("0"), Some(vec![0]));
        assert_eq!(parse_any_chunk_key("c/7"), Some(vec![7]));
        for key in ["c/1/20", "c.1.20", "1.20", "1/20"] {
            assert_eq!(parse_any_chunk_key(key), Some(vec![1, 20]), "{key}");
        }
    }

    #[test]
    fn keys_that_no_encoding_writes_are_not_chunk_keys() {
        let other_names = ["", "zarr.json", ".zarray", "cat", "cat/1", "c1", "a/c/1"];
        let wrong_separators = ["c/", "/1", "1.", "1..2", "c/1.2", "1.2/3"];
        let wrong_numbers = ["01", "+1", "-1", "c/ 1", "18446744073709551616"];
        for key in [&other_names[..], &wrong_separators, &wrong_numbers].concat() {
            assert_eq!(parse_any_chunk_key(key), None, "{key}");
        }
    }
}
