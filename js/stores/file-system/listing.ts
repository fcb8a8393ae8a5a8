// Lists a folder on disk, with or without following its symbolic links.
import type { Dirent, Stats } from "node:fs";
import { hasCode, unlessCode } from "../../base/errors.js";
import type { ListOptions, UnreadableEntry } from "../store.js";
import { isScratch, nodeModules, pathOfKey } from "./files.js";

/** Whether a link in the folder `prefix` leads to, or above, a folder on the way to that link. */
async function leadsBack(root: string, prefix: string, link: string): Promise<boolean> {
  const { fs, path } = nodeModules();
  const realFolder = async (folder: string): Promise<string> =>
    path.join(await fs.promises.realpath(folder), path.sep);
  const destination = await realFolder(link);
  for (let end = prefix.indexOf("/"); end >= 0; end = prefix.indexOf("/", end + 1)) {
    const passed = await realFolder(pathOfKey(root, prefix.slice(0, end)));
    if (passed.startsWith(destination)) return true;
  }
  return false;
}

type EntryKind = "file" | "folder" | UnreadableEntry;

function kindOf(entry: Dirent | Stats): EntryKind {
  if (entry.isDirectory()) return "folder";
  return entry.isFile() ? "file" : "special";
}

async function kindBehindLink(root: string, prefix: string, name: string): Promise<EntryKind> {
  const link = pathOfKey(root, prefix + name);
  const { fs } = nodeModules();
  try {
    const stats = await unlessCode(fs.promises.stat(link), "ENOENT", "ENOTDIR");
    if (!stats) return "dangling";
    if (!stats.isDirectory()) return kindOf(stats);
  } catch (error) {
    if (hasCode(error, "ELOOP")) return "loop";
    throw error;
  }
  return (await leadsBack(root, prefix, link)) ? "loop" : "folder";
}

/** The keys that start with `prefix`, in the store at `root`. */
export async function* listFolder(
  root: string,
  prefix: string,
  options: ListOptions = {},
): AsyncIterable<string> {
  const { shallow, followLinks, limit } = options;
  const folder = pathOfKey(root, prefix);
  options.signal?.throwIfAborted();
  const { opendir, readdir } = nodeModules().fs.promises;
  // Reading a folder at once is quicker, unless only its first entries are wanted.
  const reading: Promise<Iterable<Dirent> | AsyncIterable<Dirent>> = limit
    ? opendir(folder)
    : readdir(folder, { withFileTypes: true });
  for await (const entry of (await unlessCode(reading, "ENOENT", "ENOTDIR")) ?? []) {
    if (isScratch(entry.name)) continue;
    const key = prefix + entry.name;
    let isFolder = shallow ? !entry.isFile() : entry.isDirectory();
    if (followLinks) {
      const isLink = entry.isSymbolicLink();
      const kind = isLink ? await kindBehindLink(root, prefix, entry.name) : kindOf(entry);
      if (kind !== "file" && kind !== "folder") options.onUnreadable?.(key, kind);
      // A link to nothing reads as absent. It stays listed, so that `resize` can delete it.
      if (kind === "loop" || kind === "special") continue;
      isFolder = kind === "folder";
    }
    if (!isFolder) yield key;
    else if (shallow) yield `${key}/`;
    else yield* listFolder(root, `${key}/`, options);
  }
}
