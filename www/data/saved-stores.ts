// The stores that the user has saved in this browser, each in an IndexedDB database of its own.
import * as zarr from "zarr-wasm";

const DATABASE_PREFIX = "zarr-viewer-saved:";

/** The store that is saved, or would be saved, under a name. */
export function savedStore(name: string): zarr.IndexedDBStore {
  return new zarr.IndexedDBStore(DATABASE_PREFIX + name);
}

/** The names under which something is saved. */
export async function listSavedNames(): Promise<string[]> {
  const databases = await indexedDB.databases();
  return databases
    .map(({ name }) => name ?? "")
    .filter((name) => name.startsWith(DATABASE_PREFIX))
    .map((name) => name.slice(DATABASE_PREFIX.length));
}

/** Whether something is saved under a name. */
export async function isSaved(name: string): Promise<boolean> {
  const names = await listSavedNames();
  return names.includes(name);
}

/** Deletes a store's whole database. A failure to do so is ignored. */
export async function deleteDatabase(store: zarr.IndexedDBStore): Promise<void> {
  await store.close();
  const request = indexedDB.deleteDatabase(store.name);
  await new Promise((resolve) => {
    request.onsuccess = resolve;
    request.onerror = resolve;
  });
}
