// The readout and the buttons below the image.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Axis } from "../data/viewed-array.js";
import { useSize } from "../hooks.js";
import { TextField } from "../panels/text-field.js";
import type { UpdateView } from "../view.js";
import { type Camera, fittingScale } from "./camera.js";
import { type Pair, X, Y } from "./pair.js";
import { positionOf } from "./typed-place.js";

/** One value under the pointer. It has a name where there are several. */
export interface Reading {
  name?: string;
  text: string;
}

interface ReadoutProps {
  axes: Pair<Axis>;
  /** The level that is drawn, if there are several. */
  levelIndex: number | undefined;
  /** The element under the pointer, if there is one. */
  element: number[] | undefined;
  readings: Reading[];
}

/** "Go to" zooms in at least this far, in elements to a pixel, so that the element can be seen. */
const GO_TO_SCALE = 1 / 2;

function formatElement(axes: Pair<Axis>, element: number[]): string {
  const across = `${axes[X].name} ${axes[X].labelAt(element[X])}`;
  const down = `${axes[Y].name} ${axes[Y].labelAt(element[Y])}`;
  return `${across}, ${down}`;
}

/** The position and the values under the pointer or the crosshair. */
export function Readout({ axes, levelIndex, element, readings }: ReadoutProps): JSX.Element {
  // It never shrinks again, or the image would jump whenever the text takes another line.
  const output = useRef<HTMLOutputElement>(null);
  const { height } = useSize(output);
  const style = { "--greatest-height": `${height}px` };
  return (
    <output class="readout" ref={output} style={style} aria-label="Value under the pointer">
      {levelIndex !== undefined && <span class="where">level {levelIndex} · </span>}
      <span class="where">
        {element ? `${formatElement(axes, element)}: ` : "Click a pixel to plot it"}
      </span>
      {readings.map(({ name, text }, index) => (
        <span key={index}>
          {index > 0 && ", "}
          <span class="reading">
            {name && `${name} `}
            <b>{text}</b>
          </span>
        </span>
      ))}
    </output>
  );
}

interface NavigationProps {
  axes: Pair<Axis>;
  camera: Camera;
  updateView: UpdateView;
}

/** Centres the image on a place that the user types, and picks it. */
export function GoTo({ axes, camera, updateView }: NavigationProps): JSX.Element {
  const names = `${axes[X].name}, ${axes[Y].name}`;
  const goTo = (text: string): string | undefined => {
    if (text.trim() === "") return undefined;
    const typed = text.trim().split(text.includes(",") ? /\s*,\s*/ : /\s+/);
    if (typed.length !== axes.length || typed.includes("")) return `Type a place as: ${names}`;
    const element = axes.map((axis, direction) => positionOf(axis, typed[direction]) ?? Number.NaN);
    const missed = element.findIndex(Number.isNaN);
    if (missed >= 0) return `There is no ${axes[missed].name} ${typed[missed]}.`;
    const middle = element.map((index) => index + 0.5);
    const scale = Math.min(camera.scale, GO_TO_SCALE, fittingScale(camera.viewport));
    updateView({ camera: [...middle, scale], pick: element, box: undefined });
    return undefined;
  };
  return (
    <TextField
      class="go-to"
      label="Go to"
      placeholder={`Go to ${names}`}
      value=""
      onCommit={goTo}
    />
  );
}

/** Buttons that zoom about the middle of the image, turn it over, or show it as it was at first. */
export function CameraButtons({ camera, updateView }: NavigationProps): JSX.Element {
  const zoomBy = (zoom: number): void => updateView({ camera: camera.afterMove({ zoom }) });
  const { isFlipped } = camera.viewport;
  return (
    <>
      <button type="button" aria-label="Zoom in" onClick={() => zoomBy(2)}>
        +
      </button>
      <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.5)}>
        −
      </button>
      <button type="button" onClick={() => updateView({ camera: undefined })}>
        Reset
      </button>
      <button
        type="button"
        title="Turn the image upside down"
        onClick={() => updateView({ flip: isFlipped ? 0 : 1 })}
      >
        Flip
      </button>
    </>
  );
}
