// Two-stage copies of a dataset to the other format, stopped part of the way. Release 0.1.0 did not
// move the masks, so its record of each differs from today's.
import assert from "node:assert/strict";
import { gridValues, isDataChunk, recordingStore, valuesOf } from "./common.mjs";

const ROWS = 12;
const COLUMNS = 240;
const MASK = -1;
/** Nothing is stored of the rows from this one on, nor of these columns. */
const FIRST_ABSENT_ROW = 9;
const FIRST_ABSENT_COLUMN = 40;
const NAMES = ["first", "second"];

/** A copy stops when the `store` has taken this many data chunks whose keys start with `prefix`. */
const STOPS = {
  "the first stage": { store: "temp", prefix: "/", chunks: 8 },
  "the second stage of its second array": { store: "target", prefix: "/second/", chunks: 5 },
};

/** In v3 the fill value is 0, and is no mask. */
const fillValueIn = (zarrFormat) => (zarrFormat === 2 ? MASK : 0);

function storedValues(zarrFormat) {
  return gridValues(ROWS, COLUMNS, (row, column) => {
    const isAbsent = row >= FIRST_ABSENT_ROW || column >= FIRST_ABSENT_COLUMN;
    return isAbsent ? fillValueIn(zarrFormat) : row * 256 + column + MASK;
  });
}

async function createSource(zarr, zarrFormat) {
  const store = new Map();
  for (const path of NAMES) {
    const array = await zarr.createArray(store, {
      path,
      zarrFormat,
      shape: [ROWS, COLUMNS],
      chunks: [ROWS, 10],
      dtype: "int32",
      fillValue: fillValueIn(zarrFormat),
      dimensionNames: ["row", "column"],
      attrs: zarrFormat === 3 ? { _FillValue: MASK } : {},
    });
    await array.set(null, storedValues(zarrFormat));
  }
  return store;
}

export function convert(zarr, { source, sourceFormat }, target, options) {
  const layout = { chunks: { row: 1, column: -1 }, zarrFormat: sourceFormat === 2 ? 3 : 2 };
  return zarr.copy(source, target, { ...layout, maxMem: 8000, ...options });
}

export async function checkConverted(zarr, { sourceFormat }, target) {
  const dataset = await zarr.openDataset(target);
  const expected = storedValues(sourceFormat).map((value) => (value === MASK ? NaN : value));
  for (const name of NAMES) assert.deepEqual(await valuesOf(dataset.variable(name)), expected);
}

async function interrupt(zarr, conversion, stop) {
  const left = { target: new Map(), temp: new Map() };
  const stores = { target: recordingStore(left.target), temp: recordingStore(left.temp) };
  let written = 0;
  stores[stop.store] = recordingStore(left[stop.store], (key) => {
    if (!isDataChunk(key) || !key.startsWith(stop.prefix)) return;
    if (written === stop.chunks) throw new Error("the copy stops here");
    written += 1;
  });
  const running = convert(zarr, conversion, stores.target, { temp: stores.temp, keepTemp: true });
  await assert.rejects(running, /the copy stops here/);
  return left;
}

/** The fixture `conversions`. */
export async function recordConversions(zarr) {
  const conversions = [];
  for (const sourceFormat of [2, 3]) {
    const conversion = { source: await createSource(zarr, sourceFormat), sourceFormat };
    for (const [stoppedIn, stop] of Object.entries(STOPS)) {
      conversions.push({ ...conversion, stoppedIn, ...(await interrupt(zarr, conversion, stop)) });
    }
  }
  return conversions;
}
