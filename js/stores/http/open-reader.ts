import type { FetchStoreOptions } from "./options.js";
import { RangeReader } from "./ranges.js";
import { HttpReader } from "./reader.js";

/** A reader that brings its code for ranges with it, as workers, zips and references need. */
export function openHttpReader(url: URL, options: FetchStoreOptions = {}): HttpReader {
  return new HttpReader(url, options, async () => ({ RangeReader }));
}
