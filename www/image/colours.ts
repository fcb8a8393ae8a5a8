// Turns values into colours.
import { rgb } from "d3-color";
import * as scales from "d3-scale-chromatic";
import type { Pair } from "./pair.js";

/** The lowest and highest of some values. */
export interface ValueRange {
  low: number;
  high: number;
}

/** How values become colours. */
export interface ColourScale {
  /** The name of one of `COLOUR_MAPS`. */
  mapName: string;
  /** That map's colours, from `makePalette`. */
  palette: Uint32Array;
  /** The values at the two ends of the map. */
  range: ValueRange;
}

/** The map that is used unless the view names another. */
export const DEFAULT_COLOUR_MAP = "viridis";
const PALETTE_SIZE = 256;
const OPAQUE = 255;

/** Each map gives a CSS colour for a fraction from 0 to 1. */
export const COLOUR_MAPS = new Map<string, (fraction: number) => string>([
  ["viridis", scales.interpolateViridis],
  ["magma", scales.interpolateMagma],
  ["inferno", scales.interpolateInferno],
  ["cividis", scales.interpolateCividis],
  ["turbo", scales.interpolateTurbo],
  ["blue-red", (fraction) => scales.interpolateRdBu(1 - fraction)],
  ["grey", (fraction) => rgb(255 * fraction, 255 * fraction, 255 * fraction).toString()],
]);

/** The colours of a map, each as the four bytes of a pixel in an image's memory. */
export function makePalette(mapName: string): Uint32Array {
  const colourAt = COLOUR_MAPS.get(mapName) ?? scales.interpolateViridis;
  const bytes = new Uint8Array(4 * PALETTE_SIZE);
  for (let index = 0; index < PALETTE_SIZE; index++) {
    const { r, g, b } = rgb(colourAt(index / (PALETTE_SIZE - 1)));
    bytes.set([r, g, b, OPAQUE], 4 * index);
  }
  return new Uint32Array(bytes.buffer);
}

/** Text that differs between any two scales that colour differently. */
export function colourScaleKey({ mapName, range }: ColourScale): string {
  return `${mapName} ${range.low} ${range.high}`;
}

/** Colours values that are given row by row. NaN is left transparent. */
export function colourize(
  values: ArrayLike<number>,
  [width, height]: Pair,
  { palette, range: { low, high } }: ColourScale,
): ImageData {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const coloursPerUnit = PALETTE_SIZE / (high - low || 1);
  const lastColour = PALETTE_SIZE - 1;
  for (let index = 0; index < pixels.length; index++) {
    const colour = (values[index] - low) * coloursPerUnit;
    // NaN passes none of these tests.
    if (colour > lastColour) pixels[index] = palette[lastColour];
    else if (colour >= 0) pixels[index] = palette[colour | 0];
    else if (colour < 0) pixels[index] = palette[0];
  }
  return image;
}
