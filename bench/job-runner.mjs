// Does whole jobs with zarr-wasm on request, as python_jobs.py does with xarray.
//
//   node --expose-gc job-runner.mjs STORES OUT
//
// `{"run": JOB}` does a job and answers with its milliseconds. `"result"` answers with the `path`
// of the last job's result. That is a store or, with a `dtype` and a `shape`, a file of raw values.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as zarr from "zarr-wasm";
import { JOBS } from "./job-list.mjs";

const [stores, out] = process.argv.slice(2);

/**
 * The values that the last job loaded, unless it was one that saves.
 * @type {zarr.Chunk<any> | undefined}
 */
let loaded;

/** @param {string} name */
async function timeJob(name) {
  const job = JOBS[name];
  const source = join(stores, job.store);
  loaded = undefined;
  rmSync(out, { recursive: true, force: true });
  globalThis.gc?.();
  const start = performance.now();
  if ("save" in job) await job.save(source, out);
  else loaded = await job.load(await zarr.openDataset(source));
  return performance.now() - start;
}

function exportResult() {
  if (!loaded) return { path: out };
  const { data, shape } = loaded;
  writeFileSync(out, data);
  // NumPy's name for the elements of a Float32Array is "float32".
  const dtype = data.constructor.name.replace(/^Big|Array$/g, "").toLowerCase();
  return { path: out, dtype, shape };
}

for await (const line of createInterface(process.stdin)) {
  const request = JSON.parse(line);
  const answer = request === "result" ? exportResult() : await timeJob(request.run);
  console.log(JSON.stringify(answer));
}
