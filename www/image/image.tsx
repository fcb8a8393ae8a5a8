import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Change, View } from "../address.js";
import type { NumericField } from "../data/fields.js";
import { type Axis, titleOf, unitOf } from "../data/subject.js";
import { clamp, formatNumber } from "../format.js";
import { useChanges, useSize } from "../hooks.js";
import { Problem } from "../panels/problem.js";
import { Camera, type Pair } from "./camera.js";
import { ColourBar } from "./colour-bar.js";
import { COLOUR_MAPS, paletteOf } from "./colours.js";
import { draw } from "./draw.js";
import { useGestures } from "./gestures.js";
import { Ticks } from "./ticks.js";
import { sampleAt, Tiles } from "./tiles.js";
import { type Cut, firstCamera, placesFor } from "./tiling.js";

/** What the rest of the page needs to know of the image. */
export interface Shown {
  visible?: [Pair, Pair];
  isLoading: boolean;
}

interface Props {
  cut: Cut;
  field: NumericField;
  view: View;
  change: Change;
  shown: Shown;
  /** Keeps the automatic range from shrinking, so that colours mean the same from frame to frame. */
  isPlaying: boolean;
}

/** North is up. */
const runsUpwards = ({ name, unit, value, length }: Axis): boolean =>
  (/^lat(itude)?$/i.test(name) || /^degrees?_?n/i.test(unit ?? "")) &&
  !!value &&
  value(0) < value(length - 1);

export function Image({ cut, field, view, change, shown, isPlaying }: Props): JSX.Element {
  const [frame, canvas, automatic] = [
    useRef<HTMLDivElement>(null),
    useRef<HTMLCanvasElement>(null),
    useRef<Pair>([0, 1]),
  ];
  const [pointer, setPointer] = useState<Pair>();
  const [tiles, size] = [useMemo(() => new Tiles(field), [field]), useSize(frame)];
  useChanges(tiles);
  useEffect(() => () => tiles.stop(), [tiles]);

  const [across, down] = cut.axes.map((axis) => cut.subject.axes[axis]);
  const [plane, room] = [
    [across.length, down.length] as Pair,
    size.map((length) => length || 1) as Pair,
  ];
  const camera = useMemo(() => {
    const [x, y, scale = 0] = view.camera ?? [];
    if (!(scale > 0)) return firstCamera(cut, room, plane, runsUpwards(down));
    return new Camera(
      [clamp(x, 0, plane[0]), clamp(y, 0, plane[1])],
      scale,
      room,
      plane,
      runsUpwards(down),
    );
  }, [`${view.camera} ${size}`]);
  const { isPartial, places } = useMemo(() => {
    const needed = placesFor(cut, camera);
    if (size[0] > 0) tiles.want(cut, needed.places);
    return needed;
  }, [tiles, camera, `${cut.at}`]);
  Object.assign(shown, { visible: camera.visible, isLoading: tiles.isLoading });

  const ranges = [
    ...tiles.drawn.map(({ range }) => range),
    ...(isPlaying ? [automatic.current] : []),
  ];
  const [low, high] = [
    Math.min(...ranges.map((range) => range[0])),
    Math.max(...ranges.map((range) => range[1])),
  ];
  if (low <= high) automatic.current = [low, high];
  const colours = COLOUR_MAPS.has(view.colours ?? "") ? (view.colours as string) : "viridis";
  const look = {
    colours,
    palette: useMemo(() => paletteOf(colours), [colours]),
    range: (view.range as Pair) ?? automatic.current,
  };
  const { drawn } = tiles;
  useLayoutEffect(() => {
    if (canvas.current) draw(canvas.current, camera, cut.axes, drawn, look);
  }, [
    camera,
    `${colours} ${look.range} ${drawn.length} ${tiles.isLoading}`,
    drawn.at(-1),
    drawn[0],
  ]);

  const gestures = useGestures(camera, {
    onMove: (moved) => change({ camera: moved }),
    onPoint: setPointer,
    onPick(pixel) {
      const point = camera.toPlane(pixel);
      const pick = sampleAt(tiles.current, cut.axes, point)?.element ?? point.map(Math.floor);
      if (pick.every((at, side) => at >= 0 && at < plane[side])) change({ pick });
    },
  });
  const sample = pointer && sampleAt(tiles.current, cut.axes, camera.toPlane(pointer));
  const at = (pixel: Pair): Record<string, string> => ({
    left: `${pixel[0]}px`,
    top: `${pixel[1]}px`,
  });
  const [corner, opposite] = [camera.toScreen([0, 0]), camera.toScreen(plane)].map((pixel) =>
    pixel.map((offset, side) => clamp(offset, 0, room[side])),
  );
  const inset = [
    Math.min(corner[1], opposite[1]),
    room[0] - opposite[0],
    room[1] - Math.max(corner[1], opposite[1]),
    corner[0],
  ].map((gap) => `${gap}px`);
  const level = cut.subject.levels.indexOf(places[0]?.level);
  const zoom = (factor: number): void =>
    change({ camera: camera.moved(factor, [room[0] / 2, room[1] / 2]) });

  return (
    <>
      {tiles.error !== undefined && <Problem error={tiles.error} />}
      <div class="image" style={{ "--gap-left": inset[3], "--gap-bottom": inset[2] }}>
        <span class="title down">{titleOf(down)}</span>
        <Ticks axis={down} camera={camera} side={1} />
        <div class="frame" ref={frame} aria-busy={tiles.isLoading || size[0] === 0}>
          <div class="plane" style={{ inset: inset.join(" ") }} />
          <canvas
            ref={canvas}
            tabIndex={0}
            aria-label="Image. Arrow keys pan, plus and minus zoom, 0 resets, and Enter plots the centre."
            {...gestures}
          />
          <i class="crosshair" />
          {view.pick && (
            <i
              class="picked"
              style={at(camera.toScreen([view.pick[0] + 0.5, view.pick[1] + 0.5]))}
            />
          )}
          {isPartial && (
            <p class="hint">Too much shows to load it all. Zoom in, or pan to load other parts.</p>
          )}
        </div>
        <Ticks axis={across} camera={camera} side={0} />
        <span class="title across">{titleOf(across)}</span>
      </div>
      <div class="legend">
        <output class="readout" aria-label="Value under the pointer">
          {cut.subject.levels.length > 1 && level >= 0 && (
            <span class="where">level {level} · </span>
          )}
          {sample ? (
            <>
              <span class="where">
                {across.name} {across.text(sample.element[0])}, {down.name}{" "}
                {down.text(sample.element[1])}:
              </span>{" "}
              <b>{formatNumber(sample.value, 7)}</b>
            </>
          ) : (
            <span class="where">Click a pixel to plot it</span>
          )}
        </output>
        <div class="zoom">
          <button type="button" aria-label="Zoom in" onClick={() => zoom(2)}>
            +
          </button>
          <button type="button" aria-label="Zoom out" onClick={() => zoom(0.5)}>
            −
          </button>
          <button type="button" onClick={() => change({ camera: undefined })}>
            Reset
          </button>
        </div>
        <ColourBar
          look={look}
          unit={unitOf(cut.subject)}
          isAutomatic={!view.range}
          change={change}
        />
      </div>
    </>
  );
}
