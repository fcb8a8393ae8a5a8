//! Plans a copy within a memory budget; see [`crate::plan::rechunk`].

use super::array::ArrayFootprint;
use super::boundary::{exact_count, from_js, to_js, to_lengths};
use super::packed;
use crate::plan::rechunk::{self, Job, Source, Stage, Target};
use crate::prelude::*;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// One of the arrays that a copy reads.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CopiedArray {
    footprint: ArrayFootprint,
    codec_count: u64,
    /// Whether its store can give a shard's chunks without the rest of the shard.
    has_ranges: bool,
}

/// A copy into one array, as the planner needs to know it.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CopyDescription {
    shape: Vec<u64>,
    /// How many bytes the budget reserves for one of the source's elements.
    element_size: u64,
    /// Whether the elements change their type, so that a block may be held in both types at once.
    casts_blocks: bool,
    /// Whether stored objects can be copied as they are.
    same_encoding: bool,
    most_workers: u64,
    sources: Vec<CopiedArray>,
    /// The source's grain; see `ViewGrain`.
    grain: Vec<u64>,
    phase: Vec<u64>,
    /// The shape of the target's chunks.
    target_chunks: Vec<u64>,
    /// The shape of the target's stored objects, which are shards or else chunks.
    target_objects: Vec<u64>,
    /// Where the copy starts in the target.
    target_origin: Vec<u64>,
    target_element_size: u64,
    target_codec_count: u64,
}

impl From<CopyDescription> for Job {
    fn from(copy: CopyDescription) -> Self {
        let mut source = Source {
            grain: copy.grain,
            phase: copy.phase,
            chunk_bytes: 0,
            fetch_bytes: 0,
            codecs: 0,
        };
        for CopiedArray {
            footprint,
            codec_count,
            has_ranges,
        } in copy.sources
        {
            // Elements that are converted as they are read may grow.
            let growth = (copy.target_element_size as f64 / footprint.element).max(1.0);
            let fetched = if has_ranges {
                footprint.chunk
            } else {
                footprint.object
            };
            source.chunk_bytes = source.chunk_bytes.max((footprint.chunk * growth) as u64);
            source.fetch_bytes = source.fetch_bytes.max((fetched + footprint.index) as u64);
            source.codecs = source.codecs.max(codec_count);
        }
        Job {
            shape: copy.shape,
            element_size: copy.element_size,
            converts: copy.casts_blocks,
            same_encoding: copy.same_encoding,
            workers: copy.most_workers,
            source,
            target: Target {
                chunks: copy.target_chunks,
                objects: copy.target_objects,
                origin: copy.target_origin,
                element_size: copy.target_element_size,
                codecs: copy.target_codec_count,
            },
        }
    }
}

/// The package's `Stage`, which documents each field.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlannedStage {
    chunks: Vec<u64>,
    block: Vec<u64>,
    tasks: u64,
    reads: u64,
    writes: u64,
    workers: u64,
    jobs_per_worker: u64,
    concurrency: u64,
    transfer_bytes: u64,
    peak_bytes: u64,
}

impl From<Stage> for PlannedStage {
    fn from(stage: Stage) -> Self {
        let resources = stage.resources;
        Self {
            chunks: stage.target.objects,
            block: stage.block,
            tasks: exact_count(stage.tasks),
            reads: exact_count(stage.reads),
            writes: exact_count(stage.writes),
            workers: exact_count(resources.workers),
            jobs_per_worker: exact_count(resources.jobs_per_worker),
            concurrency: exact_count(resources.concurrency),
            transfer_bytes: exact_count(resources.transfer_bytes),
            peak_bytes: exact_count(resources.peak_bytes),
        }
    }
}

/// The cheapest stages that keep within `budget` bytes.
#[wasm_bindgen(js_name = planCopy)]
pub fn plan_copy(copy: Ts<CopyDescription>, budget: f64) -> Result<Vec<Ts<PlannedStage>>> {
    let stages = rechunk::plan(&from_js(&copy).into(), budget as u64)?;
    Ok(stages
        .into_iter()
        .map(|stage| to_js(&stage.into()))
        .collect())
}

/// The smallest budget that the copy fits, if there is one.
#[wasm_bindgen(js_name = leastBudget)]
pub fn least_budget(copy: Ts<CopyDescription>) -> Option<f64> {
    rechunk::least_budget(&from_js(&copy).into()).map(|bytes| bytes as f64)
}

/// The packed ranges of a stage's block with this number, or undefined if there is no such block.
#[wasm_bindgen(js_name = blockRanges)]
pub fn block_ranges(shape: &[f64], origin: &[f64], block: &[f64], number: f64) -> Option<Vec<f64>> {
    let shape = to_lengths(shape);
    let ranges = rechunk::block_bounds(
        &shape,
        &to_lengths(origin),
        &to_lengths(block),
        number as u64,
    )?;
    Some(packed::pack_ranges(&mut ranges.into_iter()))
}
