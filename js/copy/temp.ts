// The place of a copy's intermediate arrays.

import { ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";
import { deleteKeys } from "../hierarchy/remove.js";
import { FileSystemStore } from "../stores/file-system.js";
import { Folder } from "../stores/folder.js";
import { IndexedDBStore } from "../stores/indexeddb/indexeddb-store.js";
import { type Source, toFolder } from "../stores/source.js";

export interface Temp {
  /** Made on first use. */
  open(): Promise<Folder>;
  /** Removes all that the copy has put there, and nothing else. */
  discard(): Promise<void>;
}

export function checkTemp(folder: Folder): void {
  folder.checkWritable();
  if (!folder.store.delete)
    throw new ZarrError(
      "UNSUPPORTED",
      `the temp store at ${folder.label()} has no delete method to clean it up with`,
    );
}

/** `id` is the copy's own, so the same one finds the same place again. */
export function tempFor(given: Source | undefined, id: string): Temp {
  const [name, fs] = [`zarr-wasm-temp-${id}`, builtin("fs")?.promises];
  if (given !== undefined) {
    const folder = toFolder(given, name);
    const discard = async (): Promise<void> => {
      await deleteKeys(folder, (await folder.list()) ?? []);
    };
    return { open: async () => folder, discard };
  }
  if (fs) {
    const path = builtin("path")?.join(builtin("os")?.tmpdir() ?? "", name) as string;
    const open = async (): Promise<Folder> => {
      // Other users share the folder above. If this fails, so does the first write, which names the cause.
      await fs.mkdir(path, { recursive: true, mode: 0o700 }).catch(() => {});
      return new Folder(new FileSystemStore(path));
    };
    return { open, discard: () => fs.rm(path, { recursive: true, force: true, maxRetries: 3 }) };
  }
  const store = new IndexedDBStore(name);
  const discard = async (): Promise<void> => {
    await store.close();
    const request = globalThis.indexedDB?.deleteDatabase(name);
    if (request) await new Promise((resolve) => (request.onsuccess = request.onerror = resolve));
  };
  return { open: async () => new Folder(store), discard };
}

/** Removes the half-written files that a killed copy has left on disk, which no listing shows. */
export async function sweep({ store, prefix }: Folder): Promise<void> {
  const [fs, path] = [builtin("fs")?.promises, builtin("path")];
  if (!(store instanceof FileSystemStore && fs && path)) return;
  const root = path.join(store.root, prefix);
  for (const name of await fs.readdir(root, { recursive: true }).catch(() => [])) {
    if (name.endsWith(".zarr-wasm-tmp")) await fs.rm(path.join(root, name), { force: true });
  }
}
