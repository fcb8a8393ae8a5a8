// `--redis` on `copy`, `rechunk` and `pyramid`, which hands the command to the workers of a queue.
import type { JobRequest, PyramidRequest } from "../../bullmq/index.js";
import {
  type CommandOption,
  EXIT,
  type OptionLists,
  type OptionValues,
  UsageError,
} from "../command.js";
import { parseSize } from "../layout-options.js";
import { warn } from "../text.js";
import type { WriteRequest } from "../writing/request.js";
import { loadQueue, parseQueueOptions, QUEUE_OPTIONS } from "./connection.js";
import { followJob } from "./follow.js";

/** The options of a command that can go through a queue. */
export const SUBMIT_OPTIONS: Record<string, CommandOption> = {
  ...QUEUE_OPTIONS,
  redis: { valueName: "URL", help: "Let the workers of the queue in this Redis do the work" },
  "task-size": {
    valueName: "SIZE",
    help: "With --redis, about how much data each task handles; 256MB by default",
  },
  detach: { help: "With --redis, print the job's id and do not wait for it" },
};

/** Whether the command is for a queue. It refuses options that would otherwise be ignored. */
export function usesQueue(options: OptionValues, lists: OptionLists): boolean {
  if (options.redis === undefined) {
    const stray = Object.keys(SUBMIT_OPTIONS).find((name) => options[name] !== undefined);
    if (stray) throw new UsageError(`--${stray} needs --redis`);
    return false;
  }
  if (lists.header || lists["target-header"] || options["header-origin"]) {
    throw new UsageError("headers never enter the queue; give --header to each worker instead");
  }
  return true;
}

/** With `pyramid`, the job is a pyramid with those settings. Returns the exit code. */
export async function runOnQueue(
  { source, target, isZip, subset, layout, run }: WriteRequest,
  options: OptionValues,
  pyramid?: PyramidRequest["options"],
): Promise<number> {
  if (isZip) throw new UsageError("with --redis, the target cannot be a zip");
  const queueOptions = parseQueueOptions(options);
  const copyOptions = { ...layout, ...run, taskSize: parseSize("task-size", options) };
  const command = (layout.chunks ?? layout.shards) ? "rechunk" : "copy";
  const request: JobRequest = pyramid
    ? { command: "pyramid", source, target, subset, options: { ...copyOptions, ...pyramid } }
    : { command, source, target, subset, options: copyOptions };
  const { submit } = await loadQueue();
  const job = await submit(request, queueOptions);
  if (options.detach) {
    console.log(job.id);
    return EXIT.success;
  }
  if (!options.quiet) warn(`${job.id} is in the queue for the workers; Ctrl-C leaves it running`);
  return followJob(job, target, options);
}
