// Opens an OME-Zarr image.
import { unlessCode } from "../../base/errors.js";
import {
  LABELS_GROUP,
  levelPathsOf,
  objectOf,
  objectsIn,
  omeAttributesOf,
  stringsIn,
} from "../../model/ome/attributes.js";
import { axesOf, placementsOf } from "../../model/ome/image.js";
import { type OpenNode, openDescendant } from "../../ops/hierarchy/group.js";
import type { Attributes } from "../../storage/node.js";
import {
  type Channel,
  type ChannelWindow,
  type ImageData,
  type LabelColor,
  shapesOf,
} from "./image.js";

/** The six digits of a colour, which some writers put after a `#`. Undefined if it is none. */
export function hexColor(given: unknown): string | undefined {
  return /^#?([\da-f]{6})$/i.exec(String(given))?.[1].toUpperCase();
}

/** Some writers give only one of its two pairs. */
function toWindow(stated: Attributes): ChannelWindow | undefined {
  const start = Number(stated.start ?? stated.min);
  const end = Number(stated.end ?? stated.max);
  if (Number.isNaN(start) || Number.isNaN(end)) return undefined;
  return { start, end, min: Number(stated.min ?? start), max: Number(stated.max ?? end) };
}

function toChannel(stated: Attributes): Channel {
  const color = hexColor(stated.color);
  const window = toWindow(objectOf(stated.window));
  return {
    ...(typeof stated.label === "string" && { label: stated.label }),
    ...(color && { color }),
    ...(window && { window }),
    active: stated.active !== false,
  };
}

function toLabelColors(imageLabel: Attributes): LabelColor[] {
  return objectsIn(imageLabel.colors).flatMap(({ "label-value": value, rgba }) => {
    const isNumber = typeof value === "number" || typeof value === "bigint";
    return isNumber && Array.isArray(rgba) ? { value, rgba: rgba.map(Number) } : [];
  });
}

async function labelNames(image: OpenNode, signal: AbortSignal | undefined): Promise<string[]> {
  const opening = openDescendant(image, LABELS_GROUP, {
    signal,
    zarrFormat: image.metadata.format,
  });
  const labels = await unlessCode(opening, "NOT_FOUND");
  return stringsIn(omeAttributesOf(labels?.metadata.attrs ?? {}).labels);
}

/** `nodes` are the arrays of the levels of `multiscale`, which is one of the group's entries. */
export async function openOmeImage(
  { group, multiscale, nodes }: { group: OpenNode; multiscale: Attributes; nodes: OpenNode[] },
  signal: AbortSignal | undefined,
): Promise<ImageData> {
  const ome = omeAttributesOf(group.metadata.attrs);
  const shapes = shapesOf(nodes);
  const axes = axesOf(multiscale, shapes[0].length);
  const impliedNames = axes.map(({ name }) => name);
  const placements = placementsOf(multiscale, shapes);
  const levels = levelPathsOf(multiscale).map((path, index) => ({
    path,
    node: { ...nodes[index], impliedNames, isImageLevel: true },
    ...placements[index],
  }));
  return {
    convention: "ome",
    group,
    axes,
    levels,
    channels: objectsIn(objectOf(ome.omero).channels).map(toChannel),
    labels: await labelNames(group, signal),
    labelColors: toLabelColors(objectOf(ome["image-label"])),
  };
}
