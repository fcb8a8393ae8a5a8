//! The settings for encoding, and their spellings in both formats.

use super::header::Shuffle;
use crate::codec::settings::lenient_integer;
use crate::json::{self, Value};

/// How to write a Blosc chunk.
pub struct BloscSettings {
    pub(super) compressor: Compressor,
    /// From 0, which does not compress, to [`Self::MAX_LEVEL`].
    pub(super) level: i32,
    pub(super) shuffle: Shuffle,
    /// The size of an element as the header states it.
    pub(super) type_size: usize,
    /// The block size that was asked for, or `None` to choose one.
    pub(super) block_size: Option<usize>,
}

impl BloscSettings {
    /// The `clevel` of a configuration that has none.
    pub const DEFAULT_LEVEL: i32 = 5;
    /// The highest `clevel`.
    pub const MAX_LEVEL: i32 = 9;

    /// Reads a stored configuration. A bad setting gives its default, so that the data can still be
    /// read.
    pub(super) fn parse(config: &Value, element_size: usize) -> Self {
        let positive = |key| {
            let value = lenient_integer(config, key, 0);
            (value > 0).then_some(value as usize)
        };
        let element_size = positive("typesize").unwrap_or(element_size);
        let compressor = match json::member(config, "cname").and_then(Compressor::parse) {
            Some(Compressor::Snappy) if !cfg!(feature = "snappy") => Compressor::Lz4,
            Some(compressor) => compressor,
            None => Compressor::Lz4,
        };
        let level = lenient_integer(config, "clevel", Self::DEFAULT_LEVEL);
        let shuffle = json::member(config, "shuffle")
            .and_then(|value| Shuffle::parse(value, element_size))
            .unwrap_or(Shuffle::Bytes);
        Self {
            compressor,
            level: level.clamp(0, Self::MAX_LEVEL),
            shuffle,
            type_size: Self::type_size_for(element_size),
            block_size: positive("blocksize"),
        }
    }

    /// The header has one byte for the size of an element, so larger ones are treated as bytes.
    pub fn type_size_for(element_size: usize) -> usize {
        if element_size > u8::MAX.into() {
            1
        } else {
            element_size
        }
    }
}

/// What compresses the streams: the setting `cname`.
#[derive(Clone, Copy, PartialEq)]
pub enum Compressor {
    BloscLz,
    Lz4,
    Lz4Hc,
    Snappy,
    Zlib,
    Zstd,
}

impl Compressor {
    /// Every compressor, in the order in which messages list them.
    pub const ALL: [Self; 6] = [
        Self::BloscLz,
        Self::Lz4,
        Self::Lz4Hc,
        Self::Snappy,
        Self::Zlib,
        Self::Zstd,
    ];

    /// The compressor's name in metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::BloscLz => "blosclz",
            Self::Lz4 => "lz4",
            Self::Lz4Hc => "lz4hc",
            Self::Snappy => "snappy",
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }

    /// Reads a compressor's name.
    pub fn parse(value: &Value) -> Option<Self> {
        let name = value.as_str()?;
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    /// Whether it is one of those that give up speed for size, which get larger blocks.
    pub(super) fn is_high_ratio(self) -> bool {
        matches!(self, Self::Lz4Hc | Self::Zlib | Self::Zstd)
    }
}

impl Shuffle {
    /// Every shuffle, in the order in which messages list them.
    pub const ALL: [Self; 3] = [Self::None, Self::Bytes, Self::Bits];
    /// The number that asks for the shuffle that suits the elements: bits for single bytes, and
    /// otherwise bytes.
    pub const AUTOMATIC: i128 = -1;

    /// How v3 spells this shuffle.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "noshuffle",
            Self::Bytes => "shuffle",
            Self::Bits => "bitshuffle",
        }
    }

    /// How v2 spells this shuffle.
    pub fn number(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Bytes => 1,
            Self::Bits => 2,
        }
    }

    /// Reads a shuffle in either format's spelling, or [`Self::AUTOMATIC`].
    pub fn parse(value: &Value, element_size: usize) -> Option<Self> {
        let number = json::integer(value);
        if number == Some(Self::AUTOMATIC) {
            return Some(Self::automatic(element_size));
        }
        Self::ALL.into_iter().find(|known| {
            value.as_str() == Some(known.name()) || number == Some(known.number().into())
        })
    }

    /// The shuffle that [`Self::AUTOMATIC`] stands for.
    pub fn automatic(element_size: usize) -> Self {
        match element_size {
            1 => Self::Bits,
            _ => Self::Bytes,
        }
    }
}
