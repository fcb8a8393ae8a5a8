import { rgb } from "d3-color";
import * as scales from "d3-scale-chromatic";
import type { Pair } from "./camera.js";

export const COLOUR_MAPS = new Map<string, (share: number) => string>([
  ["viridis", scales.interpolateViridis],
  ["magma", scales.interpolateMagma],
  ["inferno", scales.interpolateInferno],
  ["cividis", scales.interpolateCividis],
  ["turbo", scales.interpolateTurbo],
  ["blue-red", (share) => scales.interpolateRdBu(1 - share)],
  ["grey", (share) => `${rgb(255 * share, 255 * share, 255 * share)}`],
]);

/** 256 pixels, as an image's memory has them. */
export function paletteOf(name: string): Uint32Array {
  const colourAt = COLOUR_MAPS.get(name) ?? scales.interpolateViridis;
  const bytes = Array.from({ length: 256 }, (_, at) => rgb(colourAt(at / 255))).flatMap(
    ({ r, g, b }) => [r, g, b, 255],
  );
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}

/** NaN is left transparent. */
export function paint(
  values: ArrayLike<number>,
  [width, height]: Pair,
  palette: Uint32Array,
  [low, high]: Pair,
): ImageData {
  const image = new ImageData(width, height);
  const [pixels, scale] = [new Uint32Array(image.data.buffer), 256 / (high - low || 1)];
  for (let at = 0; at < pixels.length; at++) {
    const share = (values[at] - low) * scale;
    if (!Number.isNaN(share)) pixels[at] = palette[share < 0 ? 0 : share > 255 ? 255 : share | 0];
  }
  return image;
}
