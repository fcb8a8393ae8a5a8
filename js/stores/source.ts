import type { Store } from "./store.js";

/** A URL or a path in Node, of a folder, a zip or kerchunk references; or a store. */
export type Source = string | URL | Store | Map<string, Uint8Array>;
