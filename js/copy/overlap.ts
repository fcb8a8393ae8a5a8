// Keeps a copy from changing its source.
import { ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { builtin, uniqueName } from "../base/platform.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { modelOf } from "../model/array-model.js";
import { storedArraysOf } from "../ops/computation.js";
import { type Clearance, deletesAnything, type NewContent } from "../ops/hierarchy/clearance.js";
import { folded } from "../ops/hierarchy/folded-names.js";
import { mayLeadToChunks } from "../ops/hierarchy/occupant.js";
import { coveredBy, keysAt, namesIn } from "../ops/hierarchy/paths.js";
import type { Location } from "../storage/location.js";
import type { StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";
import { nodeModules } from "../stores/file-system/files.js";
import { LinkTracer, realFolderPath, stoppingAtLinks } from "../stores/file-system/on-disk.js";
import type { ArrayBlueprint } from "./array-blueprint.js";
import { FolderIndex } from "./folder-index.js";

const FILE_SCHEME = "file://";

type PlacedArray = Omit<StoredNode, "options">;

interface ProbeOptions {
  transaction: Transaction;
  signal?: AbortSignal;
}

function pathOfUrl(url: string): string | undefined {
  const isOnDisk = url.startsWith(FILE_SCHEME) && builtin("fs") !== undefined;
  return isOnDisk ? url.slice(FILE_SCHEME.length) : undefined;
}

/** A wrapper that passes `locate` on shows by it that it is on disk. */
function diskPathOf(location: Location): string | undefined {
  return location.pathOnDisk ?? pathOfUrl(location.id(""));
}

function addressOfRealPath(path: string): string {
  return FILE_SCHEME + path.replaceAll(nodeModules().path.sep, "/");
}

/** The address of a file or folder, with links on disk followed. It ends with a slash. */
async function addressOfUrl(url: string): Promise<string> {
  const path = pathOfUrl(url);
  if (path !== undefined) return addressOfRealPath(await realFolderPath(path));
  return url.replace(/\/?$/, "/");
}

function addressOf(location: Location, key = ""): Promise<string> {
  const folder = location.pathOnDisk;
  return addressOfUrl(folder === undefined ? location.id(key) : `${FILE_SCHEME}${folder}/${key}`);
}

function overlap(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}

function refuseOverlap(target: Location, source: Location | string): never {
  const place = typeof source === "string" ? source : source.label();
  throw new ZarrError(
    "INVALID_VALUE",
    `${target.label()} overlaps the source at ${place}; ` +
      "write to another place, and move it there afterwards",
  );
}

/** Refuses a target that is, holds or lies inside any of the sources. */
export async function checkApart(target: Location, sources: Location[]): Promise<void> {
  const targetAddress = await addressOf(target);
  for (const source of sources) {
    if (overlap(await addressOf(source), targetAddress)) refuseOverlap(target, source);
  }
}

/** The zips, reference files and referenced files that the sources are read from. */
async function backingFilesOf(sources: Location[]): Promise<string[]> {
  const byStore = new Map(sources.map((source) => [source.store, source.capabilities]));
  const files = Array.from(byStore.values(), (capabilities) => capabilities.backingFiles?.() ?? []);
  return (await Promise.all(files)).flat();
}

/** Whether addresses are enough to tell if the two overlap. */
function haveComparableAddresses(a: Location, b: Location): boolean {
  if (a.store === b.store) return !overlap(folded(a.prefix), folded(b.prefix));
  return a.pathOnDisk !== undefined && b.pathOnDisk !== undefined;
}

/**
 * Two stores can hold the same keys without saying so, as a wrapper does. This leaves a key in each
 * of the `marked` folders for a moment, and gives the source in one of whose `searched` it shows.
 */
async function findAlias(
  marked: Location[],
  searched: { folder: Location; source: Location }[],
  { transaction, signal }: ProbeOptions,
): Promise<Location | undefined> {
  if (searched.length === 0 || !marked[0].canDelete) return undefined;
  const key = `.${uniqueName()}.zarr-wasm-tmp`;
  try {
    for (const folder of marked) await transaction.set(folder, key, new Uint8Array(1), { signal });
    for (const { folder, source } of searched) {
      // A source that will not answer for an unknown key is not the target, which has it.
      const found = await folder.get(key, { signal, fresh: true }).catch(() => undefined);
      if (found) return source;
    }
    return undefined;
  } finally {
    for (const folder of marked) await transaction.delete(folder, key);
  }
}

/** The target, and the nodes below it that go. A source's store may start at any of them. */
async function nodesThatGo({ occupant, paths }: Clearance, signal?: AbortSignal) {
  const { location, kind, metadata } = occupant;
  if (kind === "array") return [location];
  const keys = occupant.names
    ? (await keysAt(location, paths, signal)).filter(isMetadataKey)
    : (metadata?.consolidated ?? []).map(({ path, file }) => `${path}/${file.name}`);
  const folders = keys.map((key) => key.slice(0, key.lastIndexOf("/") + 1));
  return Array.from(new Set(["", ...folders]), (folder) => location.child(folder));
}

async function checkNotAliased(clearance: Clearance, sources: Location[], options: ProbeOptions) {
  const target = clearance.occupant.location;
  const searched = new Map<string, { folder: Location; source: Location }>();
  for (const source of sources) {
    if (haveComparableAddresses(source, target) || source.capabilities.backingFiles) continue;
    for (const folder of [source, ...source.ancestors().reverse()]) {
      searched.set(folder.id(""), { folder, source });
    }
  }
  if (searched.size === 0) return;
  const marked = await nodesThatGo(clearance, options.signal);
  const alias = await findAlias(marked, [...searched.values()], options);
  if (alias) refuseOverlap(target, alias);
}

/** Refuses a target that holds a file which the source needs, or a link on the way to one. */
async function checkNothingNeededInside(target: Location, sources: Location[]): Promise<void> {
  const targetAddress = await addressOf(target);
  const isOnDisk = pathOfUrl(targetAddress) !== undefined;
  const tracer = new LinkTracer();
  for (const url of await backingFilesOf(sources)) {
    const path = pathOfUrl(url);
    if (path === undefined && url.startsWith(targetAddress)) refuseOverlap(target, url);
    if (path !== undefined && isOnDisk) await tracer.trace(path);
  }
  for (const path of isOnDisk ? sources.map(diskPathOf) : []) {
    if (path !== undefined) await tracer.traceAllBelow(path);
  }
  const needed = [
    ...Array.from(tracer.ends, addressOfRealPath).filter((end) => overlap(end, targetAddress)),
    ...Array.from(tracer.links, addressOfRealPath).filter((at) => at.startsWith(targetAddress)),
  ];
  if (needed.length > 0) refuseOverlap(target, needed[0].slice(0, -1));
}

/** Refuses a link that stays in the target, and would take the copy's writes into the source. */
async function checkNoLinkIntoSource(
  { occupant, paths }: Clearance,
  content: NewContent,
  sources: Location[],
): Promise<void> {
  const target = occupant.location;
  const folder = diskPathOf(target);
  if (folder === undefined || !occupant.names?.length) return;
  const goes = coveredBy(await stoppingAtLinks(folder, paths));
  const written = new LinkTracer();
  for (const { path, metadata } of content.nodes) {
    if (path !== "" && goes(path)) continue;
    if (path !== "") await written.trace(`${folder}/${path}`);
    if (metadata.kind !== "array") continue;
    for (const name of (await namesIn(target.child(path))) ?? []) {
      const relative = path === "" ? name : `${path}/${name}`;
      const isChunkFolder = name.endsWith("/") && mayLeadToChunks(name);
      if (isChunkFolder && !goes(relative)) await written.traceAllBelow(`${folder}/${relative}`);
    }
  }
  const targetAddress = await addressOf(target);
  const outside = Array.from(written.ends, addressOfRealPath).filter(
    (address) => !address.startsWith(targetAddress),
  );
  if (outside.length === 0) return;
  const read = new LinkTracer();
  for (const path of sources.map(diskPathOf)) {
    if (path !== undefined) await read.traceAllBelow(path);
  }
  for (const address of Array.from(read.ends, addressOfRealPath)) {
    if (outside.some((own) => overlap(own, address))) refuseOverlap(target, address);
  }
}

/**
 * The thorough check, for a target that holds something already. It walks the source's folders,
 * but only if something is to be deleted or written through a link.
 */
export async function checkSourceSurvives(
  clearance: Clearance,
  { content, sources }: { content: NewContent; sources: Location[] },
  options: ProbeOptions,
): Promise<void> {
  await checkNoLinkIntoSource(clearance, content, sources);
  if (!deletesAnything(clearance)) return;
  await checkNothingNeededInside(clearance.occupant.location, sources);
  await checkNotAliased(clearance, sources, options);
}

/** An array's folder and its first chunk, which shows where a linked chunk folder leads. */
async function addressesOfArray(array: PlacedArray): Promise<string[]> {
  const { location } = array;
  const own = await addressOf(location);
  if (diskPathOf(location) === undefined) return [own];
  const { shape, stored } = modelOf(array);
  if (shape.includes(0)) return [own];
  return [own, await addressOf(location, stored.coreArray.keyAt(shape.map(() => 0)))];
}

/**
 * A store that hides where it keeps its keys can only be showing a written array if it looks alike.
 * All are marked at once, so that each source is asked once.
 */
async function checkNoLookAlikeIsAlias(
  written: PlacedArray[],
  sources: PlacedArray[],
  options: ProbeOptions,
): Promise<void> {
  const writtenLayouts = new Set(written.map(({ metadata }) => metadata.layoutJson));
  const byFoldedPrefix = new FolderIndex<Location>();
  for (const { location } of written) byFoldedPrefix.add(folded(location.prefix), location);
  const lookAlikes = sources.filter(({ location, metadata }) => {
    if (!writtenLayouts.has(metadata.layoutJson)) return false;
    // The written arrays are all in one store, so any stands for those with other names.
    const nearest = byFoldedPrefix.overlapping(folded(location.prefix)) ?? written[0].location;
    return !haveComparableAddresses(location, nearest);
  });

  const layouts = new Set(lookAlikes.map(({ metadata }) => metadata.layoutJson));
  const marked = written
    .filter(({ metadata }) => layouts.has(metadata.layoutJson))
    .map(({ location }) => location);
  const searched = lookAlikes.map(({ location }) => ({ folder: location, source: location }));
  const alias = await findAlias(marked, searched, options);
  if (!alias) return;
  // It remains to find which of them to name.
  for (const location of marked) {
    const isShown = await findAlias([location], [{ folder: alias, source: alias }], options);
    if (isShown) refuseOverlap(location, alias);
  }
  refuseOverlap(marked[0], alias);
}

/**
 * Refuses to write in place into members of `group` whose stored bytes the write also reads. It
 * walks no folder, since many small regions may be written from one large source.
 */
export async function checkNotReadBack(
  group: Location,
  arrays: ArrayBlueprint[],
  options: ProbeOptions,
): Promise<void> {
  const written = arrays.map(({ path, metadata }) => ({ location: group.child(path), metadata }));
  const byFolder = new FolderIndex<Location>();
  const byFolderOrChunk = new FolderIndex<Location>();
  for (const array of written) {
    if (isTurnOver()) await giveTurn(options.signal);
    const addresses = await addressesOfArray(array);
    byFolder.add(addresses[0], array.location);
    for (const address of addresses) byFolderOrChunk.add(address, array.location);
  }

  const sources = arrays.flatMap(({ source }) => storedArraysOf(source.sources));
  const read = await Promise.all(sources.map(addressesOfArray));
  for (const [index, addresses] of read.entries()) {
    for (const address of addresses) {
      const target = byFolderOrChunk.overlapping(address);
      if (target) refuseOverlap(target, sources[index].location);
    }
  }

  const files = await backingFilesOf(sources.map(({ location }) => location));
  const folders = new Set(files.map((url) => url.slice(0, url.lastIndexOf("/") + 1)));
  for (const address of await Promise.all(Array.from(folders, addressOfUrl))) {
    const target = byFolder.holding(address);
    if (target) refuseOverlap(target, address);
  }
  await checkNoLookAlikeIsAlias(written, sources, options);
}
