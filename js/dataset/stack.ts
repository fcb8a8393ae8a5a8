// Several dimensions as one, without reading anything.
import { show, ZarrError } from "../base/errors.js";
import { product } from "../base/shape.js";
import { compile } from "../model/compile.js";
import {
  type Axis,
  type Expression,
  lazyExpression,
  namesOf,
  newAxis,
  shapeOf,
} from "../model/expression.js";
import { onAxes, transposed } from "../model/index-maps.js";
import {
  type DatasetData,
  dimsOf,
  lookUp,
  mapVariables,
  sizesOf,
  type VariableData,
} from "./dataset-data.js";
import { positionsAlong } from "./generated-array.js";

/** Repeats the expression along new axes, which come after its own. */
function broadcastAlong(expression: Expression, newAxes: Axis[]): Expression {
  const axes = [...expression.axes, ...newAxes];
  const of = onAxes(expression, [...expression.axes, ...newAxes.map(() => newAxis(1, 1))]);
  const choices = axes.map(({ length }, axis) => {
    const step = axis < expression.axes.length ? 1 : 0;
    return { kind: "range", start: 0, step, count: length } as const;
  });
  return { op: "select", of, choices, axes };
}

/**
 * Moves `axes` to the end, first broadcasting the variable along any that it lacks.
 * For example, `mask(y)` with axes `x, y` becomes `mask(x, y)`.
 */
export function broadcastToTrailingAxes(variable: VariableData, axes: Axis[]): Expression {
  const { expression } = variable;
  const dims = dimsOf(variable);
  const trailingDims = axes.map(({ name }) => name as string);
  const lacking = axes.filter(({ name }) => !dims.includes(name as string));
  const order = [...dims.filter((dim) => !trailingDims.includes(dim)), ...trailingDims];
  return transposed(lacking.length > 0 ? broadcastAlong(expression, lacking) : expression, order);
}

/** `of` with its last axes as one, in which the elements of each chunk of `main` come together. */
async function mergedInChunkOrder(
  of: Expression,
  axes: Axis[],
  { main, signal }: { main: Expression; signal?: AbortSignal },
): Promise<Expression> {
  const axis = axes.length - 1;
  const grain = (await compile(main, { signal })).view.grain();
  const levelAxes = of.axes.slice(axis);
  const axesInMain = levelAxes.map(({ name }) => namesOf(main).indexOf(name));
  const tile = levelAxes.map(
    ({ length }, level) => grain.lengths[axesInMain[level]] ?? (length || 1),
  );
  const isInCOrder = tile.slice(0, -1).every((length) => length === 1);
  if (isInCOrder) return onAxes(of, axes);
  const phase = axesInMain.map((mainAxis) => grain.phase[mainAxis] ?? 0);
  return { op: "tiled", of, axis, tile, phase, axes };
}

function checkCanStack(data: DatasetData, dim: string, levelNames: readonly string[]): void {
  const isNewName = !sizesOf(data.variables).has(dim) && !data.variables.has(dim);
  const areLevelsValid =
    Array.isArray(levelNames) &&
    levelNames.length > 0 &&
    new Set(levelNames).size === levelNames.length &&
    !levelNames.some((name) => data.stacks.has(name));
  if (isNewName && areLevelsValid) return;
  throw new ZarrError(
    "INVALID_VALUE",
    `cannot stack ${show(levelNames)} as ${show(dim)}: it takes a new name, ` +
      "and distinct dimensions that are not stacked",
  );
}

/** The largest variable that has all the levels, whose chunks the stack follows. */
function mainVariable(data: DatasetData, levelNames: readonly string[]): VariableData | undefined {
  const weightOf = (variable: VariableData): number => {
    const hasAll = levelNames.every((name) => dimsOf(variable).includes(name));
    return hasAll ? product(shapeOf(variable.expression)) : 0;
  };
  const byWeight = (a: VariableData, b: VariableData): number =>
    weightOf(b) - weightOf(a) || Number(a.isCoord) - Number(b.isCoord);
  return [...data.variables.values()].sort(byWeight)[0];
}

/** Makes the new last dimension `dim` of several others. */
export function stack(
  data: DatasetData,
  dim: string,
  { levelNames, order }: { levelNames: readonly string[]; order: "C" | "chunks" },
): DatasetData {
  checkCanStack(data, dim, levelNames);
  const sizes = sizesOf(data.variables);
  const main = mainVariable(data, levelNames)?.expression;
  const levelAxes = levelNames.map(
    (level) =>
      main?.axes.find(({ name }) => name === level) ??
      newAxis(lookUp(sizes, level, "dimension"), Infinity, level),
  );
  const pointCount = product(levelAxes.map(({ length }) => length));
  const axis = newAxis(pointCount, product(levelAxes.map(({ chunk }) => chunk)), dim);

  // The points and the levels' labels are stacked like any other variable.
  const variables = new Map(data.variables);
  const points = positionsAlong(axis);
  variables.set(dim, { ...points, expression: onAxes(points.expression, levelAxes) });
  const levels = new Map<string, VariableData>();
  for (const [index, name] of levelNames.entries()) {
    const level = variables.get(name) ?? positionsAlong(levelAxes[index]);
    levels.set(name, level);
    variables.set(name, level);
  }

  const stacked = mapVariables(variables, levelNames, (variable) => {
    const of = broadcastToTrailingAxes(variable, levelAxes);
    const axes = [...of.axes.slice(0, -levelNames.length), axis];
    if (order === "C") return onAxes(of, axes);
    return lazyExpression(axes, (signal) =>
      mergedInChunkOrder(of, axes, { main: main as Expression, signal }),
    );
  });
  const stacks = new Map(data.stacks).set(dim, { levels, isComplete: order === "C" });
  return { ...data, variables: stacked, stacks };
}
