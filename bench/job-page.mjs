// The jobs that compute, in a page. job-page-host.mjs bundles it and calls it.
import * as zarr from "zarr-wasm";
import { COMPUTING_JOBS } from "./job-list.mjs";
import { checkHash } from "./measure.mjs";

/**
 * Does a job, checks its result, and gives its milliseconds.
 * @param {string} name
 * @param {string} sha256
 */
export async function timeJob(name, sha256) {
  const { store, load } = COMPUTING_JOBS[name];
  globalThis.gc?.();
  const start = performance.now();
  const { data } = await load(await zarr.openDataset(`${location.origin}/stores/${store}`));
  const milliseconds = performance.now() - start;
  await checkHash(data, sha256);
  return milliseconds;
}
