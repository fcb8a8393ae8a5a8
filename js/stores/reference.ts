import { abortable } from "../base/abort.js";
import { once } from "../base/once.js";
import { loadDeferred } from "../load-deferred.js";
import type { FetchStoreOptions } from "./fetch.js";
import type { References } from "./references.js";
import { ALL, type ByteRange, type ReadOptions, type Store, type StoreOptions } from "./store.js";

export interface ReferenceStoreOptions extends FetchStoreOptions {
  /**
   * Lets references that were given as an object or as text name files on this machine. Those in a local
   * file always may, and those from a URL never.
   */
  allowLocalFiles?: boolean;
}

/**
 * A kerchunk reference set, version 0 or 1: keys whose bytes lie inside other files. Read-only.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ReferenceStore("https://example.org/refs.json"));
 */
export class ReferenceStore implements Store {
  readonly #references: () => Promise<References>;

  /** `source` is the JSON, parsed or not, or its URL or path. */
  constructor(source: object | string | URL, options: ReferenceStoreOptions = {}) {
    this.#references = once(async () => (await loadDeferred()).References.open(source, options));
  }

  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return (await abortable(this.#references(), options?.signal)).read(key, ALL, options?.signal);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    return (await abortable(this.#references(), options?.signal)).read(key, range, options?.signal);
  }

  async list(prefix = "/", options?: StoreOptions): Promise<string[]> {
    return (await abortable(this.#references(), options?.signal)).list(prefix);
  }
}
