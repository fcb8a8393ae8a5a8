//! Runs, plans, trims and byte ranges.

use crate::{array, random};
use zarr_wasm::index::{Offsets, Selection, Selector, for_each_run};
use zarr_wasm::plan::{Cover, Plan, coalesce, resize::Trim};

#[test]
fn runs_visit_the_same_offsets_as_nested_loops() {
    const STEPS: [i64; 7] = [1, 1, 2, 3, 6, 0, -1];
    for seed in 0..2000 {
        let mut next = random(seed);
        let mut axes = Vec::new();
        let mut expected = vec![0];
        for _ in 0..next(5) {
            let count = next(4);
            let step = STEPS[next(STEPS.len() as u64) as usize];
            let start = 3 + next(3);
            let offsets: Vec<u64> = (0..count)
                .map(|index| start.wrapping_add_signed(step * index as i64))
                .collect();
            expected = expected
                .iter()
                .flat_map(|sum| offsets.iter().map(move |offset| sum + offset))
                .collect();
            if next(3) == 0 {
                axes.push(Offsets::List(offsets));
            } else {
                axes.push(Offsets::Stride { start, step, count });
            }
        }
        let mut visited = Vec::new();
        for_each_run(&axes, &mut |run| {
            for index in 0..run.count as i64 {
                let start = run.start.wrapping_add_signed(index * run.step);
                visited.extend(start..start + run.length);
            }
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
    let selection = Selection::new(&array.metadata.shape, vec![Selector::ALL, backwards]).unwrap();
    let plan = Plan::new(&array, selection).unwrap();
    assert_eq!(plan.total(), 100_000_000 * 5_000_001);
    let first_tasks: Vec<_> = plan.take(2).map(|task| (task.key, task.cover)).collect();
    assert_eq!(
        first_tasks,
        [
            ("c/0/5000000".into(), Cover::InBounds),
            ("c/0/4999999".into(), Cover::Whole)
        ]
    );
}

#[test]
fn a_plan_in_portions_has_the_tasks_of_a_whole_one() {
    let array = array(r#"{"shape": [17, 13], "chunks": [2, 1], "shards": [8, 6], "dtype": "u1"}"#);
    for seed in 0..500 {
        let mut next = random(seed);
        let mut random_selector = |length: u64| match next(3) {
            0 => Selector::ALL,
            _ => Selector::Slice {
                start: Some(next(length) as i64),
                stop: None,
                step: Some([1, 1, 2, 3, -1, -5][next(6) as usize]),
            },
        };
        let selectors = vec![random_selector(17), random_selector(13)];
        let new_plan = || {
            let selection = Selection::new(&array.metadata.shape, selectors.clone()).unwrap();
            Plan::new(&array, selection).unwrap()
        };

        let mut plan = new_plan();
        let mut tasks = Vec::new();
        while let Some((mut task, mut cursor)) = plan.next_bounded(3) {
            while let Some(start) = cursor {
                cursor = plan.next_projections(start, 5, &mut |part| task.parts.push(part));
            }
            tasks.push(task);
        }
        assert_eq!(tasks, new_plan().collect::<Vec<_>>(), "seed {seed}");
    }
}

#[test]
fn an_empty_slice_at_the_start_has_no_tasks_and_covers_no_edge() {
    let array = array(r#"{"shape": [5], "chunks": [2], "dtype": "u1"}"#);
    let empty = Selector::Slice {
        start: Some(0),
        stop: Some(0),
        step: None,
    };
    let plan = Plan::new(&array, Selection::new(&[5], vec![empty]).unwrap()).unwrap();
    assert!(!plan.may_cover_edge());
    assert_eq!(plan.count(), 0);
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

    let kept_elements = |key| {
        let task = trim.task(key).unwrap()?;
        Some(task.parts.iter().map(|part| part.count()).sum::<u64>())
    };
    assert_eq!(kept_elements("0.0"), None);
    assert_eq!(kept_elements("0.1"), Some(2));
    assert_eq!(kept_elements("0.2"), Some(0));
    assert_eq!(kept_elements(".zattrs"), None);
    assert_eq!(kept_elements("00.2"), None);
}

#[test]
fn neighbouring_ranges_are_merged_into_few_requests() {
    assert_eq!(
        coalesce(vec![1_000_000..1_000_010, 20..30, 0..25]),
        [0..30, 1_000_000..1_000_010]
    );
    let scattered: Vec<_> = (0..500u64)
        .map(|index| index * index * 1000)
        .map(|start| start..start + 10)
        .collect();
    let requests = coalesce(scattered.clone());
    assert!(requests.len() <= 16);
    for range in scattered {
        let is_requested = requests
            .iter()
            .any(|request| request.start <= range.start && range.end <= request.end);
        assert!(is_requested, "{range:?}");
    }
}
