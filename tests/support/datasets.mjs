// Runs xarray, and describes datasets in a form that can be compared with its results.
import { indentOf, runPython } from "./kit.mjs";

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
