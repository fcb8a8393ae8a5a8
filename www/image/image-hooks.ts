// The state behind the image: its camera, its tiles and its canvas.
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import type { Axis } from "../data/viewed-array.js";
import { type Size, useRenderOnChange } from "../hooks.js";
import { clamp } from "../numbers.js";
import type { View } from "../view.js";
import { Camera, type Viewport } from "./camera.js";
import { drawScene, type Scene } from "./draw.js";
import type { Pair } from "./pair.js";
import { type Plane, planeKey, type Tile } from "./tile.js";
import { TileLoader } from "./tile-loader.js";
import { initialCamera, planTiles, type TilePlan } from "./tiling.js";

/** What has been loaded of a plane, for one camera. */
export interface Tiles {
  loader: TileLoader;
  plan: TilePlan;
  /** The planned tiles that have arrived. */
  loaded: Tile[];
  /** While some are missing, earlier tiles of the same plane, and those of another. */
  standIns: Tile[];
  outdated: Tile[];
}

interface CameraOptions {
  /** The axes that run across and down. */
  axes: Pair<Axis>;
  view: View;
  frameSize: Size;
}

const NO_TILES: TilePlan = { regions: [], isPartial: false };

function makeCamera(plane: Plane, { axes, view, frameSize }: CameraOptions): Camera {
  const [across, down] = axes;
  const viewport: Viewport = {
    // Until the frame has been measured, one pixel stands in for it.
    screenSize: [frameSize.width || 1, frameSize.height || 1],
    planeSize: [across.length, down.length],
    isFlipped: view.flip === undefined ? down.risesNorthward === true : view.flip === 1,
  };
  const [x, y, scale = 0] = view.camera ?? [];
  if (scale <= 0) return initialCamera(plane, viewport);
  return new Camera(viewport, [clamp(x, 0, across.length), clamp(y, 0, down.length)], scale);
}

/** The camera that the view asks for, or else the initial one. */
export function useCamera(plane: Plane, options: CameraOptions): Camera {
  const { view, frameSize } = options;
  const inputs = [view.camera?.join(), view.flip, frameSize.width, frameSize.height];
  return useMemo(() => makeCamera(plane, options), inputs);
}

/** Loads the tiles that the camera needs of a plane, if any, and renders again as they arrive. */
export function useTiles(plane: Plane | undefined, camera: Camera): Tiles {
  const loader = useMemo(() => new TileLoader(), [plane?.levels]);
  useRenderOnChange(loader);
  useEffect(() => {
    return () => loader.stop();
  }, [loader]);
  const key = plane && planeKey(plane);
  // The request is made while rendering, so that this very render knows that tiles are loading.
  const plan = useMemo(() => {
    const newPlan = plane ? planTiles(plane, camera) : NO_TILES;
    if (plane) loader.request(plane, newPlan.regions);
    return newPlan;
  }, [loader, camera, key]);
  return useMemo(() => {
    const earlier = loader.standIns;
    const standIns = earlier.filter((tile) => tile.planeKey === key);
    const outdated = earlier.filter((tile) => tile.planeKey !== key);
    return { loader, plan, loaded: loader.loadedTiles, standIns, outdated };
  }, [loader, plan, loader.version]);
}

/** Draws the scene whenever `inputs` change, over as many frames as its colouring takes. */
export function useDrawing(
  canvas: RefObject<HTMLCanvasElement | null>,
  scene: Scene,
  inputs: unknown[],
): void {
  useLayoutEffect(() => {
    let frame = 0;
    const draw = (): void => {
      if (!canvas.current) return;
      const isComplete = drawScene(canvas.current, scene);
      canvas.current.setAttribute("aria-busy", String(!isComplete));
      if (!isComplete) frame = requestAnimationFrame(draw);
    };
    draw();
    return () => cancelAnimationFrame(frame);
  }, inputs);
}
