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

interface EvaluateOptions {
  text: string;
  cache: zarr.ChunkCache;
  signal: AbortSignal;
}

/** The array's dataset, with the result in the array's place. Operands are opened by name. */
async function evaluate(
  array: zarr.ZarrArray,
  { text, cache, signal }: EvaluateOptions,
): Promise<zarr.Dataset> {
  const dataset = await openAsDataset(array, signal);
  const ownNames = [...dataset.variableNames, ...dataset.coordNames];
  const operands = new Map(ownNames.map((name) => [name, dataset.variable(name)]));
  for (const name of new Set(text.match(OPERAND_NAME))) {
    const sibling = !operands.has(name) && (await openSibling(array, name, { cache, signal }));
    if (sibling) operands.set(name, (await openAsDataset(sibling, signal)).variable(name));
  }
  const result = zarr.expr(text, Object.fromEntries(operands));
  const replaced = dataset.variableNames.filter((name) => name === nameOfArray(array));
  return dataset.drop(replaced).assign({ [RESULT_NAME]: result });
}

/** In a pyramid it is worked out from each level, as long as the result has the levels' shapes. */
export async function viewExpression(
  viewed: ViewedArray,
  options: EvaluateOptions,
): Promise<ViewedArray> {
  const { levels, members } = viewed;
  const datasets = await Promise.all(levels.map(({ array }) => evaluate(array, options)));
  const { signal } = options;
  const finest = await viewVariable(datasets[0], {
    name: RESULT_NAME,
    array: levels[0].array,
    signal,
  });
  const computed = { ...finest, name: options.text, members, isExpression: true };
  const results = datasets.map((dataset) => new Values(dataset.variable(RESULT_NAME)));
  const keepsShape = ({ shape }: Values, index: number): boolean =>
    shape.join() === levels[index].values.shape.join();
  if (levels.length === 1 || !results.every(keepsShape)) return computed;
  const resultLevels = levels.map((level, index) => ({ ...level, values: results[index] }));
  return { ...computed, axes: viewed.axes, levels: resultLevels };
}
