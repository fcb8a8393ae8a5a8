import { show, ZarrError } from "../../base/errors.js";
import {
  ALL,
  type ByteRange,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  type Store,
} from "../store.js";
import { webLock } from "../web-locks.js";
import { Database } from "./database.js";

/**
 * A store in the browser's IndexedDB. It has a database of its own, with the name that you give.
 * Several tabs and workers may write to it at once.
 *
 * @example
 * const group = await zarr.createGroup(new zarr.IndexedDBStore("scans"));
 */
export class IndexedDBStore implements Store {
  readonly #database: Database;

  constructor(readonly name: string) {
    if (typeof name !== "string") {
      throw new ZarrError("INVALID_VALUE", `an IndexedDBStore needs a name, not ${show(name)}`);
    }
    this.#database = new Database(name);
  }

  locate(key: string): string {
    return `indexeddb://${encodeURIComponent(this.name)}${key}`;
  }

  /** Closes the connection. The next use opens it again. */
  close(): Promise<void> {
    return this.#database.close();
  }

  get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#database.read(key, ALL, options);
  }

  getRange(key: string, range: ByteRange, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#database.read(key, range, options);
  }

  async set(key: string, bytes: Uint8Array): Promise<void> {
    await this.#database.write({ key, bytes });
  }

  async delete(key: string): Promise<void> {
    await this.#database.write({ key, bytes: null });
  }

  /**
   * Writes a key only if it has the expected version. This keeps writes to part of a chunk safe on
   * pages that have no Web Locks.
   */
  setIf(key: string, bytes: Uint8Array | null, expected: string | null): Promise<boolean> {
    return this.#database.write({ key, bytes, expectedTag: expected });
  }

  list(prefix = "/", options?: ListOptions): Promise<string[]> {
    return this.#database.list(prefix, options?.limit);
  }

  /**
   * Locks a key against other tabs and workers. It is undefined outside secure contexts, which have
   * no Web Locks. `setIf` is used there instead.
   */
  get lock():
    | (<T>(key: string, task: () => Promise<T>, options?: LockOptions) => Promise<T>)
    | undefined {
    if (!globalThis.navigator?.locks) return undefined;
    return (key, task, options) => webLock(this.locate(key), task, options);
  }
}
