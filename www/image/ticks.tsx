// The labels along the image's edges.
import type { JSX } from "preact";
import { formatTick } from "../../js/format/numbers.js";
import type { Axis } from "../data/viewed-array.js";
import type { Camera } from "./camera.js";
import { type Direction, X } from "./pair.js";

export interface Tick {
  label: string;
  /** From the frame's left or top edge, in pixels. */
  offset: number;
}

/** The room that labels need, in pixels. */
export const LABEL_CHARACTER_WIDTH = 7;
const LABEL_ROW_HEIGHT = 44;
const LABEL_GAP_WIDTH = 40;
/** A longer label is cut short with an ellipsis. */
const MAX_LABEL_WIDTH = 200;
/** A label may reach this far beyond the right end of the frame, and this far beyond the left. */
const RIGHT_OVERHANG = 10;
const LEFT_OVERHANG = 40;
/** Numbers with longer labels than this are rounded, to as many digits as tell them apart. */
const MAX_EXACT_CHARACTERS = 7;

/** The least of 1, 2, 5, 10, 20 and so on that is `value` or more. */
function ceilToRoundNumber(value: number): number {
  const powerOfTen = 10 ** Math.floor(Math.log10(value));
  const multiple = [1, 2, 5].find((factor) => factor * powerOfTen >= value) ?? 10;
  return multiple * powerOfTen;
}

/** A position's label, with enough digits to differ from its neighbours'. */
function tickLabel({ labelAt, labelKind, valueAt, length }: Axis, index: number): string {
  const exact = labelAt(index);
  const isFraction = labelKind === "number" && exact.includes(".");
  if (!valueAt || !isFraction || exact.length <= MAX_EXACT_CHARACTERS || length < 2) return exact;
  const gap = valueAt(index) - valueAt(index > 0 ? index - 1 : 1);
  const rounded = formatTick(valueAt(index), 10 * gap);
  return rounded.length < exact.length ? rounded : exact;
}

function widthOf(label: string): number {
  return Math.min(LABEL_CHARACTER_WIDTH * label.length, MAX_LABEL_WIDTH);
}

/** Ticks at round positions, far enough apart for their labels not to touch. */
export function ticksAlong(axis: Axis, camera: Camera, direction: Direction): Tick[] {
  const { start, end } = camera.visible[direction];
  if (start >= end) return [];
  const someLabels = [start, Math.floor((start + end) / 2), end - 1].map((index) =>
    tickLabel(axis, index),
  );
  const pixelsPerLabel =
    direction === X ? Math.max(...someLabels.map(widthOf)) + LABEL_GAP_WIDTH : LABEL_ROW_HEIGHT;
  const elementsPerLabel = pixelsPerLabel * Math.abs(camera.elementsPerPixel[direction]);
  const spacing = ceilToRoundNumber(Math.max(elementsPerLabel, 1));
  const frameLength = camera.viewport.screenSize[direction];

  const ticks: Tick[] = [];
  for (let index = Math.ceil(start / spacing) * spacing; index < end; index += spacing) {
    const elementMiddle = index + 0.5;
    const offset = camera.toScreen([elementMiddle, elementMiddle])[direction];
    const label = tickLabel(axis, index);
    const reach = direction === X ? widthOf(label) / 2 : 0;
    const fits = offset - reach >= -LEFT_OVERHANG && offset + reach <= frameLength + RIGHT_OVERHANG;
    if (fits && offset >= 0 && offset <= frameLength) ticks.push({ label, offset });
  }
  return ticks;
}

export function Ticks({ ticks, direction }: { ticks: Tick[]; direction: Direction }): JSX.Element {
  const offsetProperty = direction === X ? "left" : "top";
  return (
    <div class={direction === X ? "ticks across" : "ticks down"} aria-hidden="true">
      {ticks.map(({ label, offset }, index) => (
        <span key={index} title={label} style={{ [offsetProperty]: `${offset}px` }}>
          {label}
        </span>
      ))}
    </div>
  );
}
