use crate::{array, random};
use zarr_wasm::index::{Offsets, Selection, Selector, for_each_run};
use zarr_wasm::plan::{Cover, Plan, coalesce, resize::Trim};

#[test]
fn runs_visit_the_same_offsets_as_nested_loops() {
    for seed in 0..2000 {
        let mut next = random(seed);
        let (mut axes, mut expected) = (Vec::new(), vec![0]);
        for _ in 0..next(5) {
            let (count, step, start) = (
                next(4),
                [1, 1, 2, 3, 6, 0, -1][next(7) as usize],
                3 + next(3),
            );
            let offsets: Vec<u64> = (0..count)
                .map(|index| start.wrapping_add_signed(step * index as i64))
                .collect();
            expected = expected
                .iter()
                .flat_map(|sum| offsets.iter().map(move |offset| sum + offset))
                .collect();
            axes.push(if next(3) == 0 {
                Offsets::List(offsets)
            } else {
                Offsets::Stride { start, step, count }
            });
        }
        let mut visited = Vec::new();
        for_each_run(&axes, &mut |run| {
            let starts =
                (0..run.count as i64).map(|index| run.start.wrapping_add_signed(index * run.step));
            visited.extend(starts.flat_map(|start| start..start + run.length));
        });
        assert_eq!(visited, expected, "{axes:?}");
    }
}

#[test]
fn a_plan_over_a_vast_array_is_lazy() {
    let array = array(r#"{"shape": [100000000, 10000001], "chunks": [1, 2], "dtype": "u1"}"#);
    let backwards = Selector::Slice {
        start: None,
        stop: None,
        step: Some(-1),
    };
    let plan = Plan::new(
        &array,
        Selection::new(&array.metadata.shape, vec![Selector::ALL, backwards]).unwrap(),
    )
    .unwrap();
    assert_eq!(plan.total(), 100_000_000 * 5_000_001);
    let first: Vec<_> = plan.take(2).map(|task| (task.key, task.cover)).collect();
    assert_eq!(
        first,
        [
            ("c/0/5000000".into(), Cover::InBounds),
            ("c/0/4999999".into(), Cover::Whole)
        ]
    );
}

#[test]
fn a_trim_names_each_key_beyond_the_edge_once() {
    let array = array(r#"{"shape": [6, 6], "chunks": [2, 2], "dtype": "u1", "zarrFormat": 2}"#);
    let trim = Trim {
        array: &array,
        keep: &[4, 3],
        within: &[6, 6],
    };
    let keys: Vec<_> = (0..trim.candidates())
        .filter_map(|index| trim.candidate(index))
        .collect();
    assert_eq!(keys, ["2.0", "2.1", "2.2", "0.1", "0.2", "1.1", "1.2"]);
    let kept = |key| {
        trim.task(key)
            .unwrap()
            .map(|task| task.parts.iter().map(|part| part.count()).sum::<u64>())
    };
    assert_eq!(
        [
            kept("0.0"),
            kept("0.1"),
            kept("0.2"),
            kept(".zattrs"),
            kept("00.2")
        ],
        [None, Some(2), Some(0), None, None]
    );
}

#[test]
fn neighbouring_ranges_are_merged_into_few_requests() {
    assert_eq!(
        coalesce(vec![1_000_000..1_000_010, 20..30, 0..25]),
        [0..30, 1_000_000..1_000_010]
    );
    let scattered: Vec<_> = (0..500u64)
        .map(|index| index * index * 1000..index * index * 1000 + 10)
        .collect();
    let requests = coalesce(scattered.clone());
    assert!(requests.len() <= 16);
    assert!(scattered.iter().all(|range| {
        requests
            .iter()
            .any(|request| request.start <= range.start && range.end <= request.end)
    }));
}
