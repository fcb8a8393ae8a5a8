// `copyJob` and `pyramidJob`, driven by hand as a queue would drive them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  count,
  counting,
  filesIn,
  refuses,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const SIDE = 600;
/** From rows to columns, in so little memory that it takes an intermediate array. */
const TURN = { chunks: { y: SIDE, x: 4 }, maxMem: "1.2MB", taskSize: "2MB" };

/** A group with a large array, a coordinate, a scalar, an empty array, a subgroup and a file. */
async function sourceGroup() {
  const folder = join(tempFolder(), "in.zarr");
  const group = await zarr.createGroup(folder, { attrs: { title: "rows" } });
  const dimensionNames = ["y", "x"];
  await counting({ path: "a", shape: [SIDE, SIDE], chunks: [4, SIDE], dimensionNames }, folder);
  await counting({ path: "x", shape: [SIDE], dimensionNames: ["x"] }, folder);
  await counting({ path: "scalar", shape: [] }, folder);
  await group.createArray("empty", { shape: [0, 3], dtype: "int8" });
  await group.createGroup("sub");
  await counting({ path: "sub/b", shape: [8, 8], chunks: [2, 2] }, folder);
  writeFileSync(join(folder, "sub", "notes.txt"), "kept");
  return folder;
}

function tasksOf({ steps }) {
  return steps.flatMap(({ tasks }, step) =>
    // Backwards, since their order must not matter.
    Array.from({ length: tasks }, (_, index) => [step, tasks - 1 - index]),
  );
}

/** Runs each task in a job of its own, which knows only the plan's JSON. */
async function runTasks(openJob, plan, tasks = tasksOf(plan)) {
  for (const [step, task] of tasks) {
    const job = await openJob({ plan: JSON.parse(JSON.stringify(plan)) });
    await job.runTask(step, task);
  }
}

async function runJob(openJob) {
  const job = await openJob({});
  await job.start();
  await runTasks(openJob, job.plan);
  return job.finish();
}

function assertSameFiles(actual, expected) {
  assert.deepEqual(
    readdirSync(actual, { recursive: true }).sort(),
    readdirSync(expected, { recursive: true }).sort(),
  );
  for (const name of filesIn(expected)) {
    assert.deepEqual(readFileSync(join(actual, name)), readFileSync(join(expected, name)), name);
  }
}

const source = await sourceGroup();
const local = join(tempFolder(), "local.zarr");
const { taskSize, ...LOCAL_TURN } = TURN;
await zarr.copy(source, local, LOCAL_TURN);

function turning(target, options) {
  return (own) => zarr.copyJob(source, target, { ...TURN, ...options, ...own });
}

test("a group's job writes just the files that a copy writes", async () => {
  const target = join(tempFolder(), "out.zarr");
  const { plan } = await turning(target)({});
  assert.ok(plan.tempBytes >= SIDE * SIDE * 4, "the plan has no intermediate array");
  assert.ok(plan.steps[0].tasks > 2);
  const copied = await runJob(turning(target));
  assert.deepEqual(await values(await copied.openArray("a")), Array.from(count(SIDE * SIDE)));
  assertSameFiles(target, local);
});

test("the job of a dataset's part writes just the files that save writes", async () => {
  const t = { dims: ["y", "x"], data: count(48, Float32Array), shape: [6, 8] };
  const saved = join(tempFolder(), "saved.zarr");
  const whole = zarr.dataset({ variables: { t }, coords: { y: count(6), x: count(8) } });
  await whole.save(saved, { encoding: { t: { dtype: "int16", scaleFactor: 0.5, fillValue: -9 } } });
  const part = async () => (await zarr.openDataset(saved)).sel({ y: { start: 1, stop: 4 } });
  const options = { zarrFormat: 2, chunks: { y: 1 } };
  const expected = join(tempFolder(), "expected.zarr");
  const target = join(tempFolder(), "out.zarr");
  await (await part()).save(expected, options);
  await runJob(async (own) =>
    zarr.copyJob(await part(), target, { ...options, taskSize: 1, ...own }),
  );
  assertSameFiles(target, expected);
  const appending = zarr.copyJob(await part(), target, { appendDim: "y" });
  await refuses(appending, "INVALID_VALUE", /makes a new dataset/);
});

for (const convention of ["ome", "geozarr"]) {
  test(`a pyramid's job writes just the files that pyramid writes: ${convention}`, async () => {
    const options = { convention, chunks: { y: 150, x: 150 } };
    const expected = join(tempFolder(), "expected.zarr");
    const target = join(tempFolder(), "out.zarr");
    await zarr.pyramid(join(source, "a"), expected, options);
    await runJob((own) =>
      zarr.pyramidJob(join(source, "a"), target, { ...options, taskSize: "4MB", ...own }),
    );
    assert.equal((await zarr.openMultiscale(target)).levels.length, 3);
    assertSameFiles(target, expected);
  });
}

test("a label image that a job builds is listed in its image", async () => {
  const image = join(tempFolder(), "image.zarr");
  const options = { convention: "ome", chunks: { y: 300, x: 300 } };
  await zarr.pyramid(join(source, "a"), image, options);
  const target = join(image, "labels", "cells");
  await runJob((own) => zarr.pyramidJob(join(source, "a"), target, { ...options, ...own }));
  assert.deepEqual((await zarr.openMultiscale(image)).labels, ["cells"]);
});

test("a million blocks make at most 10,000 tasks in a step", async () => {
  const array = await zarr.createArray(new Map(), {
    shape: [1000, 1000],
    chunks: [1, 1],
    dtype: "int8",
  });
  const { plan } = await zarr.copyJob(array, new Map(), { taskSize: 1 });
  assert.deepEqual(plan.steps, [{ tasks: 10_000, writes: 1e6 }]);
  assert.ok(JSON.stringify(plan).length < 1000);
});

test("a job with a task left out cannot be finished, and its target does not open", async () => {
  const target = join(tempFolder(), "out.zarr");
  const job = await zarr.copyJob(join(source, "sub/b"), target, { taskSize: 1 });
  await job.start();
  for (const [step, task] of tasksOf(job.plan).slice(1)) await job.runTask(step, task);
  await refuses(job.finish({ isRepeat: true }), "NOT_FOUND", /task 15 of step 0 has not run/);
  await refuses(zarr.open(target), "NOT_FOUND");
  await refuses(job.runTask(1, 0), "INVALID_VALUE", /no step 1/);
  await refuses(job.runTask(0, 16), "INVALID_VALUE", /no task 16/);
  await job.runTask(0, 15);
  await job.finish();
  await refuses(job.finish(), "NOT_FOUND", /not under way/);
  assert.deepEqual(await values(await job.finish({ isRepeat: true })), Array.from(count(64)));
});

test("a step that runs too early fails, and writes no fill values", async () => {
  const job = await turning(join(tempFolder(), "out.zarr"))({});
  await job.start();
  await assert.rejects(job.runTask(1, 0), { name: "ZarrError" });
  const options = { convention: "ome", chunks: [300, 300] };
  const pyramid = await zarr.pyramidJob(join(source, "a"), new Map(), options);
  await pyramid.start();
  await refuses(pyramid.runTask(2, 0), "NOT_FOUND");
});

test("a resumed job repeats no task, and one that is started afresh repeats all", async () => {
  const { array, store } = await counting({ shape: [8], chunks: [2] });
  const target = new Map();
  const openJob = (options) => zarr.copyJob(array, target, { taskSize: 1, ...options });
  const first = await openJob();
  await first.start();
  await first.runTask(0, 0);
  await first.runTask(0, 1);
  await (await openJob()).start();
  await refuses(first.finish(), "NOT_FOUND", /task 0 of step 0/);
  await first.runTask(0, 0);
  store.log.length = 0;
  const copied = await runJob((own) => openJob({ resume: true, ...own }));
  assert.deepEqual(
    store.calls("get").map(({ key }) => key),
    ["/c/3", "/c/2", "/c/1"],
  );
  assert.deepEqual(await values(copied), Array.from(count(8)));
  assert.deepEqual([...target.keys()].sort(), ["/c/0", "/c/1", "/c/2", "/c/3", "/zarr.json"]);
  assert.deepEqual(await (await openJob({ resume: true })).start(), { isFinished: true });
});

for (const option of ["resume", "overwrite"]) {
  test(`a plain copy with ${option} takes an unfinished job over, and leaves nothing of it`, async () => {
    const target = join(tempFolder(), "out.zarr");
    const job = await turning(target)({});
    await job.start();
    await job.runTask(0, 0);
    await zarr.copy(source, target, { ...LOCAL_TURN, [option]: true });
    await refuses(job.runTask(0, 1), "NOT_FOUND", /not under way/);
    assertSameFiles(target, local);
  });
}

test("on disk, the node that a job overwrites opens until the job is finished", async () => {
  const target = join(tempFolder(), "out.zarr");
  const temp = tempFolder();
  await counting({ shape: [3] }, target);
  await refuses((await turning(target)({})).start(), "ALREADY_EXISTS");
  const job = await turning(target, { overwrite: true, temp })({});
  await job.start();
  await job.runTask(0, 0);
  assert.equal(readdirSync(temp).length, 1);
  for (const [step, task] of tasksOf(job.plan)) await job.runTask(step, task);
  assert.deepEqual(await values(await zarr.open(target)), [0, 1, 2]);
  await job.finish();
  assertSameFiles(target, local);
  assert.deepEqual(readdirSync(temp), []);
});

test("a repeated finish tells the node that was to be replaced from the job's own", async () => {
  const target = join(tempFolder(), "out.zarr");
  const openJob = (own) => zarr.copyJob(join(source, "sub/b"), target, { overwrite: true, ...own });
  await (await runJob(openJob)).set(null, 0);
  const job = await openJob();
  await job.start();
  await runTasks(openJob, job.plan);
  rmSync(join(target, ".zarr-wasm-swap"), { recursive: true });
  await refuses(job.finish({ isRepeat: true }), "NOT_FOUND", /not under way/);

  await job.start();
  await runTasks(openJob, job.plan);
  await job.finish();
  assert.deepEqual(await values(await job.finish({ isRepeat: true })), Array.from(count(64)));
});

test("a store that refuses to delete fails the start, and one that fails later is said to be whole", async () => {
  const store = spyStore();
  const refuseDeletes = ({ kind }) => {
    if (kind === "delete") throw new Error("access denied");
  };
  store.before = refuseDeletes;
  const job = await zarr.copyJob(join(source, "sub/b"), store);
  await refuses(job.start(), "STORE_FAILED", /access denied/);
  await refuses(zarr.open(store), "NOT_FOUND");

  store.before = () => {};
  await job.start();
  await job.runTask(0, 0);
  store.before = refuseDeletes;
  await refuses(job.finish(), "STORE_FAILED", /^the target is whole.*access denied/);
  assert.deepEqual(await values(await zarr.open(store)), Array.from(count(64)));
});

test("a job leaves nothing behind in a store that cannot list", async () => {
  const { list, ...store } = spyStore();
  await runJob((own) => zarr.copyJob(join(source, "a"), store, { ...TURN, ...own }));
  const expected = filesIn(join(local, "a")).map((name) => `/${name}`);
  assert.deepEqual([...store.map.keys()].sort(), expected);
});

test("only the program that plans a job lists the chunks of its source", async () => {
  const store = spyStore();
  await zarr.copy(source, store);
  await (await zarr.openGroup(store)).consolidate();
  const target = new Map();
  const { plan } = await zarr.copyJob(store, target);
  assert.ok(!plan.details.sourceKeys.some((key) => key.includes("/c/")));
  store.log.length = 0;
  const job = await zarr.copyJob(store, target, { plan });
  assert.deepEqual(
    store.log.filter(({ kind }) => kind === "list"),
    [],
  );
  assert.deepEqual(job.plan, plan);
});

test("a plan is refused for a source that has changed, and for other options", async () => {
  const { array, store } = await counting({ shape: [8], chunks: [2] });
  const { plan } = await zarr.copyJob(store, new Map());
  const changed = /has changed since the job was planned/;
  await refuses(zarr.copyJob(store, new Map(), { plan, chunks: [4] }), "INVALID_VALUE", changed);
  await refuses(zarr.copyJob(store, new Map(), { plan: {} }), "INVALID_VALUE", /plan of a job/);
  await array.resize([10]);
  await refuses(zarr.copyJob(store, new Map(), { plan }), "INVALID_VALUE", changed);
});
