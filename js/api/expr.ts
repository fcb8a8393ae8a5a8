import { refuse, show } from "../base/errors.js";
import type { Operand } from "../model/expression.js";
import type { ZarrArray } from "./array.js";
import { entriesOf } from "./assign.js";
import { broadcastByPosition } from "./computing/broadcast.js";
import {
  type Constant,
  computeFormula,
  computeFormulaOfVariables,
  namesUsed,
} from "./computing/formulas.js";
import { checkTimeScales } from "./computing/times.js";
import { toOperand } from "./computing/views.js";
import { Variable } from "./variable.js";
import { computedView, type ZarrView } from "./view.js";

function toValue(name: string, given: unknown): Operand | Constant {
  if (["number", "bigint", "boolean"].includes(typeof given)) return given as Constant;
  const kinds = "an array, a view, a variable or a number";
  return (
    toOperand(given) ?? refuse(`the operand ${show(name)} must be ${kinds}, not ${show(given)}`)
  );
}

/**
 * Evaluates a formula element by element, lazily. The text has Python's syntax and NumPy's
 * functions and type rules. `operands` gives the array, view, variable or number for each name in
 * it.
 *
 * If any operand is a variable, dimensions are matched by name as in xarray, and the result is a
 * variable. Otherwise the operands are broadcast as in NumPy, and the result is a view.
 *
 * @example
 * const speed = zarr.expr("hypot(u, v)", { u: ds.variable("u"), v: ds.variable("v") });
 */
export function expr(
  text: string,
  operands: Record<string, ZarrArray | ZarrView | Constant>,
): ZarrView;
export function expr(
  text: string,
  operands: Record<string, Variable | ZarrArray | ZarrView | Constant>,
): Variable;
export function expr(text: string, operands: Record<string, unknown>): Variable | ZarrView {
  const entries = entriesOf(operands, "expr");
  const values = new Map(entries.map(([name, given]) => [name, toValue(name, given)]));
  const names = namesUsed(text, values);
  const used = new Map(names.map((name) => [name, values.get(name) as Operand | Constant]));
  if (!entries.some(([, given]) => given instanceof Variable)) {
    return computedView(computeFormula(text, used, broadcastByPosition));
  }
  const variables = names.map((name) => operands[name]).filter((own) => own instanceof Variable);
  checkTimeScales(variables.map((variable) => variable.variableData));
  const datasets = variables.map((variable) => variable.datasetData);
  const { name, data } = computeFormulaOfVariables(text, used, datasets);
  return new Variable(name, data);
}
