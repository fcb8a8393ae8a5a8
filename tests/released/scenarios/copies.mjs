// Two-stage copies, stopped part of the way, and the jobs that a plan describes.
import assert from "node:assert/strict";
import { gridValues, isDataChunk, range, recordingStore, valuesOf } from "./common.mjs";

const ROWS = 12;
const COLUMNS = 240;
const FILL_VALUE = -1;
/** From these columns on nothing is stored, so that some intermediate chunks are empty. */
const FIRST_ABSENT_COLUMN = 200;
/** The weather's grid has as many points as the plain grid has columns. */
const WIDTH = 20;
/** Too small for a direct copy of any source here, so that each takes two stages. */
const MAX_MEM = 8000;
const TO_ROWS = { chunks: { row: 1, column: -1 }, maxMem: MAX_MEM };

/** Where the source of the scenario "located array" claims to be. Nothing is ever there. */
export const SOURCE_PATH = "/data/field survey.zarr";

const cellAt = (row, column) => (column < FIRST_ABSENT_COLUMN ? row * 256 + column : FILL_VALUE);
const rainAt = (time, point) => 10 + time * 128 + point / 2;
const windAt = (time, point) => -1 - time * 256 - point;

async function createGrid(zarr, store, options) {
  const array = await zarr.createArray(store, {
    shape: [ROWS, COLUMNS],
    chunks: [ROWS, 10],
    dtype: "int32",
    fillValue: FILL_VALUE,
    compressor: "blosc",
    dimensionNames: ["row", "column"],
    attrs: { title: "Grid" },
    ...options,
  });
  await array.set(null, gridValues(ROWS, COLUMNS, cellAt));
}

async function createWeather(zarr, store) {
  const dims = ["time", "y", "x"];
  const layout = { chunks: [ROWS, 2, 10], compressor: "blosc" };
  const weather = zarr.dataset({
    variables: {
      rain: { dims, data: Float32Array.from(gridValues(ROWS, COLUMNS, rainAt)) },
      wind: { dims, data: Int32Array.from(gridValues(ROWS, COLUMNS, windAt)) },
    },
    coords: {
      time: range(0, ROWS).map((day) => new Date(Date.UTC(2020, 0, 1 + day))),
      y: Int32Array.from(range(0, COLUMNS / WIDTH)),
      x: Int32Array.from(range(0, WIDTH)),
    },
  });
  const packing = { dtype: "int16", scaleFactor: 0.5, addOffset: 10, fillValue: -32768 };
  await weather.save(store, { encoding: { rain: { ...layout, ...packing }, wind: layout } });
}

async function createSources(zarr) {
  const sources = { grid: new Map(), group: new Map(), weather: new Map() };
  await createGrid(zarr, sources.grid);
  await createGrid(zarr, sources.group, { path: "first", zarrFormat: 2 });
  await createGrid(zarr, sources.group, { path: "inner/second", zarrFormat: 2 });
  await createWeather(zarr, sources.weather);
  return sources;
}

async function checkGrid(array) {
  assert.deepEqual(array.chunks, [1, COLUMNS]);
  assert.equal(array.attrs.title, "Grid");
  assert.deepEqual(await valuesOf(array), gridValues(ROWS, COLUMNS, cellAt));
}

/** The grid's second half and then its first, with the rows reversed, transposed. */
async function openView(zarr, source) {
  const array = await zarr.openArray(source);
  const reversed = zarr.slice(null, null, -1);
  const secondHalf = array.view([reversed, zarr.slice(COLUMNS / 2, null)]);
  const firstHalf = array.view([reversed, zarr.slice(COLUMNS / 2)]);
  return zarr.concat([secondHalf, firstHalf], "column").transpose();
}

async function checkView(array) {
  const valueAt = (column, row) => cellAt(ROWS - 1 - row, (column + COLUMNS / 2) % COLUMNS);
  assert.deepEqual(array.chunks, [COLUMNS, 1]);
  assert.deepEqual(await valuesOf(array), gridValues(COLUMNS, ROWS, valueAt));
}

/** Stacks both variables, and packs `rain` in another way than its source does. */
async function saveStacked(zarr, source, target, order, options) {
  const weather = await zarr.openDataset(source);
  const chunks = [1, COLUMNS];
  const packing = { dtype: "uint16", scaleFactor: 0.25, addOffset: 0, fillValue: 0 };
  await weather.stack({ point: ["y", "x"] }, { order }).save(target, {
    // The coordinates take small chunks, to fit the budget.
    chunks: { point: 60 },
    encoding: { rain: { chunks, ...packing }, wind: { chunks } },
    maxMem: MAX_MEM,
    ...options,
  });
}

async function checkStacked(zarr, target) {
  const stacked = await zarr.openDataset(target);
  assert.deepEqual(stacked.variable("rain").dims, ["time", "point"]);
  assert.equal(stacked.variable("rain").encoding.scale_factor, 0.25);
  assert.match((await stacked.variable("time").dates()).at(-1), /^2020-01-12/);
  const weather = stacked.unstack();
  assert.deepEqual(await valuesOf(weather.variable("rain")), gridValues(ROWS, COLUMNS, rainAt));
  assert.deepEqual(await valuesOf(weather.variable("wind")), gridValues(ROWS, COLUMNS, windAt));
}

/** The store, with the address that a FileSystemStore at `path` would give it. */
export function locatedAt(zarr, path, store) {
  const onDisk = new zarr.FileSystemStore(path);
  return { ...store, locate: (key) => onDisk.locate(key) };
}

/** A copy stops when the `store` has taken this many data chunks whose keys start with `prefix`. */
const IN_FIRST_STAGE = { store: "temp", prefix: "/", chunks: 8 };
const inSecondStage = (prefix) => ({ store: "target", prefix, chunks: 5 });

/** For each copy: its source, the call that makes it, where it stops, and a check of its result. */
export const COPIES = {
  array: {
    source: "grid",
    run: (zarr, source, target, options) => zarr.copy(source, target, { ...TO_ROWS, ...options }),
    stops: { "the first stage": IN_FIRST_STAGE, "the second stage": inSecondStage("/") },
    check: async (zarr, target) => checkGrid(await zarr.openArray(target)),
  },
  "located array": {
    source: "grid",
    run: (zarr, source, target, options) =>
      COPIES.array.run(zarr, locatedAt(zarr, SOURCE_PATH, source), target, options),
    stops: { "the second stage": inSecondStage("/") },
    check: async (zarr, target) => checkGrid(await zarr.openArray(target)),
  },
  view: {
    source: "grid",
    run: async (zarr, source, target, options) =>
      zarr.copy(await openView(zarr, source), target, { ...TO_ROWS, ...options }),
    stops: { "the first stage": IN_FIRST_STAGE, "the second stage": inSecondStage("/") },
    check: async (zarr, target) => checkView(await zarr.openArray(target)),
  },
  group: {
    source: "group",
    run: (zarr, source, target, options) => zarr.copy(source, target, { ...TO_ROWS, ...options }),
    stops: { "the second stage of its second array": inSecondStage("/inner/second/") },
    async check(zarr, target) {
      const group = await zarr.openGroup(target, { zarrFormat: 2 });
      await checkGrid(await group.openArray("first"));
      await checkGrid(await group.openArray("inner/second"));
    },
  },
  "stacked dataset": {
    source: "weather",
    run: (zarr, source, target, options) => saveStacked(zarr, source, target, "C", options),
    stops: {
      "the first stage of the re-packed variable": IN_FIRST_STAGE,
      "the second stage of the re-packed variable": inSecondStage("/rain/"),
      "the second stage of the other variable": inSecondStage("/wind/"),
    },
    check: checkStacked,
  },
  "dataset stacked by chunks": {
    source: "weather",
    run: (zarr, source, target, options) => saveStacked(zarr, source, target, "chunks", options),
    stops: { "the second stage of the re-packed variable": inSecondStage("/rain/") },
    check: checkStacked,
  },
};

/** For each job: its source, its plan's options, the stage in which it stops, and a check. */
export const JOBS = {
  "an array, in its first stage": {
    open: (zarr, source) => zarr.openArray(source),
    options: TO_ROWS,
    stage: 0,
    check: checkGrid,
  },
  "a view, in its second stage": { open: openView, options: TO_ROWS, stage: 1, check: checkView },
  "stored chunks that are copied as they are": {
    open: async (zarr, source) => (await zarr.openArray(source)).view([null, zarr.slice(20, 80)]),
    options: {},
    stage: 0,
    async check(array) {
      const valueAt = (row, column) => cellAt(row, 20 + column);
      assert.deepEqual(await valuesOf(array), gridValues(ROWS, 60, valueAt));
    },
  },
};

/** Runs a copy until a write fails at `stop`, and gives what it leaves. */
async function interruptCopy(zarr, copy, source, stop) {
  const left = { target: new Map(), temp: new Map() };
  const stores = { target: recordingStore(left.target), temp: recordingStore(left.temp) };
  let written = 0;
  stores[stop.store] = recordingStore(left[stop.store], (key) => {
    if (!isDataChunk(key) || !key.startsWith(stop.prefix)) return;
    if (written === stop.chunks) throw new Error("the copy stops here");
    written += 1;
  });
  const options = { temp: stores.temp, keepTemp: true };
  const running = copy.run(zarr, recordingStore(source), stores.target, options);
  await assert.rejects(running, /the copy stops here/);
  assert.ok(left.temp.size > 0, "the copy must have two stages");
  return left;
}

/** The source's chunks that the release itself does not read again when it resumes. */
async function finishedSourceKeys(zarr, copy, source, left) {
  const recorded = recordingStore(source);
  await copy.run(zarr, recorded, new Map(left.target), { temp: new Map(left.temp), resume: true });
  const keys = [...source.keys()].filter(
    (key) => isDataChunk(key) && !recorded.reads.includes(key),
  );
  assert.ok(keys.length > 0, "the copy must stop after it has finished with some of its source");
  return keys.sort();
}

/** Starts a job, and runs the stages before `stage` and every other task of that one. */
async function startJob(zarr, { open, options, stage: lastStage }, source) {
  const opened = await open(zarr, source);
  const plan = await zarr.planRechunk(opened, options);
  const target = new Map();
  const temp = new Map();
  const job = await zarr.rechunkJob(plan, opened, target, { temp });
  await job.start();
  const remaining = [];
  for (const [stage, { tasks }] of plan.stages.entries()) {
    for (const task of range(0, tasks)) {
      const runsNow = stage < lastStage || (stage === lastStage && task % 2 === 0);
      if (runsNow) await job.runTask(stage, task);
      else remaining.push({ stage, task });
    }
  }
  assert.equal(remaining[0].stage, lastStage);
  return { plan, target, temp, remaining };
}

/** The fixture `copies`. */
export async function recordCopies(zarr) {
  const sources = await createSources(zarr);
  const copies = [];
  for (const [name, copy] of Object.entries(COPIES)) {
    const source = sources[copy.source];
    for (const [stoppedIn, stop] of Object.entries(copy.stops)) {
      const left = await interruptCopy(zarr, copy, source, stop);
      const finished = await finishedSourceKeys(zarr, copy, source, left);
      copies.push({ name, stoppedIn, ...left, finishedSourceKeys: finished });
    }
  }
  const jobs = [];
  for (const [name, job] of Object.entries(JOBS)) {
    jobs.push({ name, ...(await startJob(zarr, job, sources.grid)) });
  }
  return { sources, copies, jobs };
}
