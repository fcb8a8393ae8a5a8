// Reads and writes the library's arrays, with zarrita's elements and layouts.
import { type Selection, type Store, slice, type Value, ZarrArray } from "../../api/index.js";
import { type ArrayDocument, v3DataTypeOf } from "../documents.js";
import {
  allocate,
  allocateBytes,
  bytesOf,
  type Data,
  dataOf,
  elementSizeOf,
  isVariable,
} from "../elements.js";
import { encodeDocument } from "../json.js";
import { type AxisRange, shapeOf } from "../selection.js";
import { copyElements, type Strided, sizeOf, stridesOf } from "../strides.js";
import { withoutPadding } from "../typed-arrays.js";
import type { Chunk, DataType } from "../types/data-types.js";
import type { ArrayMetadata } from "../types/metadata.js";

/** The name of the file that holds a document. */
export function fileNameOf({ zarr_format: format }: ArrayDocument): string {
  return format === 2 ? ".zarray" : "zarr.json";
}

/** Opens the array that a document describes in any store, with no request. */
export type ArrayOpener = (store: Store, path: string) => ZarrArray;

/** The arrays that one opener gives share all that the library works out from the document. */
export function openerOf(document: ArrayDocument): ArrayOpener {
  const files = [{ name: fileNameOf(document), bytes: encodeDocument(document) }];
  // zarrita stores every chunk that is written, and never deletes a key.
  return (store, path) => ZarrArray.fromFiles(store, path, files, { writeEmptyChunks: true });
}

/** The metadata with its data type and fill value as Zarr v3 spells them. */
export function withStandardType(metadata: ArrayMetadata): ArrayMetadata {
  const { data_type: dtype, fill_value: fill } = metadata;
  const standard = { ...metadata, data_type: v3DataTypeOf(dtype) as DataType };
  if (!dtype.startsWith("v2:S") || typeof fill !== "string") return standard;
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(fill)));
  return { ...standard, fill_value: base64 };
}

/** The ranges as the library's selection. */
export function toSelection(ranges: AxisRange[]): Selection {
  return ranges.map(({ start, step, count, isIndex }) =>
    isIndex ? start : slice(start, start + count * step, step),
  );
}

/** How to read. */
export interface ReadSettings {
  signal?: AbortSignal;
  useSharedArrayBuffer?: boolean;
}

/** Reads what the ranges select, in C order. */
export async function readRanges(
  array: ZarrArray,
  ranges: AxisRange[],
  { dtype, signal, useSharedArrayBuffer }: ReadSettings & { dtype: DataType },
): Promise<Chunk<DataType>> {
  // The ellipsis makes even a single element come with a shape.
  const selection = [...(toSelection(ranges) as number[]), "..."] as Selection;
  if (isVariable(dtype)) return (await array.get(selection, { signal })) as Chunk<DataType>;
  const out = useSharedArrayBuffer
    ? allocateBytes(sizeOf(shapeOf(ranges)) * elementSizeOf(dtype), true)
    : undefined;
  const { data, shape, stride } = await array.get(selection, { raw: true, out, signal });
  return { data: dataOf(dtype, data), shape, stride };
}

/** The elements with their axes in another order in memory. */
export function reordered(
  chunk: Chunk<DataType>,
  order: number[],
  { dtype, useSharedArrayBuffer }: ReadSettings & { dtype: DataType },
): Chunk<DataType> {
  const { shape } = chunk;
  const data = allocate(dtype, sizeOf(shape), useSharedArrayBuffer);
  const result = { data, shape, stride: stridesOf(shape, order) };
  copyElements(chunk, result, shape);
  return result;
}

/** Elements as a typed array or a plain one. They may come from another copy of zarrita. */
export function listOf(data: Data, dtype: DataType): Data {
  if (!("get" in data)) return data;
  if (!("chars" in data)) return bytesOf(data);
  const size = data.BYTES_PER_ELEMENT;
  const areByteStrings = size === data.chars && dtype.startsWith("v2:S");
  if (!areByteStrings) return Array.from(data);
  // These need not be UTF-8, so they must not pass through strings.
  const bytes = bytesOf(data);
  return Array.from({ length: data.length }, (_, index) =>
    withoutPadding(bytes.subarray(index * size, (index + 1) * size)),
  );
}

/** A box of a list from `listOf`, in C order as the library takes it. */
export function toValue(source: Strided, shape: number[]): Value {
  const stride = stridesOf(shape);
  const count = sizeOf(shape);
  const isInOrder = shape.every(
    (length, axis) => length === 1 || stride[axis] === source.stride[axis],
  );
  if (isInOrder && source.data.length === count) return { data: source.data, shape } as Value;
  const data = new (source.data.constructor as new (length: number) => Data)(count);
  copyElements(source, { data, stride }, shape);
  return { data, shape } as Value;
}
