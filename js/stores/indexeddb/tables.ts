// How keys and their bytes are laid out in an IndexedDB database.
//
// Layout 1 has two tables. `entries` maps a key to an `Entry`, and `pages` maps `[key, n]` to the
// nth page of its bytes, so that a range reads only the pages that hold it.
import { uniqueName } from "../../base/platform.js";
import { type ByteRange, bounds, type ReadOptions } from "../store.js";

/** The layout's number, which is also the database's version. */
export const LAYOUT_VERSION = 1;
/** The names of the object stores. */
export const TABLE_NAMES = ["entries", "pages"];
const PAGE_BYTES = 1 << 20;

interface Entry {
  size: number;
  /** A new random name for each write, which serves as the key's version. */
  tag: string;
}

/** A change to one key. */
export interface Write {
  key: string;
  /** Null deletes the key. */
  bytes: Uint8Array | null;
  /** The tag that the key must have. Null means that it must not exist, and undefined any tag. */
  expectedTag?: string | null;
}

/** Waits for the result of a request. */
export function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function joinPages(pages: Uint8Array[]): Uint8Array {
  if (pages.length === 1) return pages[0];
  const joined = new Uint8Array(pages.length * PAGE_BYTES);
  for (const [index, page] of pages.entries()) joined.set(page, index * PAGE_BYTES);
  return joined;
}

/** The two tables, as one transaction sees them. */
export class Tables {
  readonly #entries: IDBObjectStore;
  readonly #pages: IDBObjectStore;

  constructor(readonly transaction: IDBTransaction) {
    this.#entries = transaction.objectStore("entries");
    this.#pages = transaction.objectStore("pages");
  }

  #entry(key: string): Promise<Entry | undefined> {
    return resultOf(this.#entries.get(key));
  }

  async #pagesBetween(key: string, first: number, last: number): Promise<Uint8Array[]> {
    if (last < first) return [];
    const pageKeys = IDBKeyRange.bound([key, first], [key, last]);
    return resultOf(this.#pages.getAll(pageKeys));
  }

  /** A range of the key's bytes, or undefined if it does not exist. */
  async read(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    // Most values have one page, so that is asked for without waiting for the entry.
    const startsAtZero = "offset" in range && range.offset === 0;
    const [entry, pageZero] = await Promise.all([
      this.#entry(key),
      startsAtZero ? resultOf<Uint8Array | undefined>(this.#pages.get([key, 0])) : undefined,
    ]);
    if (!entry) return undefined;
    options?.onVersion?.({ tag: entry.tag, strong: true });
    const [start, end] = bounds(range, entry.size);
    if (start === end) return new Uint8Array();

    const firstPage = Math.floor(start / PAGE_BYTES);
    const lastPage = Math.floor((end - 1) / PAGE_BYTES);
    const pages = pageZero
      ? [pageZero, ...(await this.#pagesBetween(key, 1, lastPage))]
      : await this.#pagesBetween(key, firstPage, lastPage);
    if (pages.length !== lastPage - firstPage + 1) {
      throw new Error("the database has lost some of its pages");
    }
    const firstPageOffset = firstPage * PAGE_BYTES;
    return joinPages(pages).subarray(start - firstPageOffset, end - firstPageOffset);
  }

  /** Applies a write. Returns false, and changes nothing, if the key has another tag. */
  async write({ key, bytes, expectedTag }: Write): Promise<boolean> {
    if (expectedTag !== undefined) {
      const entry = await this.#entry(key);
      if ((entry?.tag ?? null) !== expectedTag) return false;
    }
    this.#pages.delete(IDBKeyRange.bound([key, 0], [key, Number.POSITIVE_INFINITY]));
    if (!bytes) {
      this.#entries.delete(key);
      return true;
    }
    this.#entries.put({ size: bytes.length, tag: uniqueName() } satisfies Entry, key);
    for (let offset = 0; offset < bytes.length; offset += PAGE_BYTES) {
      // The page is copied, since storing a view would store the whole buffer behind it.
      const page = new Uint8Array(bytes.subarray(offset, offset + PAGE_BYTES));
      this.#pages.put(page, [key, offset / PAGE_BYTES]);
    }
    return true;
  }

  /** The keys that start with `prefix`. */
  async list(prefix: string, limit?: number): Promise<string[]> {
    const keysWithPrefix = IDBKeyRange.bound(prefix, `${prefix}\uffff`);
    return (await resultOf(this.#entries.getAllKeys(keysWithPrefix, limit))) as string[];
  }
}
