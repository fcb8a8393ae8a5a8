//! Chunk shapes for new arrays.

use crate::index::{product, show};
use crate::prelude::*;

/// Writing a chunk needs its old bytes, its elements, the new values and the encoded result in
/// wasm's 4 GiB at once. This is also below every codec's own limit, of which Blosc's is the least.
const MAX_WRITABLE_BYTES: u64 = 1 << 30;

const KIB: f64 = 1024.0;
const MIB: f64 = 1024.0 * KIB;

// The size that `guess` aims for stays within these bounds.
const MIN_TARGET_BYTES: f64 = 128.0 * KIB;
const MAX_TARGET_BYTES: f64 = 64.0 * MIB;

/// A chunk that is less than this many times the target size is small enough.
const TARGET_TOLERANCE: f64 = 1.5;

/// The chunk shape that zarr-python would choose, which is h5py's.
///
/// It aims for chunks of 256 KiB in an array of 1 MiB, and twice that for each tenfold in size.
/// Starting from the whole array, it halves each axis in turn until the chunk is small enough.
pub fn guess(shape: &[u64], element_size: usize) -> Vec<u64> {
    let mut chunk_shape: Vec<u64> = shape.iter().map(|&length| length.max(1)).collect();
    let tenfolds = libm::log10(size_in_bytes(&chunk_shape, element_size) / MIB);
    let target = (256.0 * KIB * libm::exp2(tenfolds)).clamp(MIN_TARGET_BYTES, MAX_TARGET_BYTES);
    let small_enough = (TARGET_TOLERANCE * target).min(MAX_TARGET_BYTES);
    for axis in (0..shape.len()).cycle() {
        if size_in_bytes(&chunk_shape, element_size) < small_enough || product(&chunk_shape) == 1 {
            break;
        }
        chunk_shape[axis] = chunk_shape[axis].div_ceil(2);
    }
    chunk_shape
}

/// The size is a float because that of a whole array may not fit in 64 bits.
fn size_in_bytes(shape: &[u64], element_size: usize) -> f64 {
    shape
        .iter()
        .fold(element_size as f64, |bytes, &length| bytes * length as f64)
}

/// Like [`guess`], but the result divides `shard_shape` exactly.
pub fn guess_within(shard_shape: &[u64], element_size: usize) -> Vec<u64> {
    shard_shape
        .iter()
        .zip(guess(shard_shape, element_size))
        .map(|(&shard_length, wanted)| divisor_near(shard_length, wanted))
        .collect()
}

/// The largest divisor of `length` that is at most `wanted`, or `length` itself if no divisor is
/// near enough.
fn divisor_near(length: u64, wanted: u64) -> u64 {
    /// A divisor that is this many times too small is not near.
    const MAX_SHRINKAGE: u64 = 4;
    /// This bounds the time that the search takes on a very long axis.
    const MAX_CANDIDATES: u64 = 100_000;

    let fewest_chunks = length.div_ceil(wanted).max(1);
    let too_many_chunks = fewest_chunks
        .saturating_mul(MAX_SHRINKAGE)
        .min(fewest_chunks + MAX_CANDIDATES);
    match (fewest_chunks..too_many_chunks).find(|&count| length.is_multiple_of(count)) {
        Some(count) => length / count,
        None => length,
    }
}

/// Refuses a chunk shape that is too large to write, and suggests one that would fit.
pub fn check_writable(chunk_shape: &[u64], element_size: usize) -> Result<()> {
    let mut suggestion = chunk_shape.to_vec();
    while product(&suggestion).saturating_mul(element_size as u64) > MAX_WRITABLE_BYTES {
        let Some(longest) = suggestion.iter_mut().max() else {
            break;
        };
        *longest = longest.div_ceil(2);
    }
    if suggestion != chunk_shape {
        fail!(
            LimitExceeded,
            "a chunk of shape {} is above the limit of {MAX_WRITABLE_BYTES} bytes; \
             chunks of {} would fit",
            show(chunk_shape),
            show(&suggestion)
        );
    }
    Ok(())
}
