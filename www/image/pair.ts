// Most of the image's arithmetic is the same across and down, so it is written once for a pair.

/** Something for each of the screen's two directions. */
export type Pair<T = number> = [x: T, y: T];

/** An index into a pair. */
export type Direction = typeof X | typeof Y;

/** The direction across the screen. */
export const X = 0;
/** The direction down the screen. */
export const Y = 1;

/** Makes a pair by calling `valueFor` with each direction. */
export function makePair<T>(valueFor: (direction: Direction) => T): Pair<T> {
  return [valueFor(X), valueFor(Y)];
}
