// Runs xarray, and describes datasets in a form that can be compared with its results.
import * as zarr from "zarr-wasm";
import { count, indentOf, runPython, spyStore } from "./kit.mjs";

const XARRAY_IMPORTS = [
  "sys.path.insert(0, 'tests/interop')",
  "import xarray as xr, cf_xarray as cfx",
  "from xarray_cases import *",
].join("; ");

/** Like `runPython`, with xarray and tests/interop/xarray_cases.py imported. */
export function runXarray(code, path) {
  return runPython(`\n${indentOf(code)}${XARRAY_IMPORTS}${code}`, path);
}

function toJsonValue(value) {
  if (typeof value === "bigint") return Number(value);
  return Number.isNaN(value) ? null : value;
}

/**
 * A variable's values as JSON would have them: flat, with null for NaN. Complex numbers give their
 * real and imaginary parts in turn.
 */
export async function listed(dataset, name) {
  const { data } = await dataset.variable(name).get("...");
  return Array.from(data, toJsonValue);
}

/**
 * The dimensions and values of every variable and coordinate but those named in `skip`, as
 * `describe` in xarray_cases.py gives them.
 */
export async function describe(dataset, skip = []) {
  const names = [...dataset.variableNames, ...dataset.coordNames];
  const entries = names
    .filter((name) => !skip.includes(name))
    .map(async (name) => {
      const { dims } = dataset.variable(name);
      return [name, { dims, values: await listed(dataset, name) }];
    });
  return Object.fromEntries(await Promise.all(entries));
}

/** v(x, y, z) = 0, 1, 2, ..., with labels 10 times the positions along x. */
export async function cube(shape, chunks, store = spyStore()) {
  const dims = ["x", "y", "z"].slice(0, shape.length);
  const data = count(
    shape.reduce((a, b) => a * b),
    Float64Array,
  );
  const coords = { x: count(shape[0]).map((at) => 10 * at) };
  await zarr
    .dataset({ variables: { v: { dims, shape, data } }, coords })
    .save(store, { encoding: { v: { chunks } } });
  store.log.length = 0;
  return { ds: await zarr.openDataset(store), store };
}

/** An instant without its last zeros, of which `dates` has only as many as tell it from others. */
export function shortened(text) {
  return text.replace(/\.0+$|(?<=\.\d*[1-9])0+$/, "").replace(/T00:00:00$/, "");
}
