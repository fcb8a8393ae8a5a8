// Turns pointers, the wheel and keys into moves of the camera, picks and boxes.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Camera } from "./camera.js";
import { makePair, type Pair, X, Y } from "./pair.js";

/** A pixel, or the crosshair, which stands in the middle of the screen for the keyboard. */
export type Pointer = Pair | "crosshair";

interface GestureHandlers {
  /** Takes the view's new `camera`. Undefined shows the plane as it was at first. */
  onMove(camera: number[] | undefined): void;
  /** Takes the place whose value is to be shown, or undefined for none. */
  onPoint(pointer: Pointer | undefined): void;
  /** Takes a pixel that was clicked. */
  onPick(pixel: Pair): void;
  /** Takes the pixel at which a box starts, and later the one at which it ends. */
  onBoxCorner(pixel: Pair): void;
  onBoxCancel(): void;
  /** Whether a drag draws a box, as it always does with Shift. */
  drawsBox: boolean;
}

interface Drag {
  /** Where each pointer that is down was last seen. */
  pixelsByPointer: Map<number, Pair>;
  travelledPixels: number;
  isBox: boolean;
}

/** A pointer that travels no further than this has clicked rather than dragged. */
const MAX_CLICK_PIXELS = 4;
const ARROW_KEY_PIXELS = 60;
/** The way in which each arrow key drags the image, which is against the way it looks. */
const DRAG_BY_KEY: Record<string, Pair> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const ZOOM_BY_KEY: Record<string, number> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
/** The natural logarithm of the zoom for each pixel, or each line, that the wheel turns. */
const WHEEL_ZOOM_PER_PIXEL = 0.002;
const WHEEL_ZOOM_PER_LINE = 0.05;

function pixelOf(event: MouseEvent): Pair {
  return [event.offsetX, event.offsetY];
}

function distanceBetween(a: Pair, b: Pair): number {
  return Math.hypot(a[X] - b[X], a[Y] - b[Y]);
}

/** Where another pointer is down, as in a pinch. */
function otherPointerPixel(drag: Drag, pointerId: number): Pair | undefined {
  for (const [otherId, pixel] of drag.pixelsByPointer) {
    if (otherId !== pointerId) return pixel;
  }
  return undefined;
}

/** How far an arrow key drags. With Shift, it is one element. */
function arrowKeyDrag({ key, shiftKey }: KeyboardEvent, camera: Camera): Pair {
  return makePair((direction) => {
    const pixelsPerElement = 1 / Math.abs(camera.elementsPerPixel[direction]);
    return DRAG_BY_KEY[key][direction] * (shiftKey ? pixelsPerElement : ARROW_KEY_PIXELS);
  });
}

/** Acts on a key, and says whether it is one of the image's. */
function handleKey(event: KeyboardEvent, camera: Camera, handlers: GestureHandlers): boolean {
  const { key } = event;
  const { onMove, onPick, onBoxCorner, onBoxCancel } = handlers;
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  if (key in DRAG_BY_KEY) onMove(camera.afterMove({ dragPixels: arrowKeyDrag(event, camera) }));
  else if (key in ZOOM_BY_KEY) onMove(camera.afterMove({ zoom: ZOOM_BY_KEY[key] }));
  else if (key === "0") onMove(undefined);
  else if (key === "Enter") onPick(camera.screenMiddle);
  else if (key.toLowerCase() === "b") onBoxCorner(camera.screenMiddle);
  else if (key === "Escape") onBoxCancel();
  else return false;
  return true;
}

/** The event handlers to put on the image's canvas. */
export function useGestures(
  camera: Camera,
  handlers: GestureHandlers,
): JSX.IntrinsicElements["canvas"] {
  const { onMove, onPoint, onPick, onBoxCorner, onBoxCancel, drawsBox } = handlers;
  const drag = useRef<Drag>({
    pixelsByPointer: new Map(),
    travelledPixels: 0,
    isBox: false,
  }).current;
  return {
    onPointerDown(event) {
      event.currentTarget.setPointerCapture(event.pointerId);
      // A gesture with a second pointer is never a click.
      drag.travelledPixels = drag.pixelsByPointer.size > 0 ? Infinity : 0;
      drag.pixelsByPointer.set(event.pointerId, pixelOf(event));
      drag.isBox = (drawsBox || event.shiftKey) && drag.pixelsByPointer.size === 1;
      onPoint(pixelOf(event));
      onBoxCancel();
      if (drag.isBox) onBoxCorner(pixelOf(event));
    },
    onPointerMove(event) {
      const pixel = pixelOf(event);
      const previous = drag.pixelsByPointer.get(event.pointerId);
      onPoint(pixel);
      if (!previous || drag.isBox) return;
      drag.pixelsByPointer.set(event.pointerId, pixel);
      drag.travelledPixels += distanceBetween(pixel, previous);
      const other = otherPointerPixel(drag, event.pointerId);
      if (other) {
        const gap = distanceBetween(pixel, other) || 1;
        const previousGap = distanceBetween(previous, other) || 1;
        onMove(camera.afterMove({ zoom: gap / previousGap, about: other }));
      } else if (drag.travelledPixels > MAX_CLICK_PIXELS) {
        const dragPixels = makePair((direction) => pixel[direction] - previous[direction]);
        onMove(camera.afterMove({ about: pixel, dragPixels }));
      }
    },
    onPointerUp(event) {
      const wasDown = drag.pixelsByPointer.delete(event.pointerId);
      if (!wasDown) return;
      if (drag.isBox) onBoxCorner(pixelOf(event));
      else if (drag.travelledPixels <= MAX_CLICK_PIXELS) onPick(pixelOf(event));
    },
    onPointerCancel(event) {
      drag.pixelsByPointer.delete(event.pointerId);
      onBoxCancel();
    },
    onPointerLeave(event) {
      // A finger leaves as soon as it is lifted, which is when its value can be read.
      if (event.pointerType !== "touch") onPoint(undefined);
    },
    onFocus(event) {
      if (event.currentTarget.matches(":focus-visible")) onPoint("crosshair");
    },
    onBlur: () => onPoint(undefined),
    onWheel(event) {
      event.preventDefault();
      const isInPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
      const rate = isInPixels ? WHEEL_ZOOM_PER_PIXEL : WHEEL_ZOOM_PER_LINE;
      onMove(camera.afterMove({ zoom: Math.exp(-event.deltaY * rate), about: pixelOf(event) }));
    },
    onKeyDown(event) {
      const wasHandled = handleKey(event, camera, handlers);
      if (!wasHandled) return;
      event.preventDefault();
      onPoint("crosshair");
    },
  };
}
