// Appends to a dataset that are cut short after they have left their mark.
import assert from "node:assert/strict";
import { gridValues, range, recordingStore } from "./common.mjs";

export const MARK = "/.zarr-wasm.append";
export const SITES = 2;
/** The length of the dataset before the append. It ends inside a chunk. */
export const SAVED_DAYS = 3;
const LOST_DAYS = 4;

export const rainAt = (day, site) => day * 10 + site;
export const dateOf = (day) => new Date(Date.UTC(2020, 0, 1 + day));

/** A dataset of the days from `first` up to `stop`, which is left out. */
export function rainfall(zarr, first, stop, valueAt = rainAt) {
  const values = gridValues(stop - first, SITES, (row, site) => valueAt(first + row, site));
  return zarr.dataset({
    variables: { rain: { dims: ["time", "site"], data: Float32Array.from(values) } },
    coords: { time: range(first, stop).map(dateOf) },
  });
}

/** After the mark come the shapes of the two arrays, and then the consolidated metadata. */
async function cutShort(zarr, zarrFormat, changedShapes) {
  const store = new Map();
  await rainfall(zarr, 0, SAVED_DAYS).save(store, { zarrFormat, chunks: { time: 2 } });
  let writesAfterMark = 0;
  const failing = recordingStore(store, () => {
    if (!store.has(MARK)) return;
    if (writesAfterMark === changedShapes) throw new Error("the append stops here");
    writesAfterMark += 1;
  });
  const lost = rainfall(zarr, SAVED_DAYS, SAVED_DAYS + LOST_DAYS, () => -999);
  await assert.rejects(lost.save(failing, { appendDim: "time" }), /the append stops here/);
  return { zarrFormat, changedShapes, store };
}

/** The fixture `appends`. */
export async function recordAppends(zarr) {
  const appends = [];
  for (const zarrFormat of [2, 3]) {
    for (const changedShapes of [1, 2]) {
      appends.push(await cutShort(zarr, zarrFormat, changedShapes));
    }
  }
  return appends;
}
