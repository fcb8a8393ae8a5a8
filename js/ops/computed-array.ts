// Makes an array of a computation, so that views, blocks and copies treat it like any other.
import { type Box, positionOf, product, sameItems, stridesOf } from "../base/shape.js";
import type { ViewGrain } from "../core/types.js";
import { type Fields, modelOfMetadata } from "../model/array-model.js";
import type { CompiledExpression } from "../model/compile.js";
import { type DataType, formatHolding } from "../model/dtype.js";
import { arrayExpression, type Expression } from "../model/expression.js";
import { selected } from "../model/index-maps.js";
import { slicesOf } from "../model/selection.js";
import { Location } from "../storage/location.js";
import { neverStored } from "../storage/node.js";
import { type BoxReader, type InputOptions, markAsComputed } from "./computation.js";
import { planBox } from "./evaluation.js";
import { newArrayMetadata } from "./hierarchy/new-metadata.js";
import { collect } from "./read.js";

export interface ComputedArraySpec {
  /** See `Computation.name`. */
  name: string;
  inputs: CompiledExpression[];
  shape: number[];
  dtype: DataType;
  /** The grid of its chunks. If that is the inputs' own, each of theirs is decoded only once. */
  grain: ViewGrain;
  read: BoxReader;
}

/** The bytes of a box of elements of a fixed size, with narrow floats as they are stored. */
export async function readBytes(
  input: CompiledExpression,
  box: Box,
  { fields, ...options }: InputOptions & { fields?: Fields },
): Promise<Uint8Array> {
  const plan = () => planBox(input, box, { fields, widenFloats: false, signal: options.signal });
  const { chunk } = await collect(plan, { ...options, raw: true });
  return chunk.data as Uint8Array;
}

/** Visits each row of a box inside a chunk, with the row's positions in the box and the chunk. */
function forEachRow(
  { offset, shape }: Box,
  chunks: number[],
  visit: (inBox: number, inChunk: number) => void,
): void {
  const boxStrides = stridesOf(shape);
  const chunkStrides = stridesOf(chunks);
  for (let inBox = 0; inBox < product(shape); inBox += shape.at(-1) ?? 1) {
    const point = offset.map(
      (start, axis) => start + (Math.floor(inBox / boxStrides[axis]) % shape[axis]),
    );
    visit(inBox, positionOf(point, chunkStrides));
  }
}

/** A whole chunk, in which `box` holds the elements and the rest is zeros. */
function paddedChunk(elements: Uint8Array, box: Box, chunks: number[]): Uint8Array {
  if (sameItems(box.shape, chunks)) return elements;
  const size = elements.length / product(box.shape);
  const rowBytes = (box.shape.at(-1) ?? 1) * size;
  const chunk = new Uint8Array(product(chunks) * size);
  forEachRow(box, chunks, (inBox, inChunk) => {
    chunk.set(elements.subarray(inBox * size, inBox * size + rowBytes), inChunk * size);
  });
  return chunk;
}

/** The same for elements of variable length: their count, and then each after its length. */
function variableLengthChunk(elements: Uint8Array[], box: Box, chunks: number[]): Uint8Array {
  const items = new Array<Uint8Array>(product(chunks)).fill(new Uint8Array());
  forEachRow(box, chunks, (inBox, inChunk) => {
    for (let index = 0; index < (box.shape.at(-1) ?? 1); index++) {
      items[inChunk + index] = elements[inBox + index];
    }
  });
  const chunk = new Uint8Array(items.reduce((sum, item) => sum + 4 + item.length, 4));
  const lengths = new DataView(chunk.buffer);
  lengths.setUint32(0, items.length, true);
  let position = 4;
  for (const item of items) {
    lengths.setUint32(position, item.length, true);
    chunk.set(item, position + 4);
    position += 4 + item.length;
  }
  return chunk;
}

/** It needs the full build. */
export function computedArray(spec: ComputedArraySpec): Expression {
  const { name, inputs, shape, dtype, grain, read } = spec;
  const { phase } = grain;
  // The array has unused elements in front, so that its chunks start where the grain's cells do.
  const paddedShape = shape.map((length, axis) => length + phase[axis]);
  const chunks = grain.lengths.map((length, axis) => Math.min(length, paddedShape[axis]) || 1);
  const zarrFormat = formatHolding(dtype);
  const usualFill = dtype.kind === "float" ? Number.NaN : undefined;
  const metadata = newArrayMetadata({
    shape: paddedShape,
    chunks,
    dtype,
    zarrFormat,
    fillValue: zarrFormat === 2 ? null : usualFill,
    compressor: null,
  });

  const chunkAt = async (key: string, options: InputOptions): Promise<Uint8Array> => {
    const chunkCoords = modelOfMetadata(metadata).stored.coreArray.chunkCoords(key) as number[];
    const starts = chunks.map((length, axis) => chunkCoords[axis] * length - phase[axis]);
    const offset = starts.map((start) => Math.max(start, 0));
    const boxShape = starts.map(
      (start, axis) => Math.min(start + chunks[axis], shape[axis]) - offset[axis],
    );
    const elements = await read({ offset, shape: boxShape }, options);
    const inChunk = { offset: offset.map((start, axis) => start - starts[axis]), shape: boxShape };
    return Array.isArray(elements)
      ? variableLengthChunk(elements, inChunk, chunks)
      : paddedChunk(elements, inChunk, chunks);
  };
  const location = new Location({ get: (key, options) => chunkAt(key.slice(1), { ...options }) });
  const node = { location, metadata: neverStored(metadata), options: {} };
  markAsComputed(node, { name, inputs, chunkAt });
  return selected(arrayExpression(node), slicesOf({ offset: phase, shape }));
}
