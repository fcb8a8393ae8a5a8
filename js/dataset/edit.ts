// Adding, renaming and removing variables and dimensions. None of it reads anything.
import { refuse, show } from "../base/errors.js";
import { type Check, newAxis } from "../model/expression.js";
import { onAxes } from "../model/index-maps.js";
import { agreementCheck, withChecks } from "./alignment.js";
import { pick, withoutLostStacks } from "./arrange.js";
import {
  type DatasetData,
  dimsOf,
  liesAlong,
  lookUp,
  type Stack,
  sizesOf,
  type VariableData,
  type Variables,
  withRenamedAxes,
} from "./dataset-data.js";
import type { LazySteps } from "./lazy-steps.js";

/** The stacked dimension whose points or level has this name. */
function stackOwning({ stacks }: DatasetData, name: string): string | undefined {
  return [...stacks].find(([dim, { levels }]) => dim === name || levels.has(name))?.[0];
}

function withoutKeys<T>(map: Map<string, T> | undefined, keys: Iterable<string>): Map<string, T> {
  const kept = new Map(map);
  for (const key of keys) kept.delete(key);
  return kept;
}

/** A variable with the name of a dimension is its coordinate, and so must lie along it. */
function checkCoordinatesFit(variables: Variables, names: Iterable<string>): void {
  const sizes = sizesOf(variables);
  for (const name of names) {
    const dims = dimsOf(variables.get(name) as VariableData);
    if (!sizes.has(name) || dims.includes(name)) continue;
    refuse(`${show(name)} is a dimension, so it cannot be a variable along ${show(dims)}`);
  }
}

/** Checks the names of added variables, and of the dimensions that come with them. */
export function checkAdditionsFit(existing: Variables, added: Variables): void {
  const all = new Map([...existing, ...added]);
  const oldSizes = sizesOf(existing);
  const newDims = [...sizesOf(added).keys()].filter((dim) => !oldSizes.has(dim));
  checkCoordinatesFit(all, [...added.keys(), ...newDims.filter((dim) => all.has(dim))]);
}

/**
 * A variable of another dataset, to go into `data` as `name`, and the coordinates that it brings
 * and `data` lacks. Those that both have must agree.
 */
export function adopt(
  data: DatasetData,
  { from, name: newName }: { from: { data: DatasetData; name: string }; name: string },
  steps: LazySteps,
): { variable: VariableData; brought: Pick<DatasetData, "variables" | "stacks"> } {
  const { variables: own, stacks } = pick(from.data, [from.name]);
  const variable = own.get(from.name) as VariableData;
  const between = `the dataset and ${show(from.name)}`;
  const checks: Check[] = [];
  const variables: Variables = new Map();
  for (const [name, coordinate] of own) {
    const expected = data.variables.get(name);
    if (name === from.name || name === newName) continue;
    if (!expected && !data.omitted?.has(name)) variables.set(name, coordinate);
    // As in xarray, only the labels of dimensions must agree. Of the others, the dataset's stay.
    const isLabel = liesAlong(coordinate, name) || stackOwning(from.data, name) !== undefined;
    const check =
      expected && isLabel && agreementCheck(expected, coordinate, { name, between, steps });
    if (check) checks.push(check);
  }
  const newStacks = [...stacks].filter(([dim]) => variables.has(dim));
  return {
    variable: withChecks(variable, checks),
    brought: { variables, stacks: new Map(newStacks) },
  };
}

/** Adds the variables, or puts them in place of those of their names. */
export function assign(data: DatasetData, added: Variables): DatasetData {
  const variables = new Map(data.variables);
  for (const [name, variable] of added) {
    const stackedDim = stackOwning(data, name);
    if (stackedDim !== undefined) {
      refuse(
        `${show(name)} belongs to the stacked dimension ${show(stackedDim)}; unstack it first`,
      );
    }
    const isCoord = variable.isCoord || data.variables.get(name)?.isCoord === true;
    variables.set(name, { ...variable, isCoord: isCoord || liesAlong(variable, name) });
  }
  checkAdditionsFit(data.variables, added);
  return { ...data, variables, omitted: withoutKeys(data.omitted, added.keys()) };
}

/** The names may be those of variables that were left out, which a save then does without. */
export function drop(data: DatasetData, names: readonly string[]): DatasetData {
  const stacks = new Map(data.stacks);
  for (const name of names) {
    if (!data.omitted?.has(name)) lookUp(data.variables, name, "variable");
    const dim = stackOwning(data, name);
    if (dim === undefined) continue;
    const members = [dim, ...(data.stacks.get(dim) as Stack).levels.keys()];
    if (!members.every((member) => names.includes(member))) {
      refuse(`${show(members)} make up a stacked dimension, and can only be dropped together`);
    }
    stacks.delete(dim);
  }
  const variables = withoutKeys(data.variables, names);
  return withoutLostStacks({
    ...data,
    variables,
    stacks,
    omitted: withoutKeys(data.omitted, names),
  });
}

/** Throws if two of the names would become one. */
function checkStayDistinct(names: Iterable<string>, newNameOf: (name: string) => string): void {
  const oldByNew = new Map<string, string>();
  for (const name of names) {
    const other = oldByNew.get(newNameOf(name));
    if (other !== undefined) {
      refuse(`${show(other)} and ${show(name)} would both be named ${show(newNameOf(name))}`);
    }
    oldByNew.set(newNameOf(name), name);
  }
}

/** A name may be that of a variable, of a dimension, or of both. */
export function rename(data: DatasetData, newNames: Map<string, string>): DatasetData {
  const sizes = sizesOf(data.variables);
  const known = new Map<string, unknown>([...data.variables, ...sizes]);
  for (const [name, newName] of newNames) {
    lookUp(known, name, "variable or dimension");
    if (typeof newName !== "string" || newName === "") {
      refuse(`${show(name)} needs a new name, not ${show(newName)}`);
    }
  }
  const newNameOf = (name: string): string => newNames.get(name) ?? name;
  checkStayDistinct([...data.variables.keys(), ...(data.omitted?.keys() ?? [])], newNameOf);
  checkStayDistinct(sizes.keys(), newNameOf);

  const renameAll = (variables: Variables): Variables => {
    const renamed: Variables = new Map();
    for (const [name, old] of variables) {
      const variable = withRenamedAxes(old, newNameOf);
      const isCoord = variable.isCoord || liesAlong(variable, newNameOf(name));
      renamed.set(newNameOf(name), { ...variable, isCoord });
    }
    return renamed;
  };
  const variables = renameAll(data.variables);
  checkCoordinatesFit(
    variables,
    [...newNames.values()].filter((name) => variables.has(name)),
  );
  const stacks = new Map<string, Stack>();
  for (const [dim, stack] of data.stacks) {
    stacks.set(newNameOf(dim), { ...stack, levels: renameAll(stack.levels) });
  }
  // A coordinate that was left out still belongs to its dimension.
  const omitted = new Map([...(data.omitted ?? [])].map(([name, why]) => [newNameOf(name), why]));
  return { ...data, variables, stacks, omitted };
}

/** The variable with a new first dimension of length 1. */
export function withLeadingAxis(variable: VariableData, dim: string): VariableData {
  const { expression } = variable;
  return { ...variable, expression: onAxes(expression, [newAxis(1, 1, dim), ...expression.axes]) };
}

/** Gives each data variable a new first dimension. A scalar of that name becomes its coordinate. */
export function expandDims(data: DatasetData, dim: string): DatasetData {
  if (typeof dim !== "string") refuse(`a dimension needs a name, not ${show(dim)}`);
  const labels = data.variables.get(dim);
  if (sizesOf(data.variables).has(dim) || (labels && dimsOf(labels).length > 0)) {
    refuse(`${show(dim)} cannot be a new dimension: it is one already, or is not a scalar`);
  }
  const variables: Variables = new Map();
  for (const [name, variable] of data.variables) {
    const expanded = name === dim || !variable.isCoord ? withLeadingAxis(variable, dim) : variable;
    variables.set(name, name === dim ? { ...expanded, isCoord: true } : expanded);
  }
  return { ...data, variables };
}
