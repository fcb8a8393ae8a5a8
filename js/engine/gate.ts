import { Semaphore } from "../base/semaphore.js";

const EXCLUSIVE = 2 ** 30;
const locks = new Map<string, Semaphore>();

/** A readers-writer lock for this thread, by name. */
export async function localLock<T>(
  name: string,
  shared: boolean,
  signal: AbortSignal | undefined,
  task: () => Promise<T>,
): Promise<T> {
  const gate = locks.get(name) ?? new Semaphore(() => EXCLUSIVE);
  locks.set(name, gate);
  try {
    return await gate.run(shared ? 1 : EXCLUSIVE, signal, task);
  } finally {
    if (gate.isIdle && locks.get(name) === gate) locks.delete(name);
  }
}
