// Compares what would be written with what is stored.

import { sameBytes } from "../base/bytes.js";
import { isA } from "../base/realms.js";
import { type Box, product, wholeBox } from "../base/shape.js";
import { modelOf } from "../model/array-model.js";
import { compile } from "../model/compile.js";
import { storedToData } from "../model/data.js";
import type { DataType } from "../model/dtype.js";
import { arrayExpression } from "../model/expression.js";
import { selected } from "../model/index-maps.js";
import { slicesOf } from "../model/selection.js";
import type { Elements } from "../model/value.js";
import type { EvaluateOptions } from "../ops/evaluate.js";
import type { StoredNode } from "../storage/node.js";
import { BlockSink } from "./block.js";
import { blockLayoutOf, type CopySource, readBox } from "./source.js";

/** Numbers as numbers, since NaN has many spellings, and all else as bytes. */
type Comparable = ArrayLike<number | bigint | Uint8Array>;

function toComparable(dtype: DataType, elements: Elements): Comparable {
  if (Array.isArray(elements)) return elements;
  const isNumber = dtype.kind === "float" || dtype.kind === "int" || dtype.kind === "uint";
  if (isNumber) return storedToData(dtype, elements) as Float64Array;
  const size = dtype.size as number;
  return Array.from({ length: elements.length / size }, (_, index) =>
    elements.subarray(index * size, (index + 1) * size),
  );
}

export function sameElement(a: unknown, b: unknown): boolean {
  if (isA(a, "Uint8Array")) return sameBytes(a, b as Uint8Array);
  return a === b || Object.is(a, b);
}

/** A box of the source as an array of type `dtype` would store it. */
export async function readElements(
  source: CopySource,
  box: Box,
  { dtype, ...options }: EvaluateOptions & { dtype: DataType },
): Promise<Elements> {
  const count = product(box.shape);
  const { size } = blockLayoutOf(source).dtype;
  const sink = new BlockSink(count, size === null ? undefined : new Uint8Array(count * size));
  await readBox(source, box, sink, options);
  const read = sink.finish();
  return source.cast?.(read, new Uint8Array(count * (dtype.size ?? 0))) ?? read;
}

/** Reads the whole source as an array of type `dtype` would store it, ready to be compared. */
export async function elementsAsStored(
  source: CopySource,
  dtype: DataType,
  signal?: AbortSignal,
): Promise<Comparable> {
  const box = wholeBox(source.view.shape);
  return toComparable(dtype, await readElements(source, box, { dtype, signal }));
}

/** The elements that an array stores in a box, or in all of it. */
export async function storedElements(
  array: StoredNode,
  { box, signal }: { box?: Box; signal?: AbortSignal },
): Promise<Comparable> {
  const expression = selected(arrayExpression(array), box && slicesOf(box));
  return elementsAsStored(await compile(expression), modelOf(array).dtype, signal);
}

export interface Difference {
  /** Its place among the source's elements, in C order. */
  index: number;
  given: unknown;
  stored: unknown;
}

/** The first element at which the source differs from the array, where it starts at `origin`. */
export async function firstDifference(
  source: CopySource,
  array: StoredNode,
  { origin, signal }: { origin: number[]; signal?: AbortSignal },
): Promise<Difference | undefined> {
  const given = await elementsAsStored(source, modelOf(array).dtype, signal);
  const box = { offset: origin, shape: source.view.shape };
  const stored = await storedElements(array, { box, signal });
  for (let index = 0; index < given.length; index++) {
    if (!sameElement(given[index], stored[index])) {
      return { index, given: given[index], stored: stored[index] };
    }
  }
  return undefined;
}
