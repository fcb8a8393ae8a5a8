// The coordinates of a result that is computed from the variables of several datasets.
import type { Check, Expression } from "../model/expression.js";
import { agreementCheck, allChecks, type Comparison } from "./alignment.js";
import { type DatasetData, dimsOf, liesAlong, type Variables } from "./dataset-data.js";

/** Whether both are the same selection of the same values, although each was made by itself. */
function isSameSelection(a: Expression, b: Expression): boolean {
  if (a === b) return true;
  if (a.op !== "select" || b.op !== "select") return false;
  return JSON.stringify(a.choices) === JSON.stringify(b.choices) && isSameSelection(a.of, b.of);
}

/**
 * The labels of a dimension must agree, which `check` finds out. As in xarray, a scalar coordinate
 * that may differ is left out, as the times are in the difference of two days.
 */
export function mergeCoordinates(
  datasets: DatasetData[],
  comparison: Omit<Comparison, "name">,
): { data: DatasetData; check: Check | undefined } {
  const variables: Variables = new Map();
  const checks: Check[] = [];
  const doubtful = new Set<string>();
  const stacks = new Map(datasets.flatMap((data) => [...data.stacks]));
  const levelNames = [...stacks.values()].flatMap(({ levels }) => [...levels.keys()]);
  for (const [name, coordinate] of datasets.flatMap((data) => [...data.variables])) {
    if (!coordinate.isCoord) continue;
    const known = variables.get(name);
    const isScalar = dimsOf(coordinate).length === 0;
    if (!known || (dimsOf(known).length === 0 && !isScalar)) {
      variables.set(name, coordinate);
      doubtful.delete(name);
    } else if (isScalar) {
      const mayDiffer = !isSameSelection(known.expression, coordinate.expression);
      if (mayDiffer && dimsOf(known).length === 0) doubtful.add(name);
    } else if (liesAlong(coordinate, name) || levelNames.includes(name)) {
      const check = agreementCheck(known, coordinate, { ...comparison, name });
      if (check) checks.push(check);
    }
  }
  for (const name of doubtful) variables.delete(name);
  const omitted = new Map(datasets.flatMap((data) => [...(data.omitted ?? [])]));
  return { data: { variables, stacks, omitted, attrs: {} }, check: allChecks(checks) };
}
