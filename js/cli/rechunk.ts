// `zarr-wasm rechunk` copies an array or a group into another layout, or prints the plan for that.
import { open, planRechunk, type RechunkPlan } from "../api/index.js";
import { formatBytes, formatCount } from "../format/quantities.js";
import { formatShape } from "../format/shapes.js";
import { openStore, withoutQuery } from "../sources/open-store.js";
import { parseAccess, TWO_ADDRESS_OPTIONS } from "./access.js";
import { type Command, EXIT, type OptionValues, UsageError } from "./command.js";
import { runCopy } from "./copy.js";
import { LAYOUT_OPTIONS } from "./layout-options.js";
import { runOnQueue, SUBMIT_OPTIONS, usesQueue } from "./queue/submit.js";
import { escapeControls } from "./text.js";
import { parseWriteRequest, WRITE_OPTIONS, type WriteRequest } from "./writing/request.js";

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

/** What the command line asks `rechunk` to do, as plain JSON. */
function parseRechunk(operands: string[], options: OptionValues): WriteRequest {
  const request = parseWriteRequest(operands, options, {});
  if (Object.values(request.layout).every((value) => value === undefined)) {
    throw new UsageError("rechunk needs --chunks, --shards, --compressor or --format");
  }
  // Unlike `copy`, `rechunk` writes a target named `.ozx` as a folder.
  return { ...request, isZip: /\.zip$/i.test(withoutQuery(request.target)) };
}

/** The `rechunk` command. */
export const rechunk: Command = {
  summary: "Copy an array or a group into other chunks, within a memory budget",
  operands: ["SOURCE", "TARGET"],
  options: {
    ...LAYOUT_OPTIONS,
    ...WRITE_OPTIONS,
    "dry-run": { help: "Print the plan and write nothing" },
    json: { help: "With --dry-run, print the plan as JSON" },
    ...TWO_ADDRESS_OPTIONS,
    ...SUBMIT_OPTIONS,
  },
  async run(operands, options, lists) {
    const request = parseRechunk(operands, options);
    if (!options["dry-run"] && usesQueue(options, lists)) return runOnQueue(request, options);
    const access = parseAccess(operands, options, lists);
    if (!options["dry-run"]) return runCopy(request, { access, isQuiet: Boolean(options.quiet) });
    const node = await open(await openStore(request.source, access.source));
    const plan = await planRechunk(node, { ...request.layout, maxMem: request.run.maxMem });
    console.log(options.json ? JSON.stringify(plan, null, 2) : formatPlan(plan));
    return EXIT.success;
  },
};
