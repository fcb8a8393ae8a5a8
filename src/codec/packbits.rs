//! Two codecs that pack bits into bytes.
//!
//! The numcodecs filter packs booleans, most significant bit first, after a byte that counts the
//! padding bits.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/packbits.html>
//! - Names: `numcodecs.packbits`, and `packbits` in v2
//!
//! The v3 codec packs some bits of each number, least significant bit first.
//!
//! - Specification: <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/packbits>
//! - Name: `packbits` in v3

use super::{Built, ChunkSpec, Codec, Context, Size, Wanted, built, settings};
use crate::dtype::{DataType, Numeric};
use crate::json::Value;
use crate::prelude::*;
use core::ops::Range;

/// Which end of a byte is filled first.
#[derive(Clone, Copy)]
enum BitOrder {
    MostSignificantFirst,
    LeastSignificantFirst,
}

/// Where the number of padding bits is stored.
#[derive(Clone, Copy, PartialEq)]
enum PaddingEncoding {
    None,
    FirstByte,
    LastByte,
}

struct PackBitsSettings {
    /// The bits that are kept of each number, counted from the least significant.
    kept_bits: Range<u32>,
    bit_order: BitOrder,
    padding_encoding: PaddingEncoding,
}

impl PackBitsSettings {
    /// The numcodecs filter has no configuration.
    const NUMCODECS: Self = Self {
        kept_bits: 0..1,
        bit_order: BitOrder::MostSignificantFirst,
        padding_encoding: PaddingEncoding::FirstByte,
    };

    /// Reads the configuration of the v3 codec, for numbers of `number_bits` bits.
    fn parse(config: &Value, number_bits: u32) -> Result<Self> {
        let number_bits = u64::from(number_bits);
        let first = settings::length(config, "first_bit", 0)?;
        let last = settings::length(config, "last_bit", number_bits - 1)?;
        if first > last || last >= number_bits {
            fail!(
                InvalidMetadata,
                "bits {first} to {last} are not within the {number_bits} of an element"
            );
        }
        let encodings = [
            ("none", PaddingEncoding::None),
            ("first_byte", PaddingEncoding::FirstByte),
            ("last_byte", PaddingEncoding::LastByte),
        ];
        Ok(Self {
            kept_bits: first as u32..last as u32 + 1,
            bit_order: BitOrder::LeastSignificantFirst,
            padding_encoding: settings::choice(config, "padding_encoding", encodings)?,
        })
    }
}

struct PackBits {
    settings: PackBitsSettings,
    /// The type of an element, or of each half of a complex one.
    numeric: Numeric,
    number_count: usize,
}

/// Where a packed bit is.
struct BitPosition {
    byte: usize,
    shift: u32,
}

pub(super) fn build_numcodecs(_: &Value, chunk: &mut ChunkSpec) -> Built {
    // Whatever the type, this filter takes each byte for a boolean.
    let Size::Exact(number_count) = chunk.size else {
        fail!(InvalidMetadata, "needs elements of a fixed size")
    };
    let codec = PackBits {
        settings: PackBitsSettings::NUMCODECS,
        numeric: Numeric::new(&DataType::Bool, false)?,
        number_count,
    };
    chunk.traits.refuses_values |= chunk.dtype != DataType::Bool;
    chunk.become_bytes(Size::Exact(codec.encoded_size()));
    built(codec)
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.expect_elements()?;
    let numeric = match chunk.dtype {
        DataType::Complex(float) => Numeric::new(&DataType::Float(float), false)?,
        _ => chunk.numeric()?,
    };
    let numbers_per_element = chunk.dtype.size() / numeric.size;
    let number_bits = match numeric.dtype {
        DataType::Bool => 1,
        _ => 8 * numeric.size as u32,
    };
    let codec = PackBits {
        settings: PackBitsSettings::parse(config, number_bits)?,
        numeric,
        number_count: chunk.count() * numbers_per_element,
    };
    chunk.traits.refuses_values |= codec.settings.kept_bits.end < number_bits;
    chunk.become_bytes(Size::Exact(codec.encoded_size()));
    built(codec)
}

impl PackBits {
    fn packed_bit_count(&self) -> u64 {
        self.number_count as u64 * self.settings.kept_bits.len() as u64
    }

    /// The bytes of an encoded chunk that hold the packed bits.
    fn packed_bytes(&self) -> Range<usize> {
        let start = usize::from(self.settings.padding_encoding == PaddingEncoding::FirstByte);
        start..start + self.packed_bit_count().div_ceil(8) as usize
    }

    fn encoded_size(&self) -> usize {
        let has_last_byte = self.settings.padding_encoding == PaddingEncoding::LastByte;
        self.packed_bytes().end + usize::from(has_last_byte)
    }

    /// The position of each packed bit in an encoded chunk, in order and without end.
    fn bit_positions(&self) -> impl Iterator<Item = BitPosition> {
        let first_byte = self.packed_bytes().start;
        let bit_order = self.settings.bit_order;
        (0u64..).map(move |index| BitPosition {
            byte: first_byte + (index / 8) as usize,
            shift: match bit_order {
                BitOrder::MostSignificantFirst => 7 - index as u32 % 8,
                BitOrder::LeastSignificantFirst => index as u32 % 8,
            },
        })
    }

    /// Sets the bits above the kept ones as decoding does: to the sign, or else to zero.
    fn extend_high_bits(&self, bits: u64) -> u64 {
        let high_bits = u64::BITS - self.settings.kept_bits.end;
        let shifted_to_top = bits << high_bits;
        match self.numeric.dtype {
            DataType::Int(_) => (shifted_to_top as i64 >> high_bits) as u64,
            _ => shifted_to_top >> high_bits,
        }
    }
}

impl Codec for PackBits {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        Size::Exact(self.encoded_size()).check(input.len() as u64)?;
        let numbers = output.resize(self.number_count * self.numeric.size)?;
        let mut positions = self.bit_positions();
        for number in numbers.chunks_exact_mut(self.numeric.size) {
            let mut bits = 0;
            for (bit, position) in self.settings.kept_bits.clone().zip(&mut positions) {
                bits |= u64::from((input[position.byte] >> position.shift) & 1) << bit;
            }
            self.numeric.store_bits(self.extend_high_bits(bits), number);
        }
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let encoded = output.resize(self.encoded_size())?;
        // Any byte outside the packed bits is the one that counts the padding.
        let padding_bits = self.packed_bit_count().next_multiple_of(8) - self.packed_bit_count();
        encoded.fill(padding_bits as u8);
        encoded[self.packed_bytes()].fill(0);

        let number_mask = u64::MAX >> (64 - 8 * self.numeric.size);
        let mut positions = self.bit_positions();
        for number in input.chunks_exact(self.numeric.size) {
            let bits = self.numeric.load_bits(number);
            let lost_high_bits = (self.extend_high_bits(bits) ^ bits) & number_mask;
            if lost_high_bits != 0 {
                fail!(
                    InvalidValue,
                    "{} does not fit in {} bits",
                    self.numeric.load(number),
                    self.settings.kept_bits.end
                );
            }
            for (bit, position) in self.settings.kept_bits.clone().zip(&mut positions) {
                encoded[position.byte] |= (((bits >> bit) & 1) as u8) << position.shift;
            }
        }
        Ok(())
    }
}
