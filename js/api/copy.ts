// The functions that copy.

import { abortableWrite } from "../base/abort.js";
import { show, ZarrError } from "../base/errors.js";
import type { Blueprint, CopyInput } from "../copy/blueprint.js";
import type { CopyOptions, LayoutOptions } from "../copy/options.js";
import type { RechunkPlan } from "../copy/plan-json.js";
import type { DataTypeName } from "../model/dtype.js";
import { nodeOptions, standalone } from "../ops/hierarchy/group.js";
import type { CreateArrayOptions } from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { toHandle, ZarrGroup } from "./group.js";
import { loadCopying } from "./lazy.js";
import { createArray, open } from "./open.js";
import { locateTarget, withTempOpened } from "./source.js";
import { Variable } from "./variable.js";
import { ZarrView } from "./view.js";

/**
 * What can be copied: an array, a view, a group, a variable, or the URL, path or store of an array
 * or a group.
 */
export type Copyable = ZarrArray | ZarrView | ZarrGroup | Variable | Source;

/** The layout of an array that need not exist, which `planRechunk` accepts in place of a source. */
export type Outline = Pick<
  CreateArrayOptions,
  "shape" | "chunks" | "shards" | "dtype" | "dimensionNames"
>;

/**
 * The type that `copy` and `rechunk` return: a group for a group, and an array for an array, a view
 * or a variable. For a URL, a path or a store it may be either.
 */
export type CopyOf<From> = From extends ZarrGroup
  ? ZarrGroup
  : From extends { dtype: { name: infer Name extends DataTypeName } }
    ? ZarrArray<Name>
    : ZarrArray | ZarrGroup;

/** The source as it is stored now, whoever has changed it since it was opened. */
export async function toCopyInput(source: Copyable, signal?: AbortSignal): Promise<CopyInput> {
  const { currentArray, currentGroup, currentView } = await loadCopying();
  if (source instanceof ZarrGroup) return { group: await currentGroup(source.node, signal) };
  if (source instanceof ZarrArray) return currentArray(source.node, signal);
  if (source instanceof ZarrView) return currentView(source.expression, signal);
  if (source instanceof Variable) {
    throw new ZarrError("INVALID_VALUE", "a job copies stored arrays; copy the variable first");
  }
  return toCopyInput(await open(source, { signal }), signal);
}

function withoutRunOptions(options: CopyOptions): LayoutOptions {
  const { maxMem, temp, resume, keepTemp, onProgress, onWarning, ...layout } = options;
  return layout;
}

/**
 * What the copy will make, and the group that it reads, if it reads one. `knownKeys` spare it the
 * listing of that group.
 */
export async function prepareCopy(
  source: Copyable,
  options: CopyOptions,
  knownKeys?: string[],
): Promise<{ blueprint: Blueprint; sourceGroup?: Location }> {
  const { blueprintOf, variableBlueprint } = await loadCopying();
  if (source instanceof Variable) {
    const { name, variableData: variable } = source;
    return { blueprint: await variableBlueprint({ name, variable }, withoutRunOptions(options)) };
  }
  const input = await toCopyInput(source, options.signal);
  const blueprint = await blueprintOf({ ...input, knownKeys }, withoutRunOptions(options));
  return { blueprint, sourceGroup: "group" in input ? input.group.location : undefined };
}

/**
 * Copies an array, a view, a group or a variable to a new place, and returns the copy. The options
 * can change its chunks, compression or Zarr format. The copy of a variable holds the decoded
 * values.
 *
 * The copy keeps within `maxMem`, however large the source is. Its metadata is written last, so an
 * unfinished copy cannot be opened.
 *
 * @example
 * await zarr.copy(array.view([[0, 9]]), "rows.zarr", { zarrFormat: 2 });
 */
export async function copy<From extends Copyable>(
  source: From,
  target: Source,
  options?: CopyOptions,
): Promise<CopyOf<From>> {
  const given = options ?? {};
  const { runCopy } = await loadCopying();
  const location = await locateTarget(target, given);
  const keptOptions = nodeOptions(given);
  const request = { target: location, ...(await prepareCopy(source, given)) };
  const metadata = await abortableWrite(runCopy(request, withTempOpened(given)), given.signal);
  return toHandle(standalone({ location, metadata, options: keptOptions })) as CopyOf<From>;
}

/**
 * Copies an array, a view, a group or a variable into chunks or shards of another shape, and
 * returns the copy. It is the same as `copy`, except that `chunks` or `shards` is required.
 *
 * @example
 * const chunks = { time: -1, lat: 8, lon: 8 };
 * await zarr.rechunk(array, "series.zarr", { chunks, maxMem: "512MB" });
 */
export async function rechunk<From extends Copyable>(
  source: From,
  target: Source,
  options: CopyOptions,
): Promise<CopyOf<From>> {
  if (options?.chunks ?? options?.shards) return copy(source, target, options);
  const message = `rechunk needs chunks or shards, not ${show(options)}; to keep them, use copy`;
  throw new ZarrError("INVALID_VALUE", message);
}

/**
 * Works out what `rechunk` would do with these options: how many passes it would make, and how much
 * memory and temporary storage it would need. It reads only metadata, and writes nothing.
 *
 * @example
 * const source = { shape: [1e6, 1e6], chunks: [1e6, 1], dtype: "float32" };
 * const { stages } = await zarr.planRechunk(source, { chunks: [1, 1e6], maxMem: "1GB" });
 */
export async function planRechunk(
  source: Copyable | Outline,
  options?: CopyOptions,
): Promise<RechunkPlan> {
  const given = options ?? {};
  const { planArrays, reportWarnings, toPlanJson } = await loadCopying();
  const isOutline = Object.hasOwn(Object(source), "shape") && !(source instanceof Variable);
  const copyable = isOutline
    ? await createArray(new Map(), source as Outline)
    : (source as Copyable);
  const { blueprint } = await prepareCopy(copyable, given);
  reportWarnings(blueprint, given);
  return toPlanJson(planArrays(blueprint.arrays, given.maxMem), given);
}
