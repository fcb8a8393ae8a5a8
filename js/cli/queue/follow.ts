// Shows a job's progress until the job ends or the user leaves.
import type { QueuedJob } from "../../bullmq/index.js";
import { EXIT, type OptionValues } from "../command.js";
import { abortOnInterrupt } from "../interrupts.js";
import { ProgressBar } from "../progress-bar.js";
import { formatAddress, warn } from "../text.js";

/** `target` is the job's. Returns the exit code. */
export async function followJob(
  job: QueuedJob,
  target: string,
  options: OptionValues,
): Promise<number> {
  const signal = abortOnInterrupt();
  const progressBar = options.quiet ? undefined : new ProgressBar();
  const onProgress = progressBar?.update.bind(progressBar);
  try {
    await job.wait({ signal, onProgress }).finally(() => progressBar?.close());
  } catch (error) {
    if (!signal.aborted) throw error;
    const queueFlag = options.queue ? ` --queue ${options.queue}` : "";
    warn(`the job goes on; to come back, run zarr-wasm job ${job.id} --redis URL${queueFlag}`);
    return EXIT.interrupted;
  }
  console.log(`wrote ${formatAddress(target)}`);
  return EXIT.success;
}
