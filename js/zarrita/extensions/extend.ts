// Applying several extensions in turn.
import type { AsyncReadable } from "../types/stores.js";
import type { AnyArray } from "./define.js";

/** The last result, which is a promise if any of the results is. */
type Outcome<Last, Others> = [Extract<Last | Others, Promise<unknown>>] extends [never]
  ? Last
  : Promise<Awaited<Last>>;

type Step<From, To> = (value: Awaited<From>) => To;

/** Passes a value through up to five steps, each of which may change its type. */
interface Extend<Base> {
  <Start extends Base>(start: Start): Start;
  <Start extends Base, A>(start: Start, first: (value: Start) => A): A;
  <Start extends Base, A, B>(
    start: Start,
    first: (value: Start) => A,
    second: Step<A, B>,
  ): Outcome<B, A>;
  <Start extends Base, A, B, C>(
    start: Start,
    first: (value: Start) => A,
    second: Step<A, B>,
    third: Step<B, C>,
  ): Outcome<C, A | B>;
  <Start extends Base, A, B, C, D>(
    start: Start,
    first: (value: Start) => A,
    second: Step<A, B>,
    third: Step<B, C>,
    fourth: Step<C, D>,
  ): Outcome<D, A | B | C>;
  <Start extends Base, A, B, C, D, E>(
    start: Start,
    first: (value: Start) => A,
    second: Step<A, B>,
    third: Step<B, C>,
    fourth: Step<C, D>,
    fifth: Step<D, E>,
  ): Outcome<E, A | B | C | D>;
}

function applyInTurn(start: unknown, ...steps: Step<unknown, unknown>[]): unknown {
  let value = start;
  for (const step of steps) value = value instanceof Promise ? value.then(step) : step(value);
  return value;
}

/**
 * Wraps a store in each extension in turn. It gives a promise only if one of them does.
 *
 * @example
 * const store = await zarr.extendStore(base, zarr.withConsolidatedMetadata, zarr.withByteCaching);
 */
export const extendStore = applyInTurn as Extend<AsyncReadable>;

/** Like `extendStore`, for an array. */
export const extendArray = applyInTurn as Extend<AnyArray>;
