import type { LockOptions } from "./store.js";

/**
 * Runs `task` under a lock that the tabs and workers of one origin share. Outside secure contexts
 * there are no locks to take, and it simply runs.
 */
export function webLock<T>(
  name: string,
  task: () => Promise<T>,
  { shared, signal }: LockOptions = {},
): Promise<T> {
  const locks = globalThis.navigator?.locks;
  if (!locks) return task();
  const mode = shared ? "shared" : "exclusive";
  return locks.request(`zarr-wasm ${name}`, { mode, signal }, task);
}
