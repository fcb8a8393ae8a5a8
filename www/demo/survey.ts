// The demo's array of records: one for each trace of an invented seismic survey.
import type * as zarr from "zarr-wasm";
import { SYNTHETIC_ATTRS, smoothNoise, whiteNoise } from "./synthetic.js";

const ROWS = 120;
const COLUMNS = 160;
const VESSELS = ["Petrel", "Skua", "Fulmar"];
const ROWS_PER_VESSEL = ROWS / VESSELS.length;
const SEABED_NOISE = { seed: 60, octaves: 4 };

const TRACE_FIELDS = [
  ["vessel", "<U8"],
  ["easting", "int32"],
  ["northing", "int32"],
  ["depth", "float32"],
  ["fold", "uint8"],
  ["live", "bool"],
];

function makeTrace(index: number): zarr.Struct {
  const row = Math.floor(index / COLUMNS);
  const column = index % COLUMNS;
  const distanceToEdge = Math.min(row, column, ROWS - 1 - row, COLUMNS - 1 - column);
  return {
    vessel: VESSELS[Math.floor(row / ROWS_PER_VESSEL)],
    easting: 431_000 + 25 * column + 6 * row,
    northing: 6_348_000 + 25 * row - 6 * column,
    depth: Math.round(1400 + 450 * smoothNoise(column / 45, row / 45, SEABED_NOISE)) / 10,
    fold: Math.min(60, 5 + 4 * distanceToEdge),
    live: whiteNoise(index) > 0.02,
  };
}

/** Writes the survey as one array. */
export async function writeSurvey(root: zarr.ZarrGroup, path: string): Promise<void> {
  const traces = Array.from({ length: ROWS * COLUMNS }, (_, index) => makeTrace(index));
  const array = await root.createArray(path, {
    shape: [ROWS, COLUMNS],
    chunks: [40, 80],
    dtype: TRACE_FIELDS,
    dimensionNames: ["inline", "crossline"],
    attrs: SYNTHETIC_ATTRS,
  });
  await array.set(null, traces);
}
