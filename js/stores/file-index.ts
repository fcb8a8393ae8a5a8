import { isMetadataKey } from "../base/metadata-files.js";

/** What macOS adds when it zips or copies a folder. */
const LITTER = /(^|\/)(__MACOSX\/|\.DS_Store$|\._[^/]*$)/;

/**
 * The files of a zip or a dropped folder, by key. If all the metadata lies in one folder, as when a store
 * is zipped from its parent, that folder is the root; paths that name it still work.
 */
export class FileIndex<File> {
  readonly #files = new Map<string, File>();
  readonly #root: string;

  /** Of two files with one path the later wins, as zarr-python rewrites a key in a zip by adding it again. */
  constructor(files: Iterable<[path: string, file: File]>) {
    for (const [path, file] of files) {
      const key = `/${path.replaceAll("\\", "/").replace(/^(\.?\/)+/, "")}`;
      if (!key.endsWith("/") && !LITTER.test(key)) this.#files.set(key, file);
    }
    const folders = [...this.#files.keys()]
      .filter(isMetadataKey)
      .map((key) => key.slice(0, key.lastIndexOf("/")));
    const top = folders.reduce(
      (shortest, folder) => (folder.length < shortest.length ? folder : shortest),
      folders[0] ?? "",
    );
    this.#root = folders.every((folder) => `${folder}/`.startsWith(`${top}/`)) ? top : "";
  }

  find(key: string): File | undefined {
    return this.#files.get(this.#root + key) ?? this.#files.get(key);
  }

  list(prefix: string): string[] {
    const under = (root: string): string[] =>
      [...this.#files.keys()]
        .filter((key) => key.startsWith(root + prefix))
        .map((key) => key.slice(root.length));
    const keys = under(this.#root);
    return keys.length > 0 ? keys : under("");
  }
}
