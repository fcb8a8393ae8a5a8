// Works out what has to go for new nodes to be stored in a folder.
import { show, ZarrError } from "../../base/errors.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import type { Transaction } from "../../storage/transaction.js";
import { isSymbolicLink } from "../../stores/file-system/on-disk.js";
import { encodeMark, isBookkeeping, KEEP_MARK, type KeepMark } from "./marks.js";
import {
  chunkKeyTest,
  isLitter,
  mayLeadToChunks,
  nodeAt,
  type Occupant,
  occupantOf,
  ownedPaths,
  ownedPathsBelow,
  withContents,
} from "./occupant.js";
import { coveredBy, foldersAbove, keysBehind, namesIn, withoutSlash } from "./paths.js";

/** What is to be stored in a folder. */
export interface NewContent {
  /** The folder's own node, whose path is empty, comes first, and parents before their members. */
  nodes: { path: string; metadata: NodeMetadata }[];
  /** The keys of side files. */
  files?: string[];
}

/** What has to be deleted from a folder before new nodes are stored there, and what stays. */
export interface Clearance {
  occupant: Occupant;
  /** The files and folders that go. It is empty if the store cannot list. */
  paths: string[];
  /** What stays, in the folders that get new content. */
  neighbours: string[];
  /** The new nodes that share their folders with other things, by path. */
  keepMarks: Map<string, KeepMark>;
}

export interface ClearanceOptions {
  overwrite?: boolean;
  /** Whether an unfinished copy there may go even without `overwrite`. */
  restarts?: boolean;
  signal?: AbortSignal;
}

/** The start of the name of each copy's folder or database in a temporary store. */
export const TEMP_PREFIX = "zarr-wasm-temp";

/** Of v2's metadata, this can be left in a folder that holds no node. */
const ATTRIBUTES_FILE = ".zattrs";

export function alreadyExists(location: Location, what: string): ZarrError {
  return new ZarrError(
    "ALREADY_EXISTS",
    `${location.label()} already holds ${what}; pass { overwrite: true } to replace it`,
  );
}

function inTheWay(location: Location, key: string, why: string): ZarrError {
  return new ZarrError(
    "ALREADY_EXISTS",
    `${location.label(key)} ${why}; it is not deleted, so move it or choose another place`,
  );
}

/** Whether nobody would miss it, or take it for a sign that the folder is in other use. */
function isHarmless(name: string): boolean {
  const isOurs = isBookkeeping(name) || name.startsWith(TEMP_PREFIX);
  return isOurs || isLitter(name) || name === ATTRIBUTES_FILE;
}

function folderOf(path: string): string {
  return path === "" ? "" : `${path}/`;
}

class ClearancePlanner {
  readonly paths: string[] = [];
  readonly keepMarks = new Map<string, KeepMark>();
  /** Whether a path goes already. */
  #goes = coveredBy([]);
  /** What stays directly in each folder that has been looked at. */
  readonly #staying = new Map<string, string[]>();
  /** The paths of the new nodes, and of the folders above them. */
  readonly #newFolders: Set<string>;

  constructor(
    private readonly location: Location,
    private readonly content: NewContent,
    private readonly options: ClearanceOptions,
  ) {
    this.#newFolders = new Set(content.nodes.flatMap(({ path }) => [...foldersAbove(path), path]));
  }

  remove(paths: string[]): void {
    if (paths.length === 0) return;
    for (const path of paths) this.paths.push(path);
    this.#goes = coveredBy(this.paths);
  }

  /** Notes what stays of the names in a folder, and returns that. */
  look(path: string, names: string[]): string[] {
    const staying = names.filter((name) => !this.#goes(folderOf(path) + name));
    this.#staying.set(path, staying);
    return staying;
  }

  get neighbours(): string[] {
    return [...this.#staying].flatMap(([path, names]) =>
      names.map((name) => folderOf(path) + withoutSlash(name)),
    );
  }

  /** Whether a file or a folder stays at a path. Only folders that exist are listed. */
  async #whatStaysAt(path: string): Promise<"file" | "folder" | undefined> {
    if (this.#goes(path)) return undefined;
    const slash = path.lastIndexOf("/");
    const parent = path.slice(0, Math.max(slash, 0));
    const name = path.slice(slash + 1);
    let names = this.#staying.get(parent);
    if (!names) {
      const above = await this.#whatStaysAt(parent);
      if (above === "file") throw inTheWay(this.location, parent, "stands where a folder must");
      const listed = above && (await namesIn(this.location.child(parent), this.options.signal));
      names = this.look(parent, listed ?? []);
    }
    if (names.includes(name)) return "file";
    return names.includes(`${name}/`) ? "folder" : undefined;
  }

  /** A folder that is no node may still hold a node where one of the new members will go. */
  async clearMember(path: string, metadata: NodeMetadata): Promise<void> {
    const { overwrite, signal } = this.options;
    const found = await this.#whatStaysAt(path);
    if (found === "file") throw inTheWay(this.location, path, "stands where a node is to go");
    if (!found) return;
    const member = await occupantOf(this.location.child(path), signal);
    if (!overwrite) checkVacant(member);
    this.remove(await ownedPathsBelow(member, folderOf(path), signal));
    await this.clearFor(path, metadata, member.names ?? []);
  }

  /** A group may be put together from links to nodes, and deleting those loses no data. */
  async #areLinkedMembers(path: string, names: string[]): Promise<boolean> {
    for (const name of names) {
      const member = this.location.child(folderOf(path) + name);
      const { pathOnDisk } = member;
      if (pathOnDisk === undefined || !(await isSymbolicLink(pathOnDisk))) return false;
      if (!(await nodeAt(member, this.options.signal)).metadata) return false;
    }
    return true;
  }

  /** Deals with what stays in the folder of a new node. */
  async clearFor(path: string, metadata: NodeMetadata, names: string[]): Promise<void> {
    const folder = folderOf(path);
    const attributes = folder + ATTRIBUTES_FILE;
    const hasStrayAttributes = names.includes(ATTRIBUTES_FILE) && !this.#goes(attributes);
    if (hasStrayAttributes && this.options.overwrite) this.remove([attributes]);
    const others = this.look(path, names).filter((name) => !isHarmless(name));
    const isArray = metadata.kind === "array";
    if (!isArray && (await this.#areLinkedMembers(path, others))) return;
    const found = { names: others, hasKeepMark: names.includes(KEEP_MARK) };
    const kept = isArray ? await this.#clearChunkKeys(path, metadata, found) : others;
    if (kept.length === 0) return;
    const copied = (this.content.files ?? []).filter((key) => key.startsWith(folder));
    this.keepMarks.set(path, {
      kept: kept.filter((name) => !this.#newFolders.has(folder + withoutSlash(name))),
      copied: copied.map((key) => key.slice(folder.length)),
    });
  }

  /**
   * Removes the keys that would read as the new array's chunks, as an interrupted delete leaves
   * them. It returns the keys that stay although they look like some array's chunks.
   */
  async #clearChunkKeys(
    path: string,
    metadata: NodeMetadata,
    { names, hasKeepMark }: { names: string[]; hasKeepMark: boolean },
  ): Promise<string[]> {
    const { overwrite, signal } = this.options;
    const location = this.location.child(path);
    const folder = folderOf(path);
    const found: string[][] = [];
    for (const name of names.filter(mayLeadToChunks)) {
      found.push(await keysBehind(location, name, signal));
    }
    const keys = found.flat().filter((key) => !this.#goes(folder + key) && !isLitter(key));
    if (keys.length === 0) return [];
    const isChunk = chunkKeyTest(metadata);
    const strays = keys.filter(isChunk);
    if (strays.length > 0) {
      const isShared = hasKeepMark || !names.every(mayLeadToChunks) || !keys.every(mayLeadToChunks);
      if (isShared) {
        throw inTheWay(location, strays[0], "would read as a chunk, and lies among other files");
      }
      if (!overwrite) throw alreadyExists(location, `chunks such as ${show(strays[0])}`);
      this.remove(strays.map((key) => folder + key));
    }
    return keys.filter((key) => !isChunk(key) && mayLeadToChunks(key));
  }

  async clearSideFile(key: string): Promise<void> {
    if (!(await this.#whatStaysAt(key))) return;
    if (!isLitter(key)) throw inTheWay(this.location, key, "has the name of a file of the source");
    this.remove([key]);
  }
}

function checkVacant({ location, kind, unfinished }: Occupant): void {
  if (kind) throw alreadyExists(location, `a Zarr ${kind}`);
  if (unfinished) throw alreadyExists(location, `an unfinished ${unfinished}`);
}

/**
 * Works out what to delete, and changes nothing. Throws if something in the way may not be deleted.
 */
export async function planClearance(
  location: Location,
  content: NewContent,
  options: ClearanceOptions,
): Promise<Clearance> {
  const { overwrite, restarts, signal } = options;
  const mayReplace = overwrite || restarts;
  const node = await nodeAt(location, signal);
  if (!mayReplace) checkVacant(node);
  const occupant = await withContents(node, signal);
  if (!mayReplace) checkVacant(occupant);

  const planner = new ClearancePlanner(location, content, options);
  const { paths, keepMarks } = planner;
  if (occupant.names) {
    const [root, ...members] = content.nodes;
    planner.remove(await ownedPaths(occupant, signal));
    await planner.clearFor("", root.metadata, occupant.names);
    for (const { path, metadata } of members) await planner.clearMember(path, metadata);
    for (const key of content.files ?? []) await planner.clearSideFile(key);
  }
  const clearance = { occupant, paths, keepMarks, neighbours: planner.neighbours };
  if (deletesAnything(clearance)) location.checkDeletable();
  return clearance;
}

export function deletesAnything({ occupant, paths }: Clearance): boolean {
  return paths.length > 0 || occupant.kind !== undefined || occupant.unfinished !== undefined;
}

/** Writes the marks into `location`, which is the cleared folder or stands in for it. */
export async function writeKeepMarks(
  location: Location,
  { keepMarks }: Clearance,
  { transaction, signal }: { transaction: Transaction; signal?: AbortSignal },
): Promise<void> {
  for (const [path, mark] of keepMarks) {
    await transaction.set(location.child(path), KEEP_MARK, encodeMark(mark), { signal });
  }
}
