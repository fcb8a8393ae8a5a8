// `zarr-wasm job` lists the jobs of a queue, follows one, or cancels one.
import type { JobStatus } from "../../bullmq/index.js";
import { type Command, EXIT, UsageError } from "../command.js";
import { escapeControls, formatAddress, warn } from "../text.js";
import { loadQueue, parseQueueOptions, QUEUE_OPTIONS } from "./connection.js";
import { followJob } from "./follow.js";

const STATE_WIDTH = "running 100%".length;

function formatStatus({ id, submittedAt, state, progress, request, error }: JobStatus): string {
  const percent = progress && Math.floor((100 * progress.done) / progress.total);
  const stateText = state === "running" ? `${state} ${percent ?? 0}%` : state;
  const time = submittedAt.toISOString().replace(/\.\d+Z$/, "Z");
  const addresses = [request.source, request.target].map(formatAddress);
  const work = [request.command, ...addresses].join(" ");
  const line = [id, time, stateText.padEnd(STATE_WIDTH), work].join("  ");
  return error ? `${line}\n  ${error.code}: ${escapeControls(error.message)}` : line;
}

/** The `job` command. */
export const job: Command = {
  summary: "List the jobs of a queue, or follow one until it ends",
  operands: ["[ID]"],
  options: {
    ...QUEUE_OPTIONS,
    cancel: { help: "Stop the job; the same command with --resume can go on with it later" },
    quiet: { help: "Show no progress" },
  },
  async run([id], options) {
    const queueOptions = parseQueueOptions(options);
    if (options.cancel && id === undefined) throw new UsageError("--cancel needs the job's ID");
    const { findJob, listJobs } = await loadQueue();
    if (id === undefined) {
      const statuses = await listJobs(queueOptions);
      console.log(statuses.map(formatStatus).join("\n") || "there are no jobs");
      return EXIT.success;
    }

    const found = await findJob(id, queueOptions);
    const { request, state } = await found.status();
    if (state === "cancelling") warn(`${id} is cancelled, and ends once a worker has seen that`);
    if (!options.cancel) return followJob(found, request.target, options);
    await found.cancel();
    const isUnderWay = ["waiting", "running", "cancelling"].includes(state);
    console.log(isUnderWay ? `cancelled ${id}` : `${id} has already ended: ${state}`);
    return EXIT.success;
  },
};
