//! `pcodec`, `numcodecs.pcodec`: numbers in pco's standalone format. Read-only.
//!
//! <https://numcodecs.readthedocs.io/en/stable/compression/pcodec.html>

use super::*;
use crate::json::Value;

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    #[cfg(not(feature = "pcodec"))]
    return read_only::build("pcodec", None, config, chunk);
    #[cfg(feature = "pcodec")]
    read_only::build("pcodec", Some(decode), config, chunk)
}

#[cfg(feature = "pcodec")]
fn decode(_: &Value, input: &[u8], output: &mut Buffer, size: Size) -> Result<()> {
    use pco::data_types::NumberType;
    use pco::standalone::{FileDecompressor, simple_decompress_into};

    let damaged = |cause: pco::errors::PcoError| error!(CorruptChunk, "{}", cause.message);
    let (file, rest) = FileDecompressor::new(input).map_err(damaged)?;
    let number_type = file
        .peek_number_type_or_termination(rest)
        .map_err(damaged)?;
    macro_rules! decode_as {
        ($number:ty) => {
            size.decode_with(input, output, &mut |room| {
                let mut numbers = vec![<$number>::default(); room.len() / size_of::<$number>()];
                let progress = simple_decompress_into(input, &mut numbers).map_err(damaged)?;
                room.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(numbers)
                    .for_each(|(to, number)| *to = number.to_le_bytes());
                Ok(progress
                    .finished
                    .then_some(progress.n_processed * size_of::<$number>()))
            })
        };
    }
    match number_type {
        Some(NumberType::F16) => decode_as!(half::f16),
        Some(NumberType::F32) => decode_as!(f32),
        Some(NumberType::F64) => decode_as!(f64),
        Some(NumberType::I8) => decode_as!(i8),
        Some(NumberType::I16) => decode_as!(i16),
        Some(NumberType::I32) => decode_as!(i32),
        Some(NumberType::I64) => decode_as!(i64),
        Some(NumberType::U8) => decode_as!(u8),
        Some(NumberType::U16) => decode_as!(u16),
        Some(NumberType::U32) => decode_as!(u32),
        Some(NumberType::U64) => decode_as!(u64),
        _ => fail!(CorruptChunk, "holds no numbers"),
    }
}
