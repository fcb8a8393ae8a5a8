import { show, ZarrError } from "../../base/errors.js";
import { once } from "../../base/once.js";
import type { Directory } from "../../stores/directory/directory.js";
import type { HandleDirectory } from "../../stores/directory/handle-directory.js";
import {
  ALL,
  type ByteRange,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  type Store,
} from "../../stores/store.js";

/**
 * A folder as a browser provides it. It is a directory handle (from a picker, a drop or the origin
 * private file system), the result of a dropped item's `webkitGetAsEntry()`, or the files of an
 * `<input webkitdirectory>`.
 */
export type DirectorySource =
  FileSystemDirectoryHandle | FileSystemDirectoryEntry | ArrayLike<File> | Iterable<File>;

function hasMember(value: unknown, member: string | symbol): boolean {
  return typeof value === "object" && value !== null && member in value;
}

function isHandle(source: DirectorySource): source is FileSystemDirectoryHandle {
  return hasMember(source, "getFileHandle");
}

function isDroppedEntry(source: DirectorySource): source is FileSystemDirectoryEntry {
  return hasMember(source, "createReader");
}

function isFileList(source: DirectorySource): boolean {
  return hasMember(source, "length") || hasMember(source, Symbol.iterator);
}

async function openHandle(handle: FileSystemDirectoryHandle): Promise<HandleDirectory> {
  const { HandleDirectory } = await import("../../stores/directory/handle-directory.js");
  return HandleDirectory.open(handle);
}

async function openReadOnly(source: FileSystemDirectoryEntry | File[]): Promise<Directory> {
  const { openReadOnlyDirectory } = await import("../../stores/directory/read-only-directory.js");
  return openReadOnlyDirectory(source);
}

/**
 * A store for browsers, in a folder that the user picked or dropped, or in the origin private file
 * system. It can be written to only if it is given a directory handle with write permission.
 *
 * @example
 * const group = await zarr.openGroup(new zarr.DirectoryStore(await showDirectoryPicker()));
 */
export class DirectoryStore implements Store {
  /** Loads the code for this kind of folder and opens it, on first use. */
  readonly #openDirectory: () => Promise<Directory>;
  /** Writes the bytes of a key. It exists only if the source is a directory handle. */
  readonly set?: (key: string, bytes: Uint8Array) => Promise<void>;
  /** Deletes a key. It exists only if the source is a directory handle. */
  readonly delete?: (key: string) => Promise<void>;
  /**
   * Runs `task` while holding a lock on the key against other tabs and workers. It exists only if
   * the source is a directory handle.
   */
  readonly lock?: <T>(key: string, task: () => Promise<T>, options?: LockOptions) => Promise<T>;

  constructor(source: DirectorySource) {
    if (isHandle(source)) {
      const openDirectory = once(() => openHandle(source));
      this.#openDirectory = openDirectory;
      this.set = async (key, bytes) => (await openDirectory()).write(key, bytes);
      this.delete = async (key) => (await openDirectory()).write(key, null);
      this.lock = async (key, task, options) => (await openDirectory()).lock(key, task, options);
    } else if (isDroppedEntry(source)) {
      this.#openDirectory = once(() => openReadOnly(source));
    } else if (isFileList(source)) {
      // The list is copied now, because an input's list empties when the input is reset.
      const files = Array.from(source);
      this.#openDirectory = once(() => openReadOnly(files));
    } else {
      throw new ZarrError(
        "INVALID_VALUE",
        `a DirectoryStore needs a directory handle or a list of files, not ${show(source)}`,
      );
    }
  }

  /** Reads the bytes of a key. The result is undefined if the key does not exist. */
  async get(key: string, options?: ReadOptions): Promise<Uint8Array | undefined> {
    const directory = await this.#openDirectory();
    return directory.read(key, ALL, options);
  }

  /** Reads a range of a key's bytes. The result is undefined if the key does not exist. */
  async getRange(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    const directory = await this.#openDirectory();
    return directory.read(key, range, options);
  }

  /** Lists the keys that start with `prefix`. */
  async list(prefix = "/", options?: ListOptions): Promise<string[]> {
    const directory = await this.#openDirectory();
    return directory.list(prefix, options);
  }
}
