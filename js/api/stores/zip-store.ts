import { abortable } from "../../base/abort.js";
import { once } from "../../base/once.js";
import { type Capabilities, DECLARE_CAPABILITIES } from "../../stores/capabilities.js";
import type { FetchStoreOptions } from "../../stores/http/options.js";
import {
  ALL,
  type ByteRange,
  type ReadOptions,
  type Store,
  type StoreOptions,
} from "../../stores/store.js";
import type { ZipArchive } from "../../stores/zip/archive.js";
import type { ZipSource } from "../../stores/zip/zip-file.js";

/**
 * A zip file, read by ranges: stored or deflated, ZIP64, and zipped from inside the store or from
 * its parent. It is read-only; `exportZip` makes one.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ZipStore(fileInput.files[0]));
 */
export class ZipStore implements Store {
  /** Loads the code for zips and opens this one, on first use. */
  readonly #openArchive: () => Promise<ZipArchive>;

  /** `options` are for a URL. */
  constructor(source: ZipSource, options?: FetchStoreOptions) {
    this.#openArchive = once(async () => {
      const { ZipArchive } = await import("../../stores/zip/archive.js");
      return ZipArchive.open(source, options);
    });
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    return { backingFiles: async () => (await this.#openArchive()).backingFiles() };
  }

  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    const archive = await abortable(this.#openArchive(), options?.signal);
    return archive.read(key, ALL, options);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const archive = await abortable(this.#openArchive(), options?.signal);
    return archive.read(key, range, options);
  }

  async list(prefix = "/", options?: StoreOptions): Promise<string[]> {
    const archive = await abortable(this.#openArchive(), options?.signal);
    return archive.list(prefix);
  }
}
