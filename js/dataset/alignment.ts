// Values from two datasets may be combined only where their coordinates agree. Finding that out
// takes a read, so it is put off until the values themselves are read.
import { show, ZarrError } from "../base/errors.js";
import { sameItems } from "../base/shape.js";
import { type Check, checked, shapeOf } from "../model/expression.js";
import { transposed } from "../model/index-maps.js";
import { dimsOf, type VariableData } from "./dataset-data.js";
import type { LazySteps } from "./lazy-steps.js";

/** The variable with its dimensions in this order, or undefined if it has others. */
export function inOrder(variable: VariableData, dims: string[]): VariableData | undefined {
  const own = dimsOf(variable);
  if (sameItems(own, dims)) return variable;
  if (!sameItems(own.toSorted(), dims.toSorted())) return undefined;
  return { ...variable, expression: transposed(variable.expression, dims) };
}

export interface Comparison {
  name: string;
  /** Where the two come from, as in "the coordinate differs between ...". */
  between: string;
  steps: LazySteps;
}

/** A check that two coordinates are equal. Undefined if they are plainly the same one. */
export function agreementCheck(
  expected: VariableData,
  given: VariableData,
  { name, between, steps }: Comparison,
): Check | undefined {
  if (expected.expression === given.expression) return undefined;
  const refuse = (how: string): never => {
    const message = `the coordinate ${show(name)} differs between ${between}: ${how}`;
    throw new ZarrError("INVALID_VALUE", message);
  };
  const ordered = inOrder(given, dimsOf(expected));
  if (!ordered)
    refuse(`it has the dimensions ${show(dimsOf(expected))} and ${show(dimsOf(given))}`);
  const shapes = [expected, ordered as VariableData].map(({ expression }) => shapeOf(expression));
  if (!sameItems(shapes[0], shapes[1])) {
    refuse(`it has the shapes ${show(shapes[0])} and ${show(shapes[1])}`);
  }
  let hasPassed = false;
  return async (signal) => {
    if (hasPassed) return;
    const difference = await steps.describeDifference(expected, ordered as VariableData, signal);
    if (difference !== undefined) refuse(`${difference}; select or sort them alike first`);
    hasPassed = true;
  };
}

/** One check that runs them in turn, or undefined if there are none. */
export function allChecks(checks: Check[]): Check | undefined {
  if (checks.length === 0) return undefined;
  return async (signal) => {
    for (const check of checks) await check(signal);
  };
}

/** The variable, which can be read only once all the checks have passed. */
export function withChecks(variable: VariableData, checks: Check[]): VariableData {
  const check = allChecks(checks);
  return check ? { ...variable, expression: checked(variable.expression, check) } : variable;
}
