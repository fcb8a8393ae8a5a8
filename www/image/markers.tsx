// What lies over the image: the picked pixel, the box, bad chunks and the scale bar.
import type { JSX } from "preact";
import type { Interval } from "../numbers.js";
import { causeOf } from "../problems/explain.js";
import type { Camera, ScreenBox } from "./camera.js";
import { type Pair, X, Y } from "./pair.js";
import type { ScaleBar } from "./scale-bar.js";
import { cornersOf } from "./tile.js";
import type { TileFailure } from "./tile-loader.js";

/** A marker that is narrower than this has no room for a word. */
const MIN_LABELLED_PIXELS = 44;

/** The style that puts an element on a part of the screen. */
export function placedAt({ start, end }: ScreenBox): Record<string, string> {
  return {
    left: `${start[X]}px`,
    top: `${start[Y]}px`,
    width: `${end[X] - start[X]}px`,
    height: `${end[Y] - start[Y]}px`,
  };
}

export function PickMarker({
  element,
  camera,
}: {
  element: number[];
  camera: Camera;
}): JSX.Element {
  const [left, top] = camera.toScreen([element[X] + 0.5, element[Y] + 0.5]);
  return <i class="picked" style={{ left: `${left}px`, top: `${top}px` }} />;
}

export function BoxMarker({ box, camera }: { box: Pair<Interval>; camera: Camera }): JSX.Element {
  const start: Pair = [box[X].start, box[Y].start];
  const end: Pair = [box[X].end, box[Y].end];
  return <i class="box" style={placedAt(camera.boxOnScreen({ start, end }))} />;
}

interface FailureMarkerProps {
  failure: TileFailure;
  camera: Camera;
  onRetry(): void;
}

/** Marks a chunk that could not be read. The keyboard has the button in the message instead. */
export function FailureMarker({ failure, camera, onRetry }: FailureMarkerProps): JSX.Element {
  const place = camera.boxOnScreen(cornersOf(failure.region));
  const hasRoom = place.end[X] - place.start[X] >= MIN_LABELLED_PIXELS;
  return (
    <div class="bad-chunk" style={placedAt(place)}>
      <button
        type="button"
        tabIndex={-1}
        aria-label="Retry this chunk"
        title={causeOf(failure.error)}
        onClick={onRetry}
      >
        {hasRoom ? "Retry" : "!"}
      </button>
    </div>
  );
}

export function ScaleBarMarker({ bar }: { bar: ScaleBar }): JSX.Element {
  return (
    <div class="scale-bar" style={{ width: `${bar.pixels}px` }}>
      <span>{bar.label}</span>
    </div>
  );
}
