// Selecting, transposing, reshaping and joining expressions. Only the new axes are worked out here.
// The core maps the elements when they are read.
import { show, ZarrError } from "../base/errors.js";
import { product, sameItems } from "../base/shape.js";
import { resolveSelection } from "../core/selection-plan.js";
import type { Choice } from "../core/types.js";
import { type Axis, type Expression, namesOf, newAxis, shapeOf } from "./expression.js";
import { refuseSelection, toCoreSelection } from "./selection.js";

/** The axis that a choice leaves of those that it spans. An index leaves none. */
function axisAfter(choice: Choice, spanned: Axis[]): Axis | undefined {
  const [{ chunk, name }] = spanned;
  if (choice.kind === "index") return undefined;
  if (choice.kind === "range") {
    if (choice.step === 1 && choice.count === spanned[0].length) return spanned[0];
    return newAxis(choice.count, chunk / Math.abs(choice.step), name);
  }
  const { rank, coordinates } = choice;
  const chunkElements = product(spanned.map((axis) => axis.chunk));
  return newAxis(coordinates.length / rank, chunkElements, rank === 1 ? name : null);
}

/** A user's selection from an expression, and whether it has only integers. */
export function select(
  of: Expression,
  selection: unknown,
): { expression: Expression; isScalar: boolean } {
  const names = namesOf(of);
  const coreSelection = toCoreSelection(selection, names);
  const { choices, isScalar } = resolveSelection(coreSelection, { shape: shapeOf(of), names });
  const axes: Axis[] = [];
  let firstAxis = 0;
  for (const choice of choices) {
    const rank = choice.kind === "points" ? choice.rank : 1;
    const axis = axisAfter(choice, of.axes.slice(firstAxis, firstAxis + rank));
    if (axis) axes.push(axis);
    firstAxis += rank;
  }
  return { expression: { op: "select", of, choices, axes }, isScalar };
}

export function selected(of: Expression, selection: unknown): Expression {
  return select(of, selection).expression;
}

/** The elements of a one-dimensional expression at these positions, along `axis`. */
export function takenAt(of: Expression, positions: Float64Array, axis: Axis): Expression {
  const choice = { kind: "points", rank: 1, coordinates: positions } as const;
  return { op: "select", of, choices: [choice], axes: [axis] };
}

/** The number of an axis that is given by name or by number, which may count from the end. */
export function findAxis(of: Expression, given: unknown): number {
  const rank = of.axes.length;
  if (typeof given === "string") {
    const axis = namesOf(of).indexOf(given);
    if (axis >= 0) return axis;
  } else if (Number.isInteger(given) && (given as number) >= -rank && (given as number) < rank) {
    return ((given as number) + rank) % rank;
  }
  const names = typeof given === "string" ? `; the dimensions are ${show(namesOf(of))}` : "";
  return refuseSelection(`there is no axis ${show(given)} in shape ${show(shapeOf(of))}${names}`);
}

/** With the axes, by number or name, in this order. Without an order they are reversed. */
export function transposed(of: Expression, given?: readonly unknown[]): Expression {
  const rank = of.axes.length;
  const reversed = [...of.axes.keys()].reverse();
  const order = Array.from(given ?? reversed, (axis) => findAxis(of, axis));
  if (order.length !== rank || new Set(order).size < rank) {
    refuseSelection(`the order ${show(given)} must have each of ${rank} axes once`);
  }
  if (order.every((axis, position) => axis === position)) return of;
  return { op: "transpose", of, order, axes: order.map((axis) => of.axes[axis]) };
}

/** The same elements in C order, on these axes. */
export function onAxes(of: Expression, axes: Axis[]): Expression {
  return { op: "reshape", of, axes };
}

/**
 * The axes of a reshaped expression. From the last on, each takes what it can of the chunks of the
 * old axes that it overlaps. One that is left just as it was keeps its name.
 */
function reshapedAxes(oldAxes: Axis[], shape: number[]): Axis[] {
  const axes: Axis[] = [];
  /** The old axes from this one on have been taken. */
  let takenFrom = oldAxes.length;
  /** The elements that the new axes so far span, and that the taken ones do. */
  let newSpan = 1;
  let oldSpan = 1;
  /** The elements of a chunk that the taken axes have and no new axis has used. */
  let spareChunk = 1;
  for (const length of shape.toReversed()) {
    const takenBefore = takenFrom;
    const startsAligned = newSpan === oldSpan;
    newSpan *= length;
    while (takenFrom > 0) {
      const next = oldAxes[takenFrom - 1];
      const pairsWithOne = length === 1 && next.length === 1 && takenFrom === takenBefore;
      if (oldSpan >= newSpan && !pairsWithOne) break;
      takenFrom--;
      oldSpan *= next.length;
      spareChunk *= next.chunk;
    }
    const endsAligned = newSpan === oldSpan;
    const isUnchanged = startsAligned && endsAligned && takenBefore - takenFrom === 1;
    const axis = newAxis(length, spareChunk, isUnchanged ? oldAxes[takenFrom].name : null);
    spareChunk = endsAligned ? 1 : spareChunk / axis.chunk;
    axes.unshift(axis);
  }
  return axes;
}

/** The same elements in C order, in another shape. One length may be -1. */
export function reshaped(of: Expression, given: readonly number[]): Expression {
  const oldShape = shapeOf(of);
  const shape = Array.from(typeof given === "number" ? [given] : (given ?? []));
  const freeAxis = shape.indexOf(-1);
  if (freeAxis >= 0) shape[freeAxis] = product(oldShape) / product(shape.with(freeAxis, 1));
  const isValid = shape.every((length) => Number.isInteger(length) && length >= 0);
  if (!isValid || product(shape) !== product(oldShape)) {
    throw new ZarrError("INVALID_VALUE", `cannot reshape ${show(oldShape)} to ${show(given)}`);
  }
  return onAxes(of, reshapedAxes(of.axes, shape));
}

/** The parts one after another along an axis, which is given by number or name. */
export function concatenated(parts: Expression[], along: unknown): Expression {
  const [first] = parts;
  const axis = findAxis(first, along);
  const otherLengths = (part: Expression): number[] =>
    shapeOf(part).map((length, index) => (index === axis ? -1 : length));
  const misfit = parts.find((part) => !sameItems(otherLengths(part), otherLengths(first)));
  if (misfit) {
    const shapes = `${show(shapeOf(first))} and ${show(shapeOf(misfit))}`;
    throw new ZarrError(
      "INVALID_VALUE",
      `cannot join shapes ${shapes} along axis ${axis}: the others must match`,
    );
  }
  const axes = first.axes.map(({ length, name }, index) => {
    const joined = parts.map((part) => part.axes[index]);
    const totalLength = joined.reduce((sum, own) => sum + own.length, 0);
    const longestChunk = joined.reduce((most, own) => Math.max(most, own.chunk), 1);
    const namesAgree = joined.every((own) => (own.name ?? name) === name);
    return {
      ...newAxis(index === axis ? totalLength : length, longestChunk, namesAgree ? name : null),
      isWhole: index !== axis && parts.every(({ axes }) => axes[index].isWhole),
    };
  });
  // Joining one part at a time must not make the expression deeper each time.
  const flatParts = parts.flatMap((part) =>
    part.op === "concat" && part.axis === axis ? part.parts : part,
  );
  return { op: "concat", parts: flatParts, axis, axes };
}
