// Locks between processes that share a folder.
//
// The lock on `name` is the folder `.name.zarr-wasm-lock` beside it. A process makes a folder in
// there, its claim, and holds the lock if it then sees no claim that conflicts. Of two that race,
// at least one sees the other. Each claim has a unique name, so removing a dead one harms no live
// one.

import { backOff } from "../../base/abort.js";
import { hasCode, unlessCode } from "../../base/errors.js";
import { Lru } from "../../base/lru.js";
import { inBackground } from "../../base/platform.js";
import { retryWhileBusy } from "./busy-files.js";
import {
  areInConflict,
  type ClaimOptions,
  isClaimName,
  machineName,
  newClaimName,
  outranks,
} from "./claim-names.js";
import type { Claim } from "./claims.js";
import { nodeModules } from "./files.js";
import { inFolder, pruneFolders } from "./folders.js";

const HEARTBEAT_MS = 2000;
/** A claim is dead once a waiter has seen its timestamp stand still for this long. */
const EXPIRY_MS = 10_000;

function hasOwnerExited(claimName: string): boolean {
  const [, machine, processId] = claimName.split("-");
  if (machine !== machineName()) return false;
  try {
    // Signal 0 only asks whether the process exists.
    process.kill(Number(processId), 0);
    return false;
  } catch (error) {
    return hasCode(error, "ESRCH");
  }
}

/** When a waiter first saw each claim with its present timestamp. */
type Sightings = Map<string, { modifiedMs: number; sinceMs: number }>;

const MOST_STALLED_OWNERS = 64;
/** For each process whose claim has been seen to expire, the last timestamp of that claim. */
const lastBeatByOwner = new Lru<number>(MOST_STALLED_OWNERS);

function ownerOf(claimName: string): string {
  return claimName.split("-").slice(1, 3).join("-");
}

/** Whether it stopped beating along with one that has expired. An append holds many at once. */
function hasStalledWithAnother(claimName: string, modifiedMs: number): boolean {
  const lastBeatMs = lastBeatByOwner.get(ownerOf(claimName));
  return lastBeatMs !== undefined && modifiedMs <= lastBeatMs + 2 * HEARTBEAT_MS;
}

function removeClaim(claimPath: string): Promise<void> {
  return nodeModules().fs.promises.rm(claimPath, { recursive: true, force: true, maxRetries: 3 });
}

async function removeIfDead(lockPath: string, name: string, sightings: Sightings): Promise<void> {
  const { fs, path } = nodeModules();
  const claimPath = path.join(lockPath, name);
  const lookingUp = retryWhileBusy(() => fs.promises.stat(claimPath));
  const stats = await unlessCode(lookingUp, "ENOENT", "ENOTDIR");
  if (!stats) return;
  let sighting = sightings.get(name);
  if (sighting?.modifiedMs !== stats.mtimeMs) {
    sighting = { modifiedMs: stats.mtimeMs, sinceMs: performance.now() };
    sightings.set(name, sighting);
  }
  const hasExpired = performance.now() - sighting.sinceMs > EXPIRY_MS;
  if (hasExpired) lastBeatByOwner.set(ownerOf(name), stats.mtimeMs, 1);
  const isDead = hasExpired || hasStalledWithAnother(name, stats.mtimeMs) || hasOwnerExited(name);
  if (isDead) await removeClaim(claimPath);
}

async function withdraw(claimPath: string): Promise<void> {
  try {
    await retryWhileBusy(() => nodeModules().fs.promises.rmdir(claimPath));
  } catch (error) {
    // A worker that died may have left a half-written file. A claim that stays will expire.
    if (hasCode(error, "ENOTEMPTY")) await removeClaim(claimPath).catch(() => {});
  }
}

async function acquire(claimPath: string, { signal }: ClaimOptions): Promise<void> {
  const { fs, path } = nodeModules();
  const lockPath = path.dirname(claimPath);
  const ownName = path.basename(claimPath);
  const sightings: Sightings = new Map();
  for (let attempt = 0; ; attempt++) {
    await inFolder(lockPath, () => fs.promises.mkdir(claimPath, { recursive: true }));
    const listing = retryWhileBusy(() => fs.promises.readdir(lockPath));
    const names = (await unlessCode(listing, "ENOENT", "ENOTDIR"))?.filter(isClaimName) ?? [];
    const rivals = names.filter((name) => name !== ownName && areInConflict(ownName, name));
    if (rivals.length === 0 && names.includes(ownName)) return;
    if (!rivals.every((rival) => outranks(ownName, rival))) await withdraw(claimPath);
    for (const rival of rivals) await removeIfDead(lockPath, rival, sightings);
    await backOff(attempt, { firstMs: 2, mostMs: 50, signal });
  }
}

/**
 * Runs `task` under the lock on `file`. Folders left empty are pruned, up to the store's `root`.
 */
export async function withFileLock<T>(
  file: string,
  options: ClaimOptions & { root: string },
  task: (claim: Claim) => Promise<T>,
): Promise<T> {
  const { fs, path } = nodeModules();
  const folder = path.dirname(file);
  const lockPath = path.join(folder, `.${path.basename(file)}.zarr-wasm-lock`);
  const claimPath = path.join(lockPath, newClaimName(options));
  // A beat that fails shows when the claim is next checked.
  const beat = (): unknown => fs.promises.utimes(claimPath, new Date(), new Date()).catch(() => {});
  const heartbeat = inBackground(setInterval(beat, HEARTBEAT_MS));
  try {
    await acquire(claimPath, options);
    const lockedFolder = path.join(folder, path.sep);
    return await task({ path: claimPath, lockedFolder, holdsRegion: options.region?.isExclusive });
  } finally {
    clearInterval(heartbeat);
    await withdraw(claimPath);
    await pruneFolders(lockPath, options.root);
  }
}
