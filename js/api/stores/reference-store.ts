import { abortable } from "../../base/abort.js";
import { once } from "../../base/once.js";
import { type Capabilities, DECLARE_CAPABILITIES } from "../../stores/capabilities.js";
import type { ReferenceSet, ReferenceStoreOptions } from "../../stores/references/reference-set.js";
import {
  ALL,
  type ByteRange,
  type ListOptions,
  type ReadOptions,
  type Store,
} from "../../stores/store.js";

/**
 * A kerchunk reference set, as JSON of version 0 or 1 or as Parquet: keys whose bytes lie inside
 * other files. It is read-only.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ReferenceStore("https://example.org/refs.json"));
 */
export class ReferenceStore implements Store {
  /** Loads the code for references and opens this set, on first use. */
  readonly #openReferences: () => Promise<ReferenceSet>;

  /** `source` is the JSON, parsed or not, or the URL or path of that or of a Parquet folder. */
  constructor(source: object | string | URL, options: ReferenceStoreOptions = {}) {
    this.#openReferences = once(async () => {
      const { openReferences } = await import("../features/references.js");
      return openReferences(source, options);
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

  async list(prefix = "/", options?: ListOptions): Promise<string[]> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.list(prefix, options);
  }
}
