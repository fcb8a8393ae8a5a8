// Finds the position on an axis that the user has typed.
import type { Axis } from "../data/viewed-array.js";

const FULL_TURN = 360;
const LONGITUDE_NAME = /^r?lon(gitude)?$/i;
const LONGITUDE_UNIT = /^degrees?_?e/i;

/** Longitudes go round, so -30 is at 330. */
function distanceAlong({ name, unit = "" }: Axis): (a: number, b: number) => number {
  const isLongitude = LONGITUDE_NAME.test(name) || LONGITUDE_UNIT.test(unit);
  return (a, b) => {
    const distance = Math.abs(a - b);
    if (!isLongitude) return distance;
    return Math.min(distance % FULL_TURN, FULL_TURN - (distance % FULL_TURN));
  };
}

/** Undefined if the number is further from every label than any label is from the next. */
function nearestPosition(axis: Axis, number: number): number | undefined {
  const { length, valueAt = Number } = axis;
  const distanceBetween = distanceAlong(axis);
  let nearest: number | undefined;
  let leastDistance = Infinity;
  let longestStep = 0;
  for (let index = 0; index < length; index++) {
    const step = index > 0 ? distanceBetween(valueAt(index), valueAt(index - 1)) : 0;
    if (step > longestStep) longestStep = step;
    const distance = distanceBetween(valueAt(index), number);
    if (distance < leastDistance) {
      nearest = index;
      leastDistance = distance;
    }
  }
  return leastDistance <= longestStep ? nearest : undefined;
}

/** The position of the label that was typed, or else of the first that starts with it. */
function labelledPosition({ length, labelAt }: Axis, typed: string): number | undefined {
  let firstStarting: number | undefined;
  for (let index = 0; index < length; index++) {
    const label = labelAt(index);
    if (label === typed) return index;
    if (label.startsWith(typed)) firstStarting ??= index;
  }
  return firstStarting;
}

/** The position that a typed label, number or `#12` stands for. */
export function positionOf(axis: Axis, typed: string): number | undefined {
  const { length, labelKind, valueAt } = axis;
  const number = Number(typed.replace(/^#/, ""));
  if (typed.startsWith("#") || (!valueAt && labelKind === "number")) {
    return Number.isInteger(number) && number >= 0 && number < length ? number : undefined;
  }
  const isNumeric = labelKind === "number" && Number.isFinite(number);
  return isNumeric ? nearestPosition(axis, number) : labelledPosition(axis, typed);
}
