//! The shuffle kernels in `simd128`. Each does what its namesake in [`super::scalar`] does, and leaves
//! the ragged end to it.

use super::scalar;
use core::arch::wasm32::*;
use core::convert::identity;
use core::ops::Range;

#[inline(always)]
fn load(bytes: &[u8], at: usize) -> v128 {
    assert!(at < bytes.len() && bytes.len() - at >= 16);
    // SAFETY: the 16 bytes are within the slice, and the read takes any alignment.
    unsafe { v128_load(bytes.as_ptr().add(at).cast()) }
}

#[inline(always)]
fn store(bytes: &mut [u8], at: usize, vector: v128) {
    assert!(at < bytes.len() && bytes.len() - at >= 16);
    // SAFETY: the 16 bytes are within the slice, and the write takes any alignment.
    unsafe { v128_store(bytes.as_mut_ptr().add(at).cast(), vector) }
}

/// Riffles the first half of the bytes with the second. That rotates each byte's address left by one bit,
/// so with N vectors log2(N) riffles turn planes into elements, and four more turn them back.
trait Riffle: Copy {
    fn riffle(self) -> Self;
}

macro_rules! impl_riffle {
    ($count:literal: $(($a:literal, $b:literal))*) => {
        impl Riffle for [v128; $count] {
            #[inline(always)]
            fn riffle(self) -> Self {
                [$(
                    u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(self[$a], self[$b]),
                    u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(self[$a], self[$b]),
                )*]
            }
        }
    };
}

impl_riffle!(2: (0, 1));
impl_riffle!(4: (0, 2) (1, 3));
impl_riffle!(8: (0, 4) (1, 5) (2, 6) (3, 7));

/// Bit `i` of each byte of vector `j` becomes bit `j` of that byte of vector `i`.
#[inline(always)]
fn transpose_bits(mut vectors: [v128; 8]) -> [v128; 8] {
    macro_rules! swap_corners {
        ($distance:literal, $corner:literal: $($low:literal)*) => {$(
            let differing = v128_xor(u16x8_shr(vectors[$low], $distance), vectors[$low + $distance]);
            let differing = v128_and(differing, u8x16_splat($corner));
            vectors[$low + $distance] = v128_xor(vectors[$low + $distance], differing);
            vectors[$low] = v128_xor(vectors[$low], u16x8_shl(differing, $distance));
        )*};
    }
    swap_corners!(1, 0x55: 0 2 4 6);
    swap_corners!(2, 0x33: 0 1 4 5);
    swap_corners!(4, 0x0f: 0 1 2 3);
    vectors
}

// The loops are macros so that they are unrolled in a build for size too. Each takes 16 columns at a
// time of the equal rows whose numbers it is given, and evaluates to the column where it stopped.

macro_rules! join {
    ($rows:ident, $output:ident, $columns:ident, [$($row:literal)*], |$vectors:ident| $change:expr) => {{
        const ROWS: usize = [$($row),*].len();
        let (length, mut at) = ($rows.len() / ROWS, $columns.start);
        while at + 16 <= $columns.end {
            let $vectors = [$(load($rows, $row * length + at)),*];
            let (changed, target) = ($change, &mut $output[at * ROWS..][..16 * ROWS]);
            $(store(target, 16 * $row, changed[$row]);)*
            at += 16;
        }
        at
    }};
}

macro_rules! split {
    ($input:ident, $rows:ident, $columns:ident, [$($row:literal)*], $change:expr) => {{
        const ROWS: usize = [$($row),*].len();
        let (length, mut at) = ($input.len() / ROWS, $columns.start);
        while at + 16 <= $columns.end {
            let source = &$input[at * ROWS..][..16 * ROWS];
            let changed = $change([$(load(source, 16 * $row)),*].riffle().riffle().riffle().riffle());
            $(store($rows, $row * length + at, changed[$row]);)*
            at += 16;
        }
        at
    }};
}

#[inline(never)]
pub fn interleave(width: usize, planes: &[u8], output: &mut [u8], elements: Range<usize>) {
    let done = match width {
        1 => return output[elements.clone()].copy_from_slice(&planes[elements]),
        2 => join!(planes, output, elements, [0 1], |vectors| vectors.riffle()),
        4 => join!(planes, output, elements, [0 1 2 3], |vectors| vectors.riffle().riffle()),
        8 => {
            join!(planes, output, elements, [0 1 2 3 4 5 6 7], |vectors| vectors.riffle().riffle().riffle())
        }
        _ => elements.start,
    };
    scalar::interleave(width, planes, output, done..elements.end);
}

pub fn deinterleave(width: usize, input: &[u8], planes: &mut [u8], elements: Range<usize>) {
    let done = match width {
        2 => split!(input, planes, elements, [0 1], identity),
        4 => split!(input, planes, elements, [0 1 2 3], identity),
        8 => split!(input, planes, elements, [0 1 2 3 4 5 6 7], identity),
        _ => elements.start,
    };
    scalar::deinterleave(width, input, planes, done..elements.end);
}

#[inline(never)]
pub fn rows_to_plane(rows: &[u8], plane: &mut [u8], groups: Range<usize>) {
    let done = join!(rows, plane, groups, [0 1 2 3 4 5 6 7], |vectors| transpose_bits(vectors).riffle().riffle().riffle());
    scalar::rows_to_plane(rows, plane, done..groups.end);
}

pub fn plane_to_rows(plane: &[u8], rows: &mut [u8], groups: Range<usize>) {
    let done = split!(plane, rows, groups, [0 1 2 3 4 5 6 7], transpose_bits);
    scalar::plane_to_rows(plane, rows, done..groups.end);
}
