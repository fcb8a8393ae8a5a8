import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { NumericField } from "../data/fields.js";
import { axisTitle, valueUnit } from "../data/viewed-array.js";
import { useSize } from "../hooks.js";
import { clamp, type Interval } from "../numbers.js";
import { Problem } from "../panels/problem.js";
import type { UpdateView, View } from "../view.js";
import type { Camera } from "./camera.js";
import { ColourBar } from "./colour-bar.js";
import { colourScaleKey } from "./colours.js";
import { drawTiles } from "./draw.js";
import { useGestures } from "./gestures.js";
import { axesOf, useCamera, useColourScale, useTiles } from "./image-hooks.js";
import { Readout, ZoomButtons } from "./legend.js";
import { makePair, type Pair, X, Y } from "./pair.js";
import { Ticks } from "./ticks.js";
import { type Plane, sampleAt, type Tile } from "./tile.js";
import type { TilePlan } from "./tiling.js";

/** What the rest of the page needs to know of the image. */
export interface ImageStatus {
  /** The elements that show. */
  visible?: Pair<Interval>;
  isLoading: boolean;
}

const KEYBOARD_HELP =
  "Image. Arrow keys pan, plus and minus zoom, 0 resets, and Enter plots the centre.";

/** The gaps between the plane's edges and the frame's, as CSS lengths. */
function marginsAround(camera: Camera): Record<"top" | "right" | "bottom" | "left", string> {
  const { screenSize, planeSize } = camera.viewport;
  const toFrame = (point: Pair): Pair => {
    const pixel = camera.toScreen(point);
    return makePair((direction) => clamp(pixel[direction], 0, screenSize[direction]));
  };
  const origin = toFrame([0, 0]);
  const farCorner = toFrame(planeSize);
  // If the image is flipped, the origin is at the bottom.
  return {
    top: `${Math.min(origin[Y], farCorner[Y])}px`,
    right: `${screenSize[X] - farCorner[X]}px`,
    bottom: `${screenSize[Y] - Math.max(origin[Y], farCorner[Y])}px`,
    left: `${origin[X]}px`,
  };
}

/** The element that is drawn at a pixel, or undefined outside the plane. */
function elementAt(pixel: Pair, camera: Camera, tiles: Tile[]): number[] | undefined {
  const point = camera.toPlane(pixel);
  const element = sampleAt(tiles, point)?.element ?? point.map(Math.floor);
  const { planeSize } = camera.viewport;
  const isInside = element.every((index, direction) => index >= 0 && index < planeSize[direction]);
  return isInside ? element : undefined;
}

/** The index of the level that is drawn, if there are several. */
function drawnLevelIndex({ viewed: { levels } }: Plane, { regions }: TilePlan): number | undefined {
  if (levels.length < 2 || regions.length === 0) return undefined;
  return levels.indexOf(regions[0].level);
}

function PickMarker({ element, camera }: { element: number[]; camera: Camera }): JSX.Element {
  const [left, top] = camera.toScreen([element[X] + 0.5, element[Y] + 0.5]);
  return <i class="picked" style={{ left: `${left}px`, top: `${top}px` }} />;
}

interface ImageProps {
  plane: Plane;
  field: NumericField;
  view: View;
  updateView: UpdateView;
  /** The image fills this in whenever it renders. */
  status: ImageStatus;
  isPlaying: boolean;
}

/** A plane of the array as an image that can be panned and zoomed, with its axes and legend. */
export function Image(props: ImageProps): JSX.Element {
  const { plane, field, view, updateView, status, isPlaying } = props;
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointerPixel, setPointerPixel] = useState<Pair>();
  const frameSize = useSize(frame);
  const isMeasured = frameSize.width > 0;

  const camera = useCamera(plane, view, frameSize);
  const { loader, plan } = useTiles(plane, field, camera, { isMeasured });
  const tiles = loader.tilesToDraw;
  const colourScale = useColourScale(view, tiles, { isPlaying });
  status.visible = camera.visible;
  status.isLoading = loader.isLoading;

  // The list of tiles is new in every render, so its length and its ends stand for it.
  const tileInputs = [tiles.length, tiles[0], tiles.at(-1), loader.isLoading];
  useLayoutEffect(() => {
    if (canvas.current) drawTiles(canvas.current, camera, tiles, colourScale);
  }, [camera, colourScaleKey(colourScale), ...tileInputs]);

  const gestures = useGestures(camera, {
    onMove: (moved) => updateView({ camera: moved }),
    onPoint: setPointerPixel,
    onPick(pixel) {
      const element = elementAt(pixel, camera, loader.loadedTiles);
      if (element) updateView({ pick: element });
    },
  });

  const axes = axesOf(plane);
  const sample = pointerPixel && sampleAt(loader.loadedTiles, camera.toPlane(pointerPixel));
  const { top, right, bottom, left } = marginsAround(camera);
  return (
    <>
      {loader.error !== undefined && <Problem error={loader.error} />}
      <div class="image" style={{ "--gap-left": left, "--gap-bottom": bottom }}>
        <span class="title down">{axisTitle(axes[Y])}</span>
        <Ticks axis={axes[Y]} camera={camera} direction={Y} />
        <div class="frame" ref={frame} aria-busy={loader.isLoading || !isMeasured}>
          <div class="plane" style={{ inset: `${top} ${right} ${bottom} ${left}` }} />
          <canvas ref={canvas} tabIndex={0} aria-label={KEYBOARD_HELP} {...gestures} />
          <i class="crosshair" />
          {view.pick && <PickMarker element={view.pick} camera={camera} />}
          {plan.isPartial && (
            <p class="hint">Too much shows to load it all. Zoom in, or pan to load other parts.</p>
          )}
        </div>
        <Ticks axis={axes[X]} camera={camera} direction={X} />
        <span class="title across">{axisTitle(axes[X])}</span>
      </div>
      <div class="legend">
        <Readout axes={axes} levelIndex={drawnLevelIndex(plane, plan)} sample={sample} />
        <ZoomButtons camera={camera} updateView={updateView} />
        <ColourBar
          colourScale={colourScale}
          unit={valueUnit(plane.viewed)}
          isAutomatic={!view.range}
          updateView={updateView}
        />
      </div>
    </>
  );
}
