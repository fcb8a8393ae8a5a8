//! Planning copies, and the metadata of their targets.

use super::Compiled;
use super::values::{argument, lengths, strings, to_js};
use super::writing::{from_node, to_node};
use crate::json::{self, Value};
use crate::metadata::{Kind, derive};
use crate::plan::rechunk::{self, Job, Source, Stage, Target};
use crate::prelude::*;
use js_sys::Array;
use wasm_bindgen::prelude::*;

/// With `twin`, the source's own document is kept.
#[wasm_bindgen(js_name = deriveNode)]
pub fn derive_node(
    source: &Array,
    options: &str,
    fill: Option<Vec<u8>>,
    custom: &str,
    twin: bool,
) -> Result<Array> {
    let (source, options) = (to_node(source)?, argument(options)?);
    Ok(from_node(&match source.kind {
        Kind::Group => derive::group(&source, &options)?,
        Kind::Array if twin => derive::twin(&source, &options).map_err(Error::of_argument)?,
        Kind::Array => derive::array(
            &source,
            &options,
            fill.as_deref(),
            strings(&argument(custom)?),
        )?,
    }))
}

#[wasm_bindgen(js_name = sameEncoding)]
pub fn same_encoding(a: &Array, b: &Array) -> Result<bool> {
    Ok(derive::same_encoding(
        &to_node(a)?.array()?,
        &to_node(b)?.array()?,
    ))
}

#[wasm_bindgen]
impl Compiled {
    /// How many codecs change a chunk's bytes.
    #[wasm_bindgen(js_name = codecCount)]
    pub fn codec_count(&self) -> usize {
        self.array.codec_count()
    }

    /// The key of the stored object that holds an element.
    #[wasm_bindgen(js_name = keyAt)]
    pub fn key_at(&self, point: &[f64]) -> String {
        let along = self.array.layout.objects.axes.iter().zip(lengths(point));
        self.array.layout.keys.key(
            &along
                .map(|(edges, at)| edges.locate(at).index)
                .collect::<Vec<_>>(),
        )
    }
}

fn to_job(job: &Value) -> Result<Job> {
    let (source, target) = (&job["source"], &job["target"]);
    let list = |of: &Value, key| json::lengths(&of[key], key);
    let number = |of: &Value, key| json::float(&of[key]).unwrap_or(0.0) as u64;
    Ok(Job {
        shape: list(job, "shape")?,
        element_size: number(job, "elementSize"),
        converts: job["converts"] == true,
        same_encoding: job["sameEncoding"] == true,
        workers: number(job, "workers"),
        source: Source {
            grain: list(source, "grain")?,
            phase: list(source, "phase")?,
            chunk_bytes: number(source, "chunkBytes"),
            fetch_bytes: number(source, "fetchBytes"),
            codecs: number(source, "codecs"),
        },
        target: Target {
            chunks: list(target, "chunks")?,
            objects: list(target, "objects")?,
            origin: list(target, "origin")?,
            element_size: number(target, "elementSize"),
            codecs: number(target, "codecs"),
        },
    })
}

fn from_stage(stage: &Stage) -> Value {
    let count = |count: u64| Value::from(count.min(json::MAX_LENGTH));
    json::object([
        ("chunks", json::from_lengths(&stage.target.objects)),
        ("block", json::from_lengths(&stage.block)),
        ("tasks", count(stage.tasks)),
        ("reads", count(stage.reads)),
        ("writes", count(stage.writes)),
        ("workers", count(stage.resources.workers)),
        ("jobsPerWorker", count(stage.resources.jobs_per_worker)),
        ("concurrency", count(stage.resources.concurrency)),
        ("transferBytes", count(stage.resources.transfer_bytes)),
        ("peakBytes", count(stage.resources.peak_bytes)),
    ])
}

/// `job` is the JSON of a [`Job`]; see `js/copy/plan.ts`. Gives the stages.
#[wasm_bindgen(js_name = planCopy)]
pub fn plan_copy(job: &str, budget: f64) -> Result<JsValue> {
    Ok(to_js(
        &rechunk::plan(&to_job(&argument(job)?)?, budget as u64)?
            .iter()
            .map(from_stage)
            .collect(),
    ))
}

#[wasm_bindgen(js_name = leastBudget)]
pub fn least_budget(job: &str) -> Result<Option<f64>> {
    Ok(rechunk::least_budget(&to_job(&argument(job)?)?).map(|bytes| bytes as f64))
}

/// The start and end along each axis of a task's block.
#[wasm_bindgen(js_name = blockBounds)]
pub fn block_bounds(shape: &[f64], origin: &[f64], block: &[f64], task: f64) -> Option<Vec<f64>> {
    let bounds = rechunk::block_bounds(
        &lengths(shape),
        &lengths(origin),
        &lengths(block),
        task as u64,
    )?;
    Some(
        bounds
            .iter()
            .flat_map(|range| [range.start as f64, range.end as f64])
            .collect(),
    )
}
