// The points of a stacked dimension: which combinations of its levels it has, and in what order.

import { show, ZarrError } from "../base/errors.js";
import { product } from "../base/shape.js";
import { type Expression, shapeOf, undecoded } from "../model/expression.js";
import { takenAt } from "../model/index-maps.js";
import { readAll } from "../ops/read.js";
import { derivedExpression, remembered } from "../ops/remembered.js";
import { type DatasetData, dimsOf, type VariableData, type Variables } from "./dataset-data.js";

const placeReaders = new WeakMap<Expression, (signal?: AbortSignal) => Promise<Float64Array>>();

export function levelLengths(levels: Variables): number[] {
  return Array.from(levels.values(), ({ expression }) => shapeOf(expression)[0]);
}

async function readPlaces(points: Expression, signal?: AbortSignal): Promise<Float64Array> {
  // In v2 a fill value of 0 would otherwise mask the first point.
  const stored = await readAll(undecoded(points), { signal });
  return Float64Array.from(stored as ArrayLike<number>, Number);
}

/** The place of each point, in C order, among the `count` combinations that there could be. */
export async function placesOf(
  points: VariableData,
  count: number,
  signal?: AbortSignal,
): Promise<Float64Array> {
  const { expression } = points;
  const read =
    placeReaders.get(expression) ?? remembered([expression], (own) => readPlaces(expression, own));
  placeReaders.set(expression, read);
  const places = await read(signal);
  const invalid = places.find((place) => !(Number.isInteger(place) && place >= 0 && place < count));
  if (invalid === undefined) return places;
  throw new ZarrError(
    "INVALID_METADATA",
    `${show(dimsOf(points)[0])} lists the point ${invalid}, but its levels have ${count}`,
  );
}

/** Adds a stack whose points are listed, and its levels' labels at each point. */
export function addStack(
  data: DatasetData,
  dim: string,
  { points, levels }: { points: VariableData; levels: Variables },
): void {
  const lengths = levelLengths(levels);
  const { axes } = points.expression;
  data.stacks.set(dim, { levels });
  data.variables.set(dim, points);
  for (const [index, [name, level]] of [...levels].entries()) {
    const stride = product(lengths.slice(index + 1));
    const expression = derivedExpression(axes, points.expression, async (from, signal) => {
      const places = await placesOf({ ...points, expression: from }, product(lengths), signal);
      const positions = places.map((place) => Math.floor(place / stride) % lengths[index]);
      return takenAt(level.expression, positions, axes[0]);
    });
    data.variables.set(name, { ...level, expression, isCoord: true });
  }
}
