import type { JSX } from "preact";
import type { Axis } from "../data/viewed-array.js";
import type { Camera } from "./camera.js";
import { type Direction, X } from "./pair.js";

/** The room that labels need, in pixels. */
const LABEL_ROW_HEIGHT = 44;
const LABEL_CHARACTER_WIDTH = 7;
const LABEL_GAP_WIDTH = 50;

/** The least of 1, 2, 5, 10, 20 and so on that is `value` or more. */
function ceilToRoundNumber(value: number): number {
  const powerOfTen = 10 ** Math.floor(Math.log10(value));
  const multiple = [1, 2, 5].find((factor) => factor * powerOfTen >= value) ?? 10;
  return multiple * powerOfTen;
}

interface TicksProps {
  axis: Axis;
  camera: Camera;
  direction: Direction;
}

/** How many elements apart the labels are, so that they do not touch. */
function tickSpacing({ axis, camera, direction }: TicksProps): number {
  let pixelsPerLabel = LABEL_ROW_HEIGHT;
  if (direction === X) {
    const firstLabel = axis.labelAt(Math.min(camera.visible[X].start, axis.length - 1));
    pixelsPerLabel = LABEL_CHARACTER_WIDTH * firstLabel.length + LABEL_GAP_WIDTH;
  }
  const elementsPerLabel = pixelsPerLabel * Math.abs(camera.elementsPerPixel[direction]);
  return ceilToRoundNumber(Math.max(elementsPerLabel, 1));
}

/** The labels along one edge of the image, at round positions. */
export function Ticks(props: TicksProps): JSX.Element {
  const { axis, camera, direction } = props;
  const { start, end } = camera.visible[direction];
  const spacing = tickSpacing(props);
  const offsetProperty = direction === X ? "left" : "top";
  const ticks: JSX.Element[] = [];
  for (let index = Math.ceil(start / spacing) * spacing; index < end; index += spacing) {
    const elementMiddle = index + 0.5;
    const offset = camera.toScreen([elementMiddle, elementMiddle])[direction];
    if (offset < 0 || offset > camera.viewport.screenSize[direction]) continue;
    ticks.push(
      <span key={index} style={{ [offsetProperty]: `${offset}px` }}>
        {axis.labelAt(index)}
      </span>,
    );
  }
  return (
    <div class={direction === X ? "ticks across" : "ticks down"} aria-hidden="true">
      {ticks}
    </div>
  );
}
