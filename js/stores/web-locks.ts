import type { LockOptions } from "./store.js";

/** Locks between the tabs and workers of one origin. Outside secure contexts there are none to take. */
export function webLock<T>(
  name: string,
  task: () => Promise<T>,
  { shared, signal }: LockOptions = {},
): Promise<T> {
  const locks = globalThis.navigator?.locks;
  return locks
    ? locks.request(`zarr-wasm ${name}`, { mode: shared ? "shared" : "exclusive", signal }, task)
    : task();
}
