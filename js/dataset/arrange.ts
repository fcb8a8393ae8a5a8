// Selecting by position, transposing and picking variables. None of it reads anything.
import { show } from "../base/errors.js";
import { selected, transposed } from "../model/index-maps.js";
import { refuseSelection, type Selector } from "../model/selection.js";
import {
  type DatasetData,
  dimsOf,
  lookUp,
  mapVariables,
  sizesOf,
  type VariableData,
  variableNamed,
} from "./dataset-data.js";

/** Without the stacks whose dimension has gone. */
export function withoutLostStacks(data: DatasetData): DatasetData {
  const sizes = sizesOf(data.variables);
  return { ...data, stacks: new Map([...data.stacks].filter(([dim]) => sizes.has(dim))) };
}

function takesOneAxis(selector: Selector): boolean {
  const { rank = 1, shape } = Object(selector);
  return selector !== "..." && rank === 1 && (shape === undefined || shape.length === 1);
}

/** An integer drops its dimension, and leaves its coordinate as a scalar. */
export function isel(data: DatasetData, selectors: Map<string, Selector>): DatasetData {
  const sizes = sizesOf(data.variables);
  const stacks = new Map(data.stacks);
  for (const [dim, selector] of selectors) {
    lookUp(sizes, dim, "dimension");
    if (!takesOneAxis(selector)) refuseSelection(`the selector of ${show(dim)} must take one axis`);
    const stack = stacks.get(dim);
    if (stack) stacks.set(dim, { ...stack, isComplete: false });
  }
  const variables = mapVariables(data.variables, [...selectors.keys()], (variable) => {
    const selection = dimsOf(variable).map((dim) => selectors.get(dim));
    return selected(variable.expression, selection);
  });
  return withoutLostStacks({ ...data, variables, stacks });
}

/** Dimensions that are not named go where `"..."` stands, or else last. With none, all reverse. */
export function transpose(data: DatasetData, dims: readonly string[] | undefined): DatasetData {
  const sizes = sizesOf(data.variables);
  const order = [dims ?? [], "..."].flat();
  for (const dim of order) {
    if (dim !== "...") lookUp(sizes, dim, "dimension");
  }
  const placeOf = (dim: string): number => order.indexOf(order.includes(dim) ? dim : "...");
  const axisOrderOf = (variable: VariableData): number[] => {
    const own = dimsOf(variable);
    return [...own.keys()].sort((a, b) => placeOf(own[a]) - placeOf(own[b]));
  };
  const variables = mapVariables(data.variables, [...sizes.keys()], (variable) =>
    transposed(variable.expression, dims ? axisOrderOf(variable) : undefined),
  );
  return { ...data, variables };
}

/** These variables, and the coordinates that apply to them. */
export function pick(data: DatasetData, names: readonly string[]): DatasetData {
  const dims = names.flatMap((name) => dimsOf(variableNamed(data, name)));
  const applies = (variable: VariableData): boolean =>
    variable.isCoord && dimsOf(variable).every((dim) => dims.includes(dim));
  const kept = [...data.variables].filter(([name, own]) => names.includes(name) || applies(own));
  // Of what was left out, only the coordinates of these dimensions are still missed.
  const omitted = [...(data.omitted ?? [])].filter(([name]) => dims.includes(name));
  return withoutLostStacks({ ...data, variables: new Map(kept), omitted: new Map(omitted) });
}
