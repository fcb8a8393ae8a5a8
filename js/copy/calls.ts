// The bodies of the functions in entry.ts.
import { ZarrArray } from "../array/array.js";
import { abortableWrite } from "../base/abort.js";
import { show, ZarrError } from "../base/errors.js";
import { createArray, open } from "../hierarchy/entry.js";
import { nodeOptions, toNode, ZarrGroup } from "../hierarchy/group.js";
import { type Source, toFolder } from "../stores/source.js";
import { ZarrView } from "../view/view.js";
import { blueprintOf } from "./blueprint.js";
import type { Copyable, Outline, RechunkJob, RechunkJobOptions } from "./entry.js";
import { type RechunkPlan, SharedCopy, toPlan } from "./job.js";
import type { CopyOptions, LayoutOptions } from "./options.js";
import { planArrays } from "./plan.js";
import { runCopy } from "./run.js";

async function toSource(
  source: Copyable,
  signal?: AbortSignal,
): Promise<ZarrArray | ZarrView | ZarrGroup> {
  const isOpen =
    source instanceof ZarrArray || source instanceof ZarrView || source instanceof ZarrGroup;
  return isOpen ? source : open(source, { signal });
}

function layoutOf(options: CopyOptions): LayoutOptions {
  const { maxMem, temp, resume, keepTemp, onProgress, ...layout } = options;
  return layout;
}

export async function copy(
  given: Copyable,
  target: Source,
  options: CopyOptions,
): Promise<ZarrArray | ZarrGroup> {
  const [source, folder, kept] = [
    await toSource(given, options.signal),
    toFolder(target, options.path),
    nodeOptions(options),
  ];
  const blueprint = await blueprintOf(source, layoutOf(options));
  const running = runCopy(
    folder,
    blueprint,
    options,
    source.kind === "group" ? [source.handle.folder] : [],
  );
  return toNode({
    folder,
    snapshot: await abortableWrite(running, options.signal),
    options: kept,
  });
}

export function rechunk(
  source: Copyable,
  target: Source,
  options: CopyOptions,
): Promise<ZarrArray | ZarrGroup> {
  if (options.chunks ?? options.shards) return copy(source, target, options);
  throw new ZarrError("INVALID_VALUE", "rechunk needs chunks or shards; to keep them, use copy");
}

export async function planRechunk(
  given: Copyable | Outline,
  options: CopyOptions,
): Promise<RechunkPlan> {
  const isOutline = Object.hasOwn(Object(given), "shape");
  const source = await (isOutline
    ? createArray(new Map(), given as Outline)
    : toSource(given as Copyable, options.signal));
  const { arrays } = await blueprintOf(source, layoutOf(options));
  return toPlan(await planArrays(arrays, options.maxMem), options.writeEmptyChunks ?? false);
}

export async function rechunkJob(
  plan: RechunkPlan,
  given: Copyable,
  target: Source,
  options: RechunkJobOptions,
): Promise<RechunkJob> {
  const [source, folder] = [await toSource(given), toFolder(target, options.path)];
  if (source.kind === "group")
    throw new ZarrError(
      "INVALID_VALUE",
      `a job copies one array, not the group ${show(source.path)}; make one for each of plan.arrays`,
    );
  const shared = await SharedCopy.open(plan, source, folder, options);
  return {
    start: (how) => shared.start(how?.signal),
    runTask: (stage, task, how) => shared.runTask(stage, task, how?.signal),
    finish: async (how) =>
      new ZarrArray({ folder, snapshot: await shared.finish(how?.signal), options: {} }),
  };
}
