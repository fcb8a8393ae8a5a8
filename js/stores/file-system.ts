import { hasCode, show, ZarrError } from "../base/errors.js";
import { builtin, uniqueName } from "../base/platform.js";
import { checkMetadataSize } from "../base/settings.js";
import { loadDeferred } from "../load-deferred.js";
import type { FileLocks } from "./file-locks.js";
import { inFolder, isScratch, nodeModules, pruneFolders, TAKEN_OVER } from "./file-tree.js";
import {
  ALL,
  type ByteRange,
  bounds,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  type Store,
} from "./store.js";

/** Node reads at most 2 GiB in one call. */
const MOST_READ_BYTES = 1 << 30;

/**
 * A folder on disk, in Node. Files are replaced atomically, and processes that share the folder lock
 * against each other.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.FileSystemStore("data/climate.zarr"));
 */
export class FileSystemStore implements Store {
  /** The folder's absolute path. */
  readonly root: string;
  #locks: FileLocks | undefined;

  constructor(path: string | URL) {
    const given = /^file:/i.test(String(path)) ? builtin("url")?.fileURLToPath(path) : String(path);
    this.root = nodeModules().path.resolve(given ?? "");
  }

  #file(key: string): string {
    if (key.split(/[/\\]/).includes(".."))
      throw new ZarrError("INVALID_VALUE", `the key ${show(key)} would leave the store`);
    return nodeModules().path.join(this.root, key);
  }

  locate(key: string): string {
    return `file://${this.#file(key)}`;
  }

  parent(): [Store, string] | undefined {
    const { dir, base } = nodeModules().path.parse(this.root);
    return base ? [new FileSystemStore(dir), base] : undefined;
  }

  get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#read(key, ALL, options);
  }

  getRange(key: string, range: ByteRange, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#read(key, range, options);
  }

  async #read(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const file = await nodeModules()
      .fs.open(this.#file(key))
      .catch((error) => {
        if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
      });
    if (!file) return undefined;
    try {
      const { ino, size, mtimeNs, ctimeNs } = await file.stat({ bigint: true });
      // Timestamps are coarse and inodes are reused, so a very recent file could change unnoticed.
      options?.onVersion?.({
        tag: `${ino} ${size} ${mtimeNs} ${ctimeNs}`,
        strong: Date.now() - Number(ctimeNs) / 1e6 > 2000,
      });
      const [start, end] = bounds(range, Number(size));
      checkMetadataSize(key, end - start);
      const bytes = new Uint8Array(Buffer.allocUnsafeSlow(end - start).buffer);
      for (let done = 0; done < bytes.length; ) {
        const { bytesRead } = await file.read(
          bytes,
          done,
          Math.min(bytes.length - done, MOST_READ_BYTES),
          start + done,
        );
        if (bytesRead === 0) return bytes.slice(0, done);
        done += bytesRead;
      }
      return bytes;
    } finally {
      await file.close();
    }
  }

  async set(key: string, bytes: Uint8Array): Promise<void> {
    const { fs, path } = nodeModules();
    const file = this.#file(key);
    const claim = await this.#locks?.fence(file);
    const staged = path.join(claim ?? path.dirname(file), `.${uniqueName()}.zarr-wasm-tmp`);
    try {
      await (claim
        ? fs.writeFile(staged, bytes)
        : inFolder(path.dirname(file), () => fs.writeFile(staged, bytes)));
      await fs.rename(staged, file);
    } catch (error) {
      await fs.rm(staged, { force: true });
      throw claim && hasCode(error, "ENOENT") ? new Error(TAKEN_OVER) : error;
    }
  }

  async delete(key: string): Promise<void> {
    const { fs, path } = nodeModules();
    const file = this.#file(key);
    await this.#locks?.fence(file);
    try {
      await fs.unlink(file);
      await pruneFolders(path.dirname(file), this.root);
    } catch (error) {
      if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
    }
  }

  /** Removes a symbolic link, and says whether the key was one. @internal */
  async removeLink(key: string): Promise<boolean> {
    const { fs } = nodeModules();
    const isLink =
      (await fs.lstat(this.#file(key)).catch(() => undefined))?.isSymbolicLink() ?? false;
    if (isLink) await this.delete(key);
    return isLink;
  }

  /** Symbolic links to folders are named in a shallow listing but not walked, so a delete stays inside. */
  async *list(prefix = "/", options?: ListOptions): AsyncIterable<string> {
    const entries = await nodeModules()
      .fs.readdir(this.#file(prefix), { withFileTypes: true })
      .catch((error) => (hasCode(error, "ENOENT", "ENOTDIR") ? [] : Promise.reject(error)));
    for (const entry of entries.filter(({ name }) => !isScratch(name))) {
      const key = prefix + entry.name;
      if (options?.shallow) yield entry.isFile() ? key : `${key}/`;
      else if (entry.isDirectory()) yield* this.list(`${key}/`, options);
      else yield key;
    }
  }

  async lock<T>(key: string, task: () => Promise<T>, options: LockOptions = {}): Promise<T> {
    const { FileLocks } = await loadDeferred();
    this.#locks ??= new FileLocks(this.root);
    return this.#locks.hold(this.#file(key), task, options);
  }
}
