// The copies that the user has saved in this browser. docs/formats.md describes their databases.
//
// Each save goes to a new database, and counts only once that has its mark. Of several with one
// name the newest counts, so a replacement takes effect in one write, or not at all.
import * as zarr from "zarr-wasm";
import { unlessNotFound } from "../problems/codes.js";
import { deleteDatabase, deleteIfIdle, listDatabases, newId, writeDatabase } from "./databases.js";
import { changedError, type FoundStore, type OnChanged } from "./found-store.js";

/** `zarr-viewer-copy:ID:NAME`, or as version 0.1.0 named it, `zarr-viewer-saved:NAME`. */
const COPY_DATABASE = /^zarr-viewer-(?:saved|copy:([\d-]+)):(.*)$/s;
/** What is of no use once its writer has gone, and the demo of version 0.1.0. */
const SCRATCH_DATABASE = /^zarr-viewer-(zip-|replacement-|demo-1$)/;
const COMPLETE_MARK = "/.zarr-viewer-complete";
const CHANNEL_NAME = "zarr-viewer-saves";

interface Copy {
  database: string;
  name: string;
  /** Empty for a copy of version 0.1.0, which is so the oldest. */
  id: string;
}

/** All copies, whole or not. The newest comes first. */
async function listCopies(): Promise<Copy[]> {
  const copies = (await listDatabases()).flatMap((database) => {
    const match = COPY_DATABASE.exec(database);
    return match ? { database, id: match[1] ?? "", name: match[2] } : [];
  });
  return copies.sort((a, b) => (a.id < b.id ? 1 : -1));
}

/** Version 0.1.0 made no mark, but its copies do not open until they are whole. */
async function isComplete({ database, id }: Copy): Promise<boolean> {
  const store = new zarr.IndexedDBStore(database);
  const finding = id ? store.get(COMPLETE_MARK) : unlessNotFound(zarr.open(store));
  return (await finding.finally(() => store.close())) !== undefined;
}

async function currentCopy(name: string): Promise<Copy | undefined> {
  for (const copy of await listCopies()) {
    if (copy.name === name && (await isComplete(copy))) return copy;
  }
  return undefined;
}

/** Tells every tab, this one too. */
function announceChange(): void {
  const channel = new BroadcastChannel(CHANNEL_NAME);
  channel.postMessage("changed");
  channel.close();
}

/** Calls `listener` when any tab saves or deletes a copy. Returns a function that stops this. */
export function onSavesChange(listener: () => void): () => void {
  const channel = new BroadcastChannel(CHANNEL_NAME);
  channel.onmessage = listener;
  return () => channel.close();
}

/** The names under which something is saved. */
export async function listSavedNames(): Promise<string[]> {
  const copies = await listCopies();
  const areComplete = await Promise.all(copies.map(isComplete));
  const names = copies.filter((_, index) => areComplete[index]).map(({ name }) => name);
  return [...new Set(names)].sort();
}

export async function findSavedStore(name: string, onChanged: OnChanged): Promise<FoundStore> {
  const copy = await currentCopy(name);
  if (!copy) throw new Error(`Nothing is saved as “${name}” in this browser.`);
  const database = new zarr.IndexedDBStore(copy.database);
  const hasChanged = async (): Promise<boolean> =>
    (await currentCopy(name))?.database !== copy.database;
  // A deleted database reads as empty, which must not pass for chunks of fill values.
  const unlessDeleted = async (bytes: Uint8Array | undefined): Promise<Uint8Array | undefined> => {
    if (bytes === undefined && !(await isComplete(copy))) throw changedError(onChanged);
    return bytes;
  };
  const store: zarr.Store = {
    get: (key, options) => database.get(key, options).then(unlessDeleted),
    getRange: (key, range, options) => database.getRange(key, range, options).then(unlessDeleted),
    list: database.list.bind(database),
    locate: database.locate.bind(database),
  };
  return { name, store, hasChanged };
}

/** Deletes what interrupted saves have left, and copies that have been replaced. */
export async function cleanUpSaves(): Promise<void> {
  for (const database of await listDatabases()) {
    if (SCRATCH_DATABASE.test(database)) await deleteIfIdle(database, async () => true);
  }
  for (const { database, name } of await listCopies()) {
    await deleteIfIdle(database, async () => (await currentCopy(name))?.database !== database);
  }
}

/** Deletes the copies of a name, the oldest first, so that none of them ever counts again. */
async function deleteCopies(name: string, { before }: { before: Copy }): Promise<void> {
  const older = (await listCopies()).filter((copy) => copy.name === name && copy.id < before.id);
  for (const { database } of older.reverse()) await deleteDatabase(database);
}

export async function deleteSaved(name: string): Promise<void> {
  const copy = await currentCopy(name);
  if (!copy) return;
  await deleteCopies(name, { before: copy });
  await deleteDatabase(copy.database);
  announceChange();
}

/** Saves what `write` stores. If that fails, whatever had the name before still has it. */
export async function saveAs(
  { name, replace }: { name: string; replace: boolean },
  write: (store: zarr.Store) => Promise<void>,
): Promise<void> {
  const checkName = async (): Promise<void> => {
    if (replace || !(await currentCopy(name))) return;
    throw new Error(`“${name}” is taken. Choose another name, or tick “Replace”.`);
  };
  await checkName();
  const newest = (await listCopies()).find((own) => own.name === name);
  const id = newId(newest?.id);
  const copy = { database: `zarr-viewer-copy:${id}:${name}`, name, id };
  await writeDatabase(copy.database, async (store) => {
    await write(store);
    // Another tab may have taken the name meanwhile.
    await checkName();
    await store.set(COMPLETE_MARK, new Uint8Array());
  });
  await deleteCopies(name, { before: copy });
  announceChange();
}
