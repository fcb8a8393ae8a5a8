// Keeps what has been worked out from stored values, for as long as those are unchanged.
import { compile } from "../model/compile.js";
import type { Axis, Expression } from "../model/expression.js";
import { isTouchedSince } from "../storage/freshness.js";
import type { StoredNode } from "../storage/node.js";
import { now } from "../storage/writes-log.js";
import { storedArraysOf } from "./computation.js";

/** Calls `make` at first, and again whenever this program has changed an array beneath `from`. */
export function remembered<T>(
  from: Expression,
  make: (signal?: AbortSignal) => Promise<T>,
): (signal?: AbortSignal) => Promise<T> {
  let known: { value: T; arrays: StoredNode[]; madeAt: number } | undefined;
  return async (signal) => {
    const last = known;
    if (last && !last.arrays.some((array) => isTouchedSince(array, last.madeAt))) return last.value;
    const arrays = storedArraysOf((await compile(from, { signal })).sources);
    const madeAt = now();
    const value = await make(signal);
    known = { value, arrays, madeAt };
    return value;
  };
}

/** A lazy expression that depends on the values of `from`. */
export function derivedExpression(
  axes: Axis[],
  from: Expression,
  make: (from: Expression, signal?: AbortSignal) => Promise<Expression>,
): Expression {
  const load = remembered(from, (signal) => make(from, signal));
  return { op: "lazy", axes, load, derived: { from, make } };
}
