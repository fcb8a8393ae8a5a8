// Writes part of the viewed array, with all that says what its numbers mean and where they lie.
import * as zarr from "zarr-wasm";
import type { Axis, Origin, ViewedArray } from "../data/viewed-array.js";
import type { Interval } from "../numbers.js";
import { withAxisLabels, withCornerMoved } from "./georeference.js";

export interface PartOptions {
  /** The positions to save along each axis. */
  region: Interval[];
  /** The chunks of the copy, if they are to change. */
  chunks?: number[];
  signal: AbortSignal;
  onProgress(progress: zarr.Progress): void;
}

const MAX_MEM = "384MB";

function slicesOf(region: Interval[]): zarr.Slice[] {
  return region.map(({ start, end }) => zarr.slice(start, end));
}

/** It takes its coordinates, their bounds and its grid mapping with it. */
async function writeVariable(
  { dataset, name, axes }: Origin & { kind: "variable"; axes: Axis[] },
  store: zarr.Store,
  { region, chunks, ...options }: PartOptions,
): Promise<string> {
  const { dims } = dataset.variable(name);
  const slices = slicesOf(region);
  const readable = dataset.drop(Object.keys(dataset.omitted));
  const part = readable.isel(Object.fromEntries(dims.map((dim, axis) => [dim, slices[axis]])));
  const encoding = { [name]: { chunks } };
  const placed = withAxisLabels(withCornerMoved(part, name, region), axes, region);
  await placed.save(store, { ...options, encoding, maxMem: MAX_MEM });
  return name;
}

/** It is OME-Zarr of one level, since xarray opens no group whose arrays differ in size. */
async function writeImage(
  { axes, levels: [finest], channels }: zarr.Multiscale,
  store: zarr.Store,
  { region, ...options }: PartOptions,
): Promise<string> {
  const { array, scale } = finest;
  const translation = finest.translation.map((at, axis) => at + region[axis].start * scale[axis]);
  const channelRegion = region[axes.findIndex(({ type }) => type === "channel")];
  const keptChannels = channels.slice(channelRegion?.start, channelRegion?.end);
  const saved = await zarr.pyramid(array.view(slicesOf(region)), store, {
    ...options,
    convention: "ome",
    levels: 1,
    axes,
    scale,
    translation,
    channels: keptChannels.length > 0 ? keptChannels : undefined,
    maxMem: MAX_MEM,
  });
  return saved.levels[0].path;
}

/** Returns the path of the array that holds the values. */
export function writePart(
  { origin, axes }: ViewedArray,
  store: zarr.Store,
  options: PartOptions,
): Promise<string> {
  if (origin.kind === "variable") return writeVariable({ ...origin, axes }, store, options);
  return writeImage(origin.image, store, options);
}
