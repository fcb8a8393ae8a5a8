import { abortable } from "../base/abort.js";
import { once } from "../base/once.js";
import { loadDeferred } from "../load-deferred.js";
import type { FetchStoreOptions } from "./fetch.js";
import { ALL, type ByteRange, type ReadOptions, type Store, type StoreOptions } from "./store.js";
import type { ZipArchive } from "./zip-archive.js";

/** A path in Node, a URL, or the zip itself. */
export type ZipSource = string | URL | Blob | Uint8Array | ArrayBuffer;

/**
 * A zip file, read by ranges: stored or deflated, ZIP64, and zipped from inside the store or from its
 * parent. Read-only; `exportZip` makes one.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.ZipStore(fileInput.files[0]));
 */
export class ZipStore implements Store {
  readonly #archive: () => Promise<ZipArchive>;

  /** `options` are for a URL. */
  constructor(source: ZipSource, options?: FetchStoreOptions) {
    this.#archive = once(async () => (await loadDeferred()).ZipArchive.open(source, options));
  }

  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return (await abortable(this.#archive(), options?.signal)).read(key, ALL, options);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    return (await abortable(this.#archive(), options?.signal)).read(key, range, options);
  }

  async list(prefix = "/", options?: StoreOptions): Promise<string[]> {
    return (await abortable(this.#archive(), options?.signal)).index.list(prefix);
  }
}
