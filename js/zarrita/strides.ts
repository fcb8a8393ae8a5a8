// Strides, and copying elements between two layouts.
import { bytesOf, type Data } from "./elements.js";

/** The order of the axes in memory. A list names them from the slowest to the fastest. */
export type Order = "C" | "F" | number[];

/** The number of elements in a shape. */
export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}

/** An order as a list of axes. */
export function axesInOrder(order: Order, rank: number): number[] {
  if (Array.isArray(order)) return order;
  const axes = Array.from({ length: rank }, (_, axis) => axis);
  return order === "F" ? axes.reverse() : axes;
}

/**
 * The strides of elements that lie side by side in an order.
 *
 * @example
 * stridesOf([2, 3, 4], "C"); // [12, 4, 1]
 */
export function stridesOf(shape: readonly number[], order: Order = "C"): number[] {
  const stride = new Array<number>(shape.length);
  let step = 1;
  for (const axis of axesInOrder(order, shape.length).toReversed()) {
    stride[axis] = step;
    step *= shape[axis];
  }
  return stride;
}

/** Elements in some layout. `offset` is the index of the first. */
export interface Strided {
  data: Data;
  stride: readonly number[];
  offset?: number;
}

/** Something that is indexed with brackets, and its layout. */
interface Indexable {
  items: unknown[];
  stride: readonly number[];
  offset: number;
}

/** The elements of our own array classes are copied as their bytes, along one more axis. */
function asBytes({ data, stride, offset = 0 }: Strided, size: number): Indexable {
  const items = bytesOf(data) as unknown as unknown[];
  return { items, stride: [...stride.map((step) => step * size), 1], offset: offset * size };
}

function asItems({ data, stride, offset = 0 }: Strided): Indexable {
  return { items: data as unknown[], stride: [...stride, 1], offset };
}

function copyItems(source: Indexable, target: Indexable, shape: readonly number[]): void {
  // The loops follow the target's memory, and leave out axes that have one position.
  const axes = axesInOrder("C", shape.length)
    .filter((axis) => shape[axis] !== 1)
    .sort((a, b) => target.stride[b] - target.stride[a]);
  const rowAxis = axes.pop() ?? shape.length - 1;
  const rowLength = shape[rowAxis];
  const sourceStep = source.stride[rowAxis];
  const targetStep = target.stride[rowAxis];
  const from = source.items;
  const to = target.items;
  const areRowsContiguous = sourceStep === 1 && targetStep === 1;

  function copyRow(sourceStart: number, targetStart: number): void {
    if (areRowsContiguous && ArrayBuffer.isView(from) && ArrayBuffer.isView(to)) {
      const row = (from as unknown as Uint8Array).subarray(sourceStart, sourceStart + rowLength);
      (to as unknown as Uint8Array).set(row, targetStart);
      return;
    }
    for (let index = 0; index < rowLength; index++) {
      to[targetStart + index * targetStep] = from[sourceStart + index * sourceStep];
    }
  }

  function copyAlong(depth: number, sourceStart: number, targetStart: number): void {
    if (depth === axes.length) {
      copyRow(sourceStart, targetStart);
      return;
    }
    const axis = axes[depth];
    for (let index = 0; index < shape[axis]; index++) {
      const sourceIndex = sourceStart + index * source.stride[axis];
      copyAlong(depth + 1, sourceIndex, targetStart + index * target.stride[axis]);
    }
  }

  copyAlong(0, source.offset, target.offset);
}

/** Copies a box of this shape. Both sides must hold the same data type. */
export function copyElements(source: Strided, target: Strided, shape: readonly number[]): void {
  if ("get" in target.data) {
    const size = target.data.BYTES_PER_ELEMENT;
    copyItems(asBytes(source, size), asBytes(target, size), [...shape, size]);
  } else {
    copyItems(asItems(source), asItems(target), [...shape, 1]);
  }
}

/** The index of the element at a position. */
export function offsetOf(position: readonly number[], stride: readonly number[]): number {
  return position.reduce((offset, index, axis) => offset + index * stride[axis], 0);
}
