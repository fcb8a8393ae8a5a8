// What only a store on this machine's disk has: links, real paths and litter.

import type { Dirent } from "node:fs";
import { hasCode, unlessCode } from "../../base/errors.js";
import { retryWhileBusy } from "./busy-files.js";
import { isScratch, nodeModules, SWAP_FOLDER } from "./files.js";
import { pruneFolders } from "./folders.js";
import { isDeniedBySandbox } from "./sandbox.js";

/** A place that a sandbox hides counts as no link. This program cannot remove it either. */
export async function isSymbolicLink(path: string): Promise<boolean> {
  try {
    return (await nodeModules().fs.promises.lstat(path)).isSymbolicLink();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP") || isDeniedBySandbox(error)) return false;
    throw error;
  }
}

/** Whether anything exists at one of these paths, which are relative to `folder`. */
export function hasAnyOf(folder: string, paths: string[]): boolean {
  const { fs, path } = nodeModules();
  return paths.some((relative) => fs.existsSync(path.join(folder, relative)));
}

/** A folder's path with links followed as far as it exists. It ends with a separator. */
export async function realFolderPath(folder: string): Promise<string> {
  const { fs, path } = nodeModules();
  let existing = folder;
  let rest = "";
  for (;;) {
    const real = await fs.promises.realpath(existing).catch(() => undefined);
    const parent = path.dirname(existing);
    if (real !== undefined || parent === existing) {
      return path.join(real ?? existing, rest, path.sep);
    }
    rest = path.join(path.basename(existing), rest);
    existing = parent;
  }
}

/** There are none in a file, or in a folder that does not exist. */
export async function entriesOf(folder: string): Promise<Dirent[]> {
  const { fs } = nodeModules();
  const reading = retryWhileBusy(() => fs.promises.readdir(folder, { withFileTypes: true }));
  return (await unlessCode(reading, "ENOENT", "ENOTDIR", "ELOOP")) ?? [];
}

function asFolder(place: string): string {
  const { path } = nodeModules();
  return path.join(place, path.sep);
}

/** Finds the real places that paths depend on. It looks at each place once, so loops end. */
export class LinkTracer {
  /** Where the links lie that were passed. Like the ends, these paths close with a separator. */
  readonly links = new Set<string>();
  /** Where the paths lead. */
  readonly ends = new Set<string>();
  readonly #realByPath = new Map<string, string>();
  readonly #walked = new Set<string>();

  /** Follows a path to its end, and returns the real path of that. */
  async trace(given: string): Promise<string> {
    const real = await this.#resolve(nodeModules().path.resolve(given));
    this.ends.add(asFolder(real));
    return real;
  }

  /** Follows a path, and every link at any depth below it. */
  async traceAllBelow(given: string): Promise<void> {
    await this.#walk(await this.trace(given));
  }

  async #resolve(given: string): Promise<string> {
    const { fs, path } = nodeModules();
    const known = this.#realByPath.get(given);
    if (known !== undefined) return known;
    const parent = path.dirname(given);
    if (parent === given) return given;
    const realParent = await this.#resolve(parent);
    const place = path.join(realParent, path.basename(given));
    // A link that leads to itself then ends where it lies.
    this.#realByPath.set(given, place);
    if (await isSymbolicLink(place)) {
      this.links.add(asFolder(place));
      await this.#resolve(path.resolve(realParent, await fs.promises.readlink(place)));
    }
    // The system also knows how a disk that ignores case spells the name.
    const real = path.resolve(await realFolderPath(place));
    this.#realByPath.set(given, real);
    return real;
  }

  async #walk(folder: string): Promise<void> {
    const { path } = nodeModules();
    if (this.#walked.has(folder)) return;
    this.#walked.add(folder);
    for (const entry of await entriesOf(folder)) {
      if (entry.isFile() || entry.name === SWAP_FOLDER) continue;
      const child = path.join(folder, entry.name);
      if (!entry.isSymbolicLink()) {
        await this.#walk(child);
        continue;
      }
      const real = await this.#resolve(child);
      // A link back up is a loop, which no listing follows either.
      if (asFolder(folder).startsWith(asFolder(real))) continue;
      this.ends.add(asFolder(real));
      await this.#walk(real);
    }
  }
}

/**
 * Cuts each path short at the first link on it, so that removing it removes nothing outside
 * `folder`. The paths are relative, and those of folders end with a slash, which a link loses.
 */
export async function stoppingAtLinks(folder: string, paths: string[]): Promise<string[]> {
  const { path } = nodeModules();
  const isLinkByPath = new Map<string, boolean>();
  const upToLink = async (relative: string): Promise<string> => {
    for (let end = relative.indexOf("/"); end >= 0; end = relative.indexOf("/", end + 1)) {
      const start = relative.slice(0, end);
      const isLink = isLinkByPath.get(start) ?? (await isSymbolicLink(path.join(folder, start)));
      isLinkByPath.set(start, isLink);
      if (isLink) return start;
    }
    return relative;
  };
  const shortened = new Set<string>();
  for (const relative of paths) shortened.add(await upToLink(relative));
  return [...shortened];
}

/** Removes the half-written files that a killed process has left, which no listing shows. */
export async function removeStagedFiles(folder: string): Promise<void> {
  const { fs, path } = nodeModules();
  for (const entry of await entriesOf(folder)) {
    const child = path.join(folder, entry.name);
    if (entry.isDirectory()) await removeStagedFiles(child);
    else if (entry.name.endsWith(".zarr-wasm-tmp")) await fs.promises.rm(child, { force: true });
  }
}

/** Removes what unfinished overwrites have left at any depth, and the folders that only held it. */
export async function removeSwapFolders(folder: string): Promise<void> {
  const { fs, path } = nodeModules();
  for (const entry of await entriesOf(folder)) {
    const child = path.join(folder, entry.name);
    if (entry.name === SWAP_FOLDER) {
      await fs.promises.rm(child, { recursive: true, force: true });
    } else if (entry.isDirectory() && !isScratch(entry.name)) {
      await removeSwapFolders(child);
      await pruneFolders(child, folder);
    }
  }
}
