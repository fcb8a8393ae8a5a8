import { onAbort } from "./abort.js";

interface Waiter {
  weight: number;
  admit(): void;
}

/**
 * Admits callers in the order of their arrival, as long as their weights fit its capacity. One that
 * is heavier than the whole capacity is admitted when it would be alone.
 */
export class Semaphore {
  #load = 0;
  readonly #waiters = new Set<Waiter>();

  /** The capacity is a function, because a setting may change it while callers wait. */
  constructor(private readonly capacity: () => number) {}

  get isIdle(): boolean {
    return this.#load === 0 && this.#waiters.size === 0;
  }

  #fits(weight: number): boolean {
    return this.#load === 0 || this.#load + weight <= this.capacity();
  }

  #admitWaiters(): void {
    for (const waiter of this.#waiters) {
      if (!this.#fits(waiter.weight)) return;
      this.#waiters.delete(waiter);
      this.#load += waiter.weight;
      waiter.admit();
    }
  }

  /** Takes `weight` if that needs no waiting, and says whether it did. */
  tryAcquire(weight: number): boolean {
    if (this.#waiters.size > 0 || !this.#fits(weight)) return false;
    this.#load += weight;
    return true;
  }

  /** Waits for `weight` to fit, and takes it. The caller must `release` it. */
  async acquire(weight: number, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    if (this.tryAcquire(weight)) return;
    await new Promise<void>((resolve, reject) => {
      const waiter = {
        weight,
        admit(): void {
          unsubscribe();
          resolve();
        },
      };
      const unsubscribe = onAbort(signal, () => {
        this.#waiters.delete(waiter);
        reject(signal?.reason);
        this.#admitWaiters();
      });
      this.#waiters.add(waiter);
    });
  }

  /** Takes `weight` at once, whether or not it fits. */
  forceAcquire(weight: number): void {
    this.#load += weight;
  }

  release(weight: number): void {
    this.#load -= weight;
    this.#admitWaiters();
  }

  /** Runs `task` while holding `weight`. */
  async run<T>(
    weight: number,
    signal: AbortSignal | undefined,
    task: () => T | Promise<T>,
  ): Promise<T> {
    if (!this.tryAcquire(weight)) await this.acquire(weight, signal);
    try {
      signal?.throwIfAborted();
      return await task();
    } finally {
      this.release(weight);
    }
  }
}
