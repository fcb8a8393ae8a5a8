// What the programs in this folder share. They are compiled and never run.

interface Expectation<Actual> {
  actual: Actual;
  /** Compiles only if the value can be used as an `Expected`. It may have more members. */
  toBe<Expected>(this: { actual: Expected }): void;
}

/** `any` and `never` would pass for every type, so they give nothing to call `toBe` on. */
type Checked<Actual> = 0 extends 1 & Actual
  ? unknown
  : [Actual] extends [never]
    ? unknown
    : Expectation<Actual>;

/** Checks the type of a result, as in `expectType(array.shape).toBe<number[]>()`. */
export declare function expectType<const Actual>(value: Actual): Checked<Actual>;

/** Checks that a type which programs pass in still accepts each of these values. */
export declare function accepts<Type>(...values: Type[]): void;

/**
 * Checks that `Options` still has each of the given options, and accepts its value. Passing them
 * to a function would not do: the compiler ignores unknown properties of a variable or a spread.
 */
export declare function hasOptions<Options>(): <Given extends Options>(
  given: Given & Record<Exclude<keyof Given, keyof NonNullable<Options>>, never>,
) => void;

/** Stands for any value of the type. */
export declare function some<Type>(): Type;

export declare const signal: AbortSignal;
export declare const bytes: Uint8Array;
export declare const lengths: readonly number[];
export declare const names: readonly string[];
export declare function onProgress(progress: { done: number; total: number }): void;
