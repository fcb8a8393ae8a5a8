import type { ChunkCache } from "../engine/cache.js";
import { loadDeferred } from "../load-deferred.js";
import type { Folder } from "../stores/folder.js";
import type { Store } from "../stores/store.js";
import { reread, type Snapshot } from "./probe.js";

/** JSON, in which integers beyond 2^53 are `bigint`. */
export type Attributes = Record<string, unknown>;

/** Options that a node keeps, and that a group passes on to its members. */
export interface NodeOptions {
  cache?: ChunkCache;
  /** Store chunks that hold only the fill value, which are otherwise left out. */
  writeEmptyChunks?: boolean;
  /** False ignores consolidated metadata, for a store where another writer has left it stale. */
  consolidated?: boolean;
}

export interface OpenOptions extends NodeOptions {
  /** The node's path in the store. */
  path?: string;
  /** Look for this format only. */
  zarrFormat?: 2 | 3;
  signal?: AbortSignal;
}

export interface Handle {
  folder: Folder;
  snapshot: Snapshot;
  options: NodeOptions;
}

/** What arrays and groups share. A handle shows the metadata as of its opening, its own edits, or `refresh`. */
export abstract class ZarrNode {
  readonly #handle: Handle;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
  }

  /** @internal */
  get handle(): Handle {
    return this.#handle;
  }

  get store(): Store {
    return this.#handle.folder.store;
  }

  /** The node's path in its store: `"/"` for the root. */
  get path(): string {
    return `/${this.#handle.folder.segments.join("/")}`;
  }

  get zarrFormat(): 2 | 3 {
    return this.#handle.snapshot.info.format;
  }

  get attrs(): Attributes {
    return this.#handle.snapshot.info.attrs;
  }

  /** The content of `zarr.json`, `.zarray` or `.zgroup`, less any consolidated metadata. */
  get metadata(): Record<string, unknown> {
    return this.#handle.snapshot.info.metadata;
  }

  /** Reads the metadata again, to see what other handles and programs have changed. */
  async refresh({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    this.#handle.snapshot = await reread(this.#handle.folder, this.#handle.snapshot, signal);
  }

  /**
   * Sets the attributes in `patch`, and removes those that are `undefined` in it. Others stay.
   *
   * @example
   * await array.updateAttrs({ units: "K", draft: undefined });
   */
  async updateAttrs(patch: Attributes, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    this.#handle.snapshot = await (await loadDeferred()).updateAttributes(
      this.#handle.folder,
      this.#handle.snapshot,
      patch,
      signal,
    );
  }
}
