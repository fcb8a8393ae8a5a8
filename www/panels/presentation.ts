// Decides how an array is shown. A view may come from any link, so whatever it says is checked
// against the array here, and whatever it leaves out gets a default.
import type { Channel } from "../data/channels.js";
import type { NumericField } from "../data/fields.js";
import { REDUCTIONS, type Reduction } from "../data/values.js";
import type { Axis, ViewedArray } from "../data/viewed-array.js";
import { makePair, type Pair, X, Y } from "../image/pair.js";
import { clamp, type Interval, product } from "../numbers.js";
import { maxSeriesLength } from "../plot/series.js";
import type { View } from "../view.js";

/** A chart is an image or a plot. `single` shows one channel at a time, through a colour map. */
export type Mode = "chart" | "single" | "table";

/** How an array is shown. Axes are given by their indices. */
export interface Presentation {
  kind: "empty" | "table" | "scalar" | "plot" | "image";
  /** The modes that suit the array, of which the first is the default. */
  modes: Mode[];
  mode: Mode;
  /** The number that is drawn. It is undefined if the elements hold none. */
  field: NumericField | undefined;
  /** The axes that run across and down an image. */
  imageAxes: Pair;
  /** A position on every axis. */
  position: number[];
  reductions: (Reduction | undefined)[];
  /** The axes that get a slider, since they do not show whole. */
  sliderAxes: number[];
  /** Set if channels are laid over each other: all of them, their axis, and those that show. */
  composite?: { channels: Channel[]; axis: number | undefined; shown: number[] };
  /** The position on every axis of the image's picked pixel, if one is picked. */
  pickedPosition?: number[];
  /** The part of the image that is analysed, if there is one. */
  box?: Pair<Interval>;
  /** The axis that a plot runs along: that of the array, of the picked pixel or of the box. */
  plotAxis: number | undefined;
}

/** A shorter axis, such as an image's colours, is not usually a side of the image. */
const MIN_USUAL_SIDE_LENGTH = 5;
const EASTWARD_NAME = /^(x|xc|r?lon(gitude)?|easting|west_east)$/i;

function isAxisOf(axes: Axis[], axis: number | undefined): axis is number {
  return axis !== undefined && axis < axes.length;
}

function clampToAxis(position: number, { length }: Axis): number {
  return clamp(Math.floor(position), 0, length - 1);
}

/** The axes that have more than one position. */
function longAxesOf(axes: Axis[]): number[] {
  return [...axes.keys()].filter((axis) => axes[axis].length > 1);
}

function modesFor(viewed: ViewedArray, fields: NumericField[]): Mode[] {
  const longCount = longAxesOf(viewed.axes).length;
  if (fields.length === 0 || longCount === 0) return ["table"];
  if (viewed.levels[0].values.dtype.fields) return ["table", "chart"];
  const hasOwnColours = longCount > 1 && (viewed.channelSet ?? viewed.labelColors) !== undefined;
  return hasOwnColours ? ["chart", "single", "table"] : ["chart", "table"];
}

function kindFor({ axes }: ViewedArray, mode: Mode): Presentation["kind"] {
  if (axes.length === 0) return "scalar";
  if (product(axes.map(({ length }) => length)) === 0) return "empty";
  if (mode === "table") return "table";
  return longAxesOf(axes).length > 1 ? "image" : "plot";
}

/** The view's axes, or else the last two that are long enough, with a map's latitude down. */
function chooseImageAxes({ axes, channelSet }: ViewedArray, view: View): Pair {
  if (isAxisOf(axes, view.x) && isAxisOf(axes, view.y) && view.x !== view.y) {
    return [view.x, view.y];
  }
  const longAxes = longAxesOf(axes);
  const spatial = longAxes.filter((axis) => axis !== channelSet?.axis);
  const usual = spatial.filter((axis) => axes[axis].length >= MIN_USUAL_SIDE_LENGTH);
  const named = spatial.filter((axis) =>
    /^(x|y|lat|lon|latitude|longitude)$/i.test(axes[axis].name),
  );
  const [y, x] = ([named, usual, spatial].find(({ length }) => length >= 2) ?? longAxes).slice(-2);
  const pointsNorth = (axis: number): boolean => axes[axis]?.risesNorthward !== undefined;
  const isMapOnItsSide = pointsNorth(x) && !pointsNorth(y) && EASTWARD_NAME.test(axes[y]?.name);
  return isMapOnItsSide ? [y, x] : [x, y];
}

/** A volume starts at its middle, where there is usually most to see. */
function choosePosition(axes: Axis[], view: View): number[] {
  return axes.map((axis, index) => {
    const usualPosition = axis.name === "z" ? axis.length / 2 : 0;
    return clampToAxis(view.at?.[index] ?? usualPosition, axis);
  });
}

function chooseComposite({ channelSet }: ViewedArray, imageAxes: Pair, view: View) {
  if (!channelSet || imageAxes.some((axis) => axis === channelSet.axis)) return undefined;
  const { channels, axis } = channelSet;
  const isShown = (index: number): boolean =>
    view.show?.includes(index) ?? channels[index].isActive;
  return { channels, axis, shown: [...channels.keys()].filter(isShown) };
}

function chooseBox(axes: Axis[], imageAxes: Pair, corners: number[]): Pair<Interval> {
  return makePair((direction) => {
    const axis = axes[imageAxes[direction]];
    const start = clampToAxis(corners[direction], axis);
    return { start, end: clamp(Math.floor(corners[direction + 2]), start + 1, axis.length) };
  });
}

/** A mean of the ids of objects would be the id of none. */
export function isReducible(
  { labelColors }: ViewedArray,
  field: NumericField | undefined,
): boolean {
  return field?.isReducible === true && labelColors === undefined;
}

/** What is picked or boxed in an image, and the axis that its plot runs along. */
function chooseAnalysis(axes: Axis[], base: Presentation, view: View): Partial<Presentation> {
  const { imageAxes, position, sliderAxes } = base;
  const chosenAxis = isAxisOf(axes, view.along) ? view.along : undefined;
  if (view.box) {
    const plotAxis = sliderAxes.find((axis) => axis === chosenAxis) ?? sliderAxes.at(0);
    return { box: chooseBox(axes, imageAxes, view.box), plotAxis };
  }
  if (!view.pick) return {};
  const pickedPosition = position
    .with(imageAxes[X], clampToAxis(view.pick[X], axes[imageAxes[X]]))
    .with(imageAxes[Y], clampToAxis(view.pick[Y], axes[imageAxes[Y]]));
  return { pickedPosition, plotAxis: chosenAxis ?? sliderAxes.at(0) ?? imageAxes[X] };
}

/** How to show an array, whose numeric fields are `fields`, for a view. */
export function choosePresentation(
  viewed: ViewedArray,
  fields: NumericField[],
  view: View,
): Presentation {
  const { axes } = viewed;
  const modes = modesFor(viewed, fields);
  const mode = modes.find((own) => own === view.mode) ?? modes[0];
  const kind = kindFor(viewed, mode);
  const field = fields.find(({ name }) => name === view.field) ?? fields.at(0);
  const imageAxes = chooseImageAxes(viewed, view);
  const composite = mode === "chart" ? chooseComposite(viewed, imageAxes, view) : undefined;
  const otherAxes = longAxesOf(axes).filter(
    (axis) => !imageAxes.includes(axis) && axis !== composite?.axis,
  );
  // A table of plain numbers shows the same reductions as their image does.
  const canReduce = isReducible(viewed, field) && (kind === "image" || field?.name === "");
  const reductions = axes.map((_, axis) => {
    const reduction = REDUCTIONS.find((own) => own === view.reduce?.[axis]);
    return canReduce && otherAxes.includes(axis) ? reduction : undefined;
  });
  const position = choosePosition(axes, view);
  const common = { kind, modes, mode, field, imageAxes, position, reductions };

  if (kind === "plot") {
    const [plotAxis] = longAxesOf(axes);
    const isPartial = maxSeriesLength(viewed.levels[0], plotAxis) < axes[plotAxis].length;
    return { ...common, plotAxis, sliderAxes: isPartial ? [plotAxis] : [] };
  }
  if (kind !== "image") return { ...common, plotAxis: undefined, sliderAxes: [] };
  const image = { ...common, composite, plotAxis: undefined, sliderAxes: otherAxes };
  return { ...image, ...chooseAnalysis(axes, image, view) };
}
