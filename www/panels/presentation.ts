// Decides how an array is shown. A view may come from any link, so whatever it says is checked
// against the array here, and whatever it leaves out gets a default.
import type { NumericField } from "../data/fields.js";
import type { Axis, ViewedArray } from "../data/viewed-array.js";
import { type Pair, X } from "../image/pair.js";
import { clamp, product } from "../numbers.js";
import type { View } from "../view.js";
import { maxPlotLength } from "./plot.js";

/** How an array is shown. Axes are given by their indices. */
export interface Presentation {
  kind: "empty" | "table" | "scalar" | "plot" | "image";
  /** Whether the elements would be listed rather than drawn. This is set for an empty array too. */
  isTabular: boolean;
  /** The number that is drawn. It is undefined if the elements hold none, and are in a table. */
  field: NumericField;
  /** The axes that run across and down an image. */
  imageAxes: Pair;
  /** A position on every axis. */
  position: number[];
  /** The axes that get a slider, since they do not show whole. */
  sliderAxes: number[];
  /** The position on every axis of the image's picked pixel, if one is picked. */
  pickedPosition?: number[];
  /** The axis that the plot of the picked pixel runs along. */
  profileAxis: number;
}

/** A shorter axis, such as an image's colours, is not usually a side of the image. */
const MIN_USUAL_SIDE_LENGTH = 5;

/** Whether the elements are records, strings or bytes, which are shown in a table at first. */
export function hasTabularType({ array }: ViewedArray): boolean {
  return ["struct", "string", "bytes"].includes(array.dtype.kind);
}

function isAxisOf(axes: Axis[], axis: number | undefined): axis is number {
  return axis !== undefined && axis < axes.length;
}

function clampToAxis(position: number, { length }: Axis): number {
  return clamp(Math.floor(position), 0, length - 1);
}

/** The kind of chart for an array that is not in a table. */
function chartKind(axes: Axis[]): Presentation["kind"] {
  if (axes.length === 0) return "scalar";
  return axes.length === 1 ? "plot" : "image";
}

/** The view's axes, or else the last two, passing over any that are too short to be a side. */
function chooseImageAxes(axes: Axis[], view: View): Pair {
  if (isAxisOf(axes, view.x) && isAxisOf(axes, view.y) && view.x !== view.y) {
    return [view.x, view.y];
  }
  const allAxes = [...axes.keys()];
  const longAxes = allAxes.filter((axis) => axes[axis].length >= MIN_USUAL_SIDE_LENGTH);
  const [y, x] = (longAxes.length >= 2 ? longAxes : allAxes).slice(-2);
  return [x, y];
}

/** A volume starts at its middle, where there is usually most to see. */
function choosePosition(axes: Axis[], view: View): number[] {
  return axes.map((axis, index) => {
    const usualPosition = axis.name === "z" ? axis.length / 2 : 0;
    return clampToAxis(view.at?.[index] ?? usualPosition, axis);
  });
}

function chooseSliderAxes(
  viewed: ViewedArray,
  kind: Presentation["kind"],
  imageAxes: Pair,
): number[] {
  if (kind === "image") return [...viewed.axes.keys()].filter((axis) => !imageAxes.includes(axis));
  const isPartialPlot = kind === "plot" && maxPlotLength(viewed, 0) < viewed.axes[0].length;
  return isPartialPlot ? [0] : [];
}

function positionOfPick(
  axes: Axis[],
  position: number[],
  imageAxes: Pair,
  pick: number[],
): number[] {
  const picked = [...position];
  for (const [direction, axis] of imageAxes.entries()) {
    picked[axis] = clampToAxis(pick[direction], axes[axis]);
  }
  return picked;
}

/** How to show an array, whose numeric fields are `fields`, for a view. */
export function choosePresentation(
  viewed: ViewedArray,
  fields: NumericField[],
  view: View,
): Presentation {
  const { array, axes } = viewed;
  const wantsChart = fields.length > 0 && view.mode === "chart";
  const isTabular = hasTabularType(viewed) && !wantsChart;
  let kind = isTabular ? "table" : chartKind(axes);
  if (product(array.shape) === 0) kind = "empty";

  const field = fields.find(({ name }) => name === view.field) ?? fields[0];
  const imageAxes = chooseImageAxes(axes, view);
  const position = choosePosition(axes, view);
  const sliderAxes = chooseSliderAxes(viewed, kind, imageAxes);
  const pick = kind === "image" ? view.pick : undefined;
  const pickedPosition = pick && positionOfPick(axes, position, imageAxes, pick);
  const usualProfileAxis = sliderAxes.find((axis) => axes[axis].length > 1) ?? imageAxes[X];
  const profileAxis = isAxisOf(axes, view.along) ? view.along : usualProfileAxis;
  return { kind, isTabular, field, imageAxes, position, sliderAxes, pickedPosition, profileAxis };
}
