// The proof that a process holds a lock on disk; locks.ts says how it is taken.
//
// A file is written inside the claim's folder and then renamed into place. A rival that takes the
// lock over removes that folder, so a holder that has stalled cannot land another write. A write
// may depend on more locks than one; `fencedPath` ties it to those too.
import { nodeModules } from "./files.js";

const TAKEN_OVER = "its lock was taken over while this process was stalled; try again";

/** Plain data, so that a worker can write under a lock that the calling thread holds. */
export interface Claim {
  /** The folder whose existence shows that the lock is held. */
  path: string;
  /** The folder of the locked key, ending in a separator. */
  lockedFolder: string;
  /** Set if it keeps all other writers out of a region of an array. */
  holdsRegion?: boolean;
}

/** What a `FileSystemStore` passes to the task of its `lock`. */
export class HeldClaim {
  constructor(readonly claim: Claim) {}
}

/** Where to write a file first, given the claims that are held, innermost last. */
export function stagingClaim(file: string, claims: readonly Claim[]): Claim | undefined {
  return claims.findLast((claim) => file.startsWith(claim.lockedFolder));
}

/** Throws if any of the locks has been taken over. It looks at a few folders, without waiting. */
export function checkClaims(claims: readonly Claim[]): void {
  for (const claim of claims) {
    if (!nodeModules().fs.existsSync(claim.path)) throw new Error(TAKEN_OVER);
  }
}

/**
 * A path to `file` that leads into each claim above it and out again, such as
 * `array/lock/claim/../../c/0`. The system call that uses it fails once any of those locks has been
 * taken over, so no stall can come between the check and the change. Windows shortens such a path
 * without looking, and there `checkClaims` has to do.
 */
export function fencedPath(file: string, claims: readonly Claim[]): string {
  const { sep } = nodeModules().path;
  const above = claims
    .filter(({ lockedFolder }) => file.startsWith(lockedFolder))
    .sort((a, b) => a.lockedFolder.length - b.lockedFolder.length);
  let fenced = "";
  /** How much of the file's path has been gone along. */
  let reached = 0;
  for (const { path, lockedFolder } of above) {
    fenced += `${path.slice(reached)}${sep}..${sep}..${sep}`;
    reached = lockedFolder.length;
  }
  return fenced + file.slice(reached);
}
