// Walking through the terms of a formula. One term may be used in several places.
import type { FormulaNode } from "../core/formulas.js";
import type { Operand, Term } from "./expression.js";

/** The formula `text`, in which each name stands for one of `operands`. */
export function formula(text: string, operands: Record<string, Term> = {}): Term {
  return { text, operands: new Map(Object.entries(operands)) };
}

/** The same terms, on other operands. */
export function mapOperands(roots: Term[], change: (operand: Operand) => Term): Term[] {
  const known = new Map<Term, Term>();
  const changed = (term: Term): Term => {
    if ("expression" in term) return change(term);
    if ("cast" in term) return { ...term, cast: visit(term.cast) };
    const operands = Array.from(term.operands, ([name, own]) => [name, visit(own)] as const);
    return { ...term, operands: new Map(operands) };
  };
  const visit = (term: Term): Term => {
    const result = known.get(term) ?? changed(term);
    known.set(term, result);
    return result;
  };
  return roots.map(visit);
}

export interface ListedTerms {
  nodes: FormulaNode[];
  /** The number of each root's node. */
  roots: number[];
  /** In the order of their numbers as inputs. */
  operands: Operand[];
}

/** The terms as the core takes them. Each comes after those that it uses. */
export function listTerms(roots: Term[]): ListedTerms {
  const nodes: FormulaNode[] = [];
  const operands: Operand[] = [];
  const numbers = new Map<object, number>();
  const nodeOf = (term: Term): FormulaNode => {
    if ("expression" in term) return { input: operands.push(term) - 1, dtype: term.dtype };
    if ("cast" in term) return { cast: numberOf(term.cast), dtype: term.dtype };
    const named = Array.from(term.operands, ([name, own]) => [name, numberOf(own)]);
    return { text: term.text, operands: Object.fromEntries(named) };
  };
  const numberOf = (term: Term): number => {
    const identity = "expression" in term ? term.expression : term;
    const number = numbers.get(identity) ?? nodes.push(nodeOf(term)) - 1;
    numbers.set(identity, number);
    return number;
  };
  return { roots: roots.map(numberOf), nodes, operands };
}
