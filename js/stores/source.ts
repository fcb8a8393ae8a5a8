import type { Store } from "./store.js";

/** A URL or a path in Node, of a folder or a `.zip`; or a store. */
export type Source = string | URL | Store | Map<string, Uint8Array>;
