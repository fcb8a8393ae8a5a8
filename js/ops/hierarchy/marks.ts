// The files that tell a later overwrite what in a folder is Zarr's. docs/formats.md describes them.
import { ZarrError } from "../../base/errors.js";
import { decodeUtf8Lossy, encodeUtf8 } from "../../base/text.js";
import type { Location } from "../../storage/location.js";

/** Marks a copy as unfinished; see js/copy/record.ts. */
export const COPY_RECORD = ".zarr-wasm.copy";
/** The start of the keys that a shared job leaves for its finished tasks. */
export const DONE_MARK_PREFIX = ".zarr-wasm.done.";
/** Marks a node that was made in a folder which held other things. */
export const KEEP_MARK = ".zarr-wasm.keep";
/** Names what is being deleted, since without its metadata that no longer shows as Zarr's. */
export const REMOVAL_MARK = ".zarr-wasm.removal";

const VERSION = 1;

/** Paths in a mark are relative to its folder, and those of folders end with a slash. */
export interface KeepMark {
  /** What was there before the node. */
  kept: string[];
  /** The side files that a copy has put there. */
  copied: string[];
}

export interface RemovalMark {
  paths: string[];
  /** Whether the keys that look like chunks go too. They may be too many to name. */
  chunks: boolean;
  /** Where the store cannot list: the array's main metadata file, which gives its chunks' keys. */
  array?: { name: string; text: string };
  /** Where the store cannot list: the group's members, of which each has a mark of its own. */
  members?: string[];
  /** At the target of a move that has not ended: the path in the store that it comes from. */
  movedFrom?: string;
  /** At the source of a move whose target is whole: the path in the store that it has gone to. */
  movedTo?: string;
}

/** What a copy record says of the keys that the copy writes. */
export interface CopiedKeys {
  /** The members that the copy makes in the target. */
  members: string[];
  /** The side files that it writes. It may be absent if there are none. */
  files?: string[];
}

/** Whether it names a file or folder that this library keeps for its own use. */
export function isBookkeeping(name: string): boolean {
  return name.startsWith(".zarr-wasm.") || /\.zarr-wasm-(tmp|lock|swap)\/?$/.test(name);
}

export function encodeMark(content: object): Uint8Array {
  return encodeUtf8(JSON.stringify({ version: VERSION, ...content }));
}

/** Whether these are paths that stay inside the mark's folder. */
function arePaths(value: unknown): boolean {
  const isPath = (path: unknown): boolean =>
    typeof path === "string" && !/^$|^[/\\]|(^|[/\\])\.\.?($|[/\\])/.test(path);
  return Array.isArray(value) && value.every(isPath);
}

function parseJson(bytes: Uint8Array): Record<string, unknown> | undefined {
  try {
    return JSON.parse(decodeUtf8Lossy(bytes));
  } catch {
    return undefined;
  }
}

/**
 * Reads and checks a mark. Returns undefined if there is none. An empty file counts as none,
 * because a store that cannot delete removes a mark by emptying it.
 */
async function readMark<Mark>(
  location: Location,
  name: string,
  { isValid, signal }: { isValid(mark: Record<string, unknown>): boolean; signal?: AbortSignal },
): Promise<Mark | undefined> {
  const stored = await location.get(name, { signal, fresh: true });
  if (!stored || stored.bytes.length === 0) return undefined;
  const mark = parseJson(stored.bytes);
  if (mark?.version === VERSION && isValid(mark)) return mark as Mark;
  throw new ZarrError(
    "UNSUPPORTED",
    `${location.label(name)} is damaged or from a newer zarr-wasm; ` +
      "delete the folder, once you have moved out what you want to keep",
  );
}

export function readKeepMark(
  location: Location,
  signal?: AbortSignal,
): Promise<KeepMark | undefined> {
  const isValid = (mark: Record<string, unknown>): boolean =>
    arePaths(mark.kept) && arePaths(mark.copied);
  return readMark(location, KEEP_MARK, { isValid, signal });
}

export function readRemovalMark(
  location: Location,
  signal?: AbortSignal,
): Promise<RemovalMark | undefined> {
  const isValid = (mark: Record<string, unknown>): boolean =>
    arePaths(mark.paths) && arePaths(mark.members ?? []);
  return readMark(location, REMOVAL_MARK, { isValid, signal });
}

/** Undefined if no copy is under way there. */
export function readCopyRecord<Fields extends CopiedKeys>(
  location: Location,
  signal?: AbortSignal,
): Promise<Fields | undefined> {
  // The id becomes part of a path.
  const isValid = (record: Record<string, unknown>): boolean =>
    /^\w+$/.test(String(record.id)) && arePaths(record.members) && arePaths(record.files ?? []);
  return readMark(location, COPY_RECORD, { isValid, signal });
}
