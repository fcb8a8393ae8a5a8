import { unlessCode } from "../../base/errors.js";
import { nodeModules } from "./files.js";

/**
 * Tells a file or folder from any other that takes its place. An inode alone does not, since they
 * are reused. It is undefined if nothing is there.
 */
export async function identityOnDisk(path: string): Promise<string | undefined> {
  const lookingUp = nodeModules().fs.promises.stat(path, { bigint: true });
  const stats = await unlessCode(lookingUp, "ENOENT", "ENOTDIR");
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
}
