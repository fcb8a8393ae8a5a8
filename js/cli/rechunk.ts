// `zarr-wasm rechunk` copies an array or a group into another layout, or prints the plan for that.
import {
  type CopyOptions,
  copy,
  open,
  planRechunk,
  type RechunkPlan,
  type ZarrArray,
  type ZarrGroup,
} from "../api/index.js";
import { formatBytes, formatCount } from "../format/quantities.js";
import { formatShape } from "../format/shapes.js";
import { type Command, EXIT } from "./command.js";
import { ProgressBar } from "./progress-bar.js";
import { parsePlanOptions } from "./rechunk-options.js";
import { escapeControls, formatAddress } from "./text.js";

/** A line for each stage of one array's plan. */
function stageLines({ stages }: RechunkPlan): string[] {
  return stages.map((stage, index) => {
    const isLast = index === stages.length - 1;
    const destination = isLast ? "the target's objects" : "intermediate chunks";
    const goal = `${destination} of ${formatShape(stage.chunks)}`;
    const tasks = `${formatCount(stage.tasks, "task")} of ${formatShape(stage.block)}`;
    const work = [
      formatCount(stage.reads, "read"),
      formatCount(stage.writes, "write"),
      formatCount(stage.workers, "worker"),
    ];
    return `stage ${index + 1}: to ${goal}, in ${tasks}; ${work.join(", ")}`;
  });
}

/** The path of each array of a group, with its stages indented below it. */
function groupLines(plansByPath: Record<string, RechunkPlan>): string[] {
  return Object.entries(plansByPath).flatMap(([path, plan]) => [
    escapeControls(path),
    ...stageLines(plan).map((line) => `  ${line}`),
  ]);
}

function formatPlan(plan: RechunkPlan): string {
  const lines = plan.arrays ? groupLines(plan.arrays) : stageLines(plan);
  const memory = formatBytes(plan.peakBytes);
  const storage = formatBytes(plan.tempBytes);
  return [...lines, `peak memory ${memory}, temporary storage up to ${storage}`].join("\n");
}

/** Copies until it is done or the process is told to stop, and returns the exit code. */
async function copyUntilInterrupted(
  source: ZarrArray | ZarrGroup,
  target: string,
  options: CopyOptions,
  progressBar: ProgressBar | undefined,
): Promise<number> {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  process.once("SIGTERM", () => controller.abort());
  const { signal } = controller;
  const onProgress = progressBar?.update.bind(progressBar);
  try {
    const copying = copy(source, target, { ...options, signal, onProgress });
    await copying.finally(() => progressBar?.close());
  } catch (error) {
    if (!signal.aborted) throw error;
    console.error("zarr-wasm: interrupted; to go on, run the same command with --resume");
    return EXIT.interrupted;
  }
  console.log(`wrote ${formatAddress(target)}`);
  return EXIT.success;
}

/** The `rechunk` command. */
export const rechunk: Command = {
  summary: "Copy an array or a group into other chunks, within a memory budget",
  operands: ["SOURCE", "TARGET"],
  options: {
    chunks: {
      valueName: "LENGTHS",
      help: `Such as 80,60,365, time=1,lat=-1 or {"rain":{"time":1}}; -1 is the whole axis`,
    },
    shards: { valueName: "LENGTHS", help: "Likewise, or none. Given alone, it keeps the chunks" },
    compressor: { valueName: "CODEC", help: "none, a name such as zstd or zstd:5, or Zarr's JSON" },
    format: { valueName: "2|3", help: "The Zarr format to write" },
    "max-mem": { valueName: "SIZE", help: "The memory budget; 512MB by default" },
    temp: {
      valueName: "FOLDER",
      help: "Where intermediate arrays go; the system's temporary folder by default",
    },
    "dry-run": { help: "Print the plan and write nothing" },
    json: { help: "With --dry-run, print the plan as JSON" },
    resume: { help: "Go on with a run that was interrupted" },
    overwrite: { help: "Replace what is at TARGET" },
    quiet: { help: "Show no progress" },
  },
  async run([source, target], options) {
    const planOptions = parsePlanOptions(options);
    const node = await open(source);
    if (options["dry-run"]) {
      const plan = await planRechunk(node, planOptions);
      console.log(options.json ? JSON.stringify(plan, null, 2) : formatPlan(plan));
      return EXIT.success;
    }
    const copyOptions = {
      ...planOptions,
      temp: options.temp,
      resume: Boolean(options.resume),
      overwrite: Boolean(options.overwrite),
      // The intermediate array outlasts an interruption, so that `--resume` can use it.
      keepTemp: true,
      onWarning: (message: string) => console.error(`zarr-wasm: ${escapeControls(message)}`),
    };
    const progressBar = options.quiet ? undefined : new ProgressBar();
    return copyUntilInterrupted(node, target, copyOptions, progressBar);
  },
};
