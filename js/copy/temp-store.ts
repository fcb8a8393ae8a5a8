// The place of a copy's intermediate arrays.

import { ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";
import { IS_WORKERD } from "../base/workerd.js";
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

function inTemporaryFolder(tmpdir: () => string, name: string): TempStore {
  const fs = nodeModules().fs.promises;
  // A sandbox asks permission to find the folder, which a copy that needs none is spared.
  const findPath = (): string => nodeModules().path.join(tmpdir(), name);
  return {
    async open() {
      const path = findPath();
      // Other users share the folder above. If this fails, so does the first write, which says why.
      await fs.mkdir(path, { recursive: true, mode: 0o700 }).catch(() => {});
      return new Location(new FileSystemStore(path));
    },
    discard: async () => fs.rm(findPath(), { recursive: true, force: true, maxRetries: 3 }),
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

const NOWHERE: TempStore = {
  async open() {
    const message = "this copy needs an intermediate array, and a Cloudflare Worker has no disk";
    throw new ZarrError("UNSUPPORTED", `${message}; pass a store as temp`);
  },
  async discard() {},
};

/** The same `copyId` finds the same place again. `given` is the user's choice of store. */
export function tempStoreFor(given: Location | undefined, copyId: string): TempStore {
  const name = `${TEMP_PREFIX}-${copyId}`;
  if (given) return inGivenStore(given.child(name));
  if (IS_WORKERD) return NOWHERE;
  const os = builtin("os");
  return os ? inTemporaryFolder(os.tmpdir, name) : inIndexedDB(name);
}
