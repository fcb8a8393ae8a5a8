// How a key that came without a strong version is changed and written back. No condition can guard
// such a write, so the store is told what was read.
import { ZarrError } from "../base/errors.js";
import type { StoreOptions } from "./store.js";

export interface RewriteOptions extends StoreOptions {
  /** The bytes that were read, and from which the new ones were made. */
  basedOn?: Uint8Array;
}

/** The store has written nothing, because it has found that `basedOn` is out of date. */
export class OutdatedRead extends ZarrError {}
