import type { ByteRange, ListOptions, ReadOptions } from "../store.js";

/** A folder that a browser has given access to, which is what a `DirectoryStore` reads from. */
export interface Directory {
  /** A range of the key's bytes, or undefined if it does not exist. */
  read(key: string, range: ByteRange, options?: ReadOptions): Promise<Uint8Array | undefined>;
  /** The keys that start with `prefix`. */
  list(prefix: string, options?: ListOptions): Promise<string[]> | string[];
}
