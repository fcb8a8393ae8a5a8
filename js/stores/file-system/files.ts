// How keys lie in a folder on disk. The store and its twin for workers both follow this.
import type { BigIntStats } from "node:fs";
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { builtin, uniqueName } from "../../base/platform.js";
import type { Version } from "../store.js";

/** Node reads at most 2 GiB in one call. */
export const MOST_READ_BYTES = 1 << 30;
/** How often a folder is made again, when other processes keep pruning it as empty. */
export const MOST_FOLDER_ATTEMPTS = 100;
/** Timestamps are coarse and inodes are reused, so a file this recent could change unnoticed. */
const SETTLED_AFTER_MS = 2000;

export function nodeModules(): { fs: typeof import("node:fs"); path: typeof import("node:path") } {
  const fs = builtin("fs");
  const path = builtin("path");
  if (fs && path) return { fs, path };
  throw new ZarrError(
    "UNSUPPORTED",
    "paths need Node 20.16 or later; in a browser, use a URL or IndexedDBStore",
  );
}

export function pathOfKey(root: string, key: string): string {
  if (key.includes("..") && key.split(/[/\\]/).includes("..")) {
    throw new ZarrError("INVALID_VALUE", `the key ${show(key)} would leave the store`);
  }
  return nodeModules().path.join(root, key);
}

/** Whether the error says that there is no such file. A file may stand where its folder should. */
export function isAbsence(error: unknown): boolean {
  return hasCode(error, "ENOENT", "ENOTDIR");
}

export function versionOfFile({ ino, size, mtimeNs, ctimeNs }: BigIntStats): Version {
  const ageMs = Date.now() - Number(ctimeNs) / 1e6;
  return { tag: `${ino} ${size} ${mtimeNs} ${ctimeNs}`, strong: ageMs > SETTLED_AFTER_MS };
}

/** Memory that is not cleared first, and that shares its buffer with nothing else. */
export function allocateForFile(length: number): Uint8Array {
  return new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
}

/** A name for a half-written file. It starts with a dot, and matches no chunk key. */
export function stagedFileName(): string {
  return `.${uniqueName()}.zarr-wasm-tmp`;
}

/** The folder inside a node in which its replacement is built; see swap.ts. */
export const SWAP_FOLDER = ".zarr-wasm-swap";

/** Whether this names a lock, a half-written file or a swap folder, which are never data. */
export function isScratch(name: string): boolean {
  return name.startsWith(".") && /\.zarr-wasm-(tmp|lock|swap)$/.test(name);
}
