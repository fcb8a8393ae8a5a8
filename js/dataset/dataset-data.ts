// What a dataset is made of. None of it changes: each operation builds a new one.
import { show, withContext, ZarrError } from "../base/errors.js";
import type { DataType } from "../model/dtype.js";
import type { Expression, Operand } from "../model/expression.js";
import type { Attributes, NodeMetadata } from "../storage/node.js";

/** A data variable or a coordinate. */
export interface VariableData {
  /** Its values, decoded. The axes have the names of the dimensions. */
  expression: Expression;
  /** The type of the decoded values. */
  dtype: DataType;
  /** The type of the stored arrays that the values are read from. */
  storedDtype: DataType;
  attrs: Attributes;
  /** The CF attributes that the expression applies, and that are therefore not in `attrs`. */
  encoding: Attributes;
  isCoord: boolean;
  /** Set if it has no stored layout for a copy to inherit. */
  isComputed?: boolean;
  /**
   * Set if the arrays beneath are each stored in a way of their own. `storedDtype` and `encoding`
   * are then those that a save starts from.
   */
  isMixed?: boolean;
}

export type Variables = Map<string, VariableData>;

/**
 * A stacked dimension. The variable of its name holds each point's position among all the
 * combinations of the levels, in C order. Those of the levels' names hold each point's labels.
 */
export interface Stack {
  /** The levels' coordinates, each along its own dimension. */
  levels: Variables;
  /** Whether the points are all there, in C order. */
  isComplete?: boolean;
}

export interface DatasetData {
  variables: Variables;
  stacks: Map<string, Stack>;
  attrs: Attributes;
  /** The arrays that could not be opened as variables, each with the reason. */
  omitted?: Map<string, ZarrError>;
  /** Each array as it was opened: where it is, and its variable's values, if it became one. */
  openedVariables?: Map<string, { id: string; expression: Expression | undefined }>;
  /** The group that it was opened from, whose attributes a save spells as they are there. */
  origin?: NodeMetadata;
  /** Why a group above that one, which may hold its coordinates, could not be read. */
  inheritanceFailure?: unknown;
}

/** A data variable of these values, with no attributes and nothing to decode. */
export function plainVariable({ expression, dtype }: Operand): VariableData {
  return { expression, dtype, storedDtype: dtype, attrs: {}, encoding: {}, isCoord: false };
}

export function dimsOf({ expression }: VariableData): string[] {
  return expression.axes.map(({ name }) => name as string);
}

/** Whether it holds durations as xarray marks them. A missing one is then the least integer. */
export function holdsMarkedDurations({ dtype, attrs }: VariableData): boolean {
  return dtype.name === "int64" && String(attrs.dtype).startsWith("timedelta");
}

/** Whether its only dimension is this one. */
export function liesAlong(variable: VariableData, dim: string): boolean {
  const dims = dimsOf(variable);
  return dims.length === 1 && dims[0] === dim;
}

/** The length of each dimension. If two variables disagree, that is an error with `code`. */
export function sizesOf(
  variables: Variables,
  code: "INVALID_VALUE" | "INVALID_METADATA" = "INVALID_VALUE",
): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const [owner, { expression }] of variables) {
    for (const { name, length } of expression.axes) {
      const known = sizes.get(name as string) ?? length;
      if (known !== length) {
        const found = `${show(name)} has length ${length} in ${show(owner)}`;
        const message = `${found}, but ${known} elsewhere`;
        throw new ZarrError(code, message);
      }
      sizes.set(name as string, length);
    }
  }
  return sizes;
}

/** The entry of this name. `what` says in the error what kind of thing was looked for. */
export function lookUp<T>(known: Map<string, T>, name: string, what: string): T {
  if (known.has(name)) return known.get(name) as T;
  const names = JSON.stringify([...known.keys()]);
  throw new ZarrError("INVALID_SELECTION", `there is no ${what} ${show(name)}; there are ${names}`);
}

/** A variable that was left out gives the error that it was left out for. */
export function variableNamed(data: DatasetData, name: string, what = "variable"): VariableData {
  const reason = data.omitted?.get(name);
  if (reason) throw withContext(`the ${what} ${show(name)} was left out`, reason);
  return lookUp(data.variables, name, what);
}

/** The same values along dimensions of other names. */
export function withRenamedAxes(
  variable: VariableData,
  newNameOf: (name: string) => string,
): VariableData {
  const { expression } = variable;
  if (dimsOf(variable).every((dim) => newNameOf(dim) === dim)) return variable;
  const axes = expression.axes.map((axis) => ({ ...axis, name: newNameOf(axis.name as string) }));
  return { ...variable, expression: { ...expression, axes } };
}

/** Changes the expression of each variable that has any of `dims`. */
export function mapVariables(
  variables: Variables,
  dims: readonly string[],
  change: (variable: VariableData) => Expression,
): Variables {
  const changed: Variables = new Map();
  for (const [name, variable] of variables) {
    const isAffected = dimsOf(variable).some((dim) => dims.includes(dim));
    changed.set(name, isAffected ? { ...variable, expression: change(variable) } : variable);
  }
  return changed;
}
