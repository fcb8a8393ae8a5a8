// Replaces what a folder holds by renaming, so that a crash leaves the old or the new.
//
// The new content is built inside the folder, which therefore may be a link, a mount point or the
// working directory, and keeps its permissions. The subfolders of the swap folder say how far the
// swap has come:
//
// - `new`: it is being built, and nothing else has changed.
// - `new` and `old`: the old content is being set aside. After a crash it is put back.
// - `incoming`: `new` has been renamed, which commits the swap. After a crash it is finished.
// - `trash`: the old content, which is being deleted.
//
// The renames are synchronous, so that the folder is in between for as short a time as can be.

import { unlessCode } from "../../base/errors.js";
import { retryWhileBusySync } from "./busy-files.js";
import { isAbsence, nodeModules, SWAP_FOLDER } from "./files.js";
import { isDeniedBySandbox } from "./sandbox.js";

/** The segments, below the folder, of the place where the new content is built. */
export const STAGE_SEGMENTS: readonly string[] = [SWAP_FOLDER, "new"];

/** The files that make a node open. They arrive last and in this order, and leave first. */
const OPENING_FILES = [".zarray", ".zgroup", "zarr.json", ".zmetadata"];

export function makesNodeOpen(name: string): boolean {
  return OPENING_FILES.includes(name);
}

function inArrivalOrder(names: string[]): string[] {
  return names.toSorted((a, b) => OPENING_FILES.indexOf(a) - OPENING_FILES.indexOf(b));
}

/** What is at a path, without following a link there. */
function kindAt(path: string): "folder" | "other" | undefined {
  try {
    return nodeModules().fs.lstatSync(path).isDirectory() ? "folder" : "other";
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

function rename(from: string, to: string): void {
  retryWhileBusySync(() => nodeModules().fs.renameSync(from, to));
}

interface MergeOptions {
  /** Names at the top that are not moved. */
  leavesBehind?(name: string): boolean;
  /** Collects the renames, for undoing them. With it, a file that is in the way is an error. */
  renames?: { from: string; to: string }[];
}

/** Moves what one folder holds into another, in which some of its subfolders may exist. */
function merge(source: string, destination: string, { leavesBehind, renames }: MergeOptions): void {
  const { fs, path } = nodeModules();
  for (const name of inArrivalOrder(fs.readdirSync(source))) {
    const from = path.join(source, name);
    // macOS moves the twin `._name` along with `name`. One that stays is in nobody's way.
    const isSpareTwin = name.startsWith("._") && (renames !== undefined || !kindAt(from));
    if (leavesBehind?.(name) || isSpareTwin) continue;
    const to = path.join(destination, name);
    if (!kindAt(to)) {
      rename(from, to);
      renames?.push({ from, to });
    } else if (kindAt(from) === "folder" && kindAt(path.join(to, path.sep)) === "folder") {
      merge(from, to, { renames });
    } else if (renames) {
      throw new Error(`${to} is in the way`);
    }
  }
}

/** The steps of one folder's swap. The caller keeps other writers out. */
export class FolderSwap {
  constructor(private readonly folder: string) {}

  #path(...segments: string[]): string {
    return nodeModules().path.join(this.folder, SWAP_FOLDER, ...segments);
  }

  /** A link does not count, since a folder from elsewhere could hold one that leads anywhere. */
  #has(part: string): boolean {
    return kindAt(this.#path()) === "folder" && kindAt(this.#path(part)) === "folder";
  }

  /** Whether anything is left of a swap, or of its preparation. */
  get exists(): boolean {
    return kindAt(this.#path()) !== undefined;
  }

  /** Undefined unless a swap is under way or was cut short. */
  get phase(): "leaving" | "arriving" | undefined {
    if (this.#has("incoming")) return "arriving";
    return this.#has("old") ? "leaving" : undefined;
  }

  /** Whether a path below the folder is on its way out or in. */
  isMoving(relative: string): boolean {
    const isIn = (part: string): boolean => kindAt(this.#path(part, relative)) !== undefined;
    return this.phase !== undefined && (isIn("old") || isIn("incoming"));
  }

  /** Moves files and folders out of the way. A link is moved, and not what it points at. */
  setAside(paths: string[]): void {
    const { fs, path } = nodeModules();
    fs.mkdirSync(this.#path("old"), { recursive: true });
    for (const given of inArrivalOrder(paths).reverse()) {
      const relative = given.replace(/\/$/, "");
      const aside = this.#path("old", relative);
      if (relative.includes("/")) fs.mkdirSync(path.dirname(aside), { recursive: true });
      try {
        rename(path.join(this.folder, relative), aside);
      } catch (error) {
        if (!isAbsence(error)) throw error;
      }
    }
  }

  /** Undoes `setAside`. */
  restore(): void {
    merge(this.#path("old"), this.folder, {});
  }

  /** Ends a swap whose old content has been restored. */
  abandon(): void {
    nodeModules().fs.rmSync(this.#path("old"), { recursive: true, maxRetries: 3 });
  }

  /** Moves the new content in. If that fails, all of it is back where it was built. */
  commit(leavesBehind: (name: string) => boolean): void {
    const renames: MergeOptions["renames"] = [];
    rename(this.#path("new"), this.#path("incoming"));
    try {
      merge(this.#path("incoming"), this.folder, { leavesBehind, renames });
    } catch (error) {
      for (const { from, to } of renames.reverse()) rename(to, from);
      rename(this.#path("incoming"), this.#path("new"));
      throw error;
    }
  }

  /** Goes on with a `commit` that was cut short. What has been written since then stays. */
  resumeCommit(leavesBehind: (name: string) => boolean): void {
    merge(this.#path("incoming"), this.folder, { leavesBehind });
  }

  /** Ends a committed swap. `emptyTrash` then deletes the old content. */
  close(): void {
    if (this.#has("old")) rename(this.#path("old"), this.#path("trash"));
    rename(this.#path("incoming"), this.#path("trash", SWAP_FOLDER));
  }

  /** Deletes the content that was replaced, and nothing that is being built. */
  async emptyTrash(): Promise<void> {
    const { fs } = nodeModules();
    if (!this.#has("trash")) return;
    await fs.promises.rm(this.#path("trash"), { recursive: true, force: true, maxRetries: 3 });
    await unlessCode(fs.promises.rmdir(this.#path()), "ENOTEMPTY", "EEXIST", "ENOENT");
  }

  /** Deletes what has been built, unless the folder's content depends on it. */
  async discard(): Promise<void> {
    if (this.phase) return;
    const options = { recursive: true, force: true, maxRetries: 3 };
    await nodeModules().fs.promises.rm(this.#path(), options);
  }
}

/** The folder, at or above `target`, whose unfinished swap may be why nothing opens there. */
export function folderBeingSwapped(target: string): string | undefined {
  const { path } = nodeModules();
  for (let folder = target; ; folder = path.dirname(folder)) {
    try {
      if (new FolderSwap(folder).isMoving(path.relative(folder, target))) return folder;
    } catch (error) {
      // A program that may not look at a folder could not finish a swap there either.
      if (isDeniedBySandbox(error)) return undefined;
      throw error;
    }
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** Which of a folder, and if asked those directly in it, are in the middle of a swap. */
export async function foldersMidSwap(
  folder: string,
  { withSubfolders }: { withSubfolders: boolean },
): Promise<string[]> {
  const { fs, path } = nodeModules();
  // A folder whose files may be read need not allow a listing.
  const list = () =>
    unlessCode(fs.promises.readdir(folder), "EACCES", "EPERM", "ENOENT", "ENOTDIR");
  const names = (withSubfolders ? await list() : undefined) ?? [];
  return [folder, ...names.map((name) => path.join(folder, name))].filter(
    (own) => fs.existsSync(path.join(own, SWAP_FOLDER)) && new FolderSwap(own).phase !== undefined,
  );
}
