import { hasCode, unlessCode } from "../../base/errors.js";
import { builtin } from "../../base/platform.js";
import { checkMetadataSize } from "../../base/settings.js";
import { type Capabilities, DECLARE_CAPABILITIES } from "../capabilities.js";
import {
  ALL,
  type ByteRange,
  bounds,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  type Store,
  type StoreOptions,
} from "../store.js";
import { retryWhileBusy } from "./busy-files.js";
import { type Claim, checkClaims, fencedPath, HeldClaim, stagingClaim } from "./claims.js";
import {
  allocateForFile,
  isAbsence,
  MOST_READ_BYTES,
  nodeModules,
  pathOfKey,
  stagedFileName,
  versionOfFile,
} from "./files.js";
import { inFolder, pruneFolders } from "./folders.js";
import { listFolder } from "./listing.js";

/** What a transaction adds to the options of a write. */
export interface ClaimedWriteOptions extends StoreOptions {
  claims?: readonly Claim[];
}

/** Writes the bytes inside the claim, or else beside `file`, and then renames them to `file`. */
async function stageAndRename(
  file: string,
  bytes: Uint8Array,
  { claim, claims }: { claim?: Claim; claims: readonly Claim[] },
): Promise<void> {
  const { fs, path } = nodeModules();
  const folder = path.dirname(file);
  const staged = path.join(claim?.path ?? folder, stagedFileName());
  const write = (): Promise<void> => fs.promises.writeFile(staged, bytes);
  try {
    await (claim ? write() : inFolder(folder, write));
    await inFolder(folder, () => fs.promises.rename(staged, fencedPath(file, claims)), claims);
  } catch (error) {
    await fs.promises.rm(staged, { force: true });
    checkClaims(claim ? [claim, ...claims] : claims);
    throw error;
  }
}

/**
 * A store in a folder on disk, for Node. Each file is replaced atomically, and processes that write
 * to the same folder take turns by means of locks.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.FileSystemStore("data/climate.zarr"));
 */
export class FileSystemStore implements Store {
  /** The folder's absolute path. */
  readonly root: string;
  /** The exclusive locks that this store holds, by the path of the locked file. */
  readonly #claimsByFile = new Map<string, Claim>();

  constructor(path: string | URL) {
    const isUrl = /^file:/i.test(String(path));
    const plainPath = isUrl ? builtin("url")?.fileURLToPath(path) : String(path);
    this.root = nodeModules().path.resolve(plainPath ?? "");
  }

  /** @internal */
  [DECLARE_CAPABILITIES](): Capabilities {
    const { root } = this;
    // Where a subclass or a spy has replaced a method, nothing may go round it.
    const isPlain = Object.entries(PLAIN_METHODS).every(
      ([name, method]) => Reflect.get(this, name) === method,
    );
    if (!isPlain) return { root };
    return { root, givesAwayBuffers: true, description: { kind: "folder", root } };
  }

  locate(key: string): string {
    return `file://${pathOfKey(this.root, key)}`;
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
    const opening = retryWhileBusy(() => nodeModules().fs.promises.open(pathOfKey(this.root, key)));
    const file = await unlessCode(opening, "ENOENT", "ENOTDIR");
    if (!file) return undefined;
    try {
      const stats = await file.stat({ bigint: true });
      options?.onVersion?.(versionOfFile(stats));
      const [start, end] = bounds(range, Number(stats.size));
      checkMetadataSize(key, end - start);
      const bytes = allocateForFile(end - start);
      let filled = 0;
      while (filled < bytes.length) {
        const length = Math.min(bytes.length - filled, MOST_READ_BYTES);
        const { bytesRead } = await file.read(bytes, filled, length, start + filled);
        if (bytesRead === 0) return bytes.slice(0, filled);
        filled += bytesRead;
      }
      return bytes;
    } finally {
      await file.close();
    }
  }

  async set(key: string, bytes: Uint8Array, options?: StoreOptions): Promise<void> {
    const file = pathOfKey(this.root, key);
    const claims = (options as ClaimedWriteOptions | undefined)?.claims ?? [];
    const claim = this.#claimsByFile.get(file) ?? stagingClaim(file, claims);
    try {
      await stageAndRename(file, bytes, { claim, claims });
    } catch (error) {
      // Nothing can be renamed into a linked folder on another device.
      if (!hasCode(error, "EXDEV")) throw error;
      await stageAndRename(file, bytes, { claims });
    }
  }

  async delete(key: string, options?: StoreOptions): Promise<void> {
    const { fs, path } = nodeModules();
    const file = pathOfKey(this.root, key);
    const claim = this.#claimsByFile.get(file);
    const claims = (options as ClaimedWriteOptions | undefined)?.claims ?? [];
    if (claim) checkClaims([claim]);
    try {
      await retryWhileBusy(() => fs.promises.unlink(fencedPath(file, claims)), claims);
      await pruneFolders(path.dirname(file), this.root);
    } catch (error) {
      if (!isAbsence(error)) throw error;
      checkClaims(claims);
    }
  }

  /**
   * Lists the keys that start with `prefix`. Without `followLinks`, a shallow listing names
   * symbolic links to folders, but no listing enters them. Deleting what is listed therefore
   * deletes nothing outside the store.
   */
  list(prefix = "/", options?: ListOptions): AsyncIterable<string> {
    return listFolder(this.root, prefix, options);
  }

  async lock<T>(key: string, task: () => Promise<T>, options: LockOptions = {}): Promise<T> {
    const file = pathOfKey(this.root, key);
    // A page has no disk, and so never downloads this.
    const { withFileLock } = await import("./locks.js");
    return withFileLock(file, { ...options, root: this.root }, async (claim) => {
      if (!options.shared) this.#claimsByFile.set(file, claim);
      try {
        // The coordinator's task takes the claim, to guard all that its transaction writes.
        return await (task as (held: HeldClaim) => Promise<T>)(new HeldClaim(claim));
      } finally {
        if (this.#claimsByFile.get(file) === claim) this.#claimsByFile.delete(file);
      }
    });
  }
}

const PLAIN_METHODS = /* @__PURE__ */ (() => {
  const { get, getRange, set, delete: remove } = FileSystemStore.prototype;
  return { get, getRange, set, delete: remove };
})();
