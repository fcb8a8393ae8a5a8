// Reads a variable's values as they are meant.
import { toScalar } from "../array/data.js";
import {
  bytesOf,
  type Chunk,
  type Data,
  type DataType,
  type Scalar,
  stridesOf,
  type TypedArray,
} from "../array/dtype.js";
import type { Form } from "../array/form.js";
import type { GetOptions } from "../array/read.js";
import { createResult } from "../array/result.js";
import { storedForm } from "../copy/blueprint.js";
import type { Attributes } from "../hierarchy/node.js";
import { blocks } from "../view/blocks.js";
import { shapeOf } from "../view/expression.js";
import { readCompiled } from "../view/gather.js";
import type { Block, BlockOptions } from "../view/view.js";
import { loadViews } from "../view/views-core.js";
import { compile } from "../view/words.js";
import {
  decodedType,
  inSlabs,
  isNumeric,
  isRealTime,
  nativeTiming,
  only,
  PACKING,
  recipeOf,
  TIMING,
} from "./coding.js";
import type { Column } from "./column.js";

interface Decoder {
  dtype: DataType;
  /** Fills the result of a read from the stored elements. */
  apply(stored: TypedArray, shape: number[], options: Pick<GetOptions, "raw" | "out">): Data;
}

export async function storedTypeOf(
  { expression }: Column,
  signal?: AbortSignal,
): Promise<DataType> {
  return storedForm((await compile(expression, signal)).leaves[0].handle).dtype;
}

/** All the CF attributes, whether `get` applies them or not. */
export function conventionsOf({ attrs, encoding }: Column, stored: DataType): Attributes {
  return { ...only(attrs, [...PACKING, ...TIMING]), ...encoding, ...nativeTiming(stored) };
}

/** Undefined if the stored elements are the values. */
async function decoderOf(stored: DataType, encoding: Attributes): Promise<Decoder | undefined> {
  if (!isNumeric(stored) || Object.keys(encoding).length === 0) return undefined;
  const views = await loadViews();
  const recipe = recipeOf(views, stored, encoding);
  const dtype = decodedType(stored, encoding, recipe);
  const changes =
    recipe.missing.length > 0 || recipe.units || recipe.scale !== 1 || recipe.offset !== 0;
  if (dtype.name === stored.name && !changes) return undefined;
  const size = dtype.size as number;
  const apply: Decoder["apply"] = (elements, shape, { raw = false, out }) => {
    const result = createResult({ dtype, size } as Form, shape, out, raw).finish() as TypedArray;
    if (dtype.kind !== "float") bytesOf(result).set(bytesOf(elements));
    else
      inSlabs(bytesOf(elements), recipe.size, bytesOf(result), (slab) =>
        views.call((wasm) => wasm.decode(recipe, slab, size)),
      );
    return result;
  };
  return { dtype, apply };
}

export async function readColumn(
  column: Column & { expression: { scalar?: boolean } },
  options: GetOptions,
): Promise<Chunk | Scalar> {
  const { expression, encoding } = column;
  const { raw, out, ...rest } = options;
  const view = await compile(expression, options.signal);
  const [shape, scalar] = [shapeOf(expression), expression.scalar ?? false];
  const decoder = await decoderOf(storedForm(view.leaves[0].handle).dtype, encoding);
  if (!decoder) return readCompiled(view, shape, scalar, options);
  const stored = (await readCompiled(view, shape, false, rest)) as Chunk<TypedArray>;
  const data = decoder.apply(stored.data, shape, options);
  return scalar && !raw && !out
    ? toScalar(decoder.dtype, data)
    : { data, shape, stride: stridesOf(shape) };
}

/** All of it, flat, even if it has no axes. */
export async function valuesOf(column: Column, signal?: AbortSignal): Promise<Data> {
  return (
    (await readColumn(
      { ...column, expression: { ...column.expression, scalar: false } },
      { signal },
    )) as Chunk
  ).data;
}

export async function* columnBlocks(
  column: Column,
  options: BlockOptions,
): AsyncGenerator<Block, void> {
  const decoder = await decoderOf(await storedTypeOf(column, options.signal), column.encoding);
  if (!decoder) return yield* blocks(column.expression, options);
  for await (const block of blocks(
    column.expression,
    { ...options, raw: false },
    decoder.dtype.size as number,
  ))
    yield { ...block, data: decoder.apply(block.data as TypedArray, block.shape, options) };
}

/** The times as milliseconds since 1970 in their own calendar, whether `get` decodes them or not. */
export async function timesOf(
  column: Column,
  signal?: AbortSignal,
): Promise<{ times: Float64Array; calendar: string; isReal: boolean } | undefined> {
  const stored = await storedTypeOf(column, signal);
  const encoding = conventionsOf(column, stored);
  const isReal = isNumeric(stored) ? isRealTime(await loadViews(), encoding) : undefined;
  if (isReal === undefined) return undefined;
  return {
    times: (await valuesOf({ ...column, encoding }, signal)) as Float64Array,
    calendar: String(encoding.calendar ?? ""),
    isReal,
  };
}

export async function formatTimes(times: Float64Array, calendar: string): Promise<string[]> {
  return times.length > 0
    ? (await loadViews()).call((wasm) => wasm.formatTimes(times, calendar)).split("\n")
    : [];
}

export async function datesOf(column: Column, signal?: AbortSignal): Promise<string[] | undefined> {
  const found = await timesOf(column, signal);
  return found && formatTimes(found.times, found.calendar);
}
