// Shows an expression of a dataset's variables in place of one of them.
import * as zarr from "zarr-wasm";
import { unlessNotFound } from "../problems/codes.js";
import { nameOfArray, openAsDataset, viewVariable } from "./open-variable.js";
import { Values } from "./values.js";
import type { ViewedArray } from "./viewed-array.js";

/** What the result is called, as when it is saved. */
const RESULT_NAME = "result";
/** A name that is not called as a function, and is not the exponent of a number. */
const OPERAND_NAME = /(?<![\p{L}\p{N}_.])[\p{L}_][\p{L}\p{N}_]*(?![\p{L}\p{N}_]|\s*\()/gu;

/** The array of this name in the same group, if there is one. */
async function openSibling(
  { store, path }: zarr.ZarrArray,
  name: string,
  options: zarr.OpenOptions,
): Promise<zarr.ZarrArray | undefined> {
  const groupStore = path === "/" ? store.parent?.()?.[0] : store;
  const siblingPath = path.slice(0, path.lastIndexOf("/") + 1) + name;
  if (!groupStore) return undefined;
  return unlessNotFound(zarr.openArray(groupStore, { ...options, path: siblingPath }));
}

/** The library follows NumPy, in which the uint16 difference 100 - 900 wraps round to 64736. */
function withRoomToGrow(operand: zarr.Variable): zarr.Variable {
  const isNarrowInteger = /^u?int(8|16|32)$/.test(operand.dtype.name);
  return isNarrowInteger ? operand.astype("int64") : operand;
}

/** Says what the numbers stand for that take the place of dates, such as `time in days since…`. */
function describeDates(operands: Map<string, zarr.Variable>): string {
  const notes = [...operands].flatMap(([name, operand]) => {
    const { dateUnit } = new Values(operand);
    return dateUnit ? `${name} in ${dateUnit}` : [];
  });
  return notes.join(", ");
}

/** Text that two variables share if they have the same dimensions, lengths and order. */
function axesKey({ dims, shape }: zarr.Variable): string {
  return JSON.stringify([dims, shape]);
}

/** An expression that has been worked out for one array. */
interface Evaluation {
  /** The array's dataset, with the result in the array's place. */
  dataset: zarr.Dataset;
  /** Whether the result has just the array's dimensions, at their lengths. */
  keepsAxes: boolean;
  description: string;
}

interface EvaluateOptions {
  text: string;
  cache: zarr.ChunkCache;
  signal: AbortSignal;
}

/** Operands are opened by name. */
async function evaluate(
  array: zarr.ZarrArray,
  { text, cache, signal }: EvaluateOptions,
): Promise<Evaluation> {
  const dataset = await openAsDataset(array, signal);
  const ownNames = [...dataset.variableNames, ...dataset.coordNames];
  const operands = new Map<string, zarr.Variable>();
  for (const name of new Set(text.match(OPERAND_NAME))) {
    if (ownNames.includes(name)) operands.set(name, dataset.variable(name));
    const sibling = !operands.has(name) && (await openSibling(array, name, { cache, signal }));
    if (sibling) operands.set(name, (await openAsDataset(sibling, signal)).variable(name));
  }
  const widened = Array.from(operands, ([name, operand]) => [name, withRoomToGrow(operand)]);
  const result = zarr.expr(text, Object.fromEntries(widened));
  const replaced = dataset.variableNames.filter((name) => name === nameOfArray(array));
  const assigned = dataset.drop(replaced).assign({ [RESULT_NAME]: result });

  // A result has its dimensions in the order of the text, so `where(lat > 0, t, 0)` starts with
  // `lat`. The view and a pyramid's levels count on the array's own order.
  const original = dataset.variable(nameOfArray(array));
  const resultDims = assigned.variable(RESULT_NAME).dims;
  const sharedDims = [...new Set(original.dims)].filter((dim) => resultDims.includes(dim));
  const addedDims = resultDims.filter((dim) => !sharedDims.includes(dim));
  const ordered = assigned.transpose([...addedDims, ...sharedDims]);
  return {
    dataset: ordered,
    keepsAxes: axesKey(ordered.variable(RESULT_NAME)) === axesKey(original),
    description: describeDates(operands),
  };
}

/** In a pyramid it is worked out from each level, as long as the result has the levels' axes. */
export async function viewExpression(
  viewed: ViewedArray,
  options: EvaluateOptions,
): Promise<ViewedArray> {
  const { levels, members } = viewed;
  const evaluations = await Promise.all(levels.map(({ array }) => evaluate(array, options)));
  const { signal } = options;
  const finest = await viewVariable(evaluations[0].dataset, {
    name: RESULT_NAME,
    array: levels[0].array,
    signal,
  });
  const { description } = evaluations[0];
  const computed = { ...finest, name: options.text, description, members, isExpression: true };
  if (!evaluations.every(({ keepsAxes }) => keepsAxes)) return computed;
  const results = evaluations.map(({ dataset }) => new Values(dataset.variable(RESULT_NAME)));
  const resultLevels = levels.map((level, index) => ({ ...level, values: results[index] }));
  return { ...computed, axes: viewed.axes, levels: resultLevels };
}
