// Each whole job as a user of zarr-wasm would do it. python_jobs.py has xarray's side, by name.
import * as zarr from "zarr-wasm";

/**
 * A job whose result is values in memory. Opening the dataset is part of its time.
 * @typedef {object} LoadingJob
 * @property {string} store The dataset that it starts from, which make_jobs.py writes.
 * @property {(dataset: zarr.Dataset) => Promise<any>} load Gives what `get` does.
 * @property {number} [tolerance] How far a value may be from xarray's, relative to its size. By
 *   default they must be equal.
 */

/**
 * A job whose result is a store, which must have the same values, chunks and codecs as xarray's.
 * @typedef {object} SavingJob
 * @property {string} store
 * @property {(source: string, target: string) => Promise<unknown>} save
 */

const maxMem = "512MB";

/**
 * @param {string} source
 * @param {string} target
 */
function rechunk(source, target) {
  return zarr.rechunk(source, target, { chunks: { time: -1, lat: 30, lon: 30 }, maxMem });
}

/**
 * @param {string} source
 * @param {string} target
 */
async function stack(source, target) {
  const grid = await zarr.openDataset(source);
  await grid.stack({ px: ["x", "y"] }).save(target, { chunks: { px: 4096 }, maxMem });
}

/** xarray adds float32 values in float32, so its means are only this close to the true ones. */
const MEAN_TOLERANCE = 1e-5;

/**
 * @param {(cube: zarr.Dataset) => zarr.Dataset | Promise<zarr.Dataset>} reduce
 * @returns {LoadingJob}
 */
function meansOfCube(reduce) {
  return {
    store: "cube.zarr",
    load: async (cube) => (await reduce(cube)).variable("t").get(),
    tolerance: MEAN_TOLERANCE,
  };
}

/** @param {zarr.Dataset} cube */
function expression(cube) {
  const squares = zarr.expr("(t - 273.15) ** 2", { t: cube.variable("t") });
  return squares.max("time").get();
}

/**
 * The jobs that compute, which also run in Chromium.
 * @type {Record<string, LoadingJob>}
 */
export const COMPUTING_JOBS = {
  "mean-map": meansOfCube((cube) => cube.mean("time")),
  "mean-series": meansOfCube((cube) => cube.mean(["lat", "lon"])),
  monthly: meansOfCube(async (cube) => (await cube.resample({ time: "month" })).mean()),
  coarsen: meansOfCube((cube) => cube.coarsen({ lat: 4, lon: 4 })),
  expression: { store: "cube.zarr", load: expression },
};

/** @type {Record<string, LoadingJob | SavingJob>} */
export const JOBS = {
  "load-packed": { store: "packed.zarr", load: (dataset) => dataset.variable("t").get() },
  rechunk: { store: "cube.zarr", save: rechunk },
  stack: { store: "grid.zarr", save: stack },
  ...COMPUTING_JOBS,
};

/**
 * How both Node and the page build their pyramid.
 * @type {import("zarr-wasm").PyramidOptions}
 */
export const PYRAMID_OPTIONS = { convention: "ome", compressor: "zstd", maxMem: "256MB" };
