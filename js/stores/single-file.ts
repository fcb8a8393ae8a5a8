// One file, on disk or over HTTP, as zips and references need it.
import { builtin } from "../base/platform.js";
import { FetchStore, type FetchStoreOptions } from "./fetch.js";
import { FileSystemStore } from "./file-system.js";
import type { Store } from "./store.js";

/** Whether an address names something on this machine's disk. */
export function isPath(address: string): boolean {
  return (
    /^file:/i.test(address) ||
    (builtin("fs") !== undefined && !/^[a-z][\w+.-]+:\/\//i.test(address))
  );
}

/** The store of the file's folder, and its key there. Folders already in `known` are reused. */
export function locateFile(
  address: string,
  options?: FetchStoreOptions,
  known = new Map<string, Store>(),
): [Store, string] {
  if (isPath(address)) {
    const [folder, name] = new FileSystemStore(address).parent() ?? [
      new FileSystemStore(address),
      "",
    ];
    return [folder, `/${name}`];
  }
  const url = new FetchStore(address, options).url;
  const [, name = ""] = /([^/]*)\/$/.exec(url.pathname) ?? [];
  const folder = new URL(`..${url.search}`, url).href;
  if (!known.has(folder))
    known.set(folder, Object.assign(new FetchStore(folder, options), { keysAreEncoded: true }));
  return [known.get(folder) as Store, `/${name}`];
}
