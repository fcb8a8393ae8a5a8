//! The element-by-element loop that the arithmetic codecs share.

use super::{ChunkSpec, Size};
use crate::dtype::{Number, Numeric};
use crate::json::{self, Value};
use crate::prelude::*;

/// The keys under which a numcodecs filter's configuration names its two types.
#[derive(Clone, Copy)]
pub struct TypeKeys {
    /// The key of the type that the filter is given.
    pub decoded: &'static str,
    /// The key of the type that the filter stores.
    pub encoded: &'static str,
}

impl TypeKeys {
    /// The keys of `astype`.
    pub const ASTYPE: Self = Self {
        decoded: "decode_dtype",
        encoded: "encode_dtype",
    };

    /// The keys of `delta`, `fixedscaleoffset` and `quantize`.
    pub const ARITHMETIC: Self = Self {
        decoded: "dtype",
        encoded: "astype",
    };
}

/// The two types of a filter.
pub struct Conversion {
    /// The type that the filter is given.
    pub decoded: Numeric,
    /// The type that the filter stores.
    pub encoded: Numeric,
}

/// What a filter does to one element.
type Transform<'a> = dyn FnMut(Number) -> Result<Number> + 'a;

impl Conversion {
    /// Reads the types of a numcodecs filter, and gives `chunk` the encoded one. The decoded type
    /// defaults to the chunk's, and the encoded type to the decoded one.
    pub fn parse(config: &Value, keys: TypeKeys, chunk: &mut ChunkSpec) -> Result<Self> {
        let decoded = match json::member(config, keys.decoded) {
            Some(spelling) => Numeric::parse(spelling)?,
            None => chunk.numeric()?,
        };
        let encoded = match json::member(config, keys.encoded) {
            Some(spelling) => Numeric::parse(spelling)?,
            None => decoded.clone(),
        };
        chunk.retype(&decoded, &encoded)?;
        Ok(Self { decoded, encoded })
    }

    /// Loads each element as the encoded type, transforms it and stores it as the decoded type.
    /// Fails before it allocates if the result would not be of `decoded_size`.
    pub fn decode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        decoded_size: Size,
        transform: &mut Transform,
    ) -> Result<()> {
        let count = input.len() / self.encoded.size;
        decoded_size.check(count as u64 * self.decoded.size as u64)?;
        convert(&self.encoded, &self.decoded, input, output, transform)
    }

    /// Loads each element as the decoded type, transforms it and stores it as the encoded type.
    #[cfg(feature = "encode")]
    pub fn encode(
        &self,
        input: &[u8],
        output: &mut Buffer,
        transform: &mut Transform,
    ) -> Result<()> {
        convert(&self.decoded, &self.encoded, input, output, transform)
    }
}

/// The fill value as a filter is given it.
///
/// NumPy stores the fill value even where it does not fit, and so must the filters here, or a chunk
/// that is partly unwritten could not be stored at all.
#[cfg(feature = "encode")]
pub struct FillValue(Option<Number>);

#[cfg(feature = "encode")]
impl FillValue {
    /// Takes the fill value of `chunk`, which [`Conversion::parse`] must not have changed yet.
    pub fn of(chunk: &ChunkSpec) -> Self {
        Self(chunk.fill_number())
    }

    /// Whether `value` is the fill value. Here a NaN equals a NaN.
    pub fn is(&self, value: Number) -> bool {
        self.0.is_some_and(|fill| fill.same(value))
    }
}

fn convert(
    from: &Numeric,
    to: &Numeric,
    input: &[u8],
    output: &mut Buffer,
    transform: &mut Transform,
) -> Result<()> {
    if !input.len().is_multiple_of(from.size) {
        fail!(
            CorruptChunk,
            "{} bytes are not a whole number of {}-byte elements",
            input.len(),
            from.size
        );
    }
    let count = input.len() / from.size;
    let output = output.resize(count.saturating_mul(to.size))?;
    let sources = input.chunks_exact(from.size);
    let targets = output.chunks_exact_mut(to.size);
    for (source, target) in sources.zip(targets) {
        to.store(transform(from.load(source))?, target);
    }
    Ok(())
}
