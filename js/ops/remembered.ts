// Keeps what has been worked out from stored values, for as long as those are unchanged.
import { compile } from "../model/compile.js";
import type { Axis, Expression } from "../model/expression.js";
import { isTouchedSince } from "../storage/freshness.js";
import type { StoredNode } from "../storage/node.js";
import { now } from "../storage/writes-log.js";
import { storedArraysOf } from "./computation.js";

/** Calls `make` at first, and again whenever this program has changed an array beneath `from`. */
export function remembered<T>(
  from: Expression[],
  make: (signal?: AbortSignal) => Promise<T>,
): (signal?: AbortSignal) => Promise<T> {
  let known: { value: T; arrays: StoredNode[]; madeAt: number } | undefined;
  return async (signal) => {
    const last = known;
    if (last && !last.arrays.some((array) => isTouchedSince(array, last.madeAt))) return last.value;
    const arrays = new Set<StoredNode>();
    for (const expression of from) {
      const { sources } = await compile(expression, { signal });
      for (const array of storedArraysOf(sources)) arrays.add(array);
    }
    const madeAt = now();
    const value = await make(signal);
    known = { value, arrays: [...arrays], madeAt };
    return value;
  };
}

/** A lazy expression that depends on the values of several others. */
export function derivedFromAll(
  axes: Axis[],
  from: Expression[],
  make: (from: Expression[], signal?: AbortSignal) => Promise<Expression>,
): Expression {
  const load = remembered(from, (signal) => make(from, signal));
  return { op: "lazy", axes, load, derived: { from, make } };
}

/** A lazy expression that depends on the values of one other. */
export function derivedExpression(
  axes: Axis[],
  from: Expression,
  make: (from: Expression, signal?: AbortSignal) => Promise<Expression>,
): Expression {
  return derivedFromAll(axes, [from], ([only], signal) => make(only, signal));
}
