// Reading a selection into memory.
import type { Progress } from "../base/concurrent.js";
import { stridesOf } from "../base/shape.js";
import type { Fields } from "../model/array-model.js";
import { noteReadAs } from "../model/booleans.js";
import { type Chunk, type Data, type Scalar, toScalar } from "../model/data.js";
import { typedArrayName } from "../model/dtype.js";
import type { Expression } from "../model/expression.js";
import { type EvaluateOptions, evaluate } from "./evaluate.js";
import { type Evaluation, planSelection } from "./evaluation.js";
import { createResult, type ResultOptions } from "./result.js";

export interface GetOptions {
  /** For records: a list of names gives records of those fields, and one name gives that column. */
  fields?: Fields;
  /** Gives the elements' little-endian bytes as a `Uint8Array`. */
  raw?: boolean;
  /** Where to put the result: the array that `data` would be, of exactly its length. */
  out?: Data;
  signal?: AbortSignal;
  /** Counts stored objects: chunks, or shards. */
  onProgress?: (progress: Progress) => void;
}

/** Evaluates into a new result, and closes the evaluation. */
export async function collect(
  evaluation: Evaluation,
  options: ResultOptions & EvaluateOptions,
): Promise<Chunk> {
  try {
    const { layout } = evaluation;
    const result = createResult(layout, evaluation.shape, options);
    await evaluate(evaluation, result.sink, options);
    const shape = [...evaluation.shape, ...layout.fieldShape];
    const data = result.finish();
    if (typedArrayName(data) === "Uint8Array") noteReadAs(layout.dtype, data as Uint8Array);
    return { data, shape, stride: stridesOf(shape) };
  } finally {
    evaluation.close();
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
  const elementOptions = { fields, widenFloats: !raw, signal };
  const evaluation = await planSelection(expression, selection, elementOptions);
  const chunk = await collect(evaluation, { raw, out, signal, onProgress });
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
