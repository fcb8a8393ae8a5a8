//! The shuffle kernels in plain Rust: the definition that the SIMD kernels are held to.
//!
//! A *group* is eight bytes of a plane, which are one byte in each of its eight rows.

use core::ops::Range;

/// Joins planes into elements of `width` bytes. It writes only the given `elements`.
#[inline(never)]
pub fn interleave(width: usize, planes: &[u8], output: &mut [u8], elements: Range<usize>) {
    if elements.is_empty() {
        return;
    }
    let plane_length = planes.len() / width;
    let output = &mut output[elements.start * width..elements.end * width];
    for (byte_index, plane) in planes.chunks_exact(plane_length).take(width).enumerate() {
        let bytes = &plane[elements.clone()];
        for (element, &byte) in output.chunks_exact_mut(width).zip(bytes) {
            element[byte_index] = byte;
        }
    }
}

/// Splits elements of `width` bytes into planes. It reads only the given `elements`.
pub fn deinterleave(width: usize, input: &[u8], planes: &mut [u8], elements: Range<usize>) {
    if elements.is_empty() {
        return;
    }
    let plane_length = input.len() / width;
    let input = &input[elements.start * width..elements.end * width];
    let planes = planes.chunks_exact_mut(plane_length).take(width);
    for (byte_index, plane) in planes.enumerate() {
        let bytes = &mut plane[elements.clone()];
        for (byte, element) in bytes.iter_mut().zip(input.chunks_exact(width)) {
            *byte = element[byte_index];
        }
    }
}

/// Joins eight rows of bits into a plane, for the given groups.
#[inline(never)]
pub fn rows_to_plane(rows: &[u8], plane: &mut [u8], groups: Range<usize>) {
    let row_length = rows.len() / 8;
    let (plane_groups, _) = plane.as_chunks_mut();
    for group in groups {
        let byte_of_each_row = core::array::from_fn(|row| rows[row * row_length + group]);
        plane_groups[group] = transpose_bits(byte_of_each_row);
    }
}

/// Splits a plane into eight rows of bits, for the given groups.
pub fn plane_to_rows(plane: &[u8], rows: &mut [u8], groups: Range<usize>) {
    let row_length = rows.len() / 8;
    let (plane_groups, _) = plane.as_chunks();
    for group in groups {
        let byte_of_each_row = transpose_bits(plane_groups[group]);
        for (row, byte) in byte_of_each_row.into_iter().enumerate() {
            rows[row * row_length + group] = byte;
        }
    }
}

/// Transposes a square of 8 by 8 bits: bit `i` of byte `j` becomes bit `j` of byte `i`.
///
/// It swaps the two corners off the diagonal of each square of 2 by 2, then 4 by 4, then 8 by 8.
fn transpose_bits(bytes: [u8; 8]) -> [u8; 8] {
    let mut square = u64::from_le_bytes(bytes);
    square = swap_bits(square, 0x00aa_00aa_00aa_00aa, 7);
    square = swap_bits(square, 0x0000_cccc_0000_cccc, 14);
    square = swap_bits(square, 0x0000_0000_f0f0_f0f0, 28);
    square.to_le_bytes()
}

/// Swaps each bit in `mask` with the bit `distance` above it.
#[inline(always)]
fn swap_bits(bits: u64, mask: u64, distance: u32) -> u64 {
    let differing = (bits ^ (bits >> distance)) & mask;
    bits ^ differing ^ (differing << distance)
}
