// A stacked dimension as its levels again. Its points are read only when a variable is.

import { bytesOf } from "../base/bytes.js";
import { show, ZarrError } from "../base/errors.js";
import { product } from "../base/shape.js";
import { loadFullBuild } from "../core/builds.js";
import { narrowFloats } from "../core/floats.js";
import { modelOf } from "../model/array-model.js";
import { isNumeric } from "../model/cf-attributes.js";
import { cfCodingOf } from "../model/cf-coding.js";
import { compile } from "../model/compile.js";
import { type DataType, isNarrowFloat, NOT_A_TIME, numberSize } from "../model/dtype.js";
import { type Axis, type Expression, newAxis } from "../model/expression.js";
import { reshaped } from "../model/index-maps.js";
import { derivedExpression } from "../ops/remembered.js";
import { conventionsOf } from "./conventions.js";
import {
  type DatasetData,
  dimsOf,
  lookUp,
  mapVariables,
  type VariableData,
} from "./dataset-data.js";
import { broadcastToTrailingAxes } from "./stack.js";
import { levelLengths, placesOf } from "./stack-points.js";

/** NaN as a float or complex type stores it. */
async function storedNaN(dtype: DataType): Promise<Uint8Array> {
  const parts = new Float64Array(dtype.kind === "complex" ? 2 : 1).fill(Number.NaN);
  if (!isNarrowFloat(dtype)) {
    return bytesOf(numberSize(dtype) === 4 ? new Float32Array(parts) : parts);
  }
  await loadFullBuild();
  return narrowFloats(dtype, parts);
}

/** The stored element that reads as missing, or undefined for the array's fill value. */
async function missingElement(variable: VariableData, signal?: AbortSignal) {
  // The holes are read as elements of the first array beneath, whichever others there are.
  const [{ node, conversion }] = (await compile(variable.expression, { signal })).sources;
  const { dtype } = modelOf(node);
  if (dtype.kind === "float" || dtype.kind === "complex") return storedNaN(dtype);
  if (!isNumeric(dtype)) return undefined;
  const ownCoding = variable.isMixed ? conversion?.from : undefined;
  const { missing, size, kind, units } =
    ownCoding ?? cfCodingOf(dtype, conventionsOf(variable, dtype));
  if (missing.length > 0) return Uint8Array.from(missing.slice(0, size));
  const isTime = units !== undefined || String(variable.attrs.dtype).startsWith("timedelta");
  if (isTime && kind === "int" && size === 8) return bytesOf(BigInt64Array.of(NOT_A_TIME));
  if (variable.dtype.kind !== "float") return undefined;
  throw new ZarrError(
    "UNSUPPORTED",
    "a packed variable without a _FillValue cannot mark the points that are missing; " +
      "save it with a fillValue first",
  );
}

/** Each point's place and then its position, in the order of the places. */
function placePairs(places: Float64Array, dim: string): Float64Array {
  const positions = Float64Array.from(places.keys()).sort((a, b) => places[a] - places[b]);
  const pairs = new Float64Array(2 * places.length);
  let previousPlace = -1;
  for (const [index, position] of positions.entries()) {
    const place = places[position];
    if (place === previousPlace) {
      throw new ZarrError(
        "INVALID_VALUE",
        `cannot unstack ${show(dim)}: it has the point ${place} twice`,
      );
    }
    pairs[2 * index] = place;
    pairs[2 * index + 1] = position;
    previousPlace = place;
  }
  return pairs;
}

/** `of`, whose last axis has the points, on `axes`, whose last has all that there could be. */
async function spread(
  of: Expression,
  axes: Axis[],
  options: { variable: VariableData; points: VariableData; signal?: AbortSignal },
): Promise<Expression> {
  const { variable, points, signal } = options;
  const axis = axes.length - 1;
  const { length } = axes[axis];
  const places = await placesOf(points, length, signal);
  if (places.length === length && places.every((place, index) => place === index)) return of;
  const pairs = placePairs(places, dimsOf(points)[0]);
  const hole = places.length < length ? await missingElement(variable, signal) : undefined;
  return { op: "spread", of, axis, places: pairs, hole, axes };
}

export function unstack(data: DatasetData, dim: string): DatasetData {
  const { levels, isComplete } = lookUp(data.stacks, dim, "stacked dimension");
  const points = data.variables.get(dim) as VariableData;
  const lengths = levelLengths(levels);
  const variables = new Map([...data.variables, ...levels]);
  variables.delete(dim);
  const stacks = new Map(data.stacks);
  stacks.delete(dim);

  const unstacked = mapVariables(variables, [dim], (variable) => {
    const of = broadcastToTrailingAxes(variable, points.expression.axes);
    const otherAxes = of.axes.slice(0, -1);
    const axes = [...otherAxes, newAxis(product(lengths), of.axes[otherAxes.length].chunk)];
    const complete = isComplete
      ? of
      : derivedExpression(axes, points.expression, (expression, signal) =>
          spread(of, axes, { variable, points: { ...points, expression }, signal }),
        );
    const split = reshaped(complete, [...otherAxes.map(({ length }) => length), ...lengths]);
    const names = [...otherAxes.map(({ name }) => name), ...levels.keys()];
    return { ...split, axes: split.axes.map((axis, index) => ({ ...axis, name: names[index] })) };
  });
  return { ...data, variables: unstacked, stacks };
}
