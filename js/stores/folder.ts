import { abortable } from "../base/abort.js";
import { hasCode, messageOf, show, ZarrError } from "../base/errors.js";
import { Semaphore } from "../base/semaphore.js";
import { settings } from "../base/settings.js";
import { changing } from "../engine/changes.js";
import {
  type ByteRange,
  canList,
  type ListOptions,
  type LockOptions,
  listKeys,
  type Store,
  type Version,
} from "./store.js";

export interface Stored {
  bytes: Uint8Array;
  version?: Version;
}

interface Identity {
  name: string;
  requests: Semaphore;
}

const identities = new WeakMap<object, Identity>();
const gatesByScheme = new Map<string, Semaphore>();
let unnamedStores = 0;

/** All HTTP stores share one limit on requests, and so do all folders on disk. */
function identify(store: Store): Identity {
  let identity = identities.get(store);
  if (!identity) {
    const scheme = store.locate?.("/").replace(/s?:.*/, "");
    const requests = gatesByScheme.get(scheme ?? "") ?? new Semaphore(() => settings.concurrency);
    if (scheme) gatesByScheme.set(scheme, requests);
    identity = { name: `#${unnamedStores++}`, requests };
    identities.set(store, identity);
  }
  return identity;
}

/** The segments of a path below a node. */
export function splitPath(path: unknown): string[] {
  if (typeof path !== "string")
    throw new ZarrError("INVALID_VALUE", `a path must be a string, not ${show(path)}`);
  const segments = path.split(/[/\\]/).filter((segment) => segment !== "");
  if (segments.some((segment) => segment === "." || segment === ".." || segment.includes("\0"))) {
    throw new ZarrError(
      "INVALID_VALUE",
      `the path ${show(path)} may not hold "." or "..": a path cannot leave its store`,
    );
  }
  return segments;
}

/**
 * A path in a store. All access to stores goes through here, which bounds the requests in flight, turns
 * failures into `ZarrError`s, and records writes.
 */
export class Folder {
  /** Starts and ends with `/`. */
  readonly prefix: string;
  readonly #identity: Identity;

  constructor(
    readonly store: Store,
    readonly segments: readonly string[] = [],
    /** Called just before each write, to throw if a lease has lapsed. */
    private readonly fence?: () => void,
  ) {
    this.prefix = ["", ...segments, ""].join("/");
    this.#identity = identify(store);
  }

  child(path: string): Folder {
    return new Folder(this.store, [...this.segments, ...splitPath(path)]);
  }

  /** The folder above and this one's name in it, going beyond the store's root where the store can. */
  parent(): [Folder, string] | undefined {
    const name = this.segments.at(-1);
    if (name !== undefined) return [new Folder(this.store, this.segments.slice(0, -1)), name];
    const above = this.store.parent?.();
    return above && [new Folder(above[0]), above[1]];
  }

  /** The same for every handle on the same key. */
  id(name: string): string {
    return this.store.locate?.(this.prefix + name) ?? this.#identity.name + this.prefix + name;
  }

  /** The key as messages show it. */
  label(name = ""): string {
    return this.store.locate?.(this.prefix + name) ?? this.prefix + name;
  }

  async #request<T>(
    verb: string,
    name: string,
    signal: AbortSignal | undefined,
    request: () => T | Promise<T>,
    count = 1,
  ): Promise<T> {
    try {
      return await this.#identity.requests.run(count, signal, () => {
        if (verb === "write" || verb === "delete") this.fence?.();
        return request();
      });
    } catch (cause) {
      throw this.#failure(verb, name, signal, cause);
    }
  }

  #failure(verb: string, name: string, signal: AbortSignal | undefined, cause: unknown): unknown {
    if (signal?.aborted) return signal.reason;
    if (cause instanceof ZarrError) return cause;
    const code = verb !== "read" && hasCode(cause, "EROFS") ? "READ_ONLY" : "STORE_FAILED";
    return new ZarrError(code, `could not ${verb} ${this.label(name)}: ${messageOf(cause)}`, {
      cause,
    });
  }

  get hasRanges(): boolean {
    return this.store.getRange !== undefined;
  }

  async get(
    name: string,
    options: { signal?: AbortSignal; fresh?: boolean } = {},
  ): Promise<Stored | undefined> {
    return (await this.getRanges(name, [undefined], options))[0];
  }

  /** Ranges of one key, undefined standing for all of it. Only a store that `hasRanges` takes others. */
  async getRanges(
    name: string,
    ranges: (ByteRange | undefined)[],
    { signal, fresh }: { signal?: AbortSignal; fresh?: boolean },
  ): Promise<(Stored | undefined)[]> {
    const [{ store }, key, answers] = [this, this.prefix + name, [] as (Stored | undefined)[]];
    // Queueing costs more than a read from memory does, so the ranges queue together.
    while (answers.length < ranges.length) {
      const batch = ranges.slice(answers.length, answers.length + settings.concurrency);
      const versions: Version[] = [];
      const request = (range: ByteRange | undefined, at: number): unknown => {
        const options = {
          signal,
          fresh,
          onVersion: (version: Version) => (versions[at] = version),
        };
        try {
          return range ? store.getRange?.(key, range, options) : store.get(key, options);
        } catch (error) {
          return Promise.reject(error);
        }
      };
      const read = async (): Promise<void> => {
        for (const [at, found] of (
          await abortable(Promise.all(batch.map(request)), signal)
        ).entries()) {
          answers.push(
            found === undefined || found === null
              ? undefined
              : { bytes: toBytes(found), version: versions[at] },
          );
        }
      };
      await this.#request("read", name, signal, read, batch.length);
    }
    return answers;
  }

  checkWritable(): void {
    if (!this.store.set)
      throw new ZarrError(
        "READ_ONLY",
        `cannot write to ${this.label()}: the store has no set method`,
      );
  }

  /** Sets a key, or with null deletes it. It is not cut short by an abort, since it may still land. */
  async put(name: string, bytes: Uint8Array | null, signal?: AbortSignal): Promise<void> {
    this.checkWritable();
    const { store } = this;
    if (!bytes && !store.delete)
      throw new ZarrError(
        "UNSUPPORTED",
        `cannot delete ${this.label(name)}: the store has no delete method`,
      );
    const key = this.prefix + name;
    const write = (): unknown =>
      bytes ? store.set?.(key, bytes, { signal }) : store.delete?.(key, { signal });
    await changing(this.id(name), () =>
      this.#request(bytes ? "write" : "delete", name, signal, write),
    );
  }

  /** Like `put`, but returns false if the store can tell that the key no longer holds `before`. */
  async replace(
    name: string,
    before: Stored | undefined,
    bytes: Uint8Array | null,
    signal?: AbortSignal,
  ): Promise<boolean> {
    const expected = before ? (before.version?.strong ? before.version.tag : undefined) : null;
    if (!this.store.setIf || expected === undefined)
      return this.put(name, bytes, signal).then(() => true);
    const write = (): boolean | Promise<boolean> =>
      this.store.setIf?.(this.prefix + name, bytes, expected, { signal }) ?? false;
    return changing(this.id(name), () => this.#request("write", name, signal, write));
  }

  /** The keys below this folder, relative to it, or undefined if the store cannot list. */
  async list(options: ListOptions = {}): Promise<string[] | undefined> {
    const { store, prefix } = this;
    const collect = async (): Promise<string[] | undefined> =>
      canList(store)
        ? (await listKeys(store, prefix, options)).map((key) => key.slice(prefix.length))
        : undefined;
    return this.#request("list", "", options.signal, () =>
      abortable(collect(), options.signal),
    ).catch((error) => {
      if (!hasCode(error, "UNSUPPORTED")) throw error;
      return undefined;
    });
  }

  /** Runs `task` under the store's own lock on a key, if it has locks. */
  async lock<T>(name: string, options: LockOptions, task: () => Promise<T>): Promise<T> {
    if (!this.store.lock) return task();
    let taskFailed = false;
    const watched = (): Promise<T> =>
      task().catch((error) => {
        taskFailed = true;
        throw error;
      });
    try {
      return await this.store.lock(this.prefix + name, watched, options);
    } catch (cause) {
      throw taskFailed ? cause : this.#failure("lock", name, options.signal, cause);
    }
  }
}

/** A plain view: Node's `Buffer` has a `slice` that does not copy. */
function toBytes(found: unknown): Uint8Array {
  if (ArrayBuffer.isView(found))
    return new Uint8Array(found.buffer, found.byteOffset, found.byteLength);
  if (found instanceof ArrayBuffer) return new Uint8Array(found);
  throw new Error(`the store returned ${show(found)}, not a Uint8Array`);
}
