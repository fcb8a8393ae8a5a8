//! Two codecs that pack bits.
//!
//! - `numcodecs.packbits` (`packbits` in v2): booleans, most significant bit first, after a byte that
//!   counts the padding. <https://numcodecs.readthedocs.io/en/stable/filter/packbits.html>
//! - `packbits` in v3: some bits of each number, least significant first.
//!   <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/packbits>

use super::*;
use crate::dtype::{DataType, Numeric};
use crate::json::{self, Value};

struct PackBits {
    numeric: Numeric,
    count: usize,
    /// The bits kept of each number.
    kept: Range<u32>,
    high_bit_first: bool,
    /// Bytes before and after the bits that hold the number of padding bits: 0 or 1 each.
    margins: (usize, usize),
}

pub(super) fn build_numcodecs(_: &Value, chunk: &mut ChunkSpec) -> Built {
    let Size::Exact(count) = chunk.size else {
        fail!(InvalidMetadata, "needs elements of a fixed size")
    };
    chunk.traits.refuses_values |= chunk.dtype != DataType::Bool;
    let numeric = Numeric::new(&DataType::Bool, false)?;
    PackBits {
        numeric,
        count,
        kept: 0..1,
        high_bit_first: true,
        margins: (1, 0),
    }
    .finish(chunk)
}

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    chunk.expect_elements()?;
    let (numeric, count) = match chunk.dtype {
        DataType::Complex(float) => (
            Numeric::new(&DataType::Float(float), false)?,
            2 * chunk.count(),
        ),
        _ => (chunk.numeric()?, chunk.count()),
    };
    let bits = if numeric.dtype == DataType::Bool {
        1
    } else {
        8 * numeric.size as u64
    };
    let bit = |key, default| {
        json::member(config, key).map_or(Ok(default), |value| json::length(value, key))
    };
    let (first, last) = (bit("first_bit", 0)?, bit("last_bit", bits - 1)?);
    if first > last || last >= bits {
        fail!(
            InvalidMetadata,
            "bits {first} to {last} are not within the {bits} of an element"
        );
    }
    let margins = [(0, 0), (1, 0), (0, 1)][options::choice(
        config,
        "padding_encoding",
        &["none", "first_byte", "last_byte"],
    )?];
    chunk.traits.refuses_values |= last < bits - 1;
    PackBits {
        numeric,
        count,
        kept: first as u32..last as u32 + 1,
        high_bit_first: false,
        margins,
    }
    .finish(chunk)
}

impl PackBits {
    fn finish(self, chunk: &mut ChunkSpec) -> Built {
        chunk.become_bytes(Size::Exact(self.size()));
        built(self)
    }

    fn bits(&self) -> u64 {
        self.count as u64 * self.kept.len() as u64
    }

    fn size(&self) -> usize {
        self.margins.0 + self.bits().div_ceil(8) as usize + self.margins.1
    }

    /// The byte and the shift within it of the `index`th packed bit.
    fn place(&self, index: u64) -> (usize, u32) {
        let shift = index as u32 % 8;
        (
            self.margins.0 + (index / 8) as usize,
            if self.high_bit_first {
                7 - shift
            } else {
                shift
            },
        )
    }

    /// What an element reads back as, given its kept bits in their places.
    fn extend(&self, bits: u64) -> u64 {
        let unused = 64 - self.kept.end;
        match self.numeric.dtype {
            DataType::Int(_) => (((bits << unused) as i64) >> unused) as u64,
            _ => bits << unused >> unused,
        }
    }
}

impl Codec for PackBits {
    fn decode(&self, input: &[u8], output: &mut Buffer, _: Wanted, _: &mut Context) -> Result<()> {
        Size::Exact(self.size()).check(input.len() as u64)?;
        let mut places = (0..).map(|index| self.place(index));
        for element in output
            .resize(self.count * self.numeric.size)?
            .chunks_exact_mut(self.numeric.size)
        {
            let bits = self
                .kept
                .clone()
                .zip(&mut places)
                .map(|(bit, (at, shift))| u64::from(input[at] >> shift & 1) << bit);
            self.numeric.store_bits(self.extend(bits.sum()), element);
        }
        Ok(())
    }

    #[cfg(feature = "encode")]
    fn encode(&self, input: &[u8], output: &mut Buffer, _: &mut Context) -> Result<()> {
        let packed = output.resize(self.size())?;
        packed.fill((self.bits().wrapping_neg() % 8) as u8);
        packed[self.margins.0..self.size() - self.margins.1].fill(0);
        let mut places = (0..).map(|index| self.place(index));
        for element in input.chunks_exact(self.numeric.size) {
            let bits = self.numeric.load_bits(element);
            if (self.extend(bits) ^ bits) << (64 - 8 * self.numeric.size) != 0 {
                fail!(
                    InvalidValue,
                    "{} does not fit in {} bits",
                    self.numeric.load(element),
                    self.kept.end
                );
            }
            for (bit, (at, shift)) in self.kept.clone().zip(&mut places) {
                packed[at] |= (bits >> bit & 1).to_le_bytes()[0] << shift;
            }
        }
        Ok(())
    }
}
