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
 * A read-only store that is described by kerchunk references, which map each key to bytes inside
 * other files. It lets formats such as netCDF and HDF5 be read as Zarr. The references may be JSON
 * of version 0 or 1, or Parquet, which needs the package `hyparquet`.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ReferenceStore("https://example.org/refs.json"));
 */
export class ReferenceStore implements Store {
  /** Loads the code for references and opens this set, on first use. */
  readonly #openReferences: () => Promise<ReferenceSet>;

  /**
   * `source` is the references as an object or as JSON text, or the URL or path of a JSON file or
   * of a folder of Parquet files.
   */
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

  /** Reads the bytes of a key. The result is undefined if the key does not exist. */
  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.read(key, ALL, options?.signal);
  }

  /** Reads a range of a key's bytes. The result is undefined if the key does not exist. */
  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.read(key, range, options?.signal);
  }

  /** Lists the keys that start with `prefix`. */
  async list(prefix = "/", options?: ListOptions): Promise<string[]> {
    const references = await abortable(this.#openReferences(), options?.signal);
    return references.list(prefix, options);
  }
}
