//! The inner loops of a sum that passes over NaN. A cell is a sum and a count.

/// The kernels that take one value at a time. The tests check that the SIMD kernels agree with
/// them.
pub mod scalar {
    /// Adds each value that is not NaN to a cell of its own.
    pub fn add_each(cells: &mut [[f64; 2]], values: &[f64]) {
        for ([sum, count], value) in cells.iter_mut().zip(values) {
            if !value.is_nan() {
                *sum += value;
                *count += 1.0;
            }
        }
    }

    /// Adds the `n`th pair of values to the `n`th cell.
    pub fn add_pairs(cells: &mut [[f64; 2]], pairs: &[[f64; 2]]) {
        for (cell, pair) in cells.iter_mut().zip(pairs) {
            let [sum, count] = add_rest([0.0; 2], pair);
            *cell = [cell[0] + sum, cell[1] + count];
        }
    }

    /// The sum and the count of the values that are not NaN. It keeps four partial sums, as the
    /// SIMD kernel does, so that the two round alike.
    pub fn total(values: &[f64]) -> [f64; 2] {
        let (quads, rest) = values.as_chunks::<4>();
        let mut cells = [[0.0; 2]; 4];
        for quad in quads {
            add_each(&mut cells, quad);
        }
        let add_up =
            |word: usize| (cells[0][word] + cells[2][word]) + (cells[1][word] + cells[3][word]);
        add_rest([add_up(0), add_up(1)], rest)
    }

    /// Adds the values to one cell, in order.
    #[inline(always)]
    pub(super) fn add_rest(cell: [f64; 2], values: &[f64]) -> [f64; 2] {
        let mut cells = [cell];
        for value in values {
            add_each(&mut cells, &[*value]);
        }
        cells[0]
    }
}

/// The kernels that take two values at a time, with SIMD.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub mod simd {
    use super::scalar;
    use core::arch::wasm32::{
        f64x2, f64x2_add, f64x2_eq, f64x2_extract_lane, f64x2_splat, i64x2_shuffle, v128, v128_and,
    };

    fn words_of(pair: v128) -> [f64; 2] {
        [f64x2_extract_lane::<0>(pair), f64x2_extract_lane::<1>(pair)]
    }

    /// What two values add to a sum and to a count, which for NaN is nothing.
    fn terms_of(first: f64, second: f64) -> (v128, v128) {
        let values = f64x2(first, second);
        let is_number = f64x2_eq(values, values);
        (
            v128_and(values, is_number),
            v128_and(f64x2_splat(1.0), is_number),
        )
    }

    /// As [`scalar::add_each`].
    pub fn add_each(cells: &mut [[f64; 2]], values: &[f64]) {
        let (cell_pairs, last_cell) = cells.as_chunks_mut();
        let (value_pairs, last_value) = values.as_chunks();
        for ([first, second], &[a, b]) in cell_pairs.iter_mut().zip(value_pairs) {
            let (sums, counts) = terms_of(a, b);
            let add = |cell: [f64; 2], terms| words_of(f64x2_add(f64x2(cell[0], cell[1]), terms));
            *first = add(*first, i64x2_shuffle::<0, 2>(sums, counts));
            *second = add(*second, i64x2_shuffle::<1, 3>(sums, counts));
        }
        scalar::add_each(last_cell, last_value);
    }

    /// As [`scalar::add_pairs`].
    pub fn add_pairs(cells: &mut [[f64; 2]], pairs: &[[f64; 2]]) {
        let add_pair = |cell: &mut [f64; 2], [a, b]: [f64; 2]| {
            let (sums, counts) = terms_of(a, b);
            let first = i64x2_shuffle::<0, 2>(sums, counts);
            let second = i64x2_shuffle::<1, 3>(sums, counts);
            *cell = words_of(f64x2_add(f64x2(cell[0], cell[1]), f64x2_add(first, second)));
        };
        // In wasm an iteration costs as much as adding one pair, so each handles four pairs.
        let (cell_groups, other_cells) = cells.as_chunks_mut::<4>();
        let (pair_groups, other_pairs) = pairs.as_chunks::<4>();
        for (group, own_pairs) in cell_groups.iter_mut().zip(pair_groups) {
            for index in 0..4 {
                add_pair(&mut group[index], own_pairs[index]);
            }
        }
        scalar::add_pairs(other_cells, other_pairs);
    }

    /// As [`scalar::total`].
    #[inline(always)]
    pub fn total(values: &[f64]) -> [f64; 2] {
        let (quads, rest) = values.as_chunks();
        let mut sums = [f64x2_splat(0.0); 2];
        let mut counts = [f64x2_splat(0.0); 2];
        for &[a, b, c, d] in quads {
            for (half, (sum, count)) in [terms_of(a, b), terms_of(c, d)].into_iter().enumerate() {
                sums[half] = f64x2_add(sums[half], sum);
                counts[half] = f64x2_add(counts[half], count);
            }
        }
        let add_up = |[low, high]: [v128; 2]| {
            let [even, odd] = words_of(f64x2_add(low, high));
            even + odd
        };
        scalar::add_rest([add_up(sums), add_up(counts)], rest)
    }
}
