// Writes a zip: first as a folder beside it, which is then packed. The zip gets its name only once
// it is whole.
import { createWriteStream, rmSync, type Stats } from "node:fs";
import { mkdir, mkdtemp, rename, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { fileURLToPath } from "node:url";
import { exportZip, ZarrError } from "../../api/index.js";
import { isRemote } from "../../sources/open-store.js";
import { EXIT } from "../command.js";
import type { ProgressBar } from "../progress-bar.js";
import type { WriteRequest } from "./request.js";

function pathOf(address: string): string {
  return /^file:/i.test(address) ? fileURLToPath(address) : resolve(address);
}

async function statIfPresent(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

async function checkMayWrite({ source, target, run }: WriteRequest): Promise<void> {
  const existing = await statIfPresent(pathOf(target));
  if (!existing) return;
  if (!existing.isFile()) throw new ZarrError("ALREADY_EXISTS", `${target} exists, and is no file`);
  const sourceFile = isRemote(source) ? undefined : await statIfPresent(pathOf(source));
  if (sourceFile?.ino === existing.ino && sourceFile.dev === existing.dev) {
    throw new ZarrError("INVALID_VALUE", `the target ${target} is the source`);
  }
  if (!run.overwrite) {
    throw new ZarrError("ALREADY_EXISTS", `${target} exists; to replace it, pass --overwrite`);
  }
}

/** Has `writeFolder` write a store, and makes the request's target a zip of that. */
export async function writeZip(
  request: WriteRequest,
  writeFolder: (folder: string) => Promise<unknown>,
  { signal, progressBar }: { signal: AbortSignal; progressBar?: ProgressBar },
): Promise<void> {
  if (isRemote(request.target)) {
    throw new ZarrError("UNSUPPORTED", "a zip can be written only to disk; upload it from there");
  }
  await checkMayWrite(request);
  const zipPath = pathOf(request.target);
  await mkdir(dirname(zipPath), { recursive: true });
  // A rename works only within one file system, and the system's temporary folder may be in memory.
  const workFolder = await mkdtemp(join(dirname(zipPath), ".zarr-wasm-zip-"));
  // It also runs after a failure, a second interrupt, or the closing of the terminal.
  process.once("exit", () => rmSync(workFolder, { recursive: true, force: true, maxRetries: 5 }));
  process.once("SIGHUP", () => process.exit(EXIT.interrupted));

  const storeFolder = join(workFolder, "store");
  await writeFolder(storeFolder);
  progressBar?.close();
  const onProgress = progressBar?.update.bind(progressBar);
  const zip = (await exportZip(storeFolder, { signal, onProgress })) as ReadableStream;
  const draftPath = join(workFolder, "draft");
  await pipeline(Readable.fromWeb(zip), createWriteStream(draftPath, { flush: true }), { signal });
  // Another program may have taken the name meanwhile.
  await checkMayWrite(request);
  await rename(draftPath, zipPath);
}
