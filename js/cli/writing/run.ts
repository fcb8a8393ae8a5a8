// Runs a write to a folder, a server or a zip, with progress, until it is done or interrupted.
import {
  open,
  type RunOptions,
  type Source,
  type ZarrArray,
  type ZarrGroup,
} from "../../api/index.js";
import { openStore } from "../../sources/open-store.js";
import { type PartToWrite, partToWrite } from "../../sources/part.js";
import type { Access } from "../access.js";
import { EXIT } from "../command.js";
import { abortOnInterrupt } from "../interrupts.js";
import { ProgressBar } from "../progress-bar.js";
import { formatAddress, warn } from "../text.js";
import type { WriteRequest } from "./request.js";
import { writeZip } from "./zip.js";

/** What a run on this machine needs besides its request. */
export interface RunContext {
  access: Access;
  isQuiet: boolean;
}

/** Writes what it was prepared for to a target. */
export type Write = (
  target: Source,
  options: RunOptions & { overwrite?: boolean },
) => Promise<unknown>;

/** `prepare` is given the open source and its chosen part. Returns the exit code. */
export async function runWrite(
  request: WriteRequest,
  { access, isQuiet }: RunContext,
  prepare: (node: ZarrArray | ZarrGroup, part: PartToWrite) => Write,
): Promise<number> {
  const { source, target, isZip, run } = request;
  const node = await open(await openStore(source, access.source));
  const overwrites = run.overwrite && !isZip;
  const write = prepare(node, await partToWrite(node, request.subset, { overwrites, warn }));
  const temp = run.temp === undefined ? undefined : await openStore(run.temp, access.other);
  const signal = abortOnInterrupt();
  const progressBar = isQuiet ? undefined : new ProgressBar();
  const onProgress = progressBar?.update.bind(progressBar);
  const options = { maxMem: run.maxMem, temp, signal, onProgress, onWarning: warn };

  const writeTarget = async (): Promise<unknown> => {
    if (isZip)
      return writeZip(request, (folder) => write(folder, options), { signal, progressBar });
    const { resume, overwrite } = run;
    // The intermediate array outlasts an interruption, so that `--resume` can use it.
    const resumable = { ...options, resume, overwrite, keepTemp: true };
    return write(await openStore(target, access.target), resumable);
  };
  try {
    await writeTarget().finally(() => progressBar?.close());
  } catch (error) {
    if (!signal.aborted) throw error;
    const advice = isZip ? "no zip was written" : "to go on, run the same command with --resume";
    warn(`interrupted; ${advice}`);
    return EXIT.interrupted;
  }
  console.log(`wrote ${formatAddress(target)}`);
  return EXIT.success;
}
