// A lock for stores that have conditional writes and no locks, such as HTTP. It is a small object
// that its holder keeps rewriting. One that stops changing is taken over, so no clocks are
// compared.

import { backOff } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import { Lru } from "../base/lru.js";
import { inBackground, uniqueName } from "../base/platform.js";
import { decodeUtf8Lossy, encodeUtf8 } from "../base/text.js";
import type { VersionedBytes } from "../stores/store.js";
import type { Location } from "./location.js";
import type { Transaction } from "./transaction.js";

export const LEASE_KEY = ".zarr-wasm.lease";
const RENEWAL_MS = 2000;
/** The holder stops writing well before anyone takes over, which allows for requests in flight. */
const TRUST_MS = 12_000;
const EXPIRY_MS = 20_000;

const MOST_EXPIRED_OWNERS = 64;
/** The leases that this thread has taken over. Those that were held inside them are void too. */
const expiredOwners = new Lru<true>(MOST_EXPIRED_OWNERS);

function textOf(stored: VersionedBytes | undefined): string {
  return stored ? decodeUtf8Lossy(stored.bytes) : "";
}

export class Lease {
  readonly owner = uniqueName();
  #beatCount = 0;
  /** When the last attempt to write it began, and when the last that succeeded did. */
  #attemptedAt = 0;
  #heldAt = 0;
  #renewing: Promise<void> = Promise.resolve();
  #timer: ReturnType<typeof setInterval> | undefined;

  /** `transaction` writes the lease itself. `outerOwner` is that of the lease it is held inside. */
  constructor(
    private readonly location: Location,
    private readonly transaction: Transaction,
    private readonly outerOwner: string | undefined,
  ) {}

  #read(): Promise<VersionedBytes | undefined> {
    return this.location.get(LEASE_KEY, { fresh: true });
  }

  #isOwn(stored: VersionedBytes | undefined): boolean {
    return textOf(stored).startsWith(this.owner);
  }

  #writeOver(before: VersionedBytes | undefined): Promise<boolean> {
    this.#attemptedAt = performance.now();
    const after = encodeUtf8(`${this.owner} ${this.#beatCount++} ${this.outerOwner ?? ""}`.trim());
    return this.transaction.replace(this.location, LEASE_KEY, { before, after });
  }

  async #renew(): Promise<void> {
    const stored = await this.#read();
    if (this.#isOwn(stored) && (await this.#writeOver(stored))) this.#heldAt = this.#attemptedAt;
  }

  async acquire(signal: AbortSignal | undefined): Promise<void> {
    let seen = { text: "", sinceMs: 0 };
    for (let attempt = 0; ; attempt++) {
      signal?.throwIfAborted();
      const stored = await this.#read();
      if (textOf(stored) !== seen.text) seen = { text: textOf(stored), sinceMs: performance.now() };
      // An attempt whose answer was lost may have landed.
      if (this.#isOwn(stored)) break;
      const [owner, , outerOwner = ""] = seen.text.split(" ");
      const hasExpired = performance.now() - seen.sinceMs > EXPIRY_MS;
      const isFree = !stored || hasExpired || expiredOwners.get(outerOwner);
      if (isFree && (await this.#writeOver(stored))) {
        if (owner !== "") expiredOwners.set(owner, true, 1);
        break;
      }
      await backOff(attempt, { firstMs: 5, mostMs: 250, signal });
    }
    this.#heldAt = this.#attemptedAt;
    // A store's first conditional write may be slow, since it tests its server before.
    if (performance.now() - this.#heldAt > RENEWAL_MS) await this.#renew();
    const renew = (): void => {
      // If renewals keep failing, `check` reports it.
      this.#renewing = this.#renewing.then(() => this.#renew()).catch(() => {});
    };
    this.#timer = inBackground(setInterval(renew, RENEWAL_MS));
  }

  /** Throws if the lease may have been lost. */
  check(): void {
    if (performance.now() - this.#heldAt < TRUST_MS) return;
    throw new ZarrError(
      "STORE_FAILED",
      `${this.location.label(LEASE_KEY)} could not be renewed in time and may have been taken ` +
        "over; try again",
    );
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    try {
      await this.#renewing;
      const before = await this.#read();
      if (!this.#isOwn(before)) return;
      await this.transaction.replace(this.location, LEASE_KEY, { before, after: null });
    } catch {
      // The work under it is done. A lease that cannot be removed expires.
    }
  }
}
