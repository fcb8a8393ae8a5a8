// Writes a file that is too large to hold in memory. Like any other, it appears all at once.
import { retryWhileBusy } from "./busy-files.js";
import { type Claim, checkClaims } from "./claims.js";
import { nodeModules, stagedFileName } from "./files.js";
import { inFolder } from "./folders.js";

/** `claims` are the locks that must still be held when the file is put in place. */
export async function writeInPieces(
  file: string,
  pieces: AsyncIterable<Uint8Array>,
  claims: readonly Claim[],
): Promise<void> {
  const { fs, path } = nodeModules();
  const folder = path.dirname(file);
  const staged = path.join(folder, stagedFileName());
  try {
    await inFolder(folder, () => fs.promises.writeFile(staged, new Uint8Array()));
    for await (const piece of pieces) {
      await retryWhileBusy(() => fs.promises.appendFile(staged, piece));
    }
    checkClaims(claims);
    await retryWhileBusy(() => fs.promises.rename(staged, file), claims);
  } catch (error) {
    await fs.promises.rm(staged, { force: true });
    throw error;
  }
}
