import { Semaphore } from "../base/semaphore.js";
import { StringSizes } from "./string-sizes.js";

/** What a read or a write may have in flight, besides its result or its value. */
const DEFAULT_BYTES = 64 << 20;

export interface Reservation {
  /** Raises it to what turned out to be held. That delays the next reservations, not this one. */
  growTo(bytes: number): void;
}

/**
 * The memory that one call may have in flight. Each step reserves what it will hold before it
 * fetches anything, so nothing more is fetched until earlier chunks have been dealt with.
 */
export class Budget {
  readonly strings = new StringSizes();
  readonly #semaphore: Semaphore;

  constructor(readonly bytes: number) {
    this.#semaphore = new Semaphore(() => bytes);
  }

  /** For a call without `maxMem`. However large its steps are, it keeps every thread busy. */
  static byDefault({ stepBytes, threads }: { stepBytes: number; threads: number }): Budget {
    return new Budget(Math.max(DEFAULT_BYTES, stepBytes * threads));
  }

  /** Runs `step` once `bytes` are free. One that needs more than the whole budget runs alone. */
  async reserve<T>(
    bytes: number,
    signal: AbortSignal,
    step: (reservation: Reservation) => Promise<T>,
  ): Promise<T> {
    const semaphore = this.#semaphore;
    if (!semaphore.tryAcquire(bytes)) await semaphore.acquire(bytes, signal);
    let reserved = bytes;
    const growTo = (held: number): void => {
      if (held <= reserved) return;
      semaphore.forceAcquire(held - reserved);
      reserved = held;
    };
    try {
      signal.throwIfAborted();
      return await step({ growTo });
    } finally {
      semaphore.release(reserved);
    }
  }
}
