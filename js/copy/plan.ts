// Puts a copy to the core's planner.
import { product } from "../array/dtype.js";
import { chunkBytesOf, type Form, nominalSize } from "../array/form.js";
import { withContext } from "../base/errors.js";
import { coreCount } from "../base/platform.js";
import { parseSize, type Size, settings } from "../base/settings.js";
import { loadCore } from "../engine/builds.js";
import { loadViews } from "../view/views-core.js";
import { type ArrayBlueprint, storedForm, targetForm } from "./blueprint.js";

/** One pass over the array. Its tasks are numbered from 0, and each fills and writes one block. */
export interface Stage {
  /** The shape of the objects that it writes: intermediate chunks, or at last the target's chunks or shards. */
  chunks: number[];
  /** A multiple of `chunks`. Task `n` has the `n`th block in C order. */
  block: number[];
  tasks: number;
  /** Chunks read, counting those that are read again, and objects written. */
  reads: number;
  writes: number;
  /** With 0, the calling thread decodes and encodes. */
  workers: number;
  jobsPerWorker: number;
  /** How many blocks are held at once, and how many stored bytes on their way in or out. */
  concurrency: number;
  transferBytes: number;
  peakBytes: number;
}

export interface Planned extends ArrayBlueprint {
  stages: Stage[];
  /** Where the feed starts in the array. */
  origin: number[];
}

const DEFAULT_BUDGET = 512e6;

/** The JSON of `Job` in src/plan/rechunk/mod.rs. */
async function jobOf({ feed, node }: ArrayBlueprint, origin: number[]): Promise<string> {
  const [core, views, target] = [await loadCore("write"), await loadViews(), targetForm(node)];
  const sources = feed.view.leaves.map(({ handle }) => ({
    ...storedForm(handle),
    ranged: handle.folder.hasRanges,
  }));
  const most = (of: (form: (typeof sources)[0]) => number): number =>
    sources.reduce((all, form) => Math.max(all, of(form)), 0);
  const codecsOf = (form: Form): number =>
    core.withArray(form.recipe, (array) => array.codecCount());
  const [rank, ...grain] = views.call((wasm) => wasm.grain(feed.view.words));
  const hasCustom = target.custom || sources.some((form) => form.custom);
  return JSON.stringify({
    shape: feed.shape,
    elementSize: nominalSize(sources[0]),
    converts: feed.convert !== undefined,
    sameEncoding: feed.verbatim !== undefined,
    workers: hasCustom ? 0 : (settings.workers ?? Math.min(coreCount(), 8)),
    source: {
      grain: grain.slice(0, rank),
      phase: grain.slice(rank + 1),
      chunkBytes: most(chunkBytesOf),
      fetchBytes: most((form) =>
        form.shards && !form.ranged ? product(form.shards) * nominalSize(form) : chunkBytesOf(form),
      ),
      codecs: most(codecsOf),
    },
    target: {
      chunks: (!target.sharded && target.shards) || target.chunks,
      objects: target.shards ?? target.chunks,
      origin,
      elementSize: nominalSize(target),
      codecs: codecsOf(target),
    },
  });
}

/** Plans each array for the whole budget, as they are copied one after another. */
export async function planArrays(
  arrays: (ArrayBlueprint & { origin?: number[] })[],
  maxMem: Size | undefined,
): Promise<Planned[]> {
  const core = await loadCore("write");
  const planned: Planned[] = [];
  const jobs: { array: Planned; job: string; least: number }[] = [];
  for (const array of arrays) {
    const origin = array.origin ?? array.feed.shape.map(() => 0);
    planned.push({ ...array, origin, stages: [] });
    if (array.isEmpty) continue;
    const job = await jobOf(array, origin);
    jobs.push({
      array: planned[planned.length - 1],
      job,
      least: core.call((wasm) => wasm.leastBudget(job)) ?? 2 ** 53,
    });
  }
  // The most demanding first, so that an error names a budget that does for all.
  for (const { array, job, least } of jobs.toSorted((a, b) => b.least - a.least)) {
    const budget =
      maxMem === undefined ? Math.max(DEFAULT_BUDGET, least) : parseSize(maxMem, "maxMem");
    try {
      array.stages = core.call((wasm) => wasm.planCopy(job, budget));
    } catch (error) {
      throw array.path ? withContext(array.path, error) : error;
    }
  }
  return planned;
}

/** The most that intermediate arrays hold at once, before compression. */
export function tempBytesOf({ stages, node }: Planned): number {
  const sizes = stages
    .slice(0, -1)
    .map(({ writes, chunks }) => writes * product(chunks) * nominalSize(targetForm(node)));
  return Math.max(0, ...sizes.map((size, at) => size + (sizes[at + 1] ?? 0)));
}
