// Pointers, the wheel and keys, as moves of the camera.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Camera, Pair } from "./camera.js";

interface Handlers {
  /** Undefined shows the plane as it was at first. */
  onMove(camera: number[] | undefined): void;
  onPoint(pixel: Pair | undefined): void;
  onPick(pixel: Pair): void;
}

const CLICK_PIXELS = 4;
const ARROWS: Record<string, Pair> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const ZOOMS: Record<string, number> = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

export function useGestures(
  camera: Camera,
  { onMove, onPoint, onPick }: Handlers,
): JSX.IntrinsicElements["canvas"] {
  const { current: drag } = useRef({ pointers: new Map<number, Pair>(), travelled: 0 });
  const middle = camera.size.map((length) => length / 2) as Pair;
  const pixelOf = (event: MouseEvent): Pair => [event.offsetX, event.offsetY];
  return {
    onPointerDown(event) {
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.travelled = drag.pointers.size > 0 ? Infinity : 0;
      drag.pointers.set(event.pointerId, pixelOf(event));
    },
    onPointerMove(event) {
      const [now, before] = [pixelOf(event), drag.pointers.get(event.pointerId)];
      onPoint(now);
      if (!before) return;
      drag.pointers.set(event.pointerId, now);
      drag.travelled += Math.hypot(now[0] - before[0], now[1] - before[1]);
      const [, other] = [...drag.pointers].find(([id]) => id !== event.pointerId) ?? [];
      const apart = (pixel: Pair): number =>
        Math.hypot(pixel[0] - (other?.[0] ?? 0), pixel[1] - (other?.[1] ?? 0)) || 1;
      if (other) onMove(camera.moved(apart(now) / apart(before), other));
      else if (drag.travelled > CLICK_PIXELS)
        onMove(camera.moved(1, now, [now[0] - before[0], now[1] - before[1]]));
    },
    onPointerUp(event) {
      if (drag.pointers.delete(event.pointerId) && drag.travelled <= CLICK_PIXELS)
        onPick(pixelOf(event));
    },
    onPointerCancel: (event) => drag.pointers.delete(event.pointerId),
    onPointerLeave: () => onPoint(undefined),
    onBlur: () => onPoint(undefined),
    onWheel(event) {
      event.preventDefault();
      onMove(
        camera.moved(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pixelOf(event)),
      );
    },
    onKeyDown(event) {
      const { key, shiftKey } = event;
      const stride = (side: number): number => (shiftKey ? 1 / Math.abs(camera.steps[side]) : 60);
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (key in ARROWS)
        onMove(
          camera.moved(1, middle, ARROWS[key].map((sign, side) => sign * stride(side)) as Pair),
        );
      else if (key in ZOOMS) onMove(camera.moved(ZOOMS[key], middle));
      else if (key === "0") onMove(undefined);
      else if (key === "Enter") onPick(middle);
      else return;
      event.preventDefault();
      onPoint(middle);
    },
  };
}
