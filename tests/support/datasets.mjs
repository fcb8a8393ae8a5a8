import { runPython } from "./kit.mjs";

/** Like `runPython`, with xarray and tests/interop/xarray_cases.py imported. */
export function runXarray(code, path) {
  const indent = /^\n( *)/.exec(code)?.[1] ?? "";
  const head =
    "sys.path.insert(0, 'tests/interop'); import xarray as xr, cf_xarray as cfx; from xarray_cases import *";
  return runPython(`\n${indent}${head}${code}`, path);
}

/** A variable's values as JSON would have them. */
export async function listed(ds, name) {
  const { data } = await ds.variable(name).get("...");
  return Array.from(data, (value) =>
    typeof value === "bigint" ? Number(value) : Number.isNaN(value) ? null : value,
  );
}

/** As `describe` in xarray_cases.py. The complex variable, which only xarray masks, is left out. */
export async function describe(ds, skip = []) {
  const names = [...ds.variableNames, ...ds.coordNames].filter(
    (name) => ![...skip, "wave"].includes(name),
  );
  const entries = names.map(async (name) => [
    name,
    { dims: ds.variable(name).dims, values: await listed(ds, name) },
  ]);
  return Object.fromEntries(await Promise.all(entries));
}
