import type { LockOptions } from "./store.js";

/** Locks between the tabs and workers of one origin. Outside secure contexts there are none. */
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
