// The parts of an array that the user is offered to save.
import type { Axis } from "../data/viewed-array.js";
import type { Pair } from "../image/pair.js";
import type { Interval } from "../numbers.js";
import type { Presentation } from "./presentation.js";

export interface SaveChoice {
  label: string;
  region: Interval[];
}

/** `visible` are the elements of the image that show, if there is an image. */
export function saveChoices(
  axes: Axis[],
  { kind, imageAxes, position, reductions, sliderAxes, box }: Presentation,
  visible: Pair<Interval> | undefined,
): SaveChoice[] {
  const whole = axes.map(({ length }) => ({ start: 0, end: length }));
  const wholeArray = { label: "The whole array", region: whole };
  if (kind !== "image") return [wholeArray];

  const area = box ?? visible;
  const allFrames = whole.map((interval, axis) => area?.[imageAxes.indexOf(axis)] ?? interval);
  const slicedAxes = sliderAxes.filter((axis) => !reductions[axis]);
  const thisFrame = [...allFrames];
  for (const axis of slicedAxes) {
    thisFrame[axis] = { start: position[axis], end: position[axis] + 1 };
  }
  const subject = box ? "the box" : "what shows now";
  const label = reductions.some(Boolean) ? `The values behind ${subject}` : `Just ${subject}`;
  const choices = [{ label, region: thisFrame }];
  if (slicedAxes.length > 0) {
    const names = slicedAxes.map((axis) => axes[axis].name).join(" and ");
    choices.push({ label: `That region, through all of ${names}`, region: allFrames });
  }
  return [...choices, wholeArray];
}
