// Finds mount points. One cannot be renamed or removed, and nothing can be renamed into it.

import { unlessCode } from "../../base/errors.js";
import { isSandboxed } from "../../base/platform.js";
import { nodeModules } from "./files.js";
import { entriesOf, realFolderPath } from "./on-disk.js";

/** Linux's table of mounts. Only it shows a folder that is mounted again on its own device. */
const MOUNT_TABLE = "/proc/self/mountinfo";

/** Undefined where the system has no such table, or keeps it from this program. */
async function listedMountPoints(): Promise<string[] | undefined> {
  if (isSandboxed()) return undefined;
  const reading = nodeModules().fs.promises.readFile(MOUNT_TABLE, "utf8");
  const table = await unlessCode(reading, "ENOENT", "EACCES");
  // The fifth field is the path, in which white space and backslashes are escaped in octal.
  const unescaped = (field: string): string =>
    field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return table?.match(/.+/g)?.map((line) => unescaped(line.split(" ")[4]));
}

/** Whether a folder at or below `place` lies on another device. It follows no link. */
async function leavesDevice(place: string, device: number): Promise<boolean> {
  const { fs, path } = nodeModules();
  const stats = await unlessCode(fs.promises.lstat(place), "ENOENT");
  if (!stats?.isDirectory()) return false;
  if (stats.dev !== device) return true;
  for (const entry of await entriesOf(place)) {
    if (!entry.isDirectory()) continue;
    if (await leavesDevice(path.join(place, entry.name), device)) return true;
  }
  return false;
}

/** Whether something is mounted at or below any of these names in the folder. */
export async function hasMountPointAt(folder: string, names: Set<string>): Promise<boolean> {
  const { fs, path } = nodeModules();
  const real = await realFolderPath(folder);
  const listed = await listedMountPoints();
  if (listed) {
    const inside = listed.filter((point) => point.startsWith(real));
    return inside.some((point) => names.has(point.slice(real.length).split("/")[0]));
  }
  const { dev } = await fs.promises.stat(real);
  for (const name of names) {
    if (await leavesDevice(path.join(real, name), dev)) return true;
  }
  return false;
}
