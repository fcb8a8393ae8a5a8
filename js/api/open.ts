// The functions that programs start from.
import type { Progress } from "../base/concurrent.js";
import type { DataTypeLike } from "../model/dtype.js";
import {
  expectKind,
  isSelfContained,
  type OpenNode,
  type OpenOptions,
  tryOpenNode,
} from "../ops/hierarchy/group.js";
import type {
  CreateArrayOptions,
  CreateGroupOptions,
  DimensionNames,
} from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { type ArrayOf, createAt, toHandle, ZarrGroup } from "./group.js";
import type { PointOf } from "./read-types.js";
import { recoveringNode, settleSwap } from "./recovering.js";
import { locateSource, locateTarget } from "./source.js";

/** Most nodes open by their own metadata, without the code that looks further. */
async function openNodeAt(location: Location, options: OpenOptions): Promise<OpenNode> {
  const own = await tryOpenNode(location, options);
  if (isSelfContained(own)) return own;
  const { lookFurther } = await import("../ops/hierarchy/look-further.js");
  return lookFurther(location, own, options);
}

export async function openAt(source: Source, options: OpenOptions): Promise<OpenNode> {
  const location = await locateSource(source, options);
  return recoveringNode(location, options.signal, () => openNodeAt(location, options));
}

/**
 * Opens the array or group at a URL, at a path or in a store. It detects Zarr v2 or v3 by itself,
 * and reads only metadata. The result's `kind` says whether it is an array or a group.
 *
 * @example
 * const node = await zarr.open("https://example.org/data.zarr");
 * if (node.kind === "array") console.log(node.shape);
 */
export async function open(
  source: Source,
  options: OpenOptions = {},
): Promise<ZarrArray | ZarrGroup> {
  return toHandle(await openAt(source, options));
}

/**
 * Opens the array at a URL, at a path or in a store, and rejects if a group is there instead. Only
 * metadata is read.
 *
 * @example
 * const array = await zarr.openArray("data.zarr", { path: "temperature" });
 */
export async function openArray(source: Source, options: OpenOptions = {}): Promise<ZarrArray> {
  const node = await openAt(source, options);
  return new ZarrArray(expectKind(node, "array"));
}

/**
 * Opens the group at a URL, at a path or in a store, and rejects if an array is there instead. Only
 * metadata is read.
 *
 * @example
 * const group = await zarr.openGroup("data.zarr");
 */
export async function openGroup(source: Source, options: OpenOptions = {}): Promise<ZarrGroup> {
  const node = await openAt(source, options);
  return new ZarrGroup(expectKind(node, "group"));
}

/**
 * Creates an array at a URL, at a path or in a store. Only metadata is written, so every element
 * reads as the fill value until it is `set`.
 *
 * @example
 * const options = { shape: [100, 100], chunks: [10, 10], dtype: "float32" };
 * const array = await zarr.createArray("out.zarr", options);
 */
export async function createArray<
  const Type extends DataTypeLike,
  const Shape extends readonly number[] = readonly number[],
  const Names extends DimensionNames = DimensionNames,
>(
  target: Source,
  options: CreateArrayOptions<Type, Shape, Names>,
): Promise<ArrayOf<Type, PointOf<Shape, Names>>> {
  const location = await locateTarget(target, options ?? {});
  return new ZarrArray(await createAt(location, "array", { given: options ?? {} }));
}

/**
 * Creates an empty group at a URL, at a path or in a store.
 *
 * @example
 * const group = await zarr.createGroup("out.zarr", { attrs: { title: "Survey" } });
 */
export async function createGroup(
  target: Source,
  options: CreateGroupOptions = {},
): Promise<ZarrGroup> {
  const location = await locateTarget(target, options);
  return new ZarrGroup(await createAt(location, "group", { given: options }));
}

/**
 * Streams a store, or the array or group at `path` in it, as a zip file. Both `ZipStore` and
 * zarr-python can read the result.
 *
 * @example
 * const blob = await new Response(await zarr.exportZip(store)).blob();
 */
export async function exportZip(
  source: Source,
  options: { path?: string; signal?: AbortSignal; onProgress?: (progress: Progress) => void } = {},
): Promise<ReadableStream<Uint8Array>> {
  const { zipFolder } = await import("../ops/hierarchy/export-zip.js");
  const location = await locateSource(source, options);
  await settleSwap(location, options.signal);
  return zipFolder(location, options);
}
