// A formula of arrays, views, variables and numbers.
import { refuse, show } from "../../base/errors.js";
import { describeFormula, type FormulaNode } from "../../core/formulas.js";
import { type DatasetData, plainVariable, type Variables } from "../../dataset/dataset-data.js";
import { mergeCoordinates } from "../../dataset/merge.js";
import { checked, type Operand, type Term } from "../../model/expression.js";
import { formula } from "../../model/terms.js";
import { LAZY_STEPS } from "../lazy-steps.js";
import { type Broadcast, broadcastByName } from "./broadcast.js";
import { computed } from "./operands.js";

/**
 * A plain value in a formula. As in NumPy, it takes the type of the array that it is combined with.
 */
export type Constant = number | bigint | boolean;

function isOperand(value: Operand | Constant): value is Operand {
  return typeof value === "object";
}

function textOf(constant: Constant): string {
  if (Object.is(constant, -0)) return "-0.0";
  // Written in full, a large float would be taken for an integer.
  const isLargeFloat = typeof constant === "number" && Math.abs(constant) > Number.MAX_SAFE_INTEGER;
  return isLargeFloat ? constant.toExponential() : String(constant);
}

/** The names of the operands that the text uses, in order. It throws if the text is no formula. */
export function namesUsed(text: unknown, given: Map<string, Operand | Constant>): string[] {
  if (typeof text !== "string") refuse(`a formula must be text, not ${show(text)}`);
  const nodes = Array.from(
    given.values(),
    (value): FormulaNode =>
      isOperand(value) ? { input: 0, dtype: value.dtype } : { text: textOf(value), operands: {} },
  );
  const operands = Object.fromEntries(Array.from(given.keys(), (name, index) => [name, index]));
  return [...new Set(describeFormula([...nodes, { text, operands }]).names)];
}

/** `used` has only the operands that the text uses. `broadcast` brings them to one shape. */
export function computeFormula(
  text: string,
  used: Map<string, Operand | Constant>,
  broadcast: (operands: Operand[]) => Broadcast,
): Operand {
  const arrays = [...used.values()].filter(isOperand);
  if (arrays.length === 0) refuse(`the formula ${show(text)} uses no array, view or variable`);
  const { axes, operands } = broadcast(arrays);
  const termOf = (value: Operand | Constant): Term =>
    isOperand(value) ? operands[arrays.indexOf(value)] : formula(textOf(value));
  const terms = Array.from(used, ([name, value]) => [name, termOf(value)] as const);
  return computed({ text, operands: new Map(terms) }, axes);
}

/**
 * The result, and its name, with the coordinates of all the `datasets` that the operands
 * are from. Their labels are compared when it is first read.
 */
export function computeFormulaOfVariables(
  text: string,
  used: Map<string, Operand | Constant>,
  datasets: DatasetData[],
): { name: string; data: DatasetData } {
  const result = computeFormula(text, used, broadcastByName);
  const { data, check } = mergeCoordinates(datasets, {
    between: "the operands",
    steps: LAZY_STEPS,
  });
  const expression = check ? checked(result.expression, check) : result.expression;
  const variables: Variables = new Map(data.variables);
  // A formula that is only a name must not take the place of a coordinate of that name.
  const name = variables.has(text) ? `(${text})` : text;
  variables.set(name, plainVariable({ ...result, expression }));
  return { name, data: { ...data, variables } };
}
