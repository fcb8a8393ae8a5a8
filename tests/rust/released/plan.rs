//! The module `plan`, as released in 0.1.0.

use std::fmt::Debug;
use std::ops::Range;

use zarr_wasm::index::{Elements, Grid, Offsets, Selection};
use zarr_wasm::metadata::KeyEncoding;
use zarr_wasm::plan::partition::Region;
use zarr_wasm::plan::rechunk::{Job, Resources, Source, Stage, Target};
use zarr_wasm::plan::resize::Trim;
use zarr_wasm::plan::{Cover, Layout, Part, Plan, Task, partition, rechunk};
use zarr_wasm::{Array, Result, plan};

use super::any;

fn region() {
    let _: Vec<Range<u64>> = any::<partition::Region>();
}

fn resources() {
    all_fields! { Resources {
        workers: u64,
        jobs_per_worker: u64,
        concurrency: u64,
        transfer_bytes: u64,
        peak_bytes: u64,
    }}
    implements!(Resources: Send, Sync, Debug, Clone, Copy, PartialEq);
}

fn stage() {
    public_fields! { Stage {
        target: Target,
        block: Vec<u64>,
        tasks: u64,
        reads: u64,
        writes: u64,
        resources: Resources,
    }}
    implements!(Stage: Send, Sync, Debug, Clone, PartialEq);
}

fn source() {
    all_fields! { Source {
        grain: Vec<u64>,
        phase: Vec<u64>,
        chunk_bytes: u64,
        fetch_bytes: u64,
        codecs: u64,
    }}
    implements!(Source: Send, Sync, Debug, Clone, PartialEq);
}

fn target() {
    all_fields! { Target {
        chunks: Vec<u64>,
        objects: Vec<u64>,
        origin: Vec<u64>,
        element_size: u64,
        codecs: u64,
    }}
    implements!(Target: Send, Sync, Debug, Clone, PartialEq);
}

fn job() {
    all_fields! { Job {
        shape: Vec<u64>,
        element_size: u64,
        converts: bool,
        same_encoding: bool,
        source: Source,
        target: Target,
        workers: u64,
    }}
    implements!(Job: Send, Sync, Debug, Clone, PartialEq);
}

fn trim<'a>() {
    all_fields! { Trim {
        array: &'a Array,
        keep: &'a [u64],
        within: &'a [u64],
    }}
    let _: fn(&Trim<'a>) -> u64 = Trim::candidates;
    let _: fn(&Trim<'a>, u64) -> Option<String> = Trim::candidate;
    let _: fn(&Trim<'a>, &str) -> Result<Option<Task>> = Trim::task;
}

fn cover() {
    all_variants! { Cover {
        Partial,
        InBounds,
        Whole,
    }}
    implements!(Cover: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord);
}

fn part() {
    all_fields! { Part {
        slot: u64,
        shape: Vec<u64>,
        source: Vec<Offsets>,
        target: Vec<Offsets>,
        cover: Cover,
    }}
    implements!(Part: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&Part) -> u64 = Part::count;
    let _: fn(&Part) -> Option<Range<usize>> = Part::contiguous;
    let _: fn(&Part, Elements) -> Option<Vec<Range<usize>>> = Part::byte_ranges;
}

fn plan() {
    implements!(Plan: Send, Sync, Iterator<Item = Task>);
    let _: fn(&Array, Selection) -> Result<Plan> = Plan::new;
    let _: fn(&Plan) -> Vec<u64> = Plan::shape;
    let _: fn(&Plan) -> u64 = Plan::total;
    let _: fn(&Plan) -> bool = Plan::may_cover_edge;
    let _: fn(&mut Plan, Vec<Offsets>) = Plan::aim;
    let _: fn(&mut Plan, &[u64]) -> Result<()> = Plan::broadcast;
    let _: fn(&mut Plan) -> Option<Vec<u64>> = Plan::next_object;
}

fn task() {
    all_fields! { Task {
        key: String,
        shape: Vec<u64>,
        parts: Vec<Part>,
        cover: Cover,
        touches_all: bool,
    }}
    implements!(Task: Send, Sync, Debug, Clone, PartialEq);
}

fn layout() {
    all_fields! { Layout {
        keys: KeyEncoding,
        objects: Grid,
        chunks: Grid,
        shard_order: Vec<usize>,
        order: Vec<usize>,
    }}
    implements!(Layout: Send, Sync, Debug, Clone);
}

fn partition_functions() {
    let _: fn(&Array, u64) -> Vec<Region> = partition::partition;
    let _: fn(&Array, &[Selection]) -> Result<Vec<(String, Vec<usize>)>> = partition::conflicts;
}

fn rechunk_functions() {
    let _: fn(&Job) -> Option<u64> = rechunk::least_budget;
    let _: fn(&[u64], &[u64], &[u64], u64) -> Option<Vec<Range<u64>>> = rechunk::block_bounds;
    let _: fn(&Job, u64) -> Result<Vec<Stage>> = rechunk::plan;
}

fn plan_functions() {
    let _: fn(Vec<Range<u64>>) -> Vec<Range<u64>> = plan::coalesce;
}

#[test]
fn constants_keep_their_values() {
    assert_eq!(const { rechunk::MAX_BLOCK_BYTES }, 2_147_483_631_u64);
}
