// The IndexedDB databases that the page writes in. One that is being written is locked, so that
// another tab can tell it from one whose writer was interrupted.
import * as zarr from "zarr-wasm";

export async function listDatabases(): Promise<string[]> {
  const databases = await indexedDB.databases();
  return databases.flatMap(({ name }) => name ?? []);
}

export function deleteDatabase(name: string): Promise<void> {
  const request = indexedDB.deleteDatabase(name);
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve();
    request.onerror = () => reject(request.error);
  });
}

/** An id that no other database has. It sorts after `newestId`, even if the clock was set back. */
export function newId(newestId = ""): string {
  const [random] = crypto.getRandomValues(new Uint32Array(1));
  const newestTime = Number(newestId.split("-")[0]);
  return `${Math.max(Date.now(), newestTime + 1)}-${random}`;
}

/** Gives `task` a new database, which is deleted if it fails. */
export function writeDatabase<Result>(
  name: string,
  task: (store: zarr.IndexedDBStore) => Promise<Result>,
): Promise<Result> {
  const run = async (): Promise<Result> => {
    const store = new zarr.IndexedDBStore(name);
    try {
      return await task(store).finally(() => store.close());
    } catch (error) {
      await deleteDatabase(name);
      throw error;
    }
  };
  // A page has locks only on https and on localhost.
  return navigator.locks ? navigator.locks.request(name, run) : run();
}

/** Deletes a database that `isUseless`, unless it is being written, or there is no telling. */
export async function deleteIfIdle(name: string, isUseless: () => Promise<boolean>): Promise<void> {
  await navigator.locks?.request(name, { ifAvailable: true }, async (lock) => {
    if (lock && (await isUseless())) await deleteDatabase(name);
  });
}
