// The state behind the image: its camera, its tiles and its colours.
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { NumericField } from "../data/fields.js";
import type { Axis } from "../data/viewed-array.js";
import { type Size, useRenderOnChange } from "../hooks.js";
import { clamp } from "../numbers.js";
import type { View } from "../view.js";
import { Camera, type Viewport } from "./camera.js";
import {
  COLOUR_MAPS,
  type ColourScale,
  DEFAULT_COLOUR_MAP,
  makePalette,
  type ValueRange,
} from "./colours.js";
import { makePair, type Pair } from "./pair.js";
import type { Plane, Tile } from "./tile.js";
import { TileLoader } from "./tile-loader.js";
import { initialCamera, planTiles, type TilePlan } from "./tiling.js";

/** The axes that run across and down a plane. */
export function axesOf(plane: Plane): Pair<Axis> {
  return makePair((direction) => plane.viewed.axes[plane.axes[direction]]);
}

/** Whether an axis is a latitude that rises, and so has to be flipped for north to be up. */
function isRisingLatitude({ name, unit, valueAt, length }: Axis): boolean {
  const isLatitude = /^lat(itude)?$/i.test(name) || /^degrees?_?n/i.test(unit ?? "");
  return isLatitude && valueAt !== undefined && valueAt(0) < valueAt(length - 1);
}

function makeCamera(plane: Plane, view: View, frameSize: Size): Camera {
  const [across, down] = axesOf(plane);
  const viewport: Viewport = {
    // Until the frame has been measured, one pixel stands in for it.
    screenSize: [frameSize.width || 1, frameSize.height || 1],
    planeSize: [across.length, down.length],
    isFlipped: isRisingLatitude(down),
  };
  const [x, y, scale = 0] = view.camera ?? [];
  if (scale <= 0) return initialCamera(plane, viewport);
  return new Camera(viewport, [clamp(x, 0, across.length), clamp(y, 0, down.length)], scale);
}

/** The camera that the view asks for, or else the initial one. */
export function useCamera(plane: Plane, view: View, frameSize: Size): Camera {
  const inputs = [view.camera?.join(), frameSize.width, frameSize.height];
  return useMemo(() => makeCamera(plane, view, frameSize), inputs);
}

/** Loads the tiles that the camera needs, and renders again as they arrive. */
export function useTiles(
  plane: Plane,
  field: NumericField,
  camera: Camera,
  { isMeasured }: { isMeasured: boolean },
): { loader: TileLoader; plan: TilePlan } {
  const loader = useMemo(() => new TileLoader(field), [field]);
  useRenderOnChange(loader);
  useEffect(() => {
    return () => loader.stop();
  }, [loader]);
  // The request is made while rendering, so that this very render knows that tiles are loading.
  const plan = useMemo(() => {
    const newPlan = planTiles(plane, camera);
    if (isMeasured) loader.request(plane, newPlan.regions);
    return newPlan;
  }, [loader, camera, plane.position.join()]);
  return { loader, plan };
}

/**
 * The colours that the view asks for. Unless it gives a range, that follows the tiles' values.
 * While playing it only grows, so that colours mean the same from frame to frame.
 */
export function useColourScale(
  view: View,
  tiles: Tile[],
  { isPlaying }: { isPlaying: boolean },
): ColourScale {
  const automaticRange = useRef<ValueRange>({ low: 0, high: 1 });
  const ranges = tiles.map((tile) => tile.range);
  if (isPlaying) ranges.push(automaticRange.current);
  const low = Math.min(...ranges.map((range) => range.low));
  const high = Math.max(...ranges.map((range) => range.high));
  const hasValues = low <= high;
  if (hasValues) automaticRange.current = { low, high };

  const mapName = view.colours && COLOUR_MAPS.has(view.colours) ? view.colours : DEFAULT_COLOUR_MAP;
  const palette = useMemo(() => makePalette(mapName), [mapName]);
  const range = view.range ? { low: view.range[0], high: view.range[1] } : automaticRange.current;
  return { mapName, palette, range };
}
