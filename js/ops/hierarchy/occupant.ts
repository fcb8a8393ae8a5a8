// What a folder holds, and which part of that is Zarr's to delete.
//
// A group owns all in its folder, side files included, unless it was made among other things and
// so has a keep mark. An array owns only its metadata and its chunks.
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import { looksLikeChunkKey } from "../../core/editing.js";
import { modelOfMetadata } from "../../model/array-model.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import {
  COPY_RECORD,
  type CopiedKeys,
  isBookkeeping,
  KEEP_MARK,
  type KeepMark,
  REMOVAL_MARK,
  readCopyRecord,
  readKeepMark,
  readRemovalMark,
} from "./marks.js";
import { coveredBy, keysBehind, namesIn, withoutSlash } from "./paths.js";

/** What has been found in a folder. */
export interface Occupant {
  location: Location;
  /** `node` is one whose metadata cannot be read. */
  kind?: "array" | "group" | "node";
  metadata?: NodeMetadata;
  /** What lies directly in the folder, or undefined if the store cannot list. */
  names?: string[];
  /** The operation that was cut short there. */
  unfinished?: "copy" | "overwrite";
}

/** What file managers leave in any folder that they show. */
export function isLitter(path: string): boolean {
  return /(^|\/)(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.directory)$/i.test(path);
}

/** Whether a name in a folder could be a chunk's key, or the start of one. */
export function mayLeadToChunks(name: string): boolean {
  return looksLikeChunkKey(withoutSlash(name));
}

/** Whether it is metadata, a chunk at any depth, or a file of this library's. */
function looksLikeZarr(key: string): boolean {
  const segments = key.split("/");
  if (isMetadataKey(key) || segments.some(isBookkeeping)) return true;
  return segments.some((_, start) => looksLikeChunkKey(segments.slice(start).join("/")));
}

async function hasMark(
  { location, names }: Occupant,
  name: string,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (names && !names.includes(name)) return false;
  const reading = location.get(name, { signal, fresh: true });
  // A server that cannot be listed may also refuse to say that a key is absent.
  const mark = await (names ? reading : reading.catch(() => undefined));
  return mark !== undefined && mark.bytes.length > 0;
}

/** The node in a folder. Metadata that cannot be read is still somebody's node. */
export async function nodeAt(location: Location, signal?: AbortSignal): Promise<Occupant> {
  try {
    const metadata = await findNode(location, { signal, fresh: true });
    return { location, kind: metadata?.kind, metadata };
  } catch (error) {
    if (hasCode(error, "INVALID_METADATA", "UNSUPPORTED")) return { location, kind: "node" };
    throw error;
  }
}

/** Adds to `nodeAt` what else the folder holds. */
export async function withContents(node: Occupant, signal?: AbortSignal): Promise<Occupant> {
  const occupant = { ...node, names: await namesIn(node.location, signal) };
  if (await hasMark(occupant, COPY_RECORD, signal)) return { ...occupant, unfinished: "copy" };
  const isHalfDeleted = await hasMark(occupant, REMOVAL_MARK, signal);
  return isHalfDeleted ? { ...occupant, unfinished: "overwrite" } : occupant;
}

export async function occupantOf(location: Location, signal?: AbortSignal): Promise<Occupant> {
  return withContents(await nodeAt(location, signal), signal);
}

/** Gives a function that says whether a key is one of the array's chunks. */
export function chunkKeyTest(metadata: NodeMetadata): (key: string) => boolean {
  const { shape, stored } = modelOfMetadata(metadata);
  const isChunk = (key: string): boolean => stored.coreArray.chunkCoords(key) !== undefined;
  // A wrapper of a folder on disk may list a link to a folder of chunks as a key.
  const standsForFolder = (key: string): boolean =>
    shape.some((_, axis) => isChunk(key + "/0".repeat(axis + 1)));
  return (key) => isChunk(key) || standsForFolder(key);
}

/** An array of a codec or type that this library lacks has no model to ask. */
function storedChunkKeyTest(metadata: NodeMetadata): (key: string) => boolean {
  try {
    return chunkKeyTest(metadata);
  } catch (error) {
    if (hasCode(error, "INVALID_METADATA", "UNSUPPORTED")) return looksLikeChunkKey;
    throw error;
  }
}

/** The keys at or below a name that pass the test. If all do, it is the name alone. */
async function selectBehind(
  { location }: Occupant,
  name: string,
  { test, signal }: { test(key: string): boolean; signal?: AbortSignal },
): Promise<string[]> {
  const keys = await keysBehind(location, name, signal);
  const selected = keys.filter((key) => test(key) || isLitter(key));
  return selected.length === keys.length ? [name] : selected;
}

interface Search {
  occupant: Occupant;
  names: string[];
  keep?: KeepMark;
  signal?: AbortSignal;
}

async function chunkPaths(search: Search, isChunk: (key: string) => boolean): Promise<string[]> {
  const { occupant, names, keep, signal } = search;
  const isKept = coveredBy(keep?.kept ?? []);
  const test = (key: string): boolean => isChunk(key) && !isKept(key);
  const paths: string[][] = [];
  for (const name of names.filter(mayLeadToChunks)) {
    if (!isKept(name)) paths.push(await selectBehind(occupant, name, { test, signal }));
  }
  return paths.flat();
}

/** The members of a group that shares its folder, other than those that were there first. */
async function memberPaths({ occupant, names, keep, signal }: Search): Promise<string[]> {
  const isKept = coveredBy(keep?.kept ?? []);
  const paths: string[][] = [];
  for (const name of names.filter((own) => own.endsWith("/") && !isKept(own))) {
    const member = await occupantOf(occupant.location.child(name), signal);
    if (member.kind || member.unfinished) paths.push(await ownedPathsBelow(member, name, signal));
  }
  return paths.flat();
}

/** What a copy that did not finish may have written. */
async function copiedPaths(search: Search, { members, files = [] }: CopiedKeys): Promise<string[]> {
  const { occupant, names, signal } = search;
  const paths = [files];
  const sideFiles = new Set(files);
  // A folder that holds only side files goes with them.
  const folders = new Set(files.map((key) => key.slice(0, key.indexOf("/") + 1)));
  for (const name of names.filter((own) => folders.has(own))) {
    paths.push(await selectBehind(occupant, name, { test: (key) => sideFiles.has(key), signal }));
  }
  if (members.length === 0) paths.push(await chunkPaths(search, looksLikeChunkKey));
  for (const name of members.map((member) => `${member}/`)) {
    if (!names.includes(name)) continue;
    const kept: string[] = [];
    for (const key of await keysBehind(occupant.location, name, signal)) {
      if (!key.endsWith(`/${KEEP_MARK}`)) continue;
      const folder = key.slice(0, -KEEP_MARK.length);
      const mark = await readKeepMark(occupant.location.child(folder), signal);
      for (const path of mark?.kept ?? []) kept.push(folder + path);
    }
    const isKept = coveredBy(kept);
    const test = (key: string): boolean =>
      (looksLikeZarr(key) || sideFiles.has(key)) && !isKept(key);
    paths.push(await selectBehind(occupant, name, { test, signal }));
  }
  return paths.flat();
}

/** A file named like Zarr's metadata proves nothing, so all the rest has to look like Zarr too. */
async function checkLooksLikeZarr({ occupant, names, signal }: Search): Promise<void> {
  const { location } = occupant;
  for (const name of names) {
    const keys = await keysBehind(location, name, signal);
    const other = keys.find((key) => !looksLikeZarr(key) && !isLitter(key));
    if (other === undefined) continue;
    throw new ZarrError(
      "ALREADY_EXISTS",
      `${location.label()} holds metadata that cannot be read as Zarr's, and other files such ` +
        `as ${show(other)}; nothing there is deleted, so choose another place or empty it yourself`,
    );
  }
}

async function nodePaths(search: Search): Promise<string[]> {
  const { occupant, names, keep } = search;
  const { kind, metadata } = occupant;
  if (!kind) return [];
  if (metadata?.kind === "array") return chunkPaths(search, storedChunkKeyTest(metadata));
  if (keep) return memberPaths(search);
  if (kind === "node") await checkLooksLikeZarr(search);
  return names;
}

/** What belongs to the node in a folder, or to the operation that was cut short there. */
export async function ownedPaths(occupant: Occupant, signal?: AbortSignal): Promise<string[]> {
  const { location, kind, unfinished, names = [] } = occupant;
  if (!kind && !unfinished) return [];
  const keep = names.includes(KEEP_MARK) ? await readKeepMark(location, signal) : undefined;
  const search = { occupant, names, keep, signal };
  const isOwnFile = (name: string): boolean =>
    isMetadataKey(withoutSlash(name)) || isBookkeeping(name);
  const parts = [names.filter(isOwnFile), keep?.copied ?? [], await nodePaths(search)];
  if (kind && !keep) parts.push(names.filter(isLitter));

  const record = unfinished === "copy" ? await readCopyRecord(location, signal) : undefined;
  if (record) parts.push(await copiedPaths(search, record));
  const removal = names.includes(REMOVAL_MARK) && (await readRemovalMark(location, signal));
  if (removal) {
    parts.push(removal.paths);
    if (removal.chunks) parts.push(await chunkPaths(search, looksLikeChunkKey));
  }
  return [...new Set(parts.flat())];
}

/**
 * Like `ownedPaths`, for a subfolder and relative to the folder above. If the node owns everything
 * in the subfolder, the result is just `folder`.
 */
export async function ownedPathsBelow(
  occupant: Occupant,
  folder: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const paths = await ownedPaths(occupant, signal);
  const isAll = paths.length > 0 && occupant.names?.every(coveredBy(paths));
  return isAll ? [folder] : paths.map((path) => folder + path);
}
