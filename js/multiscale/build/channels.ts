// The `omero` attribute of a new image, which says how to show its channels.
import { refuse, show } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import type { DataType } from "../../model/dtype.js";
import type { ImageAxis } from "../../model/ome/image.js";
import type { Attributes } from "../../storage/node.js";
import type { ChannelWindow } from "../open/image.js";
import { hexColor } from "../open/ome.js";
import type { ChannelOptions } from "./options.js";

/** The first three make a photograph of red, green and blue channels. */
const USUAL_COLORS = ["FF0000", "00FF00", "0000FF", "FF00FF", "00FFFF", "FFFF00"];
const WHITE = "FFFFFF";

function rangeOf({ kind, size }: DataType): { min: number; max: number } {
  const count = 2 ** (8 * (size ?? 0));
  if (kind === "uint") return { min: 0, max: count - 1 };
  return kind === "int" ? { min: -count / 2, max: count / 2 - 1 } : { min: 0, max: 1 };
}

function windowOf(given: Partial<ChannelWindow>, dtype: DataType): ChannelWindow {
  const range = rangeOf(dtype);
  const { start = given.min ?? range.min, end = given.max ?? range.max } = given;
  const { min = Math.min(range.min, start), max = Math.max(range.max, end) } = given;
  if (!isPlainObject(given) || ![start, end, min, max].every(Number.isFinite)) {
    refuse(`a window must have numbers for start, end, min and max, not ${show(given)}`);
  }
  return { start, end, min, max };
}

export function omeroOf(
  given: readonly (string | ChannelOptions)[],
  { axes, shape, dtype }: { axes: ImageAxis[]; shape: number[]; dtype: DataType },
): Attributes {
  const count = shape[axes.findIndex(({ type }) => type === "channel")] ?? 1;
  if (!Array.isArray(given) || given.length !== count) {
    refuse(`channels must be a list of ${count}, one for each channel, not ${show(given)}`);
  }
  const channels = given.map((entry, index) => {
    const channel: ChannelOptions = typeof entry === "string" ? { label: entry } : { ...entry };
    const usualColor = count === 1 ? WHITE : USUAL_COLORS[index % USUAL_COLORS.length];
    const color = hexColor(channel.color ?? usualColor);
    if (!color) refuse(`a color must have six hexadecimal digits, not ${show(channel.color)}`);
    return {
      label: String(channel.label ?? `Channel ${index}`),
      color,
      window: windowOf(channel.window ?? {}, dtype),
      active: channel.active ?? true,
    };
  });
  return { channels, rdefs: { model: count === 1 ? "greyscale" : "color" } };
}
