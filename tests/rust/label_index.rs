//! Looking labels up in a coordinate. The figures are from pandas 3.1.2.

use crate::random;
use zarr_wasm::cf::Index;
use zarr_wasm::{ErrorKind, Result};

#[test]
fn labels_are_found_where_a_scan_finds_them() {
    for seed in 0..300 {
        let mut next = random(seed);
        let choices = [-2.5, -0.0, 0.0, 1.0, 3.0, f64::INFINITY, f64::NAN];
        let count = next(60);
        let mut label = || choices[next(choices.len() as u64) as usize];
        let values: Vec<f64> = (0..count).map(|_| label()).collect();
        let low = label();
        let high = label();
        if low.is_nan() || high.is_nan() {
            continue;
        }
        let expected: Vec<u32> = (0..count as u32)
            .filter(|&position| (low..=high).contains(&values[position as usize]))
            .collect();
        let found = Index::new(&values).within([low, high]);
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn the_nearest_label_is_the_one_that_pandas_gives() {
    let labels = [-5.0, 14.0, 15.0, 16.0, 20.0, 25.0, 99.0];
    let nearest = |values: &[f64]| labels.map(|label| Index::new(values).neighbours(label)[0]);
    assert_eq!(nearest(&[10.0, 20.0, 30.0]), [0, 0, 1, 1, 1, 2, 2]);
    assert_eq!(nearest(&[30.0, 20.0, 10.0]), [2, 2, 1, 1, 1, 0, 0]);
}

#[test]
fn the_neighbours_of_a_label_are_the_values_on_either_side() {
    let index = Index::new(&[30.0, f64::NAN, 10.0, 20.0]);
    assert_eq!(index.neighbours(12.0), [2, 3]);
    assert_eq!(index.neighbours(28.0), [0, 3]);
    assert_eq!(index.neighbours(5.0), [2]);
    assert!(Index::new(&[]).neighbours(5.0).is_empty());
}

fn label_range(values: &[f64], start: Option<u8>, stop: Option<u8>) -> Result<Vec<u32>> {
    let exactly = |label: u8| [f64::from(label); 2];
    let length = values.len() as u32;
    let range = Index::new(values).range(start.map(exactly), stop.map(exactly), length)?;
    Ok(range.collect())
}

#[test]
fn a_range_of_labels_holds_the_positions_that_pandas_gives() {
    let ascending = &[10.0, 20.0, 20.0, 30.0][..];
    let descending = &[30.0, 20.0, 20.0, 10.0][..];
    let unsorted = &[20.0, 10.0, 10.0, 40.0, 30.0, 20.0][..];
    for (values, start, stop, expected) in [
        (ascending, Some(15), Some(25), 1..3),
        (ascending, Some(20), Some(30), 1..4),
        (ascending, None, Some(20), 0..3),
        (ascending, Some(25), None, 3..4),
        (ascending, Some(30), Some(10), 0..0),
        (ascending, Some(40), Some(50), 0..0),
        (descending, Some(25), Some(15), 1..3),
        (descending, Some(20), Some(10), 1..4),
        (descending, None, Some(20), 0..3),
        (descending, Some(15), None, 3..4),
        (descending, Some(10), Some(30), 0..0),
        (unsorted, Some(10), Some(30), 1..5),
        (unsorted, None, Some(10), 0..3),
        (unsorted, Some(40), None, 3..6),
        (unsorted, Some(30), Some(10), 0..0),
    ] {
        let found = label_range(values, start, stop);
        assert_eq!(found, Ok(expected.collect()), "{start:?} to {stop:?}");
    }
}

#[test]
fn a_range_of_an_unsorted_coordinate_needs_ends_that_are_in_one_place() {
    let unsorted = [20.0, 10.0, 10.0, 40.0, 30.0, 20.0];
    for absent_or_scattered in [15, 20] {
        let error = label_range(&unsorted, Some(absent_or_scattered), Some(30)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidSelection);
    }
}
