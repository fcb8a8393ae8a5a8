// Whether time and memory grow no faster than the job, from a usual size to ten times that.
import { megabytes, printTable } from "./report.mjs";
import { measureAlone } from "./resident.mjs";

/** @import { Library } from "./measure.mjs" */
/** @typedef {(zarr: Library, size: number) => Promise<void>} ScaledJob */

/**
 * Checks evenly spaced values of a result, at most about a million of them.
 * @param {ArrayLike<unknown>} data
 * @param {number} length The length that it should have.
 * @param {(index: number) => unknown} expected
 */
function checkSample(data, length, expected) {
  const step = 1 + (length >> 20);
  for (let index = 0; index < length; index += step) {
    if (data[index] !== expected(index)) throw new Error(`wrong value at ${index}`);
  }
}

/**
 * @param {number} length
 * @param {(index: number) => number} valueAt
 */
const int32s = (length, valueAt) => new Int32Array(length).map((_, index) => valueAt(index));

/** @type {ScaledJob} */
export async function manyChunks(zarr, size) {
  const array = await zarr.createArray(new Map(), {
    shape: [size, 4],
    chunks: [1, 4],
    dtype: "int32",
    compressor: "lz4",
  });
  const valueAt = (/** @type {number} */ index) => index + 1;
  await array.set(null, int32s(4 * size, valueAt));
  checkSample((await array.get()).data, 4 * size, valueAt);
}

/** @type {ScaledJob} */
export async function manyArrays(zarr, size) {
  const { metadata } = await zarr.createArray(new Map(), {
    shape: [9],
    dtype: "int8",
    dimensionNames: ["x"],
  });
  const members = Array.from({ length: size }, (_, index) => [
    `a${index}`,
    { ...metadata, attributes: { index } },
  ]);
  const document = JSON.stringify({
    zarr_format: 3,
    node_type: "group",
    consolidated_metadata: { kind: "inline", metadata: Object.fromEntries(members) },
  });
  const store = new Map([["/zarr.json", new TextEncoder().encode(document)]]);
  const dataset = await zarr.openDataset(store);
  const indices = members.map((_, index) => dataset.variable(`a${index}`).attrs.index);
  checkSample(indices, size, (index) => index);
}

/** @type {ScaledJob} */
export async function longIndexList(zarr, size) {
  const array = await zarr.createArray(new Map(), {
    shape: [size],
    chunks: [10_000],
    dtype: "int32",
  });
  const positions = (/** @type {number} */ index) => index;
  await array.set(null, int32s(size, positions));
  // Steps of a prime length scatter the list over all the chunks.
  const list = int32s(size, (index) => (index * 7919) % size);
  const results = [await array.get([list]), await array.view([list]).get()];
  for (const { data } of results) checkSample(data, size, (index) => list[index]);
}

/** @type {ScaledJob} */
export async function manyStrings(zarr, size) {
  const array = await zarr.createArray(new Map(), {
    shape: [size],
    chunks: [10_000],
    dtype: "string",
  });
  await array.set(
    null,
    Array.from({ length: size }, (_, index) => `station ${index}`),
  );
  checkSample((await array.get()).data, size, (index) => `station ${index}`);
}

/** @type {ScaledJob} */
export async function largeResult(zarr, size) {
  // Each row is 1 MB, and they all share the stored bytes of the first.
  const rowLength = 250_000;
  const store = new Map();
  const array = await zarr.createArray(store, {
    shape: [size, rowLength],
    chunks: [1, rowLength],
    dtype: "int32",
  });
  const valueAt = (/** @type {number} */ index) => index % 1000;
  await array.set([0], int32s(rowLength, valueAt));
  for (let row = 1; row < size; row++) store.set(`/c/${row}/0`, store.get("/c/0/0"));
  checkSample((await array.get()).data, size * rowLength, valueAt);
}

/** @type {ScaledJob} */
export async function regionOfManyVariables(zarr, size) {
  const names = Array.from({ length: size }, (_, index) => `v${index}`);
  /** @param {number[]} values */
  const datasetOf = (values) => {
    const variable = { dims: ["x"], data: Int32Array.from(values) };
    return zarr.dataset({ variables: Object.fromEntries(names.map((name) => [name, variable])) });
  };
  const store = new Map();
  await datasetOf([1, 1, 1, 1]).save(store);
  await datasetOf([2, 2]).save(store, { region: { x: zarr.slice(2, 4) } });
  const { data } = await (await zarr.openArray(store, { path: names[size - 1] })).get();
  checkSample(/** @type {Int32Array} */ (data), 4, (index) => (index < 2 ? 1 : 2));
}

/** @type {ScaledJob} */
export async function blocksOfLongConcat(zarr, size) {
  const parts = [];
  for (let index = 0; index < size; index++) {
    const part = await zarr.createArray(new Map(), { shape: [4], dtype: "int32" });
    await part.set(null, index + 1);
    parts.push(part);
  }
  let count = 0;
  for await (const { offset, data } of zarr.concat(parts, 0).blocks()) {
    checkSample(data, data.length, (index) => ((offset[0] + index) >> 2) + 1);
    count += data.length;
  }
  if (count !== 4 * size) throw new Error(`the blocks held ${count} elements`);
}

/** @type {ScaledJob} */
export async function sparseCopy(zarr, size) {
  const array = await zarr.createArray(new Map(), {
    shape: [size, 100],
    chunks: [1, 100],
    dtype: "int32",
  });
  const rows = Array.from({ length: 1000 }, (_, index) => index * (size / 1000));
  await array.set([rows], 7);
  const copy = await zarr.copy(array, new Map());
  checkSample((await copy.get([rows])).data, 100 * rows.length, () => 7);
}

/** The jobs are exported because a fresh process finds each by its name. */
const JOBS = [
  { run: manyChunks, largeSize: 1e6, label: "chunks, written and read" },
  { run: manyArrays, largeSize: 1e4, label: "arrays in a consolidated group, opened" },
  { run: longIndexList, largeSize: 1e6, label: "entries in an index list" },
  { run: manyStrings, largeSize: 1e6, label: "strings, written and read" },
  { run: largeResult, largeSize: 2400, label: "MB in one result" },
  { run: regionOfManyVariables, largeSize: 2000, label: "variables, saved and saved to a region" },
  { run: blocksOfLongConcat, largeSize: 1e4, label: "arrays, written and streamed as a concat" },
  { run: sparseCopy, largeSize: 1e8, label: "chunks of which 1,000 are stored, copied" },
];

/**
 * @param {number} small
 * @param {number} large
 * @param {(figure: number) => string} format
 */
const describeGrowth = (small, large, format) =>
  `${format(small)} to ${format(large)} (${(large / small).toFixed(1)}x)`;

/** Prints each job's time and memory at both sizes. */
export function scaleSection() {
  const rows = JOBS.map(({ run, largeSize, label }) => {
    const smallSize = largeSize / 10;
    const small = measureAlone({ module: import.meta.url, name: run.name, args: [smallSize] });
    const large = measureAlone({ module: import.meta.url, name: run.name, args: [largeSize] });
    return [
      `${smallSize.toLocaleString("en")} to ${largeSize.toLocaleString("en")} ${label}`,
      describeGrowth(small.seconds, large.seconds, (seconds) => `${seconds.toFixed(1)} s`),
      describeGrowth(small.growth, large.growth, megabytes),
    ];
  });
  printTable("At ten times the size", ["", "time", "resident growth"], rows);
}
