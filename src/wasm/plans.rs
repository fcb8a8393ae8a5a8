//! Selections and plans.

use super::values::{lengths, pair, to_js};
use super::{Compiled, words};
use crate::index::{Selection, Selector, for_each_run};
use crate::plan::{self, Plan, partition};
use crate::prelude::*;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// See `Entry` in `js/engine/core-types.ts`.
    pub type Entry;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &Entry) -> String;
    #[wasm_bindgen(method, getter)]
    fn dimension(this: &Entry) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn numbers(this: &Entry) -> Vec<f64>;
    #[wasm_bindgen(method, getter)]
    fn rank(this: &Entry) -> usize;
    #[wasm_bindgen(method, getter)]
    fn bits(this: &Entry) -> Uint8Array;
}

fn selector(entry: &Entry) -> Result<Selector> {
    let numbers = entry.numbers();
    let integers = || numbers.iter().map(|&number| number as i64).collect();
    let bound = |at: usize| {
        Some(numbers[at])
            .filter(|number| !number.is_nan())
            .map(|number| number.clamp(-1e16, 1e16) as i64)
    };
    Ok(match entry.kind().as_str() {
        "index" => Selector::Index(numbers[0] as i64),
        "slice" => Selector::Slice {
            start: bound(0),
            stop: bound(1),
            step: bound(2),
        },
        "list" => Selector::List(integers()),
        "points" => Selector::Points {
            rank: entry.rank(),
            coordinates: integers(),
        },
        "mask" => Selector::Mask {
            shape: lengths(&numbers),
            chosen: true_positions(&entry.bits())?,
        },
        _ => Selector::Ellipsis,
    })
}

/// Reads a slab at a time, so that a sparse mask costs wasm memory only for its true elements.
fn true_positions(bits: &Uint8Array) -> Result<Vec<u64>> {
    const SLAB: u32 = 1 << 20;
    let mut chosen = Vec::new();
    for start in (0..bits.length()).step_by(SLAB as usize) {
        let slab = bits
            .subarray(start, start.saturating_add(SLAB).min(bits.length()))
            .to_vec();
        if chosen
            .try_reserve(slab.iter().filter(|&&bit| bit != 0).count())
            .is_err()
        {
            fail!(
                LimitExceeded,
                "there is no memory for a mask with so many true elements; select in parts"
            );
        }
        chosen.extend(
            (u64::from(start)..)
                .zip(slab)
                .filter(|&(_, bit)| bit != 0)
                .map(|(position, _)| position),
        );
    }
    Ok(chosen)
}

#[wasm_bindgen]
pub struct Tasks {
    plan: Plan,
    scalar: bool,
}

impl Compiled {
    fn selection(&self, entries: &Array, shape: &[u64]) -> Result<Selection> {
        let entries: Vec<Entry> = entries.iter().map(JsCast::unchecked_into).collect();
        let selectors = entries.iter().map(selector).collect::<Result<Vec<_>>>()?;
        let names: Vec<String> = entries.iter().filter_map(Entry::dimension).collect();
        match &self.array.metadata.dimension_names {
            _ if names.is_empty() => Selection::new(shape, selectors),
            Some(known) => {
                Selection::by_name(shape, known, names.into_iter().zip(selectors).collect())
            }
            None => fail!(
                InvalidSelection,
                "there is no dimension \"{}\": the array has no dimension names",
                names[0]
            ),
        }
    }
}

#[wasm_bindgen]
impl Compiled {
    /// `shape` is the one that the caller saw when it made the selection.
    pub fn plan(&self, entries: &Array, shape: &[f64]) -> Result<Tasks> {
        let selection = self.selection(entries, &lengths(shape))?;
        Ok(Tasks {
            scalar: selection.scalar,
            plan: Plan::new(&self.array, selection)?,
        })
    }

    /// For each region, the start and end along each axis.
    pub fn partition(&self, most: f64) -> Array {
        let flatten = |region: partition::Region| {
            region
                .iter()
                .flat_map(|range| [range.start, range.end])
                .collect()
        };
        partition::partition(&self.array, most as u64)
            .into_iter()
            .map(|region| to_js(&flatten(region)))
            .collect()
    }

    /// `[key, regions]` pairs.
    pub fn conflicts(&self, regions: &Array) -> Result<Array> {
        let selections = regions
            .iter()
            .map(|entries| self.selection(entries.unchecked_ref(), &self.array.metadata.shape));
        let conflicts =
            partition::conflicts(&self.array, &selections.collect::<Result<Vec<_>>>()?)?;
        Ok(conflicts
            .into_iter()
            .map(|(key, regions)| pair(key, to_js(&regions.into())))
            .collect())
    }
}

#[wasm_bindgen]
impl Tasks {
    /// `[number of tasks, whether the result is a scalar, whether an edge may be covered, shape...]`.
    pub fn summary(&self) -> Vec<f64> {
        let head = [
            self.plan.total(),
            self.scalar.into(),
            self.plan.may_cover_edge().into(),
        ];
        head.into_iter()
            .chain(self.plan.shape())
            .map(|number| number as f64)
            .collect()
    }

    pub fn broadcast(&mut self, shape: &[f64]) -> Result<()> {
        self.plan.broadcast(&lengths(shape))
    }

    pub fn aim(&mut self, aims: &[f64]) {
        self.plan.set_output_offsets(words::to_offsets(aims));
    }

    pub fn skip(&mut self, count: f64) {
        (0..count as u64).for_each(|_| drop(self.plan.next_object()));
    }

    pub fn take(&mut self) -> JsValue {
        self.plan
            .next()
            .map_or(JsValue::UNDEFINED, |task| words::from_task(&task))
    }
}

/// Where a part's packed elements lie in the result: `start, length, count, step` for each run.
#[wasm_bindgen]
pub fn placement(part: &[f64]) -> Vec<f64> {
    let mut runs = Vec::new();
    for_each_run(&words::to_part(part).target, &mut |run| {
        runs.extend([
            run.start as f64,
            run.length as f64,
            run.count as f64,
            run.step as f64,
        ]);
    });
    runs
}

/// Requests for byte ranges, both as starts and ends.
#[wasm_bindgen]
pub fn coalesce(ranges: &[f64]) -> Vec<f64> {
    let ranges = ranges
        .as_chunks()
        .0
        .iter()
        .map(|&[start, end]| start as u64..end as u64);
    plan::coalesce(ranges.collect())
        .iter()
        .flat_map(|range| [range.start as f64, range.end as f64])
        .collect()
}
