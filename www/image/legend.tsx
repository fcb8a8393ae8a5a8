// The controls below the image, besides the colour bar.
import type { JSX } from "preact";
import type { Axis } from "../data/viewed-array.js";
import { formatNumber } from "../format.js";
import type { UpdateView } from "../view.js";
import type { Camera } from "./camera.js";
import { type Pair, X, Y } from "./pair.js";
import type { Sample } from "./tile.js";

interface ReadoutProps {
  axes: Pair<Axis>;
  /** The level that is drawn, if there are several. */
  levelIndex: number | undefined;
  sample: Sample | undefined;
}

function formatElement(axes: Pair<Axis>, element: Pair): string {
  const across = `${axes[X].name} ${axes[X].labelAt(element[X])}`;
  const down = `${axes[Y].name} ${axes[Y].labelAt(element[Y])}`;
  return `${across}, ${down}`;
}

/** The position and value under the pointer. */
export function Readout({ axes, levelIndex, sample }: ReadoutProps): JSX.Element {
  return (
    <output class="readout" aria-label="Value under the pointer">
      {levelIndex !== undefined && <span class="where">level {levelIndex} · </span>}
      {sample ? (
        <>
          <span class="where">{formatElement(axes, sample.element)}:</span>{" "}
          <b>{formatNumber(sample.value, 7)}</b>
        </>
      ) : (
        <span class="where">Click a pixel to plot it</span>
      )}
    </output>
  );
}

interface ZoomButtonsProps {
  camera: Camera;
  updateView: UpdateView;
}

/** Buttons that zoom about the middle of the image, or show it as it was at first. */
export function ZoomButtons({ camera, updateView }: ZoomButtonsProps): JSX.Element {
  const zoomBy = (zoom: number): void => updateView({ camera: camera.afterMove({ zoom }) });
  return (
    <div class="zoom">
      <button type="button" aria-label="Zoom in" onClick={() => zoomBy(2)}>
        +
      </button>
      <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.5)}>
        −
      </button>
      <button type="button" onClick={() => updateView({ camera: undefined })}>
        Reset
      </button>
    </div>
  );
}
