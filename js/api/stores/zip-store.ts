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
 * A read-only store in a zip file. It reads only the parts of the file that it needs. Entries may
 * be uncompressed or deflated, and ZIP64 is supported. The Zarr data may be at the top of the zip
 * or inside one folder. Use `exportZip` to make such a file.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ZipStore(fileInput.files[0]));
 */
export class ZipStore implements Store {
  /** Loads the code for zips and opens this one, on first use. */
  readonly #openArchive: () => Promise<ZipArchive>;

  /** `source` is a path, a URL, a `Blob` or bytes. `options` apply only to a URL. */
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

  /** Reads the bytes of a key. The result is undefined if the key does not exist. */
  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    const archive = await abortable(this.#openArchive(), options?.signal);
    return archive.read(key, ALL, options);
  }

  /** Reads a range of a key's bytes. The result is undefined if the key does not exist. */
  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const archive = await abortable(this.#openArchive(), options?.signal);
    return archive.read(key, range, options);
  }

  /** Lists the keys that start with `prefix`. */
  async list(prefix = "/", options?: StoreOptions): Promise<string[]> {
    const archive = await abortable(this.#openArchive(), options?.signal);
    return archive.list(prefix);
  }
}
