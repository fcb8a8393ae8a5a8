// Brings operands to one rank, each with length 1 along the axes that it is repeated along.
import { refuse, show } from "../../base/errors.js";
import { type Axis, namesOf, newAxis, type Operand, shapeOf } from "../../model/expression.js";
import { onAxes, transposed } from "../../model/index-maps.js";

export interface Broadcast {
  /** The axes of the result. */
  axes: Axis[];
  operands: Operand[];
}

/**
 * Gives the operand `rank` axes, by moving its axis `i` to position `places[i]` and filling the
 * other positions with axes of length 1.
 */
export function placedAt(operand: Operand, places: number[], rank: number): Operand {
  if (places.length === rank && places.every((place, axis) => place === axis)) return operand;
  const order = [...places.keys()].sort((a, b) => places[a] - places[b]);
  const axes = Array.from(
    { length: rank },
    (_, place) => operand.expression.axes[places.indexOf(place)] ?? newAxis(1, 1),
  );
  return { ...operand, expression: onAxes(transposed(operand.expression, order), axes) };
}

/** As NumPy does: the last axes go together, and one of length 1 is repeated. */
export function broadcastByPosition(given: Operand[]): Broadcast {
  const rank = Math.max(...given.map(({ expression }) => expression.axes.length));
  const operands = given.map((operand) => {
    const { axes } = operand.expression;
    return placedAt(
      operand,
      axes.map((_, axis) => rank - axes.length + axis),
      rank,
    );
  });
  const axes = Array.from({ length: rank }, (_, axis) => {
    const candidates = operands.map(({ expression }) => expression.axes[axis]);
    const long = candidates.filter(({ length }) => length !== 1);
    if (long.some(({ length }) => length !== long[0].length)) {
      const shapes = given.map(({ expression }) => show(shapeOf(expression)));
      refuse(`the shapes ${shapes.join(" and ")} cannot be broadcast together`);
    }
    const fitting = long.length > 0 ? long : candidates;
    return { ...fitting[0], name: fitting.find(({ name }) => name !== null)?.name ?? null };
  });
  return { axes, operands };
}

/** As xarray does: axes of one name go together, in the order in which the names first come. */
export function broadcastByName(given: Operand[]): Broadcast {
  const axesByName = new Map<string | null, Axis>();
  for (const { expression } of given) {
    const names = namesOf(expression);
    if (names.includes(null) || new Set(names).size < names.length) {
      refuse(`to go with a variable, each axis needs a name of its own, unlike in ${show(names)}`);
    }
    for (const axis of expression.axes) {
      const known = axesByName.get(axis.name) ?? axis;
      if (known.length !== axis.length) {
        refuse(`${show(axis.name)} has length ${known.length} in one operand, not ${axis.length}`);
      }
      axesByName.set(axis.name, known);
    }
  }
  const names = [...axesByName.keys()];
  const placed = (operand: Operand): Operand =>
    placedAt(
      operand,
      namesOf(operand.expression).map((name) => names.indexOf(name)),
      names.length,
    );
  return { axes: [...axesByName.values()], operands: given.map(placed) };
}
