// A folder on disk as a worker opens it. Its file calls are synchronous, which costs a fraction of
// the round trips through Node's thread pool, and a worker has nothing else to do meanwhile.

import { hasCode } from "../../base/errors.js";
import { ALL, type ByteRange, bounds, type ReadOptions, type Store } from "../store.js";
import { retryWhileBusySync } from "./busy-files.js";
import { type Claim, checkClaims, fencedPath, stagingClaim } from "./claims.js";
import {
  allocateForFile,
  isAbsence,
  MOST_FOLDER_ATTEMPTS,
  MOST_READ_BYTES,
  nodeModules,
  pathOfKey,
  stagedFileName,
  versionOfFile,
} from "./files.js";

/** Runs `create`, making `folder` if it is missing or another process prunes it meanwhile. */
function inFolder(folder: string, create: () => void, claims?: readonly Claim[]): void {
  for (let attempt = 0; ; attempt++) {
    try {
      retryWhileBusySync(() => {
        if (attempt > 0) nodeModules().fs.mkdirSync(folder, { recursive: true });
        create();
      }, claims);
      return;
    } catch (error) {
      if (!isAbsence(error) || attempt === MOST_FOLDER_ATTEMPTS) throw error;
    }
  }
}

function stageAndRename(
  file: string,
  bytes: Uint8Array,
  { claim, claims }: { claim?: Claim; claims: readonly Claim[] },
): void {
  const { fs, path } = nodeModules();
  const folder = path.dirname(file);
  const staged = path.join(claim?.path ?? folder, stagedFileName());
  const write = (): void => fs.writeFileSync(staged, bytes);
  try {
    if (claim) write();
    else inFolder(folder, write);
    inFolder(folder, () => fs.renameSync(staged, fencedPath(file, claims)), claims);
  } catch (error) {
    fs.rmSync(staged, { force: true });
    checkClaims(claims);
    throw error;
  }
}

export class BlockingFolder implements Store {
  constructor(private readonly root: string) {}

  locate(key: string): string {
    return `file://${pathOfKey(this.root, key)}`;
  }

  get(key: string, options?: ReadOptions): Uint8Array | undefined {
    return this.getRange(key, ALL, options);
  }

  getRange(key: string, range: ByteRange, options?: ReadOptions): Uint8Array | undefined {
    const { fs } = nodeModules();
    let descriptor: number;
    try {
      descriptor = retryWhileBusySync(() => fs.openSync(pathOfKey(this.root, key), "r"));
    } catch (error) {
      if (isAbsence(error)) return undefined;
      throw error;
    }
    try {
      const stats = fs.fstatSync(descriptor, { bigint: true });
      options?.onVersion?.(versionOfFile(stats));
      const [start, end] = bounds(range, Number(stats.size));
      const bytes = allocateForFile(end - start);
      let filled = 0;
      while (filled < bytes.length) {
        const length = Math.min(bytes.length - filled, MOST_READ_BYTES);
        const bytesRead = fs.readSync(descriptor, bytes, filled, length, start + filled);
        if (bytesRead === 0) return bytes.slice(0, filled);
        filled += bytesRead;
      }
      return bytes;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  /** Sets a key, or with null deletes it, unless one of the locks has been taken over. */
  put(key: string, bytes: Uint8Array | null, claims: readonly Claim[]): void {
    const file = pathOfKey(this.root, key);
    checkClaims(claims);
    if (!bytes) {
      this.#delete(file, claims);
      return;
    }
    try {
      stageAndRename(file, bytes, { claim: stagingClaim(file, claims), claims });
    } catch (error) {
      // Nothing can be renamed into a linked folder on another device.
      if (!hasCode(error, "EXDEV")) throw error;
      stageAndRename(file, bytes, { claims });
    }
  }

  /** Also removes the folders that this leaves empty, as zarr-python warns of those. */
  #delete(file: string, claims: readonly Claim[]): void {
    const { fs, path } = nodeModules();
    try {
      retryWhileBusySync(() => fs.unlinkSync(fencedPath(file, claims)), claims);
    } catch (error) {
      if (!isAbsence(error)) throw error;
      checkClaims(claims);
      return;
    }
    try {
      for (
        let folder = path.dirname(file);
        folder.length > this.root.length;
        folder = path.dirname(folder)
      ) {
        fs.rmdirSync(folder);
      }
    } catch {
      // The folder is not empty, which is the usual end.
    }
  }
}
