import { abortable } from "../base/abort.js";
import { bytesOf } from "../base/bytes.js";
import { hasCode, messageOf, show, unlessCode, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
import { Semaphore } from "../base/semaphore.js";
import { settings } from "../base/settings.js";
import { IS_WORKERD } from "../base/workerd.js";
import { type Capabilities, capabilitiesOf } from "../stores/capabilities.js";
import { pathOfKey } from "../stores/file-system/files.js";
import {
  type ByteRange,
  canList,
  type ListOptions,
  listKeys,
  type Store,
  type Version,
  type VersionedBytes,
} from "../stores/store.js";

export interface KeyReadOptions {
  signal?: AbortSignal;
  /** The bytes must not come from a cache. */
  fresh?: boolean;
}

/** A request of a store, as its failure is reported. */
export interface RequestOptions {
  verb: "read" | "write" | "delete" | "list" | "lock";
  name: string;
  signal?: AbortSignal;
  /** How many requests it stands for, of those that may be in flight. The default is 1. */
  count?: number;
}

/** What all the locations in one store share. */
interface StoreState {
  /** Stands in for an address, if the store has none. */
  name: string;
  requests: Semaphore;
}

const storeStates = new WeakMap<object, StoreState>();
const requestsByScheme = new Map<string, Semaphore>();
let storeCount = 0;

/** All HTTP stores share one limit on requests, and so do all folders on disk. */
function stateOf(store: Store): StoreState {
  const known = storeStates.get(store);
  if (known) return known;
  const scheme = IS_WORKERD ? undefined : store.locate?.("/").replace(/s?:.*/, "");
  const requests = requestsByScheme.get(scheme ?? "") ?? new Semaphore(() => settings.concurrency);
  if (scheme) requestsByScheme.set(scheme, requests);
  const state = { name: `#${storeCount++}`, requests };
  storeStates.set(store, state);
  return state;
}

/** The segments of a path below a node. `./a//b/` has the segments `a` and `b`. */
export function splitPath(path: unknown): string[] {
  if (typeof path !== "string") {
    throw new ZarrError("INVALID_VALUE", `a path must be a string, not ${show(path)}`);
  }
  const segments = path.split(/[/\\]/).filter((segment) => segment !== "" && segment !== ".");
  if (segments.some((segment) => segment === ".." || segment.includes("\0"))) {
    throw new ZarrError(
      "INVALID_VALUE",
      `the path ${show(path)} may not hold ".." or NUL: a path cannot leave its store`,
    );
  }
  return segments;
}

/** A store's answer as a plain `Uint8Array`, since the `slice` of Node's `Buffer` does not copy. */
function toBytes(answer: unknown): Uint8Array {
  if (ArrayBuffer.isView(answer)) return bytesOf(answer);
  if (isA(answer, "ArrayBuffer")) return new Uint8Array(answer);
  throw new Error(`the store returned ${show(answer)}, not a Uint8Array`);
}

/**
 * A folder in a store. All reading goes through it, which bounds the requests in flight and turns
 * failures into `ZarrError`s. Writing needs a `Transaction`.
 */
export class Location {
  /** The start of its keys. It starts and ends with `/`. */
  readonly prefix: string;
  readonly #state: StoreState;

  constructor(
    readonly store: Store,
    readonly segments: readonly string[] = [],
  ) {
    this.prefix = ["", ...segments, ""].join("/");
    this.#state = stateOf(store);
  }

  get capabilities(): Capabilities {
    return capabilitiesOf(this.store);
  }

  get hasRanges(): boolean {
    return this.store.getRange !== undefined;
  }

  get canDelete(): boolean {
    return this.store.delete !== undefined;
  }

  checkWritable(): void {
    if (this.store.set) return;
    throw new ZarrError(
      "READ_ONLY",
      `cannot write to ${this.label()}: the store has no set method; to make a zip, use exportZip`,
    );
  }

  /** Throws unless the store can delete. The error names the key `name`, or else the folder. */
  checkDeletable(name = ""): void {
    if (this.canDelete) return;
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot delete ${this.label(name)}: the store has no delete method`,
    );
  }

  child(path: string): Location {
    return new Location(this.store, [...this.segments, ...splitPath(path)]);
  }

  /** The folders above it in its store, from the root down. */
  ancestors(): Location[] {
    return this.segments.map((_, depth) => new Location(this.store, this.segments.slice(0, depth)));
  }

  /** The folder above and this one's name in it, going beyond the store's root where it can. */
  parent(): { location: Location; name: string } | undefined {
    const name = this.segments.at(-1);
    if (name !== undefined) {
      return { location: new Location(this.store, this.segments.slice(0, -1)), name };
    }
    const above = this.store.parent?.();
    return above && { location: new Location(above[0]), name: above[1] };
  }

  /** Identifies a key. It is the same for every store on the same data, if they give addresses. */
  id(name: string): string {
    return this.store.locate?.(this.prefix + name) ?? this.#state.name + this.prefix + name;
  }

  /** Names a key's lock on this thread. In workerd, each store has locks of its own. */
  lockId(name: string): string {
    return IS_WORKERD ? this.#state.name + this.prefix + name : this.id(name);
  }

  /** A key, or the folder itself, as messages show it. */
  label(name = ""): string {
    return this.store.locate?.(this.prefix + name) ?? this.prefix + name;
  }

  /** The error to throw for a store's failure. */
  failure({ verb, name, signal }: RequestOptions, cause: unknown): unknown {
    if (signal?.aborted) return signal.reason;
    if (cause instanceof ZarrError) return cause;
    const code = verb !== "read" && hasCode(cause, "EROFS") ? "READ_ONLY" : "STORE_FAILED";
    const message = `could not ${verb} ${this.label(name)}: ${messageOf(cause)}`;
    return new ZarrError(code, message, { cause });
  }

  /** Makes a request of the store, once the limit on requests in flight allows. */
  async request<T>(options: RequestOptions, send: () => T | Promise<T>): Promise<T> {
    try {
      return await this.#state.requests.run(options.count ?? 1, options.signal, send);
    } catch (cause) {
      throw this.failure(options, cause);
    }
  }

  /** Undefined if the key does not exist. */
  async get(name: string, options: KeyReadOptions = {}): Promise<VersionedBytes | undefined> {
    const { signal } = options;
    const { requests } = this.#state;
    // This is `request` written out. It runs once for every chunk, where each promise counts.
    if (!requests.tryAcquire(1)) await requests.acquire(1, signal);
    try {
      signal?.throwIfAborted();
      const answer = this.#getOne(name, undefined, options);
      return answer instanceof Promise ? await abortable(answer, signal) : answer;
    } catch (cause) {
      throw this.failure({ verb: "read", name, signal }, cause);
    } finally {
      requests.release(1);
    }
  }

  /** It answers at once if the store does. */
  #getOne(
    name: string,
    range: ByteRange | undefined,
    { signal, fresh }: KeyReadOptions,
  ): VersionedBytes | undefined | Promise<VersionedBytes | undefined> {
    let version: Version | undefined;
    const onVersion = (reported: Version): void => {
      version = reported;
    };
    const withVersion = (answer: unknown): VersionedBytes | undefined =>
      answer === undefined || answer === null ? undefined : { bytes: toBytes(answer), version };
    const key = this.prefix + name;
    const options = { signal, fresh, onVersion };
    const answer = range
      ? this.store.getRange?.(key, range, options)
      : this.store.get(key, options);
    const isReady = answer === undefined || ArrayBuffer.isView(answer);
    return isReady ? withVersion(answer) : Promise.resolve(answer).then(withVersion);
  }

  /** Ranges of one key, where undefined stands for all of it. Any other needs `hasRanges`. */
  async getRanges(
    name: string,
    ranges: (ByteRange | undefined)[],
    options: KeyReadOptions,
  ): Promise<(VersionedBytes | undefined)[]> {
    if (ranges.length === 1 && !ranges[0]) return [await this.get(name, options)];
    const { signal } = options;
    const answers: (VersionedBytes | undefined)[] = [];
    // Queueing costs more than a read from memory does, so the ranges queue together.
    while (answers.length < ranges.length) {
      const batch = ranges.slice(answers.length, answers.length + settings.concurrency);
      const getAll = (): Promise<(VersionedBytes | undefined)[]> =>
        abortable(
          Promise.all(batch.map(async (range) => this.#getOne(name, range, options))),
          signal,
        );
      const request = { verb: "read", name, signal, count: batch.length } as const;
      for (const answer of await this.request(request, getAll)) answers.push(answer);
    }
    return answers;
  }

  /** Its path on this machine's disk, if it is there. */
  get pathOnDisk(): string | undefined {
    const { root } = this.capabilities;
    return root === undefined ? undefined : pathOfKey(root, this.segments.join("/"));
  }

  /**
   * The keys below this folder, relative to it, or undefined if the store cannot list. It follows
   * links as a read does, so whoever deletes what is listed must turn that off.
   */
  async list(given: ListOptions = {}): Promise<string[] | undefined> {
    const options = { followLinks: true, ...given };
    const { store, prefix } = this;
    const { signal } = options;
    signal?.throwIfAborted();
    if (!canList(store)) return undefined;
    const listing = this.request({ verb: "list", name: "", signal }, () =>
      abortable(listKeys(store, prefix, options), signal),
    );
    const keys = await unlessCode(listing, "UNSUPPORTED");
    return keys?.map((key) => key.slice(prefix.length));
  }
}
