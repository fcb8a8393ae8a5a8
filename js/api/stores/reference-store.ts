import { abortable } from "../../base/abort.js";
import { once } from "../../base/once.js";
import { type Capabilities, DECLARE_CAPABILITIES } from "../../stores/capabilities.js";
import type { ReferenceSet, ReferenceStoreOptions } from "../../stores/references/reference-set.js";
import {
  ALL,
  type ByteRange,
  type ReadOptions,
  type Store,
  type StoreOptions,
} from "../../stores/store.js";

/**
 * A kerchunk reference set, version 0 or 1: keys whose bytes lie inside other files. It is
 * read-only.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ReferenceStore("https://example.org/refs.json"));
 */
export class ReferenceStore implements Store {
  /** Loads the code for references and opens this set, on first use. */
  readonly #openReferences: () => Promise<ReferenceSet>;

  /** `source` is the JSON, parsed or not, or its URL or path. */
  constructor(source: object | string | URL, options: ReferenceStoreOptions = {}) {
    this.#openReferences = once(async () => {
      const { ReferenceSet } = await import("../../stores/references/reference-set.js");
      return ReferenceSet.open(source, options);
    });
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    return { backingFiles: async () => (await this.#openReferences()).backingFiles() };
  }

  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.read(key, ALL, options?.signal);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.read(key, range, options?.signal);
  }

  async list(prefix = "/", options?: StoreOptions): Promise<string[]> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.list(prefix);
  }
}
