// Lays a label image over the image that it belongs to.
import type * as zarr from "zarr-wasm";
import { levelsOf } from "./pyramid.js";
import { Values } from "./values.js";
import type { Level } from "./viewed-array.js";

export interface LabelOverlay {
  name: string;
  /** They have the image's axes, and are placed in elements of its finest level. */
  levels: Level[];
  colors: zarr.LabelColor[];
}

/** Where the label image's finest elements lie along one axis, in those of the image. */
interface Placement {
  factor: number;
  offset: number;
}

function placementAlong(image: zarr.Multiscale, labels: zarr.Multiscale, axis: number): Placement {
  const [pixels] = image.levels;
  const [ids] = labels.levels;
  const own = labels.axes.findIndex(({ name }) => name === image.axes[axis].name);
  const length = own < 0 ? 1 : ids.array.shape[own];
  const imageLength = pixels.array.shape[axis];
  // One element serves all channels. Writers often state no scale for labels of the image's shape.
  if (length === 1 || length === imageLength) return { factor: imageLength / length, offset: 0 };
  const factor = ids.scale[own] / pixels.scale[axis];
  const firstCentre = (ids.translation[own] - pixels.translation[axis]) / pixels.scale[axis];
  // Writers that state no translation mean the corners to meet.
  return { factor, offset: firstCentre === 0 ? 0 : firstCentre + 0.5 - factor / 2 };
}

export async function openOverlay(
  image: zarr.Multiscale,
  name: string,
  signal: AbortSignal,
): Promise<LabelOverlay> {
  const labels = await image.openLabel(name, { signal });
  const ownAxes = image.axes.map((axis) => labels.axes.findIndex((own) => own.name === axis.name));
  const order = ownAxes.filter((own) => own >= 0);
  const others = [...labels.axes.keys()].filter((own) => !order.includes(own));
  if (others.some((own) => labels.levels[0].array.shape[own] > 1)) {
    throw new Error(`The labels “${name}” have an axis that the image lacks.`);
  }
  const onImageAxes = (numbers: number[]): number[] => ownAxes.map((own) => numbers[own] ?? 1);
  const values = labels.levels.map(
    ({ array }) =>
      new Values(array.transpose([...order, ...others]).reshape(onImageAxes(array.shape))),
  );
  const placements = image.axes.map((_, axis) => placementAlong(image, labels, axis));
  const levels = levelsOf(labels, values).map((level) => ({
    ...level,
    factors: onImageAxes(level.factors).map((factor, axis) => factor * placements[axis].factor),
    offsets: placements.map(({ offset }) => offset),
  }));
  return { name, levels, colors: labels.labelColors };
}
