// Windows refuses to replace, move or delete a file while any program has it open, be that another
// reader, a virus scanner or the search indexer. It also refuses a name that is being deleted.
// Both pass in a moment, so the call is made again.
import { sleep } from "../../base/abort.js";
import { hasCode } from "../../base/errors.js";
import { type Claim, checkClaims } from "./claims.js";

/**
 * Attempt n is followed by a wait of n milliseconds, which makes 5 seconds in all. A thread that
 * blocks for that long still keeps its locks.
 */
const MOST_ATTEMPTS = 100;

/** A real lack of permission has the same codes, and is reported after the last attempt. */
function mayPass(error: unknown, attempt: number): boolean {
  const isBusy = process.platform === "win32" && hasCode(error, "EPERM", "EACCES", "EBUSY");
  return isBusy && attempt < MOST_ATTEMPTS;
}

/** Makes a file call until it gets through. It gives up if one of `claims` is lost meanwhile. */
export async function retryWhileBusy<T>(
  call: () => Promise<T>,
  claims: readonly Claim[] = [],
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (!mayPass(error, attempt)) throw error;
    }
    await sleep(attempt);
    checkClaims(claims);
  }
}

/** Like `retryWhileBusy`, for a synchronous call. It blocks the thread while it waits. */
export function retryWhileBusySync<T>(call: () => T, claims: readonly Claim[] = []): T {
  for (let attempt = 1; ; attempt++) {
    try {
      return call();
    } catch (error) {
      if (!mayPass(error, attempt)) throw error;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, attempt);
    checkClaims(claims);
  }
}
