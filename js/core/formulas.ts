// Formulas as the core takes them: src/wasm/formulas.rs.
import { core } from "./builds.js";
import type { DataType } from "./data-type.js";

/** One of a list. The numbers in `operands` and `cast` are those of earlier nodes. */
export type FormulaNode =
  /** The elements of the block's operand with this number. */
  | { input: number; dtype: DataType }
  | { text: string; operands: Record<string, number> }
  | { cast: number; dtype: DataType };

/** The data type of the last node, and the names of the operands that are used, in order. */
export function describeFormula(nodes: FormulaNode[]): { dtype: DataType; names: string[] } {
  return core().call((wasm) => wasm.describeFormula(JSON.stringify(nodes)));
}
