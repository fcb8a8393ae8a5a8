// Saves of masked variables, stopped before the last of them. Release 0.1.0 missed some of these
// masks and put others elsewhere, so its record of each differs from today's.
import assert from "node:assert/strict";
import { recordingStore } from "./common.mjs";

/** Of each, the first row is stored and the second is absent. */
const ARRAYS = {
  count: { dtype: "int16", fillValue: -1, firstRow: [0, -1] },
  depth: { dtype: "float32", fillValue: -999, firstRow: [-999, 2] },
  label: { dtype: "string", fillValue: "none", firstRow: ["none", "a"] },
  note: { dtype: "<U3", fillValue: "", firstRow: ["b", ""] },
  flag: { dtype: "bool", fillValue: false, firstRow: [true, false] },
  last: { dtype: "int8", fillValue: null, firstRow: [1, 2] },
};

export const SAVES = {
  "to v2": { options: { zarrFormat: 2 }, resumes: true },
  "to v3": { options: { zarrFormat: 3 }, resumes: true },
  // The release has stored -999 as a plain number.
  "in another type": { options: { encoding: { depth: { dtype: "float64" } } }, resumes: false },
  // The gaps in the release's shards stand for another fill value.
  "in shards": { options: { encoding: { depth: { shards: [2, 2] } } }, resumes: false },
};

export async function save(zarr, source, target, options) {
  const variables = {};
  for (const path of Object.keys(ARRAYS)) {
    variables[path] = { dims: ["y", "x"], data: await zarr.openArray(source, { path }) };
  }
  return zarr.dataset({ variables }).save(target, options);
}

/** The fixture `saves`. */
export async function recordSaves(zarr) {
  const source = new Map();
  const layout = { zarrFormat: 2, shape: [2, 2], chunks: [1, 2], dimensionNames: ["y", "x"] };
  for (const [path, { firstRow, ...type }] of Object.entries(ARRAYS)) {
    const array = await zarr.createArray(source, { ...layout, ...type, path });
    await array.set([0], firstRow);
  }
  const targets = {};
  for (const [name, { options }] of Object.entries(SAVES)) {
    targets[name] = new Map();
    const target = recordingStore(targets[name], (key) => {
      if (key.startsWith("/last/")) throw new Error("the save stops here");
    });
    await assert.rejects(save(zarr, source, target, options), /the save stops here/);
  }
  return { source, targets };
}
