// Shapes, and the positions in them.

/** The number of elements in a shape. */
export function product(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

/** The position on each axis of the element with this index in C order. */
export function unravel(flatIndex: number, shape: readonly number[]): number[] {
  return shape.map(
    (length, axis) => Math.floor(flatIndex / product(shape.slice(axis + 1))) % length,
  );
}

/** A shape such as `(80, 60)`. */
export function formatShape(shape: readonly unknown[]): string {
  return `(${shape.join(", ")})`;
}
