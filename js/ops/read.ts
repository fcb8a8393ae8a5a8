// Reading a selection into memory.

import type { Progress } from "../base/concurrent.js";
import { hasCode } from "../base/errors.js";
import { parseSize, type Size } from "../base/settings.js";
import { stridesOf } from "../base/shape.js";
import { type Fields, modelOf } from "../model/array-model.js";
import { noteReadAs } from "../model/booleans.js";
import { type Chunk, type Data, type Scalar, toScalar } from "../model/data.js";
import { typedArrayName } from "../model/dtype.js";
import type { Expression } from "../model/expression.js";
import { isEditedSince, isRemovedSince } from "../storage/freshness.js";
import { latestArray } from "./current-array.js";
import { type EvaluateOptions, evaluate } from "./evaluate.js";
import { type Evaluation, planSelection } from "./evaluation.js";
import { readElement } from "./read-element.js";
import { createResult, type ResultOptions } from "./result.js";
import { isWorthTouching, touchingPages } from "./touch-pages.js";

/** The options of `get`. */
export interface GetOptions {
  /**
   * Reads only these fields of records. One name gives the plain values of that field, and a list
   * of names gives records with those fields.
   */
  fields?: Fields;
  /** Returns the elements' little-endian bytes in a `Uint8Array`, instead of their values. */
  raw?: boolean;
  /**
   * An existing array to read into, instead of allocating a new one. It must have exactly the type
   * and length that the result's `data` would have.
   */
  out?: Data;
  signal?: AbortSignal;
  /**
   * Limits the memory that a computation, such as a mean, uses besides its result. The default is
   * 512 MB.
   */
  maxMem?: Size;
  /**
   * Is called as the read advances. It counts chunks, or shards if the array has them. A
   * computation counts blocks of chunks.
   */
  onProgress?: (progress: Progress) => void;
}

/** Evaluates into a new result, and closes the evaluation. */
async function collectOnce(
  evaluation: Evaluation,
  options: ResultOptions & EvaluateOptions,
): Promise<Chunk> {
  try {
    const { layout } = evaluation;
    const result = createResult(layout, evaluation.shape, options);
    const { newBytes } = result;
    const evaluating = evaluate(evaluation, result.sink, options);
    const touchesPages = newBytes && isWorthTouching(newBytes, evaluation);
    await (touchesPages ? touchingPages(newBytes, evaluating) : evaluating);
    const shape = [...evaluation.shape, ...layout.fieldShape];
    const data = result.finish();
    if (typedArrayName(data) === "Uint8Array") noteReadAs(layout.dtype, data as Uint8Array);
    return { data, shape, stride: stridesOf(shape) };
  } finally {
    evaluation.close();
  }
}

/** Whether this program has replaced or shrunk one of the arrays since the read was planned. */
async function isOutdated({ reads }: Evaluation, signal?: AbortSignal): Promise<boolean> {
  for (const { node, model } of reads) {
    if (!isEditedSince(node)) continue;
    const { shape } = modelOf(await latestArray(node, signal));
    const hasShrunk = shape.some((length, axis) => length < model.shape[axis]);
    if (hasShrunk || isRemovedSince(node, node.metadata.readAt)) return true;
  }
  return false;
}

/** Plans and evaluates into a new result, and starts again if an array is replaced meanwhile. */
export async function collect(
  plan: () => Promise<Evaluation>,
  options: ResultOptions & EvaluateOptions,
): Promise<{ chunk: Chunk; evaluation: Evaluation }> {
  const { signal } = options;
  for (;;) {
    const evaluation = await plan();
    try {
      const chunk = await collectOnce(evaluation, options);
      if (!(await isOutdated(evaluation, signal))) return { chunk, evaluation };
    } catch (error) {
      // The chunks of another array look corrupt.
      if (!hasCode(error, "CORRUPT_CHUNK") || !(await isOutdated(evaluation, signal))) throw error;
    }
  }
}

/** The `get` of arrays, views and variables. A selection of only integers gives a scalar. */
export async function read(
  expression: Expression,
  selection: unknown,
  options: GetOptions,
): Promise<Chunk | Scalar> {
  const { fields, raw, out, signal, onProgress } = options;
  signal?.throwIfAborted();
  if (expression.op === "array" && fields === undefined && !raw && !out && !onProgress) {
    const element = await readElement(expression.node, selection, signal);
    if (element !== undefined) return element;
  }
  const elementOptions = { fields, widenFloats: !raw, signal };
  const plan = (): Promise<Evaluation> => planSelection(expression, selection, elementOptions);
  const maxMem = options.maxMem === undefined ? undefined : parseSize(options.maxMem, "maxMem");
  const { chunk, evaluation } = await collect(plan, { raw, out, maxMem, signal, onProgress });
  const isScalar = evaluation.isScalar && !raw && !out && chunk.shape.length === 0;
  return isScalar ? toScalar(evaluation.layout.dtype, chunk.data) : chunk;
}

/** All of an expression's values, flat, even if it has no axes. */
export async function readAll(
  expression: Expression,
  options: Pick<GetOptions, "raw" | "signal"> = {},
): Promise<Data> {
  return ((await read(expression, ["..."], options)) as Chunk).data;
}
