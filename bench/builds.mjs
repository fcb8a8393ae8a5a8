// Finds the built library of a checkout, so that one run can time more than one.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * The URL of the module that `import "zarr-wasm"` gives in a built checkout.
 * @param {string} checkout Its folder.
 * @param {"node" | "browser"} condition Where it is to run.
 */
export function libraryUrlOf(checkout, condition) {
  const manifest = join(checkout, "package.json");
  if (!existsSync(manifest)) throw new Error(`${checkout} is not a checkout of zarr-wasm`);
  const { exports } = JSON.parse(readFileSync(manifest, "utf8"));
  const entry = resolve(checkout, exports["."][condition] ?? exports["."].default);
  if (!existsSync(entry)) throw new Error(`${entry} is missing: run npm run build in ${checkout}`);
  return pathToFileURL(entry).href;
}
