// Renames a node's folder, with the links and the locks that lie inside it.

import { unlessCode, ZarrError } from "../../base/errors.js";
import { METADATA_FILES } from "../../base/metadata-files.js";
import { retryWhileBusy } from "./busy-files.js";
import { type Claim, checkClaims } from "./claims.js";
import { isScratch, nodeModules } from "./files.js";
import { entriesOf, isSymbolicLink, realFolderPath } from "./on-disk.js";

/** The path with the links above it followed, but not one at its end. */
async function realPlace(place: string): Promise<string> {
  const { path } = nodeModules();
  return path.join(await realFolderPath(path.dirname(place)), path.basename(place));
}

/** Where a place is once `from` has become `to`. */
function afterRename(place: string, from: string, to: string): string {
  const isInside = place === from || place.startsWith(from + nodeModules().path.sep);
  return isInside ? to + place.slice(from.length) : place;
}

/** The links at or below a place. It follows none. */
async function* linksAt(place: string): AsyncIterable<string> {
  if (await isSymbolicLink(place)) {
    yield place;
    return;
  }
  for (const entry of await entriesOf(place)) {
    if (entry.isFile() || isScratch(entry.name)) continue;
    yield* linksAt(nodeModules().path.join(place, entry.name));
  }
}

async function removeIfOnlyFolders(folder: string): Promise<void> {
  const { fs, path } = nodeModules();
  for (const entry of await entriesOf(folder)) {
    // A claim on a lock is an empty folder too.
    if (!entry.isDirectory() || isScratch(entry.name)) continue;
    await removeIfOnlyFolders(path.join(folder, entry.name));
  }
  await unlessCode(fs.promises.rmdir(folder), "ENOTEMPTY", "EEXIST", "ENOENT", "ENOTDIR");
}

/** The steps of one rename. The caller keeps other writers out of `from`. */
export class FolderRename {
  isDone = false;

  constructor(
    private readonly from: string,
    private readonly to: string,
  ) {}

  get hasNode(): boolean {
    const { fs, path } = nodeModules();
    return METADATA_FILES.some((name) => fs.existsSync(path.join(this.from, name)));
  }

  get hasTarget(): boolean {
    return nodeModules().fs.existsSync(this.to);
  }

  isOfLink(): Promise<boolean> {
    return isSymbolicLink(this.from);
  }

  /** Whether the target lies in the source, by way of a link. */
  async leadsIntoItself(): Promise<boolean> {
    return (await realFolderPath(this.to)).startsWith(await realFolderPath(this.from));
  }

  /** Refuses a link that would lead elsewhere afterwards. Its chunks would read as fill values. */
  async checkLinksSurvive(): Promise<void> {
    const { fs, path } = nodeModules();
    const from = await realPlace(this.from);
    const to = await realPlace(this.to);
    for await (const link of linksAt(from)) {
      const text = await fs.promises.readlink(link);
      const before = path.resolve(path.dirname(link), text);
      const after = path.resolve(path.dirname(afterRename(link, from, to)), text);
      if (after === afterRename(before, from, to)) continue;
      throw new ZarrError(
        "UNSUPPORTED",
        `the link ${link} would no longer lead to ${text} after the move; copy the node instead`,
      );
    }
  }

  removeEmptyTarget(): Promise<void> {
    return removeIfOnlyFolders(this.to);
  }

  /** The system refuses a target that holds anything, even a lock, so no writer can slip in. */
  async run(claims: readonly Claim[]): Promise<void> {
    checkClaims(claims);
    await retryWhileBusy(async () => nodeModules().fs.renameSync(this.from, this.to), claims);
    this.isDone = true;
  }

  /** Removes the locks that the rename has carried along. One that stays will expire. */
  async releaseMovedClaims(claims: readonly Claim[]): Promise<void> {
    const { fs, path } = nodeModules();
    const release = async (claimPath: string): Promise<void> => {
      const lockPath = path.dirname(claimPath);
      // The claims of those who were waiting go first, while nobody else can hold the lock.
      const others = (await entriesOf(lockPath)).map(({ name }) => path.join(lockPath, name));
      for (const claim of [...others.filter((other) => other !== claimPath), claimPath]) {
        await fs.promises.rm(claim, { recursive: true, force: true, maxRetries: 3 });
      }
      await fs.promises.rmdir(lockPath);
    };
    for (const claim of claims) {
      const moved = afterRename(claim.path, this.from, this.to);
      if (moved !== claim.path) await release(moved).catch(() => {});
    }
  }
}
