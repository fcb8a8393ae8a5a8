// Copies, plans and jobs, as released in 0.1.0.
import type {
  ChunkShape,
  Copyable,
  CopyOptions,
  DataTypeLike,
  LayoutOptions,
  Outline,
  RechunkJob,
  RechunkJobOptions,
  RechunkPlan,
  RunOptions,
  Source,
  Stage,
  ZarrArray,
  ZarrGroup,
  ZarrView,
} from "zarr-wasm";
import * as zarr from "zarr-wasm";
import { accepts, expectType, hasOptions, lengths, onProgress, signal, some } from "./expect.js";
import { arrayOptions, codingOptions, groupOptions } from "./hierarchy.js";

declare const target: Source;

const layoutOptions = {
  ...groupOptions,
  ...codingOptions,
  path: "a",
  fillValue: arrayOptions.fillValue,
  dimensionNames: arrayOptions.dimensionNames,
  chunks: some<ChunkShape>(),
  shards: some<ChunkShape | null>(),
};
export const runOptions = {
  maxMem: some<number | string>(),
  temp: some<Source>(),
  resume: some<boolean>(),
  keepTemp: some<boolean>(),
  signal,
  onProgress,
};

export function options() {
  accepts<ChunkShape>(lengths, [1, null, -1], { time: -1, lat: null, "a/b": [1, null] });
  accepts<Copyable>(some<ZarrArray | ZarrView | ZarrGroup | Source>());
  accepts<LayoutOptions>({});
  accepts<RunOptions>({});
  accepts<CopyOptions>({});
  hasOptions<LayoutOptions>()(layoutOptions);
  hasOptions<RunOptions>()(runOptions);
  hasOptions<CopyOptions>()({ ...layoutOptions, ...runOptions });
  accepts<RechunkJobOptions>({}, { path: "a", temp: target, overwrite: true, resume: true });
  accepts<Outline>({ shape: lengths, dtype: some<DataTypeLike>() });
  accepts<Outline>({
    shape: lengths,
    dtype: "int8",
    chunks: lengths,
    shards: arrayOptions.shards,
    dimensionNames: arrayOptions.dimensionNames,
  });
}

export async function copying(
  array: ZarrArray<"int8">,
  view: ZarrView<"int8">,
  group: ZarrGroup,
  options: CopyOptions,
) {
  expectType(zarr.copy(array, target)).toBe<Promise<ZarrArray<"int8">>>();
  expectType(await zarr.copy(view, target, options)).toBe<ZarrArray<"int8">>();
  expectType(await zarr.copy(group, target, options)).toBe<ZarrGroup>();
  expectType(await zarr.copy(some<Source>(), target)).toBe<ZarrArray | ZarrGroup>();

  expectType(zarr.rechunk(array, target, options)).toBe<Promise<ZarrArray<"int8">>>();
  expectType(await zarr.rechunk(view, target, options)).toBe<ZarrArray<"int8">>();
  expectType(await zarr.rechunk(group, target, options)).toBe<ZarrGroup>();
  expectType(await zarr.rechunk(some<Source>(), target, options)).toBe<ZarrArray | ZarrGroup>();
}

export function plans(plan: RechunkPlan, stage: Stage) {
  expectType(zarr.planRechunk(some<Copyable | Outline>())).toBe<Promise<RechunkPlan>>();
  expectType(zarr.planRechunk(target, some<CopyOptions>())).toBe<Promise<RechunkPlan>>();

  expectType(plan.stages).toBe<Stage[]>();
  expectType(plan.peakBytes).toBe<number>();
  expectType(plan.tempBytes).toBe<number>();
  expectType(plan.arrays).toBe<Record<string, RechunkPlan> | undefined>();
  if (plan.job) {
    expectType(plan.job.version).toBe<number>();
    expectType(plan.job.shape).toBe<number[]>();
    expectType(plan.job.source).toBe<string>();
    expectType(plan.job.files).toBe<Record<string, string>>();
    expectType(plan.job.verbatim).toBe<number[] | null>();
    expectType(plan.job.writeEmptyChunks).toBe<boolean>();
  }

  expectType(stage.chunks).toBe<number[]>();
  expectType(stage.block).toBe<number[]>();
  expectType(stage.tasks).toBe<number>();
  expectType(stage.reads).toBe<number>();
  expectType(stage.writes).toBe<number>();
  expectType(stage.workers).toBe<number>();
  expectType(stage.jobsPerWorker).toBe<number>();
  expectType(stage.concurrency).toBe<number>();
  expectType(stage.transferBytes).toBe<number>();
  expectType(stage.peakBytes).toBe<number>();
}

export async function jobs(plan: RechunkPlan, source: Copyable) {
  expectType(zarr.rechunkJob(plan, source, target)).toBe<Promise<RechunkJob>>();
  const job = await zarr.rechunkJob(plan, source, target, some<RechunkJobOptions>());
  expectType(job.start()).toBe<Promise<void>>();
  expectType(job.start({ signal })).toBe<Promise<void>>();
  expectType(job.runTask(0, 1)).toBe<Promise<void>>();
  expectType(job.runTask(0, 1, { signal })).toBe<Promise<void>>();
  expectType(job.finish()).toBe<Promise<ZarrArray>>();
  expectType(job.finish({ signal })).toBe<Promise<ZarrArray>>();
}
