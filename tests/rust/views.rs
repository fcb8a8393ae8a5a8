//! Views, against the element-by-element model in `view_model`.

use crate::view_model::{Element, FILLER, Modelled, Pick, flat_index, points_in, random_view};
use std::rc::Rc;
use zarr_wasm::ErrorKind;
use zarr_wasm::index::Offsets;
use zarr_wasm::view::{Choice, Factor, Grain, Op, Piece, Tile, View};

const SEEDS: std::ops::Range<u64> = 0..1000;

fn listed(offsets: &Offsets) -> Vec<u64> {
    match *offsets {
        Offsets::Stride { start, step, count } => (0..count as i64)
            .map(|index| start.wrapping_add_signed(index * step))
            .collect(),
        Offsets::List(ref list) => list.clone(),
    }
}

/// The coordinates of each element of a factor.
fn factor_points(factor: &Factor) -> Vec<Vec<u64>> {
    match factor {
        Factor::Along(_, progression) => (0..progression.count)
            .map(|index| vec![progression.at(index)])
            .collect(),
        Factor::Points(points) => points
            .coordinates
            .chunks(points.axes.len())
            .map(<[u64]>::to_vec)
            .collect(),
    }
}

/// Each element of a piece, as its offset in the result and its coordinates in the array.
fn placements(piece: &Piece) -> Vec<(u64, Vec<u64>)> {
    let mut placed = vec![(piece.origin, Vec::new())];
    let mut combine = |offsets: Vec<u64>, points: Vec<Vec<u64>>| {
        assert_eq!(offsets.len(), points.len());
        for (outer_offset, outer_point) in std::mem::take(&mut placed) {
            for (offset, point) in offsets.iter().zip(&points) {
                placed.push((outer_offset + offset, [&outer_point[..], point].concat()));
            }
        }
    };
    for factor in &piece.factors {
        combine(listed(&factor.aims()), factor_points(factor));
    }
    for repeat in &piece.repeats {
        combine(listed(repeat), vec![Vec::new(); repeat.count() as usize]);
    }
    placed
}

fn pieces(view: &View) -> Vec<(u64, Piece)> {
    let mut pieces = Vec::new();
    view.pieces(&mut |id, piece| pieces.push((id, piece)))
        .unwrap();
    pieces
}

fn check_pieces(modelled: &Modelled, label: &str) {
    let mut result = vec![None; modelled.elements.len()];
    for (array, piece) in pieces(&modelled.view) {
        for (offset, point) in placements(&piece) {
            let element = match array {
                FILLER => Element::FILLER,
                _ => Element { array, point },
            };
            let previous = result[offset as usize].replace(element);
            assert_eq!(previous, None, "{label}: offset {offset} is set twice");
        }
    }
    for (offset, expected) in modelled.elements.iter().enumerate() {
        let found = result[offset].as_ref();
        assert_eq!(found, Some(expected), "{label}: offset {offset}");
    }
}

fn tiles(view: View, max_elements: u64) -> Vec<Tile> {
    Rc::new(view).tiles(max_elements).collect()
}

/// A view of an array that is too large to model.
fn array_view(shape: &[u64], chunks: &[u64]) -> View {
    View {
        shape: shape.to_vec(),
        op: Op::Array {
            id: 0,
            chunks: chunks.to_vec(),
        },
    }
}

fn grain(lengths: &[u64], phase: &[u64]) -> Grain {
    Grain {
        lengths: lengths.to_vec(),
        phase: phase.to_vec(),
    }
}

#[test]
fn pieces_put_every_element_in_its_place_exactly_once() {
    for seed in SEEDS {
        check_pieces(&random_view(seed), &format!("seed {seed}"));
    }
}

#[test]
fn a_piece_of_an_array_has_each_axis_once_and_in_order() {
    for seed in SEEDS {
        for (array, piece) in pieces(&random_view(seed).view) {
            let axes = piece.factors.iter().flat_map(Factor::axes);
            let is_in_order = axes.enumerate().all(|(index, &axis)| axis == index);
            assert!(is_in_order || array == FILLER, "seed {seed}: {piece:?}");
        }
    }
}

#[test]
fn long_rows_stay_evenly_spaced_through_reshapes_and_tilings() {
    let array = || Modelled::array(0, &[6, 420], &[2, 100]);
    let flat = || array().reshaped(&[2520]);
    let cases = [
        ("a step that divides a row", flat().sliced(&[(5, 7, 350)])),
        ("a step of whole rows", flat().sliced(&[(9, 840, 3)])),
        ("backwards", flat().sliced(&[(2500, -2, 1200)])),
        (
            "a step that does not divide a row",
            Modelled::array(0, &[4, 421], &[2, 100])
                .reshaped(&[1684])
                .sliced(&[(1, 3, 560)]),
        ),
        (
            "a box of the new shape",
            (array().reshaped(&[9, 280])).sliced(&[(1, 2, 4), (10, 1, 200)]),
        ),
        ("tiles", array().tiled(0, grain(&[4, 100], &[1, 30]))),
    ];
    for (label, modelled) in cases {
        check_pieces(&modelled, label);
        for (_, piece) in pieces(&modelled.view) {
            let is_even = |factor: &Factor| matches!(factor, Factor::Along(..));
            assert!(piece.factors.iter().all(is_even), "{label}");
        }
    }
}

#[test]
fn an_empty_view_has_no_pieces_and_no_tiles() {
    let view = Modelled::array(0, &[4, 6], &[2, 3])
        .sliced(&[(0, 1, 4), (0, 1, 0)])
        .view;
    assert_eq!(pieces(&view), []);
    assert_eq!(view.grain(), grain(&[1, 1], &[0, 0]));
    assert_eq!(tiles(view, 100), []);
}

#[test]
fn a_view_with_too_many_scattered_elements_to_list_is_refused() {
    // Rows of 3 and a step of 2 make boxes of one or two elements, so each must be listed.
    let flat = View {
        shape: vec![3 << 61],
        op: Op::Reshape(Box::new(array_view(&[1 << 61, 3], &[1, 1]))),
    };
    let view = View {
        shape: vec![3 << 60],
        op: Op::Select(Box::new(flat), vec![Choice::Range { start: 0, step: 2 }]),
    };
    let error = view.pieces(&mut |_, _| {}).unwrap_err();
    assert_eq!(error.kind, ErrorKind::LimitExceeded);
}

#[test]
fn tiles_cover_every_element_once_and_keep_to_their_size() {
    for seed in SEEDS {
        let Modelled { view, elements } = random_view(seed);
        let shape = view.shape.clone();
        let max_elements = [3, 7, 40, 500, u64::MAX][seed as usize % 5];
        let mut visits = vec![0; elements.len()];
        for tile in tiles(view, max_elements) {
            let points = points_in(&tile.bounds);
            let size = points.len() as u64;
            assert!((1..=max_elements).contains(&size), "seed {seed}: {tile:?}");
            for point in points {
                visits[flat_index(&point, &shape)] += 1;
            }
        }
        assert!(visits.iter().all(|&count| count == 1), "seed {seed}");
    }
}

#[test]
fn the_tiles_that_need_a_chunk_come_together_and_say_that_they_share_it() {
    const CHUNKS: [u64; 2] = [4, 5];
    let array = || Modelled::array(0, &[12, 15], &CHUNKS);
    let rows = |list: &[u64]| Pick::points(list.iter().map(|&row| vec![row]).collect());
    for max_elements in [1, 6, 20, 1000] {
        let cases = [
            array(),
            array().transposed(&[1, 0]),
            array().sliced(&[(1, 2, 6), (13, -1, 12)]),
            array().selected(vec![rows(&[9, 0, 5, 1, 8, 2]), Pick::range(0, 1, 15)]),
            array().reshaped(&[180]),
            array().tiled(0, grain(&CHUNKS, &[0, 0])),
        ];
        for (case, Modelled { view, elements }) in cases.into_iter().enumerate() {
            let label = format!("case {case}, at most {max_elements}");
            let shape = view.shape.clone();
            let tiles = tiles(view, max_elements);
            let mut last_readers = std::collections::HashMap::new();
            for (index, tile) in tiles.iter().enumerate() {
                for point in points_in(&tile.bounds) {
                    let stored = &elements[flat_index(&point, &shape)].point;
                    let chunk = [stored[0] / CHUNKS[0], stored[1] / CHUNKS[1]];
                    let last = last_readers.insert(chunk, index).unwrap_or(index);
                    if last != index {
                        assert_eq!(last + 1, index, "{label}");
                        assert!(tile.shares_chunk && tiles[last].shares_chunk, "{label}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_tiles_of_a_vast_view_are_made_lazily() {
    let view = array_view(&[1 << 40, 1 << 20], &[10, 100]);
    let first: Vec<_> = Rc::new(view)
        .tiles(1000)
        .take(2)
        .map(|tile| tile.bounds)
        .collect();
    assert_eq!(first, [[0..10, 0..100], [0..10, 100..200]]);
}

#[test]
fn the_grain_follows_the_chunks_through_each_operation() {
    let array = || Modelled::array(0, &[40, 30], &[8, 6]);
    let grain_of = |modelled: Modelled| modelled.view.grain();
    assert_eq!(grain_of(array()), grain(&[8, 6], &[0, 0]));
    assert_eq!(
        grain_of(array().transposed(&[1, 0])),
        grain(&[6, 8], &[0, 0])
    );
    // Row 3 is three into its chunk. Every second column from 2 on is 2, 4 | 6, 8, 10 | 12...
    assert_eq!(
        grain_of(array().sliced(&[(3, 1, 30), (2, 2, 14)])),
        grain(&[8, 3], &[3, 1])
    );
    // The eight rows of a row of chunks are interleaved, so they only part as a whole.
    assert_eq!(grain_of(array().reshaped(&[1200])), grain(&[240], &[0]));
    assert_eq!(
        grain_of(array().tiled(0, grain(&[8, 6], &[0, 0]))),
        grain(&[48], &[0])
    );
    assert_eq!(
        grain_of(Modelled::concatenated(vec![array(), array()], 1)),
        grain(&[8, 6], &[0, 0])
    );
}

#[test]
fn a_grain_fits_in_its_view_and_starts_within_its_first_cell() {
    for seed in SEEDS {
        let view = random_view(seed).view;
        let Grain { lengths, phase } = view.grain();
        assert_eq!([lengths.len(), phase.len()], [view.shape.len(); 2]);
        for (axis, &length) in view.shape.iter().enumerate() {
            assert!((1..=length).contains(&lengths[axis]), "seed {seed}");
            assert!(phase[axis] < lengths[axis], "seed {seed}");
        }
    }
}

#[test]
fn the_reach_of_a_box_holds_every_element_of_it() {
    for seed in SEEDS {
        let modelled = random_view(seed);
        let mut next = crate::random(seed);
        let random_range = |&length: &u64| {
            let start = next(length + 1);
            start..start + next(length - start + 1)
        };
        let bounds: Vec<_> = modelled.view.shape.iter().map(random_range).collect();
        let mut reached = Vec::new();
        let visit = &mut |id, ranges: &[std::ops::Range<u64>]| reached.push((id, ranges.to_vec()));
        modelled.view.reach(&bounds, visit);

        for point in points_in(&bounds) {
            let element = modelled.element(&point);
            let is_reached = reached.iter().any(|(id, ranges)| {
                let mut axes = ranges.iter().zip(&element.point);
                *id == element.array && axes.all(|(range, index)| range.contains(index))
            });
            assert!(is_reached, "seed {seed}: {element:?} is not in {reached:?}");
        }
    }
}
