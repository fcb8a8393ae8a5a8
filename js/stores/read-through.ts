// When a CachedStore asks its store and when its cache. It is imported on first use.

import { sameBytes } from "../base/bytes.js";
import { hasCode, PerhapsAbsent } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { type Item, Shelf } from "./cache-shelf.js";
import { FetchStore } from "./fetch.js";
import {
  type ByteRange,
  type ListOptions,
  listKeys,
  type ReadOptions,
  type Store,
  sliceRange,
  type Version,
} from "./store.js";

/** Besides these, a slot is `<offset>+<length>` or `-<suffixLength>`. `doubt` records a `PerhapsAbsent`. */
const [WHOLE, ABSENT, DOUBT] = ["whole", "absent", "doubt"];

/** Differs from what a store without versions reports, so that cached and fetched ranges are never combined. */
const UNVERSIONED: Version = { tag: "cached", strong: false };

/** A URL's query may choose the data, so it is part of its name; hashed, as it may also be a secret. */
function queryName(store: Store): string {
  const query = store instanceof FetchStore ? store.url.search : "";
  return (
    query &&
    [...query]
      .reduce(
        (hash, char) => BigInt.asUintN(64, (hash ^ BigInt(char.charCodeAt(0))) * 0x100000001b3n),
        0xcbf29ce484222325n,
      )
      .toString(36)
  );
}

const slotOf = (range: ByteRange): string =>
  "suffixLength" in range ? `-${range.suffixLength}` : `${range.offset}+${range.length}`;

/** Where in the item a range lies, or false if it does not hold it. */
function withContext(item: Item, range: ByteRange | undefined): ByteRange | undefined | false {
  if (item.slot === WHOLE || item.slot === ABSENT) return range;
  if (range && item.slot === slotOf(range)) return undefined;
  const start = item.slot.includes("+") ? Number.parseInt(item.slot, 10) : Number.NaN;
  return (
    !!range &&
    "offset" in range &&
    range.offset >= start &&
    range.offset + range.length <= start + item.size && { ...range, offset: range.offset - start }
  );
}

export class ReadThrough {
  /** Counts the starts and ends of writes, so that a read that overlaps one is not kept. */
  #writes = 0;
  #drops = 0;

  private constructor(
    private readonly store: Store,
    private readonly shelf: Shelf,
    private readonly name: string,
  ) {}

  static async open(
    store: Store,
    cacheStore: Store,
    maxBytes: number,
    name = queryName(store),
  ): Promise<ReadThrough> {
    return new ReadThrough(store, await Shelf.open(cacheStore, maxBytes), name);
  }

  #id(key: string): string {
    return this.name + (this.store.locate?.(key) ?? key);
  }

  async #cached(
    key: string,
    range: ByteRange | undefined,
  ): Promise<{ bytes?: Uint8Array; version?: Version } | undefined> {
    for (const item of this.shelf.items(this.#id(key))) {
      const part = withContext(item, range);
      const bytes = part !== false && (await this.shelf.take(item));
      if (bytes)
        return item.slot === ABSENT
          ? {}
          : { bytes: part ? sliceRange(bytes, part) : bytes, version: item.version ?? UNVERSIONED };
    }
    return undefined;
  }

  async #fetch(
    key: string,
    range: ByteRange | undefined,
    options: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const [id, writes, ranged] = [this.#id(key), this.#writes, this.store.getRange && range];
    const drops = this.#drops;
    let version: Version | undefined;
    const passed = { ...options, onVersion: (reported: Version) => (version = reported) };
    const bytes =
      (await (ranged ? this.store.getRange?.(key, ranged, passed) : this.store.get(key, passed))) ??
      undefined;
    if (version) options.onVersion?.(version);
    if (isMetadataKey(key) && !ranged) await this.#dropIfChanged(key, bytes);
    const slot = !bytes ? ABSENT : ranged ? slotOf(ranged) : WHOLE;
    await this.shelf.remove(
      this.shelf.items(id).filter((old) => !bytes || !ranged || old.version?.tag !== version?.tag),
    );
    if (writes === this.#writes && (drops === this.#drops || isMetadataKey(key)))
      await this.shelf.put(
        { id, slot, size: bytes?.length ?? 0, version },
        bytes ?? new Uint8Array(),
      );
    return bytes && range && !ranged ? sliceRange(bytes, range) : bytes;
  }

  /** An append or an overwrite shows in the metadata, and may have changed any chunk below it. */
  async #dropIfChanged(key: string, bytes: Uint8Array | undefined): Promise<void> {
    const old = await this.#cached(key, undefined);
    if (old && !sameBytes(old.bytes, bytes)) await this.drop(this.#id(key).replace(/\/[^/]*$/, ""));
  }

  /** Forgets the chunks below an id, or everything. */
  drop(id?: string): Promise<void> {
    this.#drops++;
    return this.shelf.drop(id, (item) => id === undefined || !isMetadataKey(item.id));
  }

  async read(
    key: string,
    range: ByteRange | undefined,
    options: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    let cached = options.fresh || isMetadataKey(key) ? undefined : await this.#cached(key, range);
    try {
      if (!cached) return await this.#fetch(key, range, options);
    } catch (error) {
      if (options.fresh || options.signal?.aborted || !isMetadataKey(key)) throw error;
      // The server did answer, so this is not being offline.
      if (hasCode(error, "NOT_FOUND")) throw await this.#asBefore(this.#id(key), error);
      cached = await this.#cached(key, range);
      if (!cached) throw await this.#asBefore(this.#id(key), error);
    }
    if (cached.version) options.onVersion?.(cached.version);
    return cached.bytes;
  }

  /** Offline, a key that the server used to hide is as doubtful as it was, and no worse. */
  async #asBefore(id: string, error: unknown): Promise<unknown> {
    if (error instanceof PerhapsAbsent)
      await this.shelf.put({ id, slot: DOUBT, size: 0 }, new Uint8Array());
    else if (this.shelf.items(id).some(({ slot }) => slot === DOUBT))
      return new PerhapsAbsent("STORE_FAILED", (error as Error).message, { cause: error });
    return error;
  }

  /** Shallow listings are kept, so that groups can be browsed offline. */
  async list(prefix: string, options: ListOptions = {}): Promise<string[]> {
    const { store, shelf } = this;
    const id = `list ${this.#id(prefix)}`;
    let keys: string[];
    try {
      keys = await listKeys(store, prefix, options);
    } catch (error) {
      const [item] = options.shallow && !options.signal?.aborted ? shelf.items(id) : [];
      const bytes = item && (await shelf.take(item));
      if (!bytes) throw error;
      return JSON.parse(new TextDecoder().decode(bytes));
    }
    const bytes = new TextEncoder().encode(options.shallow ? JSON.stringify(keys) : "");
    if (options.shallow) await shelf.put({ id, slot: WHOLE, size: bytes.length }, bytes);
    return keys;
  }

  async write<T>(key: string, write: () => T): Promise<Awaited<T>> {
    const forget = async (): Promise<void> => {
      this.#writes++;
      await this.shelf.discover(this.#id(key));
      await this.shelf.remove(this.shelf.items(this.#id(key)));
    };
    // Before as well, in case this program ends as soon as the write lands.
    await forget();
    try {
      return await write();
    } finally {
      await forget();
    }
  }
}
