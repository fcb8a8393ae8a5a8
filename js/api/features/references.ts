// kerchunk references, and the optional package that reads those in Parquet.
import { openReferenceSet } from "../../stores/references/open.js";
import type { ReferenceSet, ReferenceStoreOptions } from "../../stores/references/reference-set.js";

/**
 * It must not trouble those who lack the package. esbuild allows that for an import with a `catch`,
 * and Vite for an optional peer. webpack would warn them all, so it is told to leave this alone.
 */
function importHyparquet(): Promise<unknown> {
  return import(/* webpackIgnore: true */ "hyparquet").catch((error) => Promise.reject(error));
}

export function openReferences(
  source: object | string | URL,
  options: ReferenceStoreOptions,
): Promise<ReferenceSet> {
  return openReferenceSet(source, { ...options, importHyparquet });
}
