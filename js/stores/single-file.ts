// Finds one file, on disk or over HTTP, as zips and references need it.
import { FileSystemStore } from "./file-system/file-system-store.js";
import { openHttpReader } from "./http/open-reader.js";
import type { FetchStoreOptions } from "./http/options.js";
import { parseStoreUrl } from "./http/store-url.js";
import { isPath } from "./is-path.js";
import type { Store } from "./store.js";

/** A file, as the store of its folder and its key there. */
export interface FileLocation {
  store: Store;
  key: string;
}

function locateOnDisk(path: string): FileLocation {
  const fileAsStore = new FileSystemStore(path);
  const parent = fileAsStore.parent();
  if (!parent) return { store: fileAsStore, key: "/" };
  const [store, name] = parent;
  return { store, key: `/${name}` };
}

/**
 * Locates the file at a path or URL. The stores of HTTP folders are kept in `storesByUrl`, so that
 * what one has learnt of its server is used again.
 */
export function locateFile(
  address: string,
  options?: FetchStoreOptions,
  storesByUrl = new Map<string, Store>(),
): FileLocation {
  if (isPath(address)) return locateOnDisk(address);
  // This checks the address, and adds a slash after the file's name.
  const url = parseStoreUrl(address, options);
  const encodedName = url.pathname.split("/").at(-2) ?? "";
  const key = `/${encodedName}`;
  const folderUrl = new URL(`..${url.search}`, url).href;
  const knownStore = storesByUrl.get(folderUrl);
  if (knownStore) return { store: knownStore, key };
  const store = openHttpReader(new URL(folderUrl), options);
  store.keysAreEncoded = true;
  storesByUrl.set(folderUrl, store);
  return { store, key };
}
