// Copies the files in a group that are not Zarr's, byte for byte and within the memory budget.
import { forEachConcurrent } from "../base/concurrent.js";
import { ZarrError } from "../base/errors.js";
import { parseSize, type Size } from "../base/settings.js";
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import { pathOfKey } from "../stores/file-system/files.js";
import { writeInPieces } from "../stores/file-system/write-in-pieces.js";
import type { ByteRange } from "../stores/store.js";
import { keyLookUp } from "./array-copy.js";

export interface SideFiles {
  /** The group that is copied. */
  source: Location;
  /** Relative to that group, and to its copy. */
  keys: string[];
}

/** A copy's blueprint. */
interface HasSideFiles {
  sideFiles?: SideFiles;
}

export interface SideFileOptions {
  maxMem?: Size;
  signal?: AbortSignal;
}

export interface SideFileRun extends SideFileOptions {
  transaction: Transaction;
  isResumed: boolean;
  onWritten(count: number): void;
}

const FILES_AT_ONCE = 8;
const MOST_PIECE_BYTES = 8 << 20;
/** A file may be held twice: as the source gave it, and as the target takes it. */
const COPIES_HELD = 2;

function budgetOf({ maxMem }: SideFileOptions): number {
  return maxMem === undefined ? Infinity : parseSize(maxMem, "maxMem");
}

/** Only a plain folder on disk can take a file a piece at a time. This is its path. */
function folderTakingPieces(target: Location): string | undefined {
  const { description } = target.capabilities;
  return description?.kind === "folder" ? description.root : undefined;
}

async function read(
  source: Location,
  key: string,
  { range, signal }: { range?: ByteRange; signal?: AbortSignal },
): Promise<Uint8Array> {
  const [stored] = await source.getRanges(key, [range], { signal });
  if (stored) return stored.bytes;
  throw new ZarrError("NOT_FOUND", `${source.label(key)} cannot be copied: it has been deleted`);
}

/** Refuses a file that cannot be read or is too large, before anything is written. */
export async function checkSideFiles(
  target: Location,
  { sideFiles }: HasSideFiles,
  options: SideFileOptions,
): Promise<void> {
  if (!sideFiles) return;
  const { source, keys } = sideFiles;
  // Without ranges, nothing shows a file's size until all of it is in memory.
  if (!source.hasRanges) return;
  const mostBytes = Math.floor(budgetOf(options) / COPIES_HELD);
  const isLimited = mostBytes < Infinity && folderTakingPieces(target) === undefined;
  if (!isLimited && source.capabilities.root === undefined) return;
  const range = { offset: isLimited ? mostBytes : 0, length: 1 };
  await forEachConcurrent(keys, { signal: options.signal }, async (key, signal) => {
    const beyondLimit = await read(source, key, { range, signal });
    if (!isLimited || beyondLimit.length === 0) return;
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `${source.label(key)} is larger than the ${mostBytes} bytes that maxMem allows a file, ` +
        "and the target's store takes files only whole; raise maxMem to twice the file's size",
    );
  });
}

async function* piecesOf(
  source: Location,
  key: string,
  { length, signal }: { length: number; signal?: AbortSignal },
): AsyncIterable<Uint8Array> {
  for (let offset = 0; ; offset += length) {
    const piece = await read(source, key, { range: { offset, length }, signal });
    yield piece;
    if (piece.length < length) return;
  }
}

/** Whether the target has a file for each of them. */
export async function hasSideFiles(
  target: Location,
  { sideFiles }: HasSideFiles,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (!sideFiles) return true;
  const hasKey = await keyLookUp(target, signal);
  let hasAll = true;
  await forEachConcurrent(sideFiles.keys, { signal }, async (key, keySignal) => {
    if (!(await hasKey(key, keySignal))) hasAll = false;
  });
  return hasAll;
}

export async function copySideFiles(
  target: Location,
  { sideFiles }: HasSideFiles,
  run: SideFileRun,
): Promise<void> {
  if (!sideFiles) return;
  const { source, keys } = sideFiles;
  const { transaction, onWritten, signal } = run;
  const isWritten = run.isResumed ? await keyLookUp(target, signal) : undefined;
  const share = Math.ceil(budgetOf(run) / COPIES_HELD / FILES_AT_ONCE);
  const length = Math.min(share, MOST_PIECE_BYTES);
  const write = async (key: string, bytes: Uint8Array, keySignal?: AbortSignal): Promise<void> => {
    // The target may keep or transfer what it is given, so it must not be the source's own.
    const own = source.capabilities.givesAwayBuffers ? bytes : bytes.slice();
    await transaction.set(target, key, own, { signal: keySignal });
    onWritten(1);
  };

  // Small files go several at a time. Those that are large, or may be, wait to have all the budget.
  const large: string[] = [];
  await forEachConcurrent(keys, { signal, limit: FILES_AT_ONCE }, async (key, keySignal) => {
    if (await isWritten?.(key, keySignal)) return onWritten(1);
    const request = { range: { offset: 0, length }, signal: keySignal };
    const start = source.hasRanges ? await read(source, key, request) : undefined;
    if (start && start.length < length) return write(key, start, keySignal);
    large.push(key);
  });

  const root = folderTakingPieces(target);
  for (const key of large) {
    if (root === undefined || !source.hasRanges) {
      await write(key, await read(source, key, { signal }), signal);
      continue;
    }
    const file = pathOfKey(root, target.prefix + key);
    const pieces = piecesOf(source, key, { length, signal });
    try {
      await transaction.delegate(target, [key], () =>
        writeInPieces(file, pieces, transaction.claims),
      );
    } catch (cause) {
      throw target.failure({ verb: "write", name: key, signal }, cause);
    }
    onWritten(1);
  }
}
