import { show, ZarrError } from "../base/errors.js";
import { once } from "../base/once.js";
import { loadDeferred } from "../load-deferred.js";
import type { Directory } from "./directory-access.js";
import {
  ALL,
  type ByteRange,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  type Store,
} from "./store.js";

/** A handle from a picker, a drop or OPFS; a drop's `webkitGetAsEntry()`; or the files of a `webkitdirectory` input. */
export type DirectorySource =
  FileSystemDirectoryHandle | FileSystemDirectoryEntry | ArrayLike<File> | Iterable<File>;

/**
 * A folder that the user picked or dropped, or one in the origin private file system. It is writable if it
 * is given a handle that is.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.DirectoryStore(await showDirectoryPicker()));
 */
export class DirectoryStore implements Store {
  readonly #directory: () => Promise<Directory>;
  readonly set?: (key: string, bytes: Uint8Array) => Promise<void>;
  readonly delete?: (key: string) => Promise<void>;
  readonly lock?: <T>(key: string, task: () => Promise<T>, options?: LockOptions) => Promise<T>;

  constructor(source: DirectorySource) {
    const has = (member: string | symbol): boolean =>
      typeof source === "object" && source !== null && member in source;
    if (!["getFileHandle", "createReader", "length", Symbol.iterator].some(has)) {
      throw new ZarrError(
        "INVALID_VALUE",
        `a DirectoryStore needs a directory handle or a list of files, not ${show(source)}`,
      );
    }
    if (has("getFileHandle")) {
      const folder = once(async () =>
        (await loadDeferred()).HandleDirectory.open(source as FileSystemDirectoryHandle),
      );
      this.#directory = folder;
      this.set = async (key, bytes) => (await folder()).write(key, bytes);
      this.delete = async (key) => (await folder()).write(key, null);
      this.lock = async (key, task, options) => (await folder()).lock(key, task, options);
    } else {
      // An input's list is live, and empties when the input is reset.
      const files = has("createReader")
        ? (source as FileSystemDirectoryEntry)
        : Array.from(source as ArrayLike<File>);
      this.#directory = once(async () => (await loadDeferred()).fixedDirectory(files));
    }
  }

  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return (await this.#directory()).read(key, ALL, options);
  }

  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    return (await this.#directory()).read(key, range, options);
  }

  async list(prefix = "/", options?: ListOptions): Promise<string[]> {
    return (await this.#directory()).list(prefix, options);
  }
}
