// What a view is made of. Only shapes are worked out here, at once and without the core, which a dataset
// that is built in memory has not loaded yet. src/view maps the elements.
import { product } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import type { Handle } from "../hierarchy/node.js";

export interface Axis {
  length: number;
  /** The length of the chunks beneath, as seen along this axis. */
  chunk: number;
  name: string | null;
}

/** See `Choice` in src/view/mod.rs. */
export type Choice =
  { index: number } | { start: number; step: number } | { rank: number; points: Float64Array };

/** See `Op` in src/view/mod.rs. A `later` one stands for what `load` gives. */
export type Expression = { axes: Axis[] } & (
  | { op: "array"; handle: Handle }
  | { op: "select"; of: Expression; choices: Choice[] }
  | { op: "transpose"; of: Expression; order: number[] }
  | { op: "reshape"; of: Expression }
  | { op: "concat"; parts: Expression[]; axis: number }
  | { op: "tiled"; of: Expression; axis: number; tile: number[]; phase: number[] }
  | { op: "spread"; of: Expression; axis: number; places: Float64Array; hole?: Uint8Array }
  | { op: "later"; load(signal?: AbortSignal): Promise<Expression> }
);

export const shapeOf = ({ axes }: Expression): number[] => axes.map((axis) => axis.length);
export const chunksOf = ({ axes }: Expression): number[] => axes.map((axis) => axis.chunk);
export const namesOf = ({ axes }: Expression): (string | null)[] => axes.map((axis) => axis.name);

export function newAxis(length: number, chunk: number, name: string | null = null): Axis {
  if (length > Number.MAX_SAFE_INTEGER)
    throw new ZarrError("LIMIT_EXCEEDED", `an axis of ${length} is above 2^53 - 1`);
  return { length, chunk: Math.max(Math.min(Math.ceil(chunk), length), 1), name };
}

/** An axis by its number, which may be negative, or its name. */
function findAxis(of: Expression, given: unknown): number {
  const names = namesOf(of);
  const axis = typeof given === "string" ? names.indexOf(given) : (given as number);
  if (
    Number.isInteger(axis) &&
    axis < names.length &&
    axis >= (typeof given === "string" ? 0 : -names.length)
  )
    return (axis + names.length) % names.length;
  throw new ZarrError(
    "INVALID_SELECTION",
    `there is no axis ${show(given)} in shape ${show(shapeOf(of))}`,
  );
}

export function transposed(
  of: Expression,
  given: readonly unknown[] = [...of.axes.keys()].reverse(),
): Expression {
  const order = Array.from(given ?? [], (axis) => findAxis(of, axis));
  if (order.length !== of.axes.length || new Set(order).size < order.length)
    throw new ZarrError(
      "INVALID_SELECTION",
      `the order ${show(given)} must have each of ${of.axes.length} axes once`,
    );
  if (order.every((axis, at) => axis === at)) return of;
  return { op: "transpose", of, order, axes: order.map((axis) => of.axes[axis]) };
}

/** One length may be -1. An axis that is left as it was keeps its name. */
export function reshaped(of: Expression, given: readonly number[]): Expression {
  const [old, wanted] = [
    shapeOf(of),
    Array.from(typeof given === "number" ? [given] : (given ?? [])),
  ];
  const free = wanted.indexOf(-1);
  const shape = free < 0 ? wanted : wanted.with(free, product(old) / product(wanted.with(free, 1)));
  if (
    !shape.every((length) => Number.isInteger(length) && length >= 0) ||
    product(shape) !== product(old)
  )
    throw new ZarrError("INVALID_VALUE", `cannot reshape ${show(old)} to ${show(given)}`);
  // From the last axis on, each takes what it can of the chunks of the old axes that it overlaps.
  let [next, above, beneath, chunk] = [old.length, 1, 1, 1];
  const axes = shape.toReversed().map((length) => {
    const [first, aligned] = [next, above === beneath];
    for (
      above *= length;
      next > 0 && (beneath < above || (old[next - 1] === 1 && length === 1 && next === first));
    ) {
      beneath *= old[--next];
      chunk *= of.axes[next].chunk;
    }
    const axis = newAxis(
      length,
      chunk,
      aligned && first - next === 1 && above === beneath ? of.axes[next].name : null,
    );
    chunk = above === beneath ? 1 : chunk / axis.chunk;
    return axis;
  });
  return { op: "reshape", of, axes: axes.reverse() };
}

export function concatenated(given: Expression[], along: unknown): Expression {
  const [[first], axis] = [given, findAxis(given[0], along)];
  const outline = (part: Expression): string =>
    `${shapeOf(part).map((length, at) => (at === axis ? "*" : length))}`;
  const odd = given.find((part) => outline(part) !== outline(first));
  if (odd) {
    const shapes = `${show(shapeOf(first))} and ${show(shapeOf(odd))}`;
    throw new ZarrError(
      "INVALID_VALUE",
      `cannot join shapes ${shapes} along axis ${axis}: the others must match`,
    );
  }
  const axes = first.axes.map(({ length, name }, at) =>
    newAxis(
      at === axis ? given.reduce((sum, part) => sum + part.axes[at].length, 0) : length,
      given.reduce((most, part) => Math.max(most, part.axes[at].chunk), 1),
      given.every((part) => (part.axes[at].name ?? name) === name) ? name : null,
    ),
  );
  const parts = given.flatMap((part) =>
    part.op === "concat" && part.axis === axis ? part.parts : part,
  );
  return { op: "concat", parts, axis, axes };
}
