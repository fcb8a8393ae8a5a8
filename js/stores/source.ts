import type { Store } from "./store.js";

/**
 * Where Zarr data is. It is a store, or the address of a folder, a zip or kerchunk references. An
 * address is a URL, or in Node also a path.
 */
export type Source = string | URL | Store | Map<string, Uint8Array>;
