// What a reference set says, whether it is kept as JSON or as Parquet.
import type { ListOptions } from "../store.js";
import type { Scope } from "./templates.js";

/**
 * Keys, which have no leading slash, and their entries. An entry is `[url]`,
 * `[url, offset, length]` or the content itself, and is checked when it is read.
 */
export interface ReferenceTable {
  /** What the URLs may name between `{{` and `}}`. */
  templates: Scope;
  /** The entry or a promise of it, which is undefined if there is no such key. */
  entryOf(key: string, signal?: AbortSignal): unknown;
  keys(prefix: string, options: ListOptions): string[] | Promise<string[]>;
  visitEntries(visit: (key: string, entry: unknown) => void): Promise<void>;
}
