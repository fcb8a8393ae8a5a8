//! Decompresses numbers in pco's standalone format.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/compression/pcodec.html>
//! - Names: `pcodec`, `numcodecs.pcodec`

use crate::codec::Size;
use crate::json::Value;
use crate::prelude::*;
use half::f16;
use pco::data_types::{Number, NumberType};
use pco::errors::PcoError;
use pco::standalone::{FileDecompressor, simple_decompress_into};

/// Decodes a `pcodec` chunk into `output` as little-endian numbers, and fails if it holds more than
/// `size` allows. The chunk states its own number type, so the configuration is not needed.
pub fn decode_pcodec(_config: &Value, input: &[u8], output: &mut Buffer, size: Size) -> Result<()> {
    let (file, body) = FileDecompressor::new(input).map_err(damaged)?;
    let number_type = file.peek_number_type_or_termination(body);
    match number_type.map_err(damaged)? {
        Some(NumberType::F16) => decode_numbers(input, output, size, f16::to_le_bytes),
        Some(NumberType::F32) => decode_numbers(input, output, size, f32::to_le_bytes),
        Some(NumberType::F64) => decode_numbers(input, output, size, f64::to_le_bytes),
        Some(NumberType::I8) => decode_numbers(input, output, size, i8::to_le_bytes),
        Some(NumberType::I16) => decode_numbers(input, output, size, i16::to_le_bytes),
        Some(NumberType::I32) => decode_numbers(input, output, size, i32::to_le_bytes),
        Some(NumberType::I64) => decode_numbers(input, output, size, i64::to_le_bytes),
        Some(NumberType::U8) => decode_numbers(input, output, size, u8::to_le_bytes),
        Some(NumberType::U16) => decode_numbers(input, output, size, u16::to_le_bytes),
        Some(NumberType::U32) => decode_numbers(input, output, size, u32::to_le_bytes),
        Some(NumberType::U64) => decode_numbers(input, output, size, u64::to_le_bytes),
        _ => fail!(CorruptChunk, "holds no numbers"),
    }
}

/// Decodes a chunk of numbers of type `T`, each `WIDTH` bytes wide.
fn decode_numbers<T: Number, const WIDTH: usize>(
    input: &[u8],
    output: &mut Buffer,
    size: Size,
    to_bytes: impl Fn(T) -> [u8; WIDTH],
) -> Result<()> {
    size.decode_with(input, output, &mut |room| {
        let (elements, _) = room.as_chunks_mut::<WIDTH>();
        let mut numbers = vec![T::default(); elements.len()];
        let progress = simple_decompress_into(input, &mut numbers).map_err(damaged)?;
        for (element, number) in elements.iter_mut().zip(numbers) {
            *element = to_bytes(number);
        }
        Ok(progress.finished.then_some(progress.n_processed * WIDTH))
    })
}

fn damaged(cause: PcoError) -> Error {
    error!(CorruptChunk, "{}", cause.message)
}
