//! Reading, writing and trimming one chunk.

use crate::array;
use zarr_wasm::dtype::ElementLayout;
use zarr_wasm::index::{Elements, Offsets, Selection, Selector};
use zarr_wasm::json::Value;
use zarr_wasm::plan::{ChunkProjection, Plan};
use zarr_wasm::{Array, Buffer, Outcome, Workspace};

/// One compressed chunk of six bytes, whose fill value is 9.
fn one_chunk() -> Array {
    array(r#"{"shape": [6], "chunks": [6], "dtype": "u1", "fillValue": 9, "compressor": "gzip"}"#)
}

fn projection(array: &Array, positions: &[i64]) -> ChunkProjection {
    let selection = Selection::new(&[6], vec![Selector::List(positions.to_vec())]).unwrap();
    let mut task = Plan::new(array, selection).unwrap().next().unwrap();
    task.parts.remove(0)
}

/// The chunk's stored bytes after a write, or `None` if it is to be removed.
fn written(existing: Option<&[u8]>, positions: &[i64], values: &[u8]) -> Option<Vec<u8>> {
    let array = one_chunk();
    let layout = ElementLayout::new(&array.metadata.dtype, &Value::Null, false).unwrap();
    let projection = projection(&array, positions);
    let keep_empty = false;
    let mut workspace = Workspace::default();
    let outcome = workspace.write(&array, &projection, (&layout, values), existing, keep_empty);
    match outcome.unwrap() {
        Outcome::Store(bytes) => Some(bytes.to_vec()),
        Outcome::Remove => None,
        Outcome::Keep => panic!("a write never keeps the old chunk"),
    }
}

fn read_all(encoded: &[u8]) -> Vec<u8> {
    let array = one_chunk();
    let whole = projection(&array, &[0, 1, 2, 3, 4, 5]);
    let mut workspace = Workspace::default();
    workspace.read(&array, &whole, encoded).unwrap().to_vec()
}

#[test]
fn a_write_starts_from_the_old_chunk_or_else_from_the_fill_value() {
    let first = written(None, &[4, 1], &[40, 10]).unwrap();
    assert_eq!(read_all(&first), [9, 10, 9, 9, 40, 9]);
    let second = written(Some(&first), &[0, 4], &[1, 2]).unwrap();
    assert_eq!(read_all(&second), [1, 10, 9, 9, 2, 9]);
}

#[test]
fn a_write_that_leaves_only_the_fill_value_removes_the_chunk() {
    let stored = written(None, &[2], &[7]).unwrap();
    assert_eq!(written(Some(&stored), &[2], &[9]), None);
}

#[test]
fn a_trim_keeps_rewrites_or_removes_a_chunk_by_what_is_left_of_it() {
    let array = one_chunk();
    let stored = written(None, &[1, 4], &[10, 40]).unwrap();
    let mut workspace = Workspace::default();
    let mut check = |kept: &[i64], check_outcome: &dyn Fn(Outcome)| {
        let keep_empty = false;
        let outcome = workspace.trim(&array, &projection(&array, kept), &stored, keep_empty);
        check_outcome(outcome.unwrap());
    };
    check(&[1, 4], &|outcome| assert_eq!(outcome, Outcome::Keep));
    check(&[0], &|outcome| assert_eq!(outcome, Outcome::Remove));
    check(&[0, 1], &|outcome| match outcome {
        Outcome::Store(bytes) => assert_eq!(read_all(bytes), [9, 10, 9, 9, 9, 9]),
        other => panic!("{other:?}"),
    });
}

#[test]
fn variable_length_elements_take_their_contents_with_them() {
    let strings = Elements {
        size: 8,
        variable: true,
    };
    let mut chunk = Buffer::default();
    strings.fill(b"-", 4, &mut chunk).unwrap();
    let values = [
        &Elements::handle(16, 2)[..],
        &Elements::handle(18, 3),
        b"hiyou",
    ]
    .concat();
    let odd_positions = [Offsets::List(vec![3, 1])];
    strings
        .scatter(&values, &odd_positions, &mut chunk)
        .unwrap();

    let mut packed = Buffer::default();
    let last_three = Offsets::of_box(&[1], &[3], &[1]);
    strings.gather(&chunk, &last_three, &mut packed).unwrap();
    let contents = [0, 1, 2].map(|index| Elements::content(&packed, index));
    assert_eq!(contents, [&b"you"[..], b"-", b"hi"]);
}
