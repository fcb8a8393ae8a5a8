// Arithmetic on shapes.

/** The number of elements in a shape. */
export function product(shape: ArrayLike<number>): number {
  let count = 1;
  for (let axis = 0; axis < shape.length; axis++) {
    // The other axes may multiply to Infinity, and that times 0 is NaN.
    if (shape[axis] === 0) return 0;
    count *= shape[axis];
  }
  return count;
}

/** How many elements lie between neighbours along each axis, in C order. */
export function stridesOf(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 2; axis >= 0; axis--) {
    strides[axis] = strides[axis + 1] * (shape[axis + 1] || 1);
  }
  return strides;
}

/** The position of a point in an array with these strides. */
export function positionOf(point: readonly number[], strides: readonly number[]): number {
  return point.reduce((position, index, axis) => position + index * strides[axis], 0);
}

/** Whether two lists, such as shapes or names of dimensions, are equal. Absent ones are too. */
export function sameItems<T>(
  a: readonly T[] | null | undefined,
  b: readonly T[] | null | undefined,
): boolean {
  if (!a || !b) return !a && !b;
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

/** A rectangular part of an array. */
export interface Box {
  offset: number[];
  shape: number[];
}

export function wholeBox(shape: number[]): Box {
  return { offset: shape.map(() => 0), shape };
}

/** Multiplies the lengths, from the last on, until they make `least` elements or reach `limits`. */
export function grownShape(lengths: number[], limits: number[], least: number): number[] {
  const grown = [...lengths];
  for (let axis = grown.length - 1; axis >= 0; axis--) {
    const needed = Math.ceil(least / product(grown));
    grown[axis] *= Math.max(Math.min(needed, Math.ceil(limits[axis] / grown[axis])), 1);
  }
  return grown;
}
