// Shows the library one folder of a store as a store of its own.
import type { ListOptions, Store } from "../../api/index.js";
import { isMap } from "./is-map.js";

/**
 * Whether the library would find this path's keys where zarrita does. It tidies a path such as
 * `/a//b`, which in a `Map` or a bucket is another place than `/a/b`.
 */
export function isTidyPath(path: string): boolean {
  return !/\/\/|\\|\/\.\.?(\/|$)/.test(path);
}

/** The keys below `path`, with that folder as the top. Nothing outside it can be reached. */
export function folderStoreOf(store: Store, path: string): Store {
  const prefix = path.replace(/\/$/, "");
  const folder: Store = { get: (key, options) => store.get(prefix + key, options) };
  if (store.getRange) {
    folder.getRange = (key, range, options) => store.getRange?.(prefix + key, range, options);
  }
  if (store.set) folder.set = (key, bytes) => store.set?.(prefix + key, bytes);
  if (store.delete) folder.delete = (key) => store.delete?.(prefix + key);
  const lock = store.lock?.bind(store);
  if (lock) folder.lock = (key, task, options) => lock(prefix + key, task, options);

  async function list(below: string, options?: ListOptions): Promise<string[]> {
    const start = prefix + below;
    const listed = isMap(store) ? store.keys() : await store.list?.(start, options);
    const keys: string[] = [];
    for await (const key of listed ?? []) {
      if (key.startsWith(start)) keys.push(key.slice(prefix.length));
    }
    return keys;
  }
  if (store.list || isMap(store)) folder.list = list;
  return folder;
}
