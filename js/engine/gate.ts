import { onAbort } from "./abort.js";

/** Admits tasks in order of arrival while their weights fit: a semaphore, or a readers-writer lock. */
export class Gate {
  #load = 0;
  readonly #waiting = new Set<{ weight: number; admit(): void }>();

  constructor(private readonly capacity: () => number) {}

  get idle(): boolean {
    return this.#load === 0 && this.#waiting.size === 0;
  }

  #admitWaiting(): void {
    for (const next of this.#waiting) {
      // With nothing running, one always fits, even if the capacity has shrunk while it waited.
      if (this.#load > 0 && this.#load + next.weight > this.capacity()) return;
      this.#waiting.delete(next);
      this.#load += next.weight;
      next.admit();
    }
  }

  async pass<T>(
    weight: number,
    signal: AbortSignal | undefined,
    task: () => T | Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    if (this.idle || (this.#waiting.size === 0 && this.#load + weight <= this.capacity())) {
      this.#load += weight;
    } else {
      await new Promise<void>((resolve, reject) => {
        const admit = (): void => {
          stop();
          resolve();
        };
        const waiter = { weight, admit };
        const stop = onAbort(signal, () => {
          this.#waiting.delete(waiter);
          reject(signal?.reason);
          this.#admitWaiting();
        });
        this.#waiting.add(waiter);
      });
    }
    try {
      signal?.throwIfAborted();
      return await task();
    } finally {
      this.#load -= weight;
      this.#admitWaiting();
    }
  }
}

const EXCLUSIVE = 2 ** 30;
const locks = new Map<string, Gate>();

/** A readers-writer lock for this thread, by name. */
export async function localLock<T>(
  name: string,
  shared: boolean,
  signal: AbortSignal | undefined,
  task: () => Promise<T>,
): Promise<T> {
  const gate = locks.get(name) ?? new Gate(() => EXCLUSIVE);
  locks.set(name, gate);
  try {
    return await gate.pass(shared ? 1 : EXCLUSIVE, signal, task);
  } finally {
    if (gate.idle && locks.get(name) === gate) locks.delete(name);
  }
}
