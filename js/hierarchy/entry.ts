// The functions that programs start from.

import { ZarrArray } from "../array/array.js";
import type { DataTypeLike } from "../array/dtype.js";
import type { Progress } from "../engine/lanes.js";
import { loadDeferred } from "../load-deferred.js";
import { type Source, toFolder } from "../stores/source.js";
import type { CreateArrayOptions, CreateGroupOptions } from "./create.js";
import { type ArrayOf, create, expectKind, nodeOptions, toNode, ZarrGroup } from "./group.js";
import type { OpenOptions } from "./node.js";
import { requireNode } from "./probe.js";

/**
 * Opens an array or a group, in either format.
 *
 * @example
 * const node = await zarr.open("https://example.org/data.zarr");
 * if (node.kind === "array") console.log(node.shape);
 */
export async function open(
  source: Source,
  options: OpenOptions = {},
): Promise<ZarrArray | ZarrGroup> {
  const [folder, kept] = [toFolder(source, options.path), nodeOptions(options)];
  const { zarrFormat, consolidated, signal } = options;
  return toNode({
    folder,
    snapshot: await requireNode(folder, { zarrFormat, consolidated, signal }),
    options: kept,
  });
}

/**
 * @example
 * const array = await zarr.openArray("data.zarr", { path: "temperature" });
 */
export async function openArray(source: Source, options?: OpenOptions): Promise<ZarrArray> {
  return expectKind(await open(source, options), "array");
}

/**
 * @example
 * const group = await zarr.openGroup("data.zarr");
 */
export async function openGroup(source: Source, options?: OpenOptions): Promise<ZarrGroup> {
  return expectKind(await open(source, options), "group");
}

/**
 * Creates an array. Only metadata is written.
 *
 * @example
 * const array = await zarr.createArray("out.zarr", { shape: [100, 100], chunks: [10, 10], dtype: "float32" });
 */
export async function createArray<const Type extends DataTypeLike>(
  target: Source,
  options: CreateArrayOptions<Type>,
): Promise<ArrayOf<Type>> {
  return new ZarrArray(await create(toFolder(target, options?.path), options ?? {}, "array"));
}

/**
 * @example
 * const group = await zarr.createGroup("out.zarr", { attrs: { title: "Survey" } });
 */
export async function createGroup(
  target: Source,
  options: CreateGroupOptions = {},
): Promise<ZarrGroup> {
  return new ZarrGroup(await create(toFolder(target, options.path), options, "group"));
}

/**
 * A store, or the node at `path` in it, as a zip that `ZipStore` and zarr-python read.
 *
 * @example
 * const blob = await new Response(await zarr.exportZip(store)).blob();
 */
export async function exportZip(
  source: Source,
  options: { path?: string; signal?: AbortSignal; onProgress?: (progress: Progress) => void } = {},
): Promise<ReadableStream<Uint8Array>> {
  return (await loadDeferred()).zipFolder(toFolder(source, options.path), options);
}
