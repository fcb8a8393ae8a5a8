// A folder behind a handle: one that the user picked, or one in the origin private file system
// (OPFS).
import { messageOf, ZarrError } from "../../base/errors.js";
import { isShared, uniqueName } from "../../base/platform.js";
import { isScratch } from "../file-system/files.js";
import {
  type ByteRange,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  readBlob,
} from "../store.js";
import { webLock } from "../web-locks.js";
import type { Directory } from "./directory.js";

/** Not every browser can move files. */
interface MovableFileHandle extends FileSystemFileHandle {
  move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
}

/** A directory handle can be iterated, which TypeScript's `dom` library does not say. */
type DirectoryEntries = AsyncIterable<[name: string, handle: FileSystemHandle]>;

/** Chromium writes to a file with this suffix until the stream is closed. */
const SWAP_FILE_SUFFIX = /\.crswap$/;

function errorName(error: unknown): string | undefined {
  return (error as Error | undefined)?.name;
}

/** Gives undefined if a file or folder is missing or is of the other kind. Other failures throw. */
async function unlessAbsent<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    const name = errorName(error);
    if (name === "NotFoundError" || name === "TypeMismatchError") return undefined;
    throw error;
  }
}

/** Explains a missing permission or a full quota. Any other failure is returned as it is. */
function explainWriteFailure(key: string, cause: unknown): unknown {
  const message = (why: string): string => `could not write ${key}: ${why} (${messageOf(cause)})`;
  switch (errorName(cause)) {
    case "NotAllowedError": {
      const advice = 'ask for the folder with { mode: "readwrite" }';
      return new ZarrError("READ_ONLY", message(advice), { cause });
    }
    case "QuotaExceededError": {
      const reason = "the browser's storage quota is full";
      return new ZarrError("STORE_FAILED", message(reason), { cause });
    }
    default:
      return cause;
  }
}

async function writeContent(handle: FileSystemFileHandle, bytes: Uint8Array): Promise<void> {
  // Given a view, WebKit writes the whole buffer behind it.
  const isWholeBuffer = bytes.length === bytes.buffer.byteLength && !isShared(bytes);
  const content = isWholeBuffer ? (bytes as Uint8Array<ArrayBuffer>) : new Uint8Array(bytes);
  const stream = await handle.createWritable();
  await stream.write(content);
  await stream.close();
}

/** Writes a temporary file and moves it into place, so that a new file never exists half made. */
async function writeAndMove(
  folder: FileSystemDirectoryHandle,
  name: string,
  bytes: Uint8Array,
): Promise<void> {
  const temporaryName = `.${uniqueName()}.zarr-wasm-tmp`;
  const handle = await folder.getFileHandle(temporaryName, { create: true });
  try {
    await writeContent(handle, bytes);
    await (handle as MovableFileHandle).move(folder, name);
  } catch (error) {
    await folder.removeEntry(temporaryName).catch(() => {});
    throw error;
  }
}

/** Writes the file itself. If that fails, no empty file is left behind. */
async function writeInPlace(
  folder: FileSystemDirectoryHandle,
  name: string,
  bytes: Uint8Array,
): Promise<void> {
  const handle = await folder.getFileHandle(name, { create: true });
  try {
    await writeContent(handle, bytes);
  } catch (error) {
    const file = await handle.getFile();
    if (file.size === 0) await folder.removeEntry(name).catch(() => {});
    throw error;
  }
}

/** Reads, writes and locks the files below a directory handle. */
export class HandleDirectory implements Directory {
  readonly #root: FileSystemDirectoryHandle;
  /** The folder's name in locks. */
  readonly #lockPrefix: string;

  private constructor(root: FileSystemDirectoryHandle, lockPrefix: string) {
    this.#root = root;
    this.#lockPrefix = lockPrefix;
  }

  /** In OPFS the folder's full path is known, so that handles on it and its parent lock alike. */
  static async open(root: FileSystemDirectoryHandle): Promise<HandleDirectory> {
    const opfsPath = await navigator.storage
      ?.getDirectory?.()
      .then((opfsRoot) => opfsRoot.resolve(root))
      .catch(() => null);
    const lockPrefix = opfsPath ? ["opfs:", ...opfsPath].join("/") : `folder:${root.name}`;
    return new HandleDirectory(root, lockPrefix);
  }

  /** Runs `task` while holding a lock on the key against other tabs and workers. */
  lock<T>(key: string, task: () => Promise<T>, options?: LockOptions): Promise<T> {
    return webLock(this.#lockPrefix + key, task, options);
  }

  read(key: string, range: ByteRange, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#withFileAccess(key, { shared: true }, async () => {
      const handle = await unlessAbsent(this.#fileHandle(key));
      if (!handle) return undefined;
      const file = await handle.getFile();
      options?.onVersion?.({ tag: `${file.size} ${file.lastModified}`, strong: false });
      return readBlob(file, range);
    });
  }

  /** Sets a key, or with null deletes it. */
  async write(key: string, bytes: Uint8Array | null): Promise<void> {
    // Deleting would work, but an overwrite must not remove what it then cannot replace.
    if (!("createWritable" in FileSystemFileHandle.prototype)) {
      throw new ZarrError(
        "UNSUPPORTED",
        `could not write ${key}: this browser lacks FileSystemFileHandle.createWritable, which ` +
          "came with Safari 26; use an IndexedDBStore",
      );
    }
    try {
      await this.#withFileAccess(key, { shared: false }, async () => {
        if (bytes) await this.#replaceFile(key, bytes);
        else await unlessAbsent(this.#removeFile(key));
      });
    } catch (cause) {
      throw explainWriteFailure(key, cause);
    }
  }

  async list(prefix: string, options?: ListOptions): Promise<string[]> {
    const found = await unlessAbsent(this.#findFolderOf(prefix));
    if (!found) return [];
    const keysByChild: string[][] = [];
    for await (const [name, handle] of found.folder as unknown as DirectoryEntries) {
      if (isScratch(name.replace(SWAP_FILE_SUFFIX, ""))) continue;
      const key = prefix + name;
      if (handle.kind === "file") keysByChild.push([key]);
      else if (options?.shallow) keysByChild.push([`${key}/`]);
      else keysByChild.push(await this.list(`${key}/`));
    }
    return keysByChild.flat();
  }

  /**
   * Keeps reads of a file apart from writes. Replacing a file takes the browser several steps,
   * between which it would seem absent or empty.
   */
  #withFileAccess<T>(key: string, options: LockOptions, task: () => Promise<T>): Promise<T> {
    return webLock(`access ${this.#lockPrefix}${key}`, task, options);
  }

  /** The folder that holds a key, and the key's name in it. */
  async #findFolderOf(
    key: string,
    { create } = { create: false },
  ): Promise<{ folder: FileSystemDirectoryHandle; name: string }> {
    const segments = key.split("/").slice(1);
    let folder = this.#root;
    for (const segment of segments.slice(0, -1)) {
      folder = await folder.getDirectoryHandle(segment, { create });
    }
    return { folder, name: segments[segments.length - 1] };
  }

  async #fileHandle(key: string): Promise<FileSystemFileHandle> {
    const { folder, name } = await this.#findFolderOf(key);
    return folder.getFileHandle(name);
  }

  async #replaceFile(key: string, bytes: Uint8Array): Promise<void> {
    const { folder, name } = await this.#findFolderOf(key, { create: true });
    const canMoveFiles = "move" in FileSystemFileHandle.prototype;
    if (canMoveFiles) await writeAndMove(folder, name, bytes);
    else await writeInPlace(folder, name, bytes);
  }

  async #removeFile(key: string): Promise<void> {
    const { folder, name } = await this.#findFolderOf(key);
    await folder.removeEntry(name);
  }
}
