// The bar that shows a round length on a microscope's image.

import { formatTick } from "../../js/format/numbers.js";
import type { Axis } from "../data/viewed-array.js";
import type { Camera } from "./camera.js";
import { X } from "./pair.js";

export interface ScaleBar {
  /** Such as `50 µm`. */
  label: string;
  pixels: number;
}

const MAX_BAR_PIXELS = 140;
/** The bar takes no more than this share of the image's width. */
const MAX_BAR_SHARE = 0.4;

/** The greatest of 1, 2, 5, 10, 20 and so on, and of their tenths, that is `value` or less. */
function floorToRoundNumber(value: number): number {
  const powerOfTen = 10 ** Math.floor(Math.log10(value));
  return ([5, 2].find((factor) => factor * powerOfTen <= value) ?? 1) * powerOfTen;
}

/** Undefined unless the axis that runs across has a physical size. */
export function scaleBarFor({ pixelSize, unit }: Axis, camera: Camera): ScaleBar | undefined {
  const { start, end } = camera.planeOnScreen;
  const maxPixels = Math.min(MAX_BAR_PIXELS, MAX_BAR_SHARE * (end[X] - start[X]));
  if (!pixelSize || maxPixels <= 0) return undefined;
  const lengthPerPixel = pixelSize * camera.elementsPerPixel[X];
  const length = floorToRoundNumber(maxPixels * lengthPerPixel);
  const shownUnit = unit ?? (pixelSize === 1 ? "px" : "units");
  return { label: `${formatTick(length, length)} ${shownUnit}`, pixels: length / lengthPerPixel };
}
