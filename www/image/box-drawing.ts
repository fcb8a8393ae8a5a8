// The box that is being drawn on the image, with a pointer or with the crosshair.
import { useRef, useState } from "preact/hooks";
import { clamp, type Interval } from "../numbers.js";
import type { Camera } from "./camera.js";
import { makePair, type Pair } from "./pair.js";

interface BoxDrawing {
  /** Whether a plain drag draws a box. */
  isArmed: boolean;
  toggle(): void;
  /** The box from its first corner to a pixel, while one is being drawn. */
  draftTo(pixel: Pair | undefined): Pair<Interval> | undefined;
  /** Takes the first corner, and then the second, which ends the drawing. */
  addCorner(pixel: Pair): void;
  cancel(): void;
}

function nearestElement(pixel: Pair, camera: Camera): Pair {
  const point = camera.toPlane(pixel);
  const { planeSize } = camera.viewport;
  return makePair((direction) => clamp(Math.floor(point[direction]), 0, planeSize[direction] - 1));
}

export function useBoxDrawing(camera: Camera, onBox: (box: Pair<Interval>) => void): BoxDrawing {
  const [isArmed, setArmed] = useState(false);
  // One event may cancel a box and start another, so this cannot wait for a render.
  const firstCorner = useRef<Pair | undefined>(undefined);
  const [, setRenderedCorner] = useState<Pair>();
  const setFirstCorner = (element: Pair | undefined): void => {
    firstCorner.current = element;
    setRenderedCorner(element);
  };

  const draftTo = (pixel: Pair | undefined): Pair<Interval> | undefined => {
    const first = firstCorner.current;
    if (!first) return undefined;
    const second = pixel ? nearestElement(pixel, camera) : first;
    return makePair((direction) => ({
      start: Math.min(first[direction], second[direction]),
      end: Math.max(first[direction], second[direction]) + 1,
    }));
  };
  const addCorner = (pixel: Pair): void => {
    const box = draftTo(pixel);
    setFirstCorner(box ? undefined : nearestElement(pixel, camera));
    if (!box) return;
    setArmed(false);
    onBox(box);
  };
  const toggle = (): void => setArmed(!isArmed);
  return { isArmed, toggle, draftTo, addCorner, cancel: () => setFirstCorner(undefined) };
}
