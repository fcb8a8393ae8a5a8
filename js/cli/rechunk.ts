import {
  type ChunkShape,
  type CodecLike,
  type CopyOptions,
  copy,
  open,
  planRechunk,
  type RechunkPlan,
} from "../index.js";
import { type Command, UsageError } from "./command.js";
import { counted, formatBytes, formatShape, oneLine, ProgressBar } from "./text.js";

/** From `80,60,365` or `time=1,lat=-1`. */
function toShape(flag: string, text: string | undefined): ChunkShape | undefined {
  const items = text
    ?.split(",")
    .map((item) => /^\s*(?:(.+?)\s*[=:])?\s*(-1|[1-9]\d*)\s*$/.exec(item));
  if (!items) return undefined;
  const named = items.filter((item) => item?.[1] !== undefined).length;
  if (items.includes(null) || (named > 0 && named < items.length))
    throw new UsageError(
      `--${flag} takes lengths such as 80,60,365 or time=1,lat=-1, not "${text}"`,
    );
  return named > 0
    ? Object.fromEntries(items.map((item) => [item?.[1], Number(item?.[2])]))
    : items.map((item) => Number(item?.[2]));
}

function toCodec(text: string | undefined): CodecLike | null | undefined {
  if (text === undefined || text === "none") return text && null;
  const [, id, level] = /^([\w.-]+)(?::(-?\d+))?$/.exec(text) ?? [];
  if (id)
    return level
      ? { id, [id === "blosc" ? "clevel" : id === "lz4" ? "acceleration" : "level"]: Number(level) }
      : id;
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(
      `--compressor takes none, a name such as zstd or zstd:5, or JSON, not "${text}"`,
    );
  }
}

function* planLines(plan: RechunkPlan, indent = ""): Iterable<string> {
  for (const [path, own] of Object.entries(plan.arrays ?? {}))
    yield* [oneLine(path), ...planLines(own, "  ")];
  for (const [at, stage] of plan.arrays ? [] : plan.stages.entries()) {
    const goal = `${at < plan.stages.length - 1 ? "intermediate chunks" : "the target's objects"} of ${formatShape(stage.chunks)}`;
    const work = [
      counted(stage.reads, "read"),
      counted(stage.writes, "write"),
      counted(stage.workers, "worker"),
    ].join(", ");
    yield `${indent}stage ${at + 1}: to ${goal}, in ${counted(stage.tasks, "task")} of ${formatShape(stage.block)}; ${work}`;
  }
  if (!indent)
    yield `peak memory ${formatBytes(plan.peakBytes)}, temporary storage up to ${formatBytes(plan.tempBytes)}`;
}

export const rechunk: Command = {
  summary: "Copy an array or a group into other chunks, within a memory budget",
  operands: ["SOURCE", "TARGET"],
  options: {
    chunks: {
      value: "LENGTHS",
      help: "Such as 80,60,365 or time=1,lat=-1, where -1 is the whole axis",
    },
    shards: { value: "LENGTHS", help: "Likewise, or none" },
    compressor: { value: "CODEC", help: "none, a name such as zstd or zstd:5, or Zarr's JSON" },
    format: { value: "2|3", help: "The Zarr format to write" },
    "max-mem": { value: "SIZE", help: "The memory budget; 512MB by default" },
    temp: {
      value: "FOLDER",
      help: "Where intermediate arrays go; the system's temporary folder by default",
    },
    "dry-run": { help: "Print the plan and write nothing" },
    json: { help: "With --dry-run, print the plan as JSON" },
    resume: { help: "Go on with a run that was interrupted" },
    overwrite: { help: "Replace what is at TARGET" },
    quiet: { help: "Show no progress" },
  },
  async run([source, target], flags) {
    const { format, "max-mem": maxMem, temp } = flags;
    if (format !== undefined && format !== "2" && format !== "3")
      throw new UsageError(`--format takes 2 or 3, not "${format}"`);
    if (!/^\d+(\.\d+)? *([kmgt]i?)?b?$/i.test(maxMem ?? "0"))
      throw new UsageError(`--max-mem takes a size such as 512MB, not "${maxMem}"`);
    const options: CopyOptions = {
      chunks: toShape("chunks", flags.chunks),
      shards: flags.shards === "none" ? null : toShape("shards", flags.shards),
      compressor: toCodec(flags.compressor),
      zarrFormat: format && (Number(format) as 2 | 3),
    };
    if (Object.values(options).every((value) => value === undefined))
      throw new UsageError("rechunk needs --chunks, --shards, --compressor or --format");
    const node = await open(source);
    if (flags["dry-run"]) {
      const plan = await planRechunk(node, { ...options, maxMem });
      console.log(flags.json ? JSON.stringify(plan, null, 2) : [...planLines(plan)].join("\n"));
      return 0;
    }
    const [controller, bar] = [new AbortController(), new ProgressBar()];
    for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort());
    const { signal } = controller;
    const run = {
      maxMem,
      temp,
      resume: !!flags.resume,
      overwrite: !!flags.overwrite,
      keepTemp: true,
      signal,
    };
    try {
      await copy(node, target, {
        ...options,
        ...run,
        onProgress: flags.quiet ? undefined : bar.update,
      }).finally(() => bar.close());
    } catch (error) {
      if (!signal.aborted) throw error;
      console.error("zarr-wasm: interrupted; to go on, run the same command with --resume");
      return 130;
    }
    console.log(`wrote ${oneLine(target)}`);
    return 0;
  },
};
