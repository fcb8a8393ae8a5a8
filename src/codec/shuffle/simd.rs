//! The shuffle kernels in `simd128`. Each does what its namesake in [`super::scalar`] does, and leaves
//! the ragged end to it.

use super::scalar;
use core::arch::wasm32::*;
use core::array::from_fn;
use core::ops::Range;

#[inline(always)]
fn load(bytes: &[u8], at: usize) -> v128 {
    // SAFETY: the slice is 16 bytes long, and `v128_load` takes any alignment.
    unsafe { v128_load(bytes[at..at + 16].as_ptr().cast()) }
}

#[inline(always)]
fn store(bytes: &mut [u8], at: usize, vector: v128) {
    // SAFETY: the slice is 16 bytes long, and `v128_store` takes any alignment.
    unsafe { v128_store(bytes[at..at + 16].as_mut_ptr().cast(), vector) }
}

/// Riffles the first half of the bytes with the second, `rounds` times. Each round rotates a byte's
/// address left by one bit, so log2(N) rounds turn planes into elements and four more turn them back.
#[inline(always)]
fn riffle<const N: usize>(mut vectors: [v128; N], rounds: u32) -> [v128; N] {
    for _ in 0..rounds {
        let before = vectors;
        for at in 0..N / 2 {
            let (a, b) = (before[at], before[at + N / 2]);
            vectors[2 * at] = u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b);
            vectors[2 * at + 1] = u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b);
        }
    }
    vectors
}

/// Bit `i` of each byte of vector `j` becomes bit `j` of that byte of vector `i`.
#[inline(always)]
fn transpose_bits(mut vectors: [v128; 8]) -> [v128; 8] {
    for (distance, corner) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        for pair in 0..4 {
            let low = pair / distance * distance + pair;
            let differing = v128_xor(u16x8_shr(vectors[low], distance as u32), vectors[low + distance]);
            let differing = v128_and(differing, u8x16_splat(corner));
            vectors[low + distance] = v128_xor(vectors[low + distance], differing);
            vectors[low] = v128_xor(vectors[low], u16x8_shl(differing, distance as u32));
        }
    }
    vectors
}

/// Reads 16 columns at a time from `N` equal rows and writes them interleaved. Returns where it stopped.
#[inline(always)]
fn join<const N: usize, const BITS: bool>(rows: &[u8], output: &mut [u8], columns: &Range<usize>) -> usize {
    let (row, mut at) = (rows.len() / N, columns.start);
    while at + 16 <= columns.end {
        let mut vectors: [v128; N] = from_fn(|index| load(rows, index * row + at));
        if BITS {
            let transposed = transpose_bits(from_fn(|index| vectors[index % N]));
            vectors = from_fn(|index| transposed[index % 8]);
        }
        let target = &mut output[at * N..(at + 16) * N];
        for (index, vector) in riffle(vectors, N.ilog2()).into_iter().enumerate() {
            store(target, 16 * index, vector);
        }
        at += 16;
    }
    at
}

/// The inverse of [`join`].
#[inline(always)]
fn split<const N: usize, const BITS: bool>(input: &[u8], rows: &mut [u8], columns: &Range<usize>) -> usize {
    let (row, mut at) = (input.len() / N, columns.start);
    while at + 16 <= columns.end {
        let source = &input[at * N..(at + 16) * N];
        let mut vectors: [v128; N] = riffle(from_fn(|index| load(source, 16 * index)), 4);
        if BITS {
            let transposed = transpose_bits(from_fn(|index| vectors[index % N]));
            vectors = from_fn(|index| transposed[index % 8]);
        }
        for (index, vector) in vectors.into_iter().enumerate() {
            store(rows, index * row + at, vector);
        }
        at += 16;
    }
    at
}

#[inline(never)]
pub fn interleave(width: usize, planes: &[u8], output: &mut [u8], elements: Range<usize>) {
    let done = match width {
        1 => return output[elements.clone()].copy_from_slice(&planes[elements]),
        2 => join::<2, false>(planes, output, &elements),
        4 => join::<4, false>(planes, output, &elements),
        8 => join::<8, false>(planes, output, &elements),
        _ => elements.start,
    };
    scalar::interleave(width, planes, output, done..elements.end);
}

pub fn deinterleave(width: usize, input: &[u8], planes: &mut [u8], elements: Range<usize>) {
    let done = match width {
        2 => split::<2, false>(input, planes, &elements),
        4 => split::<4, false>(input, planes, &elements),
        8 => split::<8, false>(input, planes, &elements),
        _ => elements.start,
    };
    scalar::deinterleave(width, input, planes, done..elements.end);
}

#[inline(never)]
pub fn rows_to_plane(rows: &[u8], plane: &mut [u8], groups: Range<usize>) {
    let done = join::<8, true>(rows, plane, &groups);
    scalar::rows_to_plane(rows, plane, done..groups.end);
}

pub fn plane_to_rows(plane: &[u8], rows: &mut [u8], groups: Range<usize>) {
    let done = split::<8, true>(plane, rows, &groups);
    scalar::plane_to_rows(plane, rows, done..groups.end);
}
