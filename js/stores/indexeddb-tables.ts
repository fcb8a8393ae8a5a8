import { messageOf, show, ZarrError } from "../base/errors.js";
import { uniqueName } from "../base/platform.js";
import { type ByteRange, bounds, type ReadOptions } from "./store.js";

/**
 * Layout 1, which is also the database's version. `entries` maps a key to an `Entry`, and `pages` maps
 * `[key, n]` to the nth page of its bytes, so that a range reads only the pages that hold it.
 */
const LAYOUT = 1;
const PAGE_BYTES = 1 << 20;

interface Entry {
  size: number;
  tag: string;
}

interface Tables {
  entries: IDBObjectStore;
  pages: IDBObjectStore;
}

/** A write that is waiting for its transaction. */
interface Write {
  key: string;
  bytes: Uint8Array | null;
  /** The tag that the key must have (null: none), or undefined for any. */
  expected?: string | null;
  resolve(applied: boolean): void;
  reject(error: unknown): void;
}

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function apply(
  { entries, pages }: Tables,
  { key, bytes, expected }: Write,
): Promise<boolean> {
  if (
    expected !== undefined &&
    ((await result<Entry | undefined>(entries.get(key)))?.tag ?? null) !== expected
  )
    return false;
  pages.delete(IDBKeyRange.bound([key, 0], [key, Number.POSITIVE_INFINITY]));
  if (!bytes) entries.delete(key);
  else entries.put({ size: bytes.length, tag: uniqueName() } satisfies Entry, key);
  for (let at = 0; bytes && at < bytes.length; at += PAGE_BYTES) {
    // A copy, since storing a view would store the whole buffer behind it.
    pages.put(new Uint8Array(bytes.subarray(at, at + PAGE_BYTES)), [key, at / PAGE_BYTES]);
  }
  return true;
}

/** The database behind an `IndexedDBStore`. */
export class Database {
  #database: Promise<IDBDatabase> | undefined;
  #waiting: Write[] = [];
  #flushing = false;

  constructor(private readonly name: string) {}

  async #open(): Promise<IDBDatabase> {
    if (!globalThis.indexedDB)
      throw new ZarrError("UNSUPPORTED", "there is no IndexedDB here; in Node, use a path");
    const request = indexedDB.open(this.name, LAYOUT);
    request.onupgradeneeded = () => {
      for (const table of ["entries", "pages"]) request.result.createObjectStore(table);
    };
    const foreign = (cause?: unknown): ZarrError =>
      new ZarrError(
        "UNSUPPORTED",
        `the database ${show(this.name)} was made by a newer zarr-wasm or by another program`,
        { cause },
      );
    const database = await result(request).catch((error) =>
      Promise.reject(error?.name === "VersionError" ? foreign(error) : error),
    );
    if (!database.objectStoreNames.contains("pages")) {
      database.close();
      throw foreign();
    }
    // Do not block another tab that deletes or upgrades the database.
    database.onversionchange = database.onclose = () => void this.close();
    return database;
  }

  async #transaction(mode: IDBTransactionMode): Promise<[Tables, IDBTransaction]> {
    this.#database ??= this.#open().catch((error) => {
      this.#database = undefined;
      throw error;
    });
    const transaction = (await this.#database).transaction(["entries", "pages"], mode);
    return [
      { entries: transaction.objectStore("entries"), pages: transaction.objectStore("pages") },
      transaction,
    ];
  }

  /** Closes the connection. The next use opens it again. */
  async close(): Promise<void> {
    const database = this.#database;
    this.#database = undefined;
    (await database?.catch(() => undefined))?.close();
  }

  async read(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const [{ entries, pages }] = await this.#transaction("readonly");
    const entry = await result<Entry | undefined>(entries.get(key));
    if (!entry) return undefined;
    options?.onVersion?.({ tag: entry.tag, strong: true });
    const [start, end] = bounds(range, entry.size);
    if (start === end) return new Uint8Array();
    const [first, last] = [start, end - 1].map((at) => Math.floor(at / PAGE_BYTES));
    const found = await result<Uint8Array[]>(
      pages.getAll(IDBKeyRange.bound([key, first], [key, last])),
    );
    if (found.length !== last - first + 1)
      throw new Error("the database has lost some of its pages");
    let bytes = found[0];
    if (found.length > 1) {
      bytes = new Uint8Array(found.length * PAGE_BYTES);
      for (const [index, page] of found.entries()) bytes.set(page, index * PAGE_BYTES);
    }
    return bytes.subarray(start - first * PAGE_BYTES, end - first * PAGE_BYTES);
  }

  /** Writes that arrive while one transaction commits share the next. */
  write(key: string, bytes: Uint8Array | null, expected?: string | null): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ key, bytes, expected, resolve, reject });
      if (!this.#flushing) void this.#flush();
    });
  }

  async #flush(): Promise<void> {
    this.#flushing = true;
    await undefined;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      try {
        for (const [index, applied] of (await this.#commit(batch)).entries())
          batch[index].resolve(applied);
      } catch (cause) {
        const full = `the browser's storage quota is full, so ${show(this.name)} was not written; free some space or store less`;
        const error =
          (cause as Error)?.name === "QuotaExceededError"
            ? new ZarrError("STORE_FAILED", `${full} (${messageOf(cause)})`, { cause })
            : cause;
        for (const write of batch) write.reject(error);
      }
    }
    this.#flushing = false;
  }

  async #commit(batch: Write[]): Promise<boolean[]> {
    const [tables, transaction] = await this.#transaction("readwrite");
    const ended = new Promise<boolean>((resolve) => {
      transaction.oncomplete = transaction.onabort = (event) => resolve(event.type === "complete");
    });
    const applied: boolean[] = [];
    let failure: unknown;
    try {
      for (const write of batch) applied.push(await apply(tables, write));
    } catch (error) {
      failure = error;
      if (!transaction.error) transaction.abort();
    }
    if (await ended) return applied;
    throw transaction.error ?? failure ?? new Error("the transaction was aborted");
  }

  async list(prefix: string): Promise<string[]> {
    const [{ entries }] = await this.#transaction("readonly");
    return (await result(
      entries.getAllKeys(IDBKeyRange.bound(prefix, `${prefix}\uffff`)),
    )) as string[];
  }
}
