// Puts the formulas that compute a formula's operands into it, so that one kernel runs them all.
import { sameItems } from "../../base/shape.js";
import type { Choice } from "../../core/types.js";
import {
  checked,
  type Expression,
  newAxis,
  type Operand,
  shapeOf,
  type Term,
} from "../../model/expression.js";
import { onAxes, transposed } from "../../model/index-maps.js";
import { listTerms, mapOperands } from "../../model/terms.js";

/** A larger formula stays an array of its own. Each of its operands takes a buffer in a task. */
const MOST_FUSED_NODES = 32;

type SelectNode = Extract<Expression, { op: "select" }>;

/** The same selection from an operand, which stays repeated along its axes of length 1. */
function selectedAlike(operand: Expression, { choices, axes }: SelectNode): Expression {
  const ownAxes: Expression["axes"] = [];
  const ownChoices = choices.map((choice, axis): Choice => {
    const isRepeated = operand.axes[axis].length === 1;
    if (choice.kind === "index") return isRepeated ? { kind: "index", index: 0 } : choice;
    const { length } = axes[ownAxes.length];
    ownAxes.push(newAxis(isRepeated ? 1 : length, operand.axes[axis].chunk));
    return isRepeated ? { kind: "range", start: 0, step: 1, count: 1 } : choice;
  });
  return { op: "select", of: operand, choices: ownChoices, axes: ownAxes };
}

/** How to reshape an operand, if a reshape only adds or removes axes of length 1. */
function reshapingAlike(from: number[], to: number[]) {
  const longAxes = [...from.keys()].filter((axis) => from[axis] !== 1);
  const isLong = (length: number): boolean => length !== 1;
  if (!sameItems(from.filter(isLong), to.filter(isLong))) return undefined;
  return (operand: Expression): Expression => {
    const unplaced = longAxes.values();
    const axisFor = (length: number) =>
      isLong(length) ? operand.axes[unplaced.next().value as number] : newAxis(1, 1);
    return onAxes(operand, to.map(axisFor));
  };
}

/** How a node on top of a formula is applied to each operand instead. Undefined if it cannot be. */
function pushDown(node: Expression): ((operand: Expression) => Expression) | undefined {
  switch (node.op) {
    case "transpose":
      return (operand) => transposed(operand, node.order);
    case "checked":
      return (operand) => checked(operand, node.check);
    case "reshape":
      return reshapingAlike(shapeOf(node.of), shapeOf(node));
    case "select": {
      const spansAxes = node.choices.some(
        (choice) => choice.kind === "points" && choice.rank !== 1,
      );
      return spansAxes ? undefined : (operand) => selectedAlike(operand, node);
    }
    default:
      return undefined;
  }
}

/** The formula that gives the expression's values, if there is one. */
async function termBeneath(
  expression: Expression,
  signal?: AbortSignal,
): Promise<Term | undefined> {
  if (expression.term) return expression.term;
  if (expression.op === "lazy") return termBeneath(await expression.load(signal), signal);
  const change = pushDown(expression);
  const term = change && "of" in expression && (await termBeneath(expression.of, signal));
  if (!term) return undefined;
  return mapOperands([term], (own) => ({ ...own, expression: change(own.expression) }))[0];
}

/**
 * Replaces each operand that is itself a formula by that formula. Those were fused when they were
 * made, so this need not recurse.
 */
export async function fused(roots: Term[], signal?: AbortSignal): Promise<Term[]> {
  const { nodes, operands } = listTerms(roots);
  let nodeCount = nodes.length;
  const replacements = new Map<Expression, Term>();
  for (const { expression } of operands) {
    const term = await termBeneath(expression, signal);
    const addedCount = term ? listTerms([term]).nodes.length : Infinity;
    if (!term || nodeCount + addedCount > MOST_FUSED_NODES) continue;
    nodeCount += addedCount;
    replacements.set(expression, term);
  }
  return mapOperands(roots, (operand: Operand) => replacements.get(operand.expression) ?? operand);
}
