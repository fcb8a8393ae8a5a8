// Readers-writer locks between the calls on this thread.
import { Semaphore } from "../base/semaphore.js";
import type { LockOptions } from "../stores/store.js";

/** An exclusive holder takes the whole capacity, and a shared one takes 1. */
const CAPACITY = 2 ** 30;

const locksById = new Map<string, Semaphore>();

export async function withLocalLock<T>(
  id: string,
  { shared, signal }: LockOptions,
  task: () => Promise<T>,
): Promise<T> {
  const lock = locksById.get(id) ?? new Semaphore(() => CAPACITY);
  locksById.set(id, lock);
  try {
    return await lock.run(shared ? 1 : CAPACITY, signal, task);
  } finally {
    if (lock.isIdle && locksById.get(id) === lock) locksById.delete(id);
  }
}
