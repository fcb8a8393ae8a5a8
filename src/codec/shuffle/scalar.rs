//! The shuffle kernels in plain Rust: the definition that the SIMD kernels are held to.

use core::ops::Range;

/// Planes to elements of `width` bytes.
#[inline(never)]
pub fn interleave(width: usize, planes: &[u8], output: &mut [u8], elements: Range<usize>) {
    if elements.is_empty() {
        return;
    }
    let output = &mut output[elements.start * width..elements.end * width];
    for (byte, plane) in planes
        .chunks_exact(planes.len() / width)
        .take(width)
        .enumerate()
    {
        output
            .chunks_exact_mut(width)
            .zip(&plane[elements.clone()])
            .for_each(|(element, &value)| element[byte] = value);
    }
}

/// Elements of `width` bytes to planes.
pub fn deinterleave(width: usize, input: &[u8], planes: &mut [u8], elements: Range<usize>) {
    if elements.is_empty() {
        return;
    }
    let (count, input) = (
        input.len() / width,
        &input[elements.start * width..elements.end * width],
    );
    for (byte, plane) in planes.chunks_exact_mut(count).take(width).enumerate() {
        plane[elements.clone()]
            .iter_mut()
            .zip(input.chunks_exact(width))
            .for_each(|(value, element)| *value = element[byte]);
    }
}

/// Eight rows of bits to a plane, for the given groups of eight bytes.
#[inline(never)]
pub fn rows_to_plane(rows: &[u8], plane: &mut [u8], groups: Range<usize>) {
    let row = rows.len() / 8;
    for group in groups {
        plane.as_chunks_mut().0[group] =
            transpose_bits(core::array::from_fn(|bit| rows[bit * row + group]));
    }
}

/// A plane to eight rows of bits, for the given groups of eight bytes.
pub fn plane_to_rows(plane: &[u8], rows: &mut [u8], groups: Range<usize>) {
    let row = rows.len() / 8;
    for group in groups {
        for (bit, byte) in transpose_bits(plane.as_chunks().0[group])
            .into_iter()
            .enumerate()
        {
            rows[bit * row + group] = byte;
        }
    }
}

/// Bit `i` of byte `j` becomes bit `j` of byte `i`, by swapping ever larger corners of the square.
fn transpose_bits(bytes: [u8; 8]) -> [u8; 8] {
    let mut square = u64::from_le_bytes(bytes);
    for (distance, corner) in [
        (7, 0x00aa_00aa_00aa_00aa),
        (14, 0x0000_cccc_0000_cccc),
        (28, 0x0000_0000_f0f0_f0f0),
    ] {
        let differing = (square ^ square >> distance) & corner;
        square ^= differing ^ differing << distance;
    }
    square.to_le_bytes()
}
