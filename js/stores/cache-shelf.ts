// What a CachedStore keeps, within its size limit.
//
// Layout 1: an item is the key `/zarr-wasm-cache-1/<id>/<slot>,<size>,<version>`. Its name says all that
// is needed to manage it, so there is no index for two tabs to disagree about.

import { isMetadataKey } from "../base/metadata-files.js";
import { listKeys, type Store, type Version } from "./store.js";

export interface Item {
  /** Which key of which store, and which part of it. */
  id: string;
  slot: string;
  size: number;
  version?: Version;
}

const ROOT = "/zarr-wasm-cache-1/";

/** The underscore keeps each segment from being empty or dots. */
const folderOf = (id: string): string =>
  `${ROOT}${id
    .split("/")
    .map((segment) => `_${encodeURIComponent(segment)}/`)
    .join("")}`;

function nameOf({ id, slot, size, version }: Item): string {
  return `${folderOf(id)}${slot},${size},${version ? Number(version.strong) + encodeURIComponent(version.tag) : ""}`;
}

function itemOf(name: string): Item {
  const path = name.slice(ROOT.length).split("/");
  const [slot, size, version] = (path.pop() as string).split(",");
  const id = path.map((segment) => decodeURIComponent(segment.slice(1))).join("/");
  return {
    id,
    slot,
    size: Number(size) || 0,
    version: version
      ? { strong: version[0] === "1", tag: decodeURIComponent(version.slice(1)) }
      : undefined,
  };
}

/** An empty item still costs something. */
const weight = (item: Item): number => Math.max(item.size, 16);

export class Shelf {
  /** Least recently used first. */
  readonly #order = new Set<Item>();
  readonly #byId = new Map<string, Item[]>();
  #bytes = 0;

  private constructor(
    private readonly store: Store,
    private readonly maxBytes: number,
  ) {}

  static async open(store: Store, maxBytes: number): Promise<Shelf> {
    const shelf = new Shelf(store, maxBytes);
    await shelf.discover();
    await shelf.#makeRoom();
    return shelf;
  }

  /** Takes note of items, at or below an id, that other tabs have added. */
  async discover(id?: string): Promise<void> {
    for (const name of await listKeys(this.store, id === undefined ? ROOT : folderOf(id))) {
      const item = itemOf(name);
      if (!this.items(item.id).some((known) => nameOf(known) === name)) this.#note(item);
    }
  }

  #note(item: Item): void {
    this.#order.add(item);
    this.#byId.set(item.id, [...this.items(item.id), item]);
    this.#bytes += weight(item);
  }

  items(id: string): Item[] {
    return this.#byId.get(id) ?? [];
  }

  async remove(items: Item[]): Promise<void> {
    const known = items.filter((item) => this.#order.delete(item));
    for (const item of known) {
      const others = this.items(item.id).filter((other) => other !== item);
      if (others.length > 0) this.#byId.set(item.id, others);
      else this.#byId.delete(item.id);
      this.#bytes -= weight(item);
    }
    await Promise.all(known.map((item) => this.store.delete?.(nameOf(item))));
  }

  /** Removes the items below an id, or anywhere, that pass `test`. */
  async drop(id?: string, test: (item: Item) => boolean = () => true): Promise<void> {
    await this.discover(id);
    await this.remove(
      [...this.#order].filter(
        (item) => (id === undefined || item.id.startsWith(`${id}/`)) && test(item),
      ),
    );
  }

  /** Metadata goes last, as no chunk can be read offline without it. */
  #makeRoom(): Promise<void> {
    const oldest: Item[] = [];
    let excess = this.#bytes - this.maxBytes;
    for (const metadata of [false, true]) {
      for (const item of this.#order) {
        if (excess <= 0) break;
        if (isMetadataKey(item.id) !== metadata) continue;
        oldest.push(item);
        excess -= weight(item);
      }
    }
    return this.remove(oldest);
  }

  /** Undefined if the item has gone, as when another tab has evicted it. */
  async take(item: Item): Promise<Uint8Array | undefined> {
    if (this.#order.delete(item)) this.#order.add(item);
    const bytes = await (async () => this.store.get(nameOf(item)))().catch(() => undefined);
    return bytes?.length === item.size ? bytes : undefined;
  }

  /** A cache that is full or broken only means that the next read is slower. */
  async put(item: Item, bytes: Uint8Array): Promise<void> {
    if (weight(item) > this.maxBytes) return;
    try {
      const replaced = this.remove(this.items(item.id).filter((other) => other.slot === item.slot));
      this.#note(item);
      await Promise.all([replaced, this.#makeRoom()]);
      if (this.#order.has(item)) await this.store.set?.(nameOf(item), bytes.slice());
      // It may have been evicted or outdated while it was being written.
      const kept = this.items(item.id).some((other) => nameOf(other) === nameOf(item));
      if (!kept) await this.store.delete?.(nameOf(item));
    } catch {
      await this.remove([item]).catch(() => {});
    }
  }
}
