// Folders that come and go while other processes use them.
import { retryWhileBusy } from "./busy-files.js";
import type { Claim } from "./claims.js";
import { isAbsence, MOST_FOLDER_ATTEMPTS, nodeModules } from "./files.js";

/**
 * Runs `create`, making `folder` if it is missing or another process prunes it meanwhile. `claims`
 * are the locks that it depends on.
 */
export async function inFolder<T>(
  folder: string,
  create: () => Promise<T>,
  claims?: readonly Claim[],
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await retryWhileBusy(async () => {
        if (attempt > 0) await nodeModules().fs.promises.mkdir(folder, { recursive: true });
        return create();
      }, claims);
    } catch (error) {
      // A recursive mkdir reports a folder that vanishes under it as ENOTDIR.
      if (!isAbsence(error) || attempt === MOST_FOLDER_ATTEMPTS) throw error;
    }
  }
}

/** Removes `folder` and those above it while they are empty, as zarr-python warns of empty ones. */
export async function pruneFolders(folder: string, root: string): Promise<void> {
  const { fs, path } = nodeModules();
  try {
    for (let current = folder; current.length > root.length; current = path.dirname(current)) {
      await fs.promises.rmdir(current);
    }
  } catch {
    // The folder is not empty, which is the usual end.
  }
}
