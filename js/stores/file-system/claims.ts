// The proof that a process holds a lock on disk; locks.ts says how it is taken.
//
// A file is written inside the claim's folder and then renamed into place. A rival that takes the
// lock over removes that folder, so a holder that has stalled cannot land another write.
import { nodeModules } from "./files.js";

export const TAKEN_OVER = "its lock was taken over while this process was stalled; try again";

/** Plain data, so that a worker can write under a lock that the calling thread holds. */
export interface Claim {
  /** The folder whose existence shows that the lock is held. */
  path: string;
  /** The folder of the locked key, ending in a separator. */
  lockedFolder: string;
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
