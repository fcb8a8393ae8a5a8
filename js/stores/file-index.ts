import { isMetadataKey } from "../base/metadata-files.js";

/** What macOS adds when it zips or copies a folder. */
const MACOS_EXTRAS = /(^|\/)(__MACOSX\/|\.DS_Store$|\._[^/]*$)/;

/** Turns a path such as `./a\b` into the key `/a/b`. */
function keyOfPath(path: string): string {
  const relativePath = path.replaceAll("\\", "/").replace(/^(\.?\/)+/, "");
  return `/${relativePath}`;
}

/** The folder that has metadata itself and all other metadata below it, or "" if there is none. */
function findRoot(keys: string[]): string {
  const folders = keys.filter(isMetadataKey).map((key) => key.slice(0, key.lastIndexOf("/")));
  let shortest = folders[0] ?? "";
  for (const folder of folders) {
    if (folder.length < shortest.length) shortest = folder;
  }
  const holdsAll = folders.every((folder) => `${folder}/`.startsWith(`${shortest}/`));
  return holdsAll ? shortest : "";
}

/**
 * The files of a zip or a dropped folder, by key. If all the metadata lies in one folder, as when a
 * store is zipped from its parent, that folder is the root. Paths that name it still work.
 */
export class FileIndex<File> {
  readonly #files = new Map<string, File>();
  readonly #root: string;

  /**
   * Of two files with one path the later wins, because zarr-python rewrites a key in a zip by
   * adding it again.
   */
  constructor(files: Iterable<{ path: string; file: File }>) {
    for (const { path, file } of files) {
      const key = keyOfPath(path);
      const isFolder = key.endsWith("/");
      if (!isFolder && !MACOS_EXTRAS.test(key)) this.#files.set(key, file);
    }
    this.#root = findRoot([...this.#files.keys()]);
  }

  /** The file with this key, or undefined if there is none. */
  find(key: string): File | undefined {
    return this.#files.get(this.#root + key) ?? this.#files.get(key);
  }

  /** The keys that start with `prefix`. */
  list(prefix: string): string[] {
    const keys = this.#keysRelativeTo(this.#root, prefix);
    return keys.length > 0 ? keys : this.#keysRelativeTo("", prefix);
  }

  #keysRelativeTo(root: string, prefix: string): string[] {
    return [...this.#files.keys()]
      .filter((key) => key.startsWith(root + prefix))
      .map((key) => key.slice(root.length));
  }
}
