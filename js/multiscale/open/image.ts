// What opening a multiscale image finds, in any convention, and the steps that they share.
import { forEachConcurrent } from "../../base/concurrent.js";
import { show, ZarrError } from "../../base/errors.js";
import { modelOf } from "../../model/array-model.js";
import type { ImageAxis, Placement } from "../../model/ome/image.js";
import { type OpenNode, type OpenOptions, openDescendant } from "../../ops/hierarchy/group.js";

export interface OpenMultiscaleOptions extends OpenOptions {
  /** Where the levels are datasets, the variable that is the image. The default is the first. */
  variable?: string;
}

export interface ChannelWindow {
  /** The values that are shown as black, and in the channel's full colour. */
  start: number;
  end: number;
  /** How far those two may be moved. */
  min: number;
  max: number;
}

export interface Channel {
  label?: string;
  /** Six hexadecimal digits, such as `"00FF00"`. */
  color?: string;
  window?: ChannelWindow;
  /** Whether it is shown at first. */
  active: boolean;
}

export interface LabelColor {
  value: number | bigint;
  /** Each is from 0 to 255. */
  rgba: number[];
}

export interface LevelData extends Placement {
  path: string;
  node: OpenNode;
}

/** `Multiscale` in js/api/multiscale.ts explains these. */
export interface ImageData {
  convention: "ome" | "geozarr" | "ndpyramid";
  group: OpenNode;
  axes: ImageAxis[];
  levels: LevelData[];
  channels?: Channel[];
  labels?: string[];
  labelColors?: LabelColor[];
  series?: string[];
  variables?: string[];
  /** Set if one of `variables` was asked for. */
  chosenVariable?: string;
}

/** Opens the nodes at these paths, several at a time. */
export async function openAll(
  group: OpenNode,
  paths: string[],
  signal: AbortSignal | undefined,
): Promise<OpenNode[]> {
  const nodes: OpenNode[] = [];
  await forEachConcurrent(paths.entries(), { signal }, async ([index, path], ownSignal) => {
    nodes[index] = await openDescendant(group, path, { signal: ownSignal });
  });
  return nodes;
}

/** The shapes of the levels' arrays, which must all have one number of axes. */
export function shapesOf(levels: OpenNode[]): number[][] {
  const shapes = levels.map((level) => modelOf(level).shape);
  if (shapes.every((shape) => shape.length === shapes[0].length)) return shapes;
  const message = `the levels differ in their number of axes: ${show(shapes)}`;
  throw new ZarrError("INVALID_METADATA", message);
}
