//! Chunk shapes for new arrays.

use crate::index::{product, show};
use crate::prelude::*;

/// Writing a chunk needs its old bytes, its elements, the new values and the encoded result in wasm's
/// 4 GiB at once. This is also below every codec's own limit, of which Blosc's is the least.
const MAX_WRITABLE_BYTES: u64 = 1 << 30;

/// zarr-python's choice, which is h5py's: 256 KiB for an array of 1 MiB, doubling for each tenfold.
pub fn guess(shape: &[u64], element_size: usize) -> Vec<u64> {
    const LARGEST: f64 = (64 << 20) as f64;
    let mut chunks: Vec<u64> = shape.iter().map(|&length| length.max(1)).collect();
    let bytes = |chunks: &[u64]| {
        chunks
            .iter()
            .fold(element_size as f64, |all, &length| all * length as f64)
    };
    let target = (262_144.0 * libm::exp2(libm::log10(bytes(&chunks) / 1_048_576.0)))
        .clamp(131_072.0, LARGEST);
    for axis in (0..shape.len()).cycle() {
        if bytes(&chunks) < (1.5 * target).min(LARGEST) || product(&chunks) == 1 {
            break;
        }
        chunks[axis] = chunks[axis].div_ceil(2);
    }
    chunks
}

/// Like [`guess`], but dividing `shard` exactly.
pub fn guess_within(shard: &[u64], element_size: usize) -> Vec<u64> {
    let divisor = |(&length, wanted): (&u64, u64)| {
        let pieces = length.div_ceil(wanted).max(1);
        (pieces..pieces.saturating_mul(4).min(pieces + 100_000))
            .find(|pieces| length % pieces == 0)
            .map_or(length, |pieces| length / pieces)
    };
    shard
        .iter()
        .zip(guess(shard, element_size))
        .map(divisor)
        .collect()
}

pub fn check_writable(chunks: &[u64], element_size: usize) -> Result<()> {
    let too_large =
        |chunks: &[u64]| product(chunks).saturating_mul(element_size as u64) > MAX_WRITABLE_BYTES;
    let mut smaller = chunks.to_vec();
    while let Some(longest) = too_large(&smaller)
        .then(|| smaller.iter_mut().max())
        .flatten()
    {
        *longest = longest.div_ceil(2);
    }
    if smaller != chunks {
        let (given, smaller) = (show(chunks), show(&smaller));
        fail!(
            LimitExceeded,
            "a chunk of shape {given} is above the limit of {MAX_WRITABLE_BYTES} bytes; chunks of {smaller} would fit"
        );
    }
    Ok(())
}
