// What opening a multiscale image finds, in any convention, and the steps that they share.
import { forEachConcurrent } from "../../base/concurrent.js";
import { show, ZarrError } from "../../base/errors.js";
import { modelOf } from "../../model/array-model.js";
import type { ImageAxis, Placement } from "../../model/ome/image.js";
import { type OpenNode, type OpenOptions, openDescendant } from "../../ops/hierarchy/group.js";

/** The options of `openMultiscale`. */
export interface OpenMultiscaleOptions extends OpenOptions {
  /** If each level is a dataset, the variable to open as the image. The default is the first. */
  variable?: string;
}

/** The range of values over which a channel is displayed, which sets its contrast. */
export interface ChannelWindow {
  /** The value that is shown as black. */
  start: number;
  /** The value that is shown in the channel's full colour. */
  end: number;
  /** The lowest value that a viewer should offer for `start` and `end`. */
  min: number;
  /** The highest value that a viewer should offer for `start` and `end`. */
  max: number;
}

/** How an image's metadata says that one of its channels should be displayed. */
export interface Channel {
  /** The channel's name, such as `"DAPI"`. */
  label?: string;
  /** The channel's colour as six hexadecimal digits, such as `"00FF00"`. */
  color?: string;
  /** The range of values to display. */
  window?: ChannelWindow;
  /** Whether a viewer should show the channel when it opens the image. */
  active: boolean;
}

/** The colour in which to display one value of a label image. */
export interface LabelColor {
  /** The pixel value that has this colour. */
  value: number | bigint;
  /** Red, green, blue and alpha, each from 0 to 255. */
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
