// The place of a copy's intermediate arrays.
import { ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";
import { TEMP_PREFIX } from "../ops/hierarchy/clearance.js";
import { deleteKeys } from "../ops/hierarchy/remove.js";
import { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import { FileSystemStore } from "../stores/file-system/file-system-store.js";
import { nodeModules } from "../stores/file-system/files.js";
import { IndexedDBStore } from "../stores/indexeddb/indexeddb-store.js";

export interface TempStore {
  /** It is made on first use. */
  open(): Promise<Location>;
  /** Removes all that the copy has put there, and nothing else. */
  discard(transaction: Transaction): Promise<void>;
}

export function checkTempStore(location: Location): void {
  location.checkWritable();
  if (location.canDelete) return;
  throw new ZarrError(
    "UNSUPPORTED",
    `the temp store at ${location.label()} has no delete method to clean it up with`,
  );
}

function inGivenStore(location: Location): TempStore {
  return {
    open: async () => location,
    async discard(transaction) {
      const keys = await location.list({ followLinks: false });
      await deleteKeys(location, keys ?? [], { transaction });
    },
  };
}

function inTemporaryFolder(path: string): TempStore {
  const fs = nodeModules().fs.promises;
  const location = new Location(new FileSystemStore(path));
  return {
    async open() {
      // Other users share the folder above. If this fails, so does the first write, which says why.
      await fs.mkdir(path, { recursive: true, mode: 0o700 }).catch(() => {});
      return location;
    },
    discard: () => fs.rm(path, { recursive: true, force: true, maxRetries: 3 }),
  };
}

function inIndexedDB(name: string): TempStore {
  const store = new IndexedDBStore(name);
  return {
    open: async () => new Location(store),
    async discard() {
      await store.close();
      const request = globalThis.indexedDB?.deleteDatabase(name);
      if (!request) return;
      await new Promise((resolve) => {
        request.onsuccess = resolve;
        request.onerror = resolve;
      });
    },
  };
}

/** The same `copyId` finds the same place again. `given` is the user's choice of store. */
export function tempStoreFor(given: Location | undefined, copyId: string): TempStore {
  const name = `${TEMP_PREFIX}-${copyId}`;
  if (given) return inGivenStore(given.child(name));
  const os = builtin("os");
  return os ? inTemporaryFolder(nodeModules().path.join(os.tmpdir(), name)) : inIndexedDB(name);
}
