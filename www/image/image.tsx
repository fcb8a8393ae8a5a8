import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Channel } from "../data/channels.js";
import type { LabelOverlay } from "../data/labels.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { download } from "../download.js";
import { useSize } from "../hooks.js";
import type { Interval } from "../numbers.js";
import { Working } from "../panels/working.js";
import { Problem } from "../problems/problem.js";
import { formatCount } from "../text/format.js";
import type { Theme } from "../theme.js";
import type { UpdateView, View } from "../view.js";
import { useBoxDrawing } from "./box-drawing.js";
import { ChannelControls } from "./channel-controls.js";
import { ChunkMap } from "./chunk-map.js";
import { ColourBar } from "./colour-bar.js";
import { Frame } from "./frame.js";
import { type Pointer, useGestures } from "./gestures.js";
import { type Tiles, useCamera, useDrawing, useTiles } from "./image-hooks.js";
import { CameraButtons, GoTo, type Reading, Readout } from "./legend.js";
import { useLook } from "./look.js";
import { BoxMarker, FailureMarker, PickMarker, ScaleBarMarker } from "./markers.js";
import { useOverlay } from "./overlay.js";
import { makePair, type Pair, X, Y } from "./pair.js";
import { imageAsPng } from "./png.js";
import { elementAt, labelReadingsAt, readingsAt } from "./pointing.js";
import { scaleBarFor } from "./scale-bar.js";
import type { Plane } from "./tile.js";
import { isTooLargeToShow } from "./tiling.js";

/** What the rest of the page needs of the image. */
export interface ImageHandle {
  /** The elements that show. */
  visible: Pair<Interval>;
  /** Loads what would show at another position, so that it then appears at once. */
  preload(position: number[], signal: AbortSignal): Promise<void>;
}

const KEYBOARD_HELP =
  "Image. Arrow keys pan, plus and minus zoom, and 0 resets. Enter plots the centre, " +
  "and B puts a corner of a box there.";
/** No more bad chunks than this are marked. The message counts them all. */
const MAX_FAILURE_MARKERS = 200;

/** The index of the level that is drawn, if there are several. */
function drawnLevelIndex({ levels }: Plane, { plan }: Tiles): number | undefined {
  if (levels.length < 2 || plan.regions.length === 0) return undefined;
  return levels.indexOf(plan.regions[0].level);
}

/** Says what went wrong with the first of the chunks that failed, and how many did. */
function Failures({ tiles: { loader } }: { tiles: Tiles }): JSX.Element | null {
  const { failures } = loader;
  if (failures.length === 0) return null;
  const note = failures.length > 1 ? `${formatCount(failures.length, "chunk")} failed.` : undefined;
  return <Problem error={failures[0].error} note={note} onRetry={() => loader.retry()} />;
}

function LoadingKey(): JSX.Element {
  return (
    <p class="hint">
      <i class="swatch unloaded" /> not loaded <i class="swatch missing" /> NaN · Zoom in or pan to
      load more.
    </p>
  );
}

interface ImageProps {
  viewed: ViewedArray;
  plane: Plane;
  /** Set if they are laid over each other. */
  channels: Channel[] | undefined;
  overlay: LabelOverlay | undefined;
  box: Pair<Interval> | undefined;
  view: View;
  updateView: UpdateView;
  theme: Theme;
  /** The image fills this in whenever it renders. */
  handle: { current: ImageHandle | undefined };
  isPlaying: boolean;
}

/** A plane of the array as an image that can be panned and zoomed, with its axes and legend. */
export function Image(props: ImageProps): JSX.Element {
  const { viewed, plane, channels, overlay, view, updateView, theme, handle, isPlaying } = props;
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointer, setPointer] = useState<Pointer>();
  const frameSize = useSize(frame);
  const measuredPlane = frameSize.width > 0 ? plane : undefined;
  const axes = makePair((direction) => viewed.axes[plane.axes[direction]]);

  const camera = useCamera(plane, { axes, view, frameSize });
  const tiles = useTiles(measuredPlane, camera);
  const labels = useOverlay(overlay, measuredPlane, camera);
  const { loader, plan } = tiles;
  const labelColors = view.mode === "single" ? undefined : viewed.labelColors;
  const look = useLook(plane, tiles, { view, channels, labelColors, isPlaying });
  const image = { tiles: [...tiles.standIns, ...tiles.loaded], colouring: look.colouring };
  const scene = { camera, theme, outdated: tiles.outdated, image, overlay: labels.layer };
  useDrawing(canvas, scene, [camera, theme, tiles, labels.tiles, look.colouring.key]);
  handle.current = {
    visible: camera.visible,
    preload: (position, signal) => loader.preload({ ...plane, position }, plan.regions, signal),
  };

  const drawing = useBoxDrawing(camera, ([across, down]) => {
    updateView({ box: [across.start, down.start, across.end, down.end], pick: undefined });
  });
  const gestures = useGestures(camera, {
    onMove: (moved) => updateView({ camera: moved }),
    onPoint: setPointer,
    onPick(pixel) {
      const picked = elementAt(pixel, camera, tiles);
      if (picked) updateView({ pick: picked, box: undefined });
    },
    onBoxCorner: drawing.addCorner,
    onBoxCancel: drawing.cancel,
    drawsBox: drawing.isArmed,
  });

  const pixel = pointer === "crosshair" ? camera.screenMiddle : pointer;
  const element = pixel && elementAt(pixel, camera, tiles);
  const readings: Reading[] = [];
  if (pixel && element) {
    const point = camera.toPlane(pixel);
    const names = plane.channels.map((index) =>
      channels?.[1] ? channels[index].label : undefined,
    );
    readings.push(...readingsAt(point, tiles, names));
    if (overlay) readings.push(...labelReadingsAt(point, labels.tiles, overlay.name));
  }

  const box = drawing.draftTo(pixel) ?? props.box;
  const scaleBar = scaleBarFor(axes[X], camera);
  const isLoading = !measuredPlane || loader.isLoading || labels.tiles.loader.isLoading;
  const isReduced = plane.reductions.some(Boolean);
  const isHuge = useMemo(() => isTooLargeToShow(plane, camera.viewport), [frameSize]);
  const hasChunkMap = measuredPlane && isHuge && !viewed.isExpression;
  const chunkMap = hasChunkMap && (
    <ChunkMap plane={plane} camera={camera} view={view} updateView={updateView} />
  );
  const savePng = async (): Promise<void> => {
    const picture = await imageAsPng(canvas.current as HTMLCanvasElement, camera, scaleBar);
    download(picture, `${viewed.name}.png`);
  };
  const navigation = { axes, camera, updateView };

  return (
    <>
      <Frame axes={axes} camera={camera} frame={frame} isBusy={isLoading} inset={chunkMap}>
        <canvas ref={canvas} tabIndex={0} aria-label={KEYBOARD_HELP} {...gestures} />
        {pointer === "crosshair" && <i class="crosshair" />}
        {view.pick && !props.box && <PickMarker element={view.pick} camera={camera} />}
        {box && <BoxMarker box={box} camera={camera} />}
        {loader.failures.slice(0, MAX_FAILURE_MARKERS).map((failure) => (
          <FailureMarker
            key={`${failure.region.start[X]} ${failure.region.start[Y]}`}
            failure={failure}
            camera={camera}
            onRetry={() => loader.retry()}
          />
        ))}
        {scaleBar && <ScaleBarMarker bar={scaleBar} />}
        {plan.isPartial && <LoadingKey />}
        {loader.isLoading && (isReduced || viewed.isExpression) && (
          <Working
            label="Computing the image"
            progress={loader.progress}
            onCancel={() => updateView(isReduced ? { reduce: undefined } : { expr: undefined })}
          />
        )}
      </Frame>
      <div class="legend">
        <Readout
          axes={axes}
          levelIndex={drawnLevelIndex(plane, tiles)}
          element={element}
          readings={readings}
        />
        <div class="tools">
          <GoTo {...navigation} />
          <CameraButtons {...navigation} />
          <button
            type="button"
            title="Drag a box for its statistics. Dragging with Shift does the same."
            aria-pressed={drawing.isArmed}
            onClick={drawing.toggle}
          >
            Box
          </button>
          <button
            type="button"
            aria-label="Export the image as PNG"
            disabled={isLoading}
            onClick={savePng}
          >
            PNG
          </button>
        </div>
      </div>
      {look.kind === "map" && (
        <ColourBar
          look={look}
          unit={viewed.unit}
          scaleText={plane.levels[0].values.scaleText}
          updateView={updateView}
        />
      )}
      {look.kind === "channels" && (
        <ChannelControls channels={look.channels} view={view} updateView={updateView} />
      )}
      <Failures tiles={tiles} />
      <Failures tiles={labels.tiles} />
    </>
  );
}
