import { backOff } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import type { Change } from "../core/core-array.js";
import { type Claim, checkClaims } from "../stores/file-system/claims.js";
import type { ClaimedWriteOptions } from "../stores/file-system/file-system-store.js";
import { OutdatedRead, type RewriteOptions } from "../stores/rewrite.js";
import { deleteKey, type VersionedBytes } from "../stores/store.js";
import type { Location } from "./location.js";
import { loggingWrite, removalOf } from "./writes-log.js";

const MOST_CONFLICTS = 100;

/**
 * How a transaction checks that its lock is still held. It is empty for a lock that cannot be lost.
 */
export interface LockProof {
  /** For a lock on disk. */
  claim?: Claim;
  /** For a lease: throws if it may have lapsed. */
  checkLease?(): void;
  /** For a lease: the name that it is held by. */
  leaseOwner?: string;
  /** For a right that only the store can confirm: rejects if this key may no longer be written. */
  confirm?: Confirmation;
}

type Confirmation = (name: string) => Promise<void>;

export interface KeyOptions {
  signal?: AbortSignal;
}

/** What the log notes of a change to these keys. The folder stands for an array as a whole. */
function loggedIds(
  location: Location,
  names: string[],
  { removes }: { removes: boolean },
): string[] {
  const removed = removes ? names.filter(isMetadataKey) : [];
  return [
    location.id(""),
    ...names.map((name) => location.id(name)),
    ...removed.map((name) => removalOf(location.id(name))),
  ];
}

/**
 * The right to write, which the coordinator hands out together with a lock. One that was begun
 * inside another also depends on the other's locks. Once any of them has been lost it writes
 * nothing more, in any store and below any path.
 */
export class Transaction {
  /** The locks on disk that it depends on, innermost last. */
  readonly claims: readonly Claim[];
  /** The name that its outermost lease is held by, if it has any. */
  readonly leaseOwner: string | undefined;
  readonly #leaseChecks: readonly (() => void)[];
  readonly #confirmations: readonly Confirmation[];

  constructor(
    outers: readonly Transaction[],
    { claim, checkLease, leaseOwner, confirm }: LockProof = {},
  ) {
    const claims = new Set(outers.flatMap((outer) => outer.claims));
    const leaseChecks = new Set(outers.flatMap((outer) => outer.#leaseChecks));
    this.leaseOwner = outers[0]?.leaseOwner ?? leaseOwner;
    this.claims = claim ? [...claims, claim] : [...claims];
    this.#leaseChecks = checkLease ? [...leaseChecks, checkLease] : [...leaseChecks];
    const confirmations = new Set(outers.flatMap((outer) => outer.#confirmations));
    this.#confirmations = confirm ? [...confirmations, confirm] : [...confirmations];
  }

  /** One that also awaits `confirm` before each write. */
  confirmedBy(confirm: Confirmation): Transaction {
    return new Transaction([this], { confirm });
  }

  /** One that depends on the locks of all of these. */
  static joining(transactions: readonly Transaction[]): Transaction {
    return new Transaction(transactions);
  }

  /** Whether a worker can check all its locks, and so may write for it. */
  get isCheckableInWorkers(): boolean {
    return this.#leaseChecks.length === 0;
  }

  /**
   * Checks the locks, and makes one write. It waits for the store even after an abort, since the
   * write may still land.
   */
  async #write<T>(
    location: Location,
    request: RewriteOptions & { verb: "write" | "delete"; name: string },
    send: (key: string, options: ClaimedWriteOptions) => T | Promise<T>,
  ): Promise<T> {
    const { name, signal, basedOn } = request;
    for (const confirm of this.#confirmations) await confirm(name);
    const options: ClaimedWriteOptions & RewriteOptions = { signal };
    if (this.claims.length > 0) options.claims = this.claims;
    if (basedOn) options.basedOn = basedOn;
    const ids = loggedIds(location, [name], { removes: request.verb === "delete" });
    return loggingWrite(ids, () =>
      location.request(request, () => {
        // After any wait for a turn, so that the least time passes between check and write.
        for (const checkLease of this.#leaseChecks) checkLease();
        checkClaims(this.claims);
        return send(location.prefix + name, options);
      }),
    );
  }

  async set(
    location: Location,
    name: string,
    bytes: Uint8Array,
    { signal, basedOn }: RewriteOptions = {},
  ): Promise<void> {
    location.checkWritable();
    await this.#write(location, { verb: "write", name, signal, basedOn }, (key, options) =>
      location.store.set?.(key, bytes, options),
    );
  }

  async delete(
    location: Location,
    name: string,
    { signal, basedOn }: RewriteOptions = {},
  ): Promise<void> {
    location.checkWritable();
    location.checkDeletable(name);
    await this.#write(location, { verb: "delete", name, signal, basedOn }, (key, options) =>
      deleteKey(location.store, key, options),
    );
  }

  /** Sets a key, or with null deletes it. */
  put(
    location: Location,
    name: string,
    bytes: Uint8Array | null,
    options?: RewriteOptions,
  ): Promise<void> {
    return bytes ? this.set(location, name, bytes, options) : this.delete(location, name, options);
  }

  /** Removes a marker file. Where nothing can be deleted, an empty one stands for none. */
  removeMarker(location: Location, name: string): Promise<void> {
    return this.put(location, name, location.canDelete ? null : new Uint8Array());
  }

  /** Like `put`, but returns false if the store can tell that the key no longer holds `before`. */
  async replace(
    location: Location,
    name: string,
    options: KeyOptions & { before: VersionedBytes | undefined; after: Uint8Array | null },
  ): Promise<boolean> {
    const { before, after, signal } = options;
    const { store } = location;
    if (!store.setIf || (before && !before.version?.strong)) {
      if (location.capabilities.requiresConditions) {
        throw new ZarrError(
          "UNSAFE_WRITE",
          `conditional writes are required, but ${location.label(name)} came with no strong ETag`,
        );
      }
      const basedOn = store.setIf && before?.bytes;
      try {
        await this.put(location, name, after, { signal, basedOn });
        return true;
      } catch (error) {
        if (error instanceof OutdatedRead) return false;
        throw error;
      }
    }
    const expectedTag = before?.version?.tag ?? null;
    return this.#write(
      location,
      { verb: "write", name, signal },
      (key, writeOptions) => store.setIf?.(key, after, expectedTag, writeOptions) ?? false,
    );
  }

  /**
   * Reads a key, and stores what `change` makes of it. Where the store has conditional writes, a
   * conflict starts it again. Elsewhere this must be the transaction of the key's lock.
   */
  async modify(
    location: Location,
    name: string,
    { signal }: KeyOptions,
    change: (bytes: Uint8Array | undefined) => Change | Promise<Change>,
  ): Promise<void> {
    for (let attempt = 0; attempt < MOST_CONFLICTS; attempt++) {
      const before = await location.get(name, { signal, fresh: true });
      const after = await change(before?.bytes);
      if (after === undefined || (after === null && !before)) return;
      if (await this.replace(location, name, { before, after, signal })) return;
      await backOff(attempt, { firstMs: 5, mostMs: 500, signal });
    }
    throw new ZarrError(
      "STORE_FAILED",
      `${location.label(name)} was changed by others ${MOST_CONFLICTS} times in a row; ` +
        "write in fewer places at once",
    );
  }

  /**
   * Lets a task write or move these keys itself, under this transaction's `claims`.
   * A node whose metadata is among them counts as replaced.
   */
  delegate(location: Location, names: string[], write: () => Promise<void>): Promise<void> {
    return loggingWrite(loggedIds(location, names, { removes: true }), write);
  }
}
