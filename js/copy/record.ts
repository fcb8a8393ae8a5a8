// The file that marks a target as unfinished. Its format is in docs/architecture.md.
import { bytesOf } from "../array/dtype.js";
import { ZarrError } from "../base/errors.js";
import { RECORD } from "../hierarchy/create.js";
import type { Folder } from "../stores/folder.js";
import type { Blueprint } from "./blueprint.js";

const VERSION = 1;

export interface CopyRecord {
  version: number;
  /** Names the copy's intermediate arrays. */
  id: string;
  /** A digest of what is read and what is written, and one of where the source is, if its stores say. */
  job: string;
  source: string | null;
  /** The members that it makes in the target. */
  members: string[];
}

/** Two runs of FNV-1a. It tells honest mistakes apart, and no more. */
export function digest(...parts: (string | ArrayBufferView)[]): string {
  let [low, high] = [0x811c9dc5, 0x1b873593];
  for (const part of parts) {
    for (const byte of typeof part === "string" ? new TextEncoder().encode(part) : bytesOf(part)) {
      low = Math.imul(low ^ byte, 0x01000193);
      high = Math.imul(high ^ byte, 0x5bd1e995) ^ (high >>> 15);
    }
  }
  return [low, high].map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

export function recordOf({ groups, arrays }: Blueprint, id: string): CopyRecord {
  const nodes = [...groups, ...arrays];
  const leaves = arrays.flatMap(({ feed }) => feed.view.leaves.map(({ handle }) => handle));
  const parts = [
    ...nodes.map(({ path, node }) => digest(path, ...node.files.map(([, bytes]) => bytes))),
    ...arrays.map(({ feed }) => digest(feed.view.words)),
    ...leaves.map(({ snapshot }) => digest(snapshot.info.essence)),
  ];
  const places = leaves.map(({ folder }) => folder.store.locate?.(folder.prefix));
  const members = nodes.map(({ path }) => path).filter((path) => path && !path.includes("/"));
  const source = places.includes(undefined) ? null : digest(places.join());
  return { version: VERSION, id, job: digest(parts.join()), source, members };
}

export function isSameJob(a: CopyRecord, b: CopyRecord): boolean {
  return a.job === b.job && (a.source === b.source || a.source === null || b.source === null);
}

export async function readRecord(
  folder: Folder,
  signal?: AbortSignal,
): Promise<CopyRecord | undefined> {
  const stored = await folder.get(RECORD, { signal, fresh: true });
  if (!stored?.bytes.length) return undefined;
  try {
    const record: CopyRecord = JSON.parse(new TextDecoder().decode(stored.bytes));
    if (record.version === VERSION && /^\w+$/.test(record.id) && Array.isArray(record.members))
      return record;
  } catch {
    // Reported below.
  }
  throw new ZarrError(
    "UNSUPPORTED",
    `${folder.label(RECORD)} is damaged or from a newer zarr-wasm; delete the folder`,
  );
}

export function writeRecord(
  folder: Folder,
  record: CopyRecord,
  signal?: AbortSignal,
): Promise<void> {
  return folder.put(RECORD, new TextEncoder().encode(JSON.stringify(record)), signal);
}

/** Where nothing can be deleted, an empty one stands for none. */
export function removeRecord(folder: Folder): Promise<void> {
  return folder.put(RECORD, folder.store.delete ? null : new Uint8Array());
}
