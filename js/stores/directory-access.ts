// The browser's three ways of giving a folder. It is imported on first use.

import { messageOf, ZarrError } from "../base/errors.js";
import { uniqueName } from "../base/platform.js";
import { FileIndex } from "./file-index.js";
import { isScratch } from "./file-tree.js";
import {
  type ByteRange,
  type ListOptions,
  type LockOptions,
  type ReadOptions,
  readBlob,
} from "./store.js";
import { webLock } from "./web-locks.js";

export interface Directory {
  read(key: string, range: ByteRange, options?: ReadOptions): Promise<Uint8Array | undefined>;
  list(prefix: string, options?: ListOptions): Promise<string[]> | string[];
}

type LazyFile = [path: string, open: () => File | Promise<File>];

async function walk(entry: FileSystemEntry): Promise<LazyFile[]> {
  if (entry.isFile)
    return [
      [
        entry.fullPath,
        () =>
          new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      ],
    ];
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as LazyFile[][]];
  // A reader gives its entries in batches, until an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

export async function fixedDirectory(
  source: FileSystemDirectoryEntry | File[],
): Promise<Directory> {
  const files = Array.isArray(source)
    ? source.map((file): LazyFile => [file.webkitRelativePath || file.name, () => file])
    : await walk(source);
  const index = new FileIndex(files);
  return {
    async read(key, range) {
      const file = await index.find(key)?.();
      return file && readBlob(file, range);
    },
    list: (prefix) => index.list(prefix),
  };
}

const nameOf = (error: unknown): string => (error as Error)?.name;

function ifAbsent(error: unknown): undefined {
  if (nameOf(error) !== "NotFoundError" && nameOf(error) !== "TypeMismatchError") throw error;
  return undefined;
}

export class HandleDirectory implements Directory {
  private constructor(
    private readonly root: FileSystemDirectoryHandle,
    /** The folder's name in locks. */
    private readonly place: string,
  ) {}

  /** In OPFS the folder's full path is known, so that handles on it and on its parent lock alike. */
  static async open(root: FileSystemDirectoryHandle): Promise<HandleDirectory> {
    const path = await navigator.storage
      ?.getDirectory?.()
      .then((opfs) => opfs.resolve(root))
      .catch(() => null);
    return new HandleDirectory(root, path ? ["opfs:", ...path].join("/") : `folder:${root.name}`);
  }

  /** The folder that holds a key, and the name in it. */
  async #descend(key: string, create = false): Promise<[FileSystemDirectoryHandle, string]> {
    const names = key.split("/").slice(1);
    let folder = this.root;
    for (const name of names.slice(0, -1))
      folder = await folder.getDirectoryHandle(name, { create });
    return [folder, names[names.length - 1]];
  }

  lock<T>(key: string, task: () => Promise<T>, options?: LockOptions): Promise<T> {
    return webLock(this.place + key, task, options);
  }

  /** Replacing a file takes the browser several steps, between which it would seem absent or empty. */
  #access<T>(key: string, shared: boolean, task: () => Promise<T>): Promise<T> {
    return webLock(`access ${this.place}${key}`, task, { shared });
  }

  read(key: string, range: ByteRange, options?: ReadOptions): Promise<Uint8Array | undefined> {
    return this.#access(key, true, async () => {
      const handle = await this.#descend(key)
        .then(([folder, name]) => folder.getFileHandle(name))
        .catch(ifAbsent);
      const file = await handle?.getFile();
      if (file) options?.onVersion?.({ tag: `${file.size} ${file.lastModified}`, strong: false });
      return file && readBlob(file, range);
    });
  }

  async #replace(key: string, bytes: Uint8Array): Promise<void> {
    const [folder, name] = await this.#descend(key, true);
    // Where files can be moved, a new one never exists half made.
    const staged =
      "move" in FileSystemFileHandle.prototype ? `.${uniqueName()}.zarr-wasm-tmp` : name;
    const file = await folder.getFileHandle(staged, { create: true });
    try {
      const stream = await file.createWritable();
      await stream.write(bytes as Uint8Array<ArrayBuffer>);
      await stream.close();
      if (staged !== name)
        await (file as unknown as { move(to: unknown, name: string): Promise<void> }).move(
          folder,
          name,
        );
    } catch (error) {
      if (staged !== name || (await file.getFile()).size === 0)
        await folder.removeEntry(staged).catch(() => {});
      throw error;
    }
  }

  async write(key: string, bytes: Uint8Array | null): Promise<void> {
    const remove = (): Promise<void> =>
      this.#descend(key)
        .then(([folder, name]) => folder.removeEntry(name))
        .catch(ifAbsent);
    try {
      await this.#access(key, false, () => (bytes ? this.#replace(key, bytes) : remove()));
    } catch (cause) {
      const denied = nameOf(cause) === "NotAllowedError";
      if (!denied && nameOf(cause) !== "QuotaExceededError") throw cause;
      const why = denied
        ? 'ask for the folder with { mode: "readwrite" }'
        : "the browser's storage quota is full";
      throw new ZarrError(
        denied ? "READ_ONLY" : "STORE_FAILED",
        `could not write ${key}: ${why} (${messageOf(cause)})`,
        { cause },
      );
    }
  }

  async list(prefix: string, options?: ListOptions): Promise<string[]> {
    const [folder] = (await this.#descend(prefix).catch(ifAbsent)) ?? [];
    const found: string[][] = [];
    for await (const [name, { kind }] of (folder ?? []) as unknown as AsyncIterable<
      [string, FileSystemHandle]
    >) {
      if (isScratch(name.replace(/\.crswap$/, ""))) continue;
      const key = prefix + name;
      found.push(
        kind === "file" ? [key] : options?.shallow ? [`${key}/`] : await this.list(`${key}/`),
      );
    }
    return found.flat();
  }
}
