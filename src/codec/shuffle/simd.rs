//! The shuffle kernels in `simd128`. Each does what its namesake in [`super::scalar`] does, 16
//! columns at a time, and leaves the remainder to it.
//!
//! Planes, and the rows of one plane, both lie in memory as a matrix with rows of equal length.
//! Each kernel transposes such a matrix, so that the bytes of a column lie together, or back.

use super::scalar;
use core::arch::wasm32::{
    u8x16_shuffle, u8x16_splat, u16x8_shl, u16x8_shr, v128, v128_and, v128_load, v128_store,
    v128_xor,
};
use core::convert::identity;
use core::ops::Range;

/// The number of bytes in a vector.
const LANES: usize = 16;

#[inline(always)]
fn load(bytes: &[u8], start: usize) -> v128 {
    assert!(start < bytes.len() && bytes.len() - start >= LANES);
    // SAFETY: the assertion keeps the 16 bytes within the slice, and the read takes any alignment.
    unsafe { v128_load(bytes.as_ptr().add(start).cast()) }
}

#[inline(always)]
fn store(bytes: &mut [u8], start: usize, vector: v128) {
    assert!(start < bytes.len() && bytes.len() - start >= LANES);
    // SAFETY: the assertion keeps the 16 bytes within the slice, and the write takes any alignment.
    unsafe { v128_store(bytes.as_mut_ptr().add(start).cast(), vector) }
}

/// Alternates the bytes of the low halves of two vectors.
#[inline(always)]
fn zip_low(a: v128, b: v128) -> v128 {
    u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b)
}

/// Alternates the bytes of the high halves of two vectors.
#[inline(always)]
fn zip_high(a: v128, b: v128) -> v128 {
    u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b)
}

/// Transposes the bytes of N vectors, by riffling them as one would a deck of cards.
///
/// A riffle rotates each byte's address left by one bit. So log2(N) riffles turn N rows into 16
/// columns, and four more turn them back.
trait Riffle: Copy {
    /// Alternates the first half of all the bytes with the second.
    fn riffle(self) -> Self;

    /// Turns one row in each vector into 16 columns that lie one after another.
    fn rows_to_columns(self) -> Self;

    /// Undoes [`Self::rows_to_columns`].
    #[inline(always)]
    fn columns_to_rows(self) -> Self {
        self.riffle().riffle().riffle().riffle()
    }
}

impl Riffle for [v128; 2] {
    #[inline(always)]
    fn riffle(self) -> Self {
        [zip_low(self[0], self[1]), zip_high(self[0], self[1])]
    }

    #[inline(always)]
    fn rows_to_columns(self) -> Self {
        self.riffle()
    }
}

impl Riffle for [v128; 4] {
    #[inline(always)]
    fn riffle(self) -> Self {
        [
            zip_low(self[0], self[2]),
            zip_high(self[0], self[2]),
            zip_low(self[1], self[3]),
            zip_high(self[1], self[3]),
        ]
    }

    #[inline(always)]
    fn rows_to_columns(self) -> Self {
        self.riffle().riffle()
    }
}

impl Riffle for [v128; 8] {
    #[inline(always)]
    fn riffle(self) -> Self {
        [
            zip_low(self[0], self[4]),
            zip_high(self[0], self[4]),
            zip_low(self[1], self[5]),
            zip_high(self[1], self[5]),
            zip_low(self[2], self[6]),
            zip_high(self[2], self[6]),
            zip_low(self[3], self[7]),
            zip_high(self[3], self[7]),
        ]
    }

    #[inline(always)]
    fn rows_to_columns(self) -> Self {
        self.riffle().riffle().riffle()
    }
}

/// Bit `i` of each byte of vector `j` becomes bit `j` of that byte of vector `i`.
#[inline(always)]
fn transpose_bits(mut vectors: [v128; 8]) -> [v128; 8] {
    // This swaps the bits in `mask` of the vector `distance` after each listed one with the bits
    // `distance` above them in the listed one.
    macro_rules! swap_corners {
        (distance: $distance:literal, mask: $mask:literal, vectors: [$($index:literal),*]) => {$(
            let first = vectors[$index];
            let second = vectors[$index + $distance];
            let differing = v128_xor(u16x8_shr(first, $distance), second);
            let differing = v128_and(differing, u8x16_splat($mask));
            vectors[$index] = v128_xor(first, u16x8_shl(differing, $distance));
            vectors[$index + $distance] = v128_xor(second, differing);
        )*};
    }
    swap_corners!(distance: 1, mask: 0x55, vectors: [0, 2, 4, 6]);
    swap_corners!(distance: 2, mask: 0x33, vectors: [0, 1, 4, 5]);
    swap_corners!(distance: 4, mask: 0x0f, vectors: [0, 1, 2, 3]);
    vectors
}

// The two loops below are macros, and are given the number of every row, so that they are unrolled
// in a build for size too. Each evaluates to the column at which it stopped.

/// Copies `$columns` of `$matrix` to `$output`, one column after another. `$prepare` is applied to
/// the rows' vectors first.
macro_rules! join_rows {
    ($matrix:ident, $output:ident, $columns:ident, [$($row:literal),*], $prepare:ident) => {{
        const ROWS: usize = [$($row),*].len();
        let row_length = $matrix.len() / ROWS;
        let mut column = $columns.start;
        while column + LANES <= $columns.end {
            let rows = [$(load($matrix, $row * row_length + column)),*];
            let joined = $prepare(rows).rows_to_columns();
            let target = &mut $output[column * ROWS..][..LANES * ROWS];
            $(store(target, LANES * $row, joined[$row]);)*
            column += LANES;
        }
        column
    }};
}

/// Undoes `join_rows`. `$finish` is applied to the rows' vectors last.
macro_rules! split_rows {
    ($input:ident, $matrix:ident, $columns:ident, [$($row:literal),*], $finish:ident) => {{
        const ROWS: usize = [$($row),*].len();
        let row_length = $input.len() / ROWS;
        let mut column = $columns.start;
        while column + LANES <= $columns.end {
            let source = &$input[column * ROWS..][..LANES * ROWS];
            let joined = [$(load(source, LANES * $row)),*];
            let rows = $finish(joined.columns_to_rows());
            $(store($matrix, $row * row_length + column, rows[$row]);)*
            column += LANES;
        }
        column
    }};
}

/// Does what [`scalar::interleave`] does.
#[inline(never)]
pub fn interleave(width: usize, planes: &[u8], output: &mut [u8], elements: Range<usize>) {
    if width == 1 {
        output[elements.clone()].copy_from_slice(&planes[elements]);
        return;
    }
    let stopped_at = match width {
        2 => join_rows!(planes, output, elements, [0, 1], identity),
        4 => join_rows!(planes, output, elements, [0, 1, 2, 3], identity),
        8 => join_rows!(planes, output, elements, [0, 1, 2, 3, 4, 5, 6, 7], identity),
        _ => elements.start,
    };
    scalar::interleave(width, planes, output, stopped_at..elements.end);
}

/// Does what [`scalar::deinterleave`] does.
pub fn deinterleave(width: usize, input: &[u8], planes: &mut [u8], elements: Range<usize>) {
    let stopped_at = match width {
        2 => split_rows!(input, planes, elements, [0, 1], identity),
        4 => split_rows!(input, planes, elements, [0, 1, 2, 3], identity),
        8 => split_rows!(input, planes, elements, [0, 1, 2, 3, 4, 5, 6, 7], identity),
        _ => elements.start,
    };
    scalar::deinterleave(width, input, planes, stopped_at..elements.end);
}

/// Does what [`scalar::rows_to_plane`] does.
#[inline(never)]
pub fn rows_to_plane(rows: &[u8], plane: &mut [u8], groups: Range<usize>) {
    let stopped_at = join_rows!(
        rows,
        plane,
        groups,
        [0, 1, 2, 3, 4, 5, 6, 7],
        transpose_bits
    );
    scalar::rows_to_plane(rows, plane, stopped_at..groups.end);
}

/// Does what [`scalar::plane_to_rows`] does.
pub fn plane_to_rows(plane: &[u8], rows: &mut [u8], groups: Range<usize>) {
    let stopped_at = split_rows!(
        plane,
        rows,
        groups,
        [0, 1, 2, 3, 4, 5, 6, 7],
        transpose_bits
    );
    scalar::plane_to_rows(plane, rows, stopped_at..groups.end);
}
