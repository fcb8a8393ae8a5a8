import { refuse, show } from "../../base/errors.js";
import { type Expression, namesOf, shapeOf } from "../../model/expression.js";
import { USUAL_AXIS_NAMES } from "../../model/ome/image.js";
import type { PyramidOptions } from "./options.js";

/** A last axis that is no longer than this is more likely to hold colours than columns. */
const MOST_COLOURS = 4;

function usualNames(shape: number[], { channels }: PyramidOptions): string[] {
  const rank = shape.length;
  const endsInColours = rank > 2 && shape[rank - 1] <= MOST_COLOURS;
  if (rank > USUAL_AXIS_NAMES.length || endsInColours) {
    refuse(`the axes of shape ${show(shape)} have no names; give axes, such as ["y", "x", "c"]`);
  }
  return rank === 3 && channels ? ["c", "y", "x"] : USUAL_AXIS_NAMES.slice(-rank);
}

/** The names of a source's axes: those in `axes`, or its own, or else the last of t, c, z, y, x. */
export function axisNamesFor(source: Expression, options: PyramidOptions): string[] {
  const shape = shapeOf(source);
  if (shape.length < 2) refuse(`a pyramid needs at least two axes, not the shape ${show(shape)}`);
  const { axes } = options;
  const own = namesOf(source);
  let names: unknown[];
  if (axes !== undefined) {
    names = Array.from(axes ?? [], (axis) => (typeof axis === "string" ? axis : axis?.name));
  } else if (own.includes(null)) {
    names = usualNames(shape, options).map((usual, axis) => own[axis] ?? usual);
  } else {
    names = own;
  }
  const areNames = names.every((name) => typeof name === "string" && name !== "");
  if (!areNames || names.length !== shape.length || new Set(names).size < names.length) {
    refuse(`axes must give each of ${shape.length} axes a name of its own, not ${show(names)}`);
  }
  return names as string[];
}
