// Making extensions of stores and of arrays.
import type { ArrayNode } from "../array.js";
import type { DataType } from "../types/data-types.js";
import type { AsyncReadable, Readable, RequestOptions } from "../types/stores.js";
import { withOverrides } from "./proxy.js";

/** An array of any type, in any store. */
export type AnyArray = ArrayNode<DataType, Readable>;

/** Wraps an array. `open` applies those that a store lists in its `arrayExtensions`. */
export type ArrayExtension = (array: AnyArray) => AnyArray | Promise<AnyArray>;

type StoreOverrides = Partial<AsyncReadable<RequestOptions>> & {
  arrayExtensions?: readonly ArrayExtension[];
} & Record<string, unknown>;

type ArrayOverrides = Partial<Pick<AnyArray, "getChunk">> & Record<string, unknown>;

/** `Inner` with the members that a factory adds. It is a promise if the factory gives one. */
type Extended<Inner, Made, Replaced extends string> =
  Made extends Promise<infer Members>
    ? Promise<Inner & Omit<Members, Replaced>>
    : Inner & Omit<Made, Replaced>;

/** Applies what a factory has made, once that is ready. */
function whenMade(made: unknown, apply: (overrides: object) => object): unknown {
  if (made instanceof Promise) return made.then((overrides) => whenMade(overrides, apply));
  if (typeof made === "object" && made !== null) return apply(made);
  throw new TypeError("an extension's factory must return an object");
}

/** The array extensions that a store carries, from the innermost to the outermost. */
export function arrayExtensionsOf(store: object): readonly ArrayExtension[] {
  return (store as StoreOverrides).arrayExtensions ?? [];
}

function extendedStore(store: object, overrides: object): object {
  const own = arrayExtensionsOf(overrides);
  if (own.length === 0) return withOverrides(store, overrides);
  const arrayExtensions = [...arrayExtensionsOf(store), ...own];
  return withOverrides(store, withOverrides(overrides, { arrayExtensions }));
}

/**
 * Makes a function that wraps a store. The factory gives the members to replace or add.
 *
 * @example
 * const withLog = zarr.defineStoreExtension((store) => ({
 *   get(key, options) {
 *     console.log(key);
 *     return store.get(key, options);
 *   },
 * }));
 */
export function defineStoreExtension<
  Made extends StoreOverrides | Promise<StoreOverrides>,
  Options = void,
>(factory: (store: AsyncReadable<RequestOptions>, options: Options) => Made) {
  return <Store extends AsyncReadable>(store: Store, options?: Options) =>
    whenMade(factory(store, options as Options), (overrides) =>
      extendedStore(store, overrides),
    ) as Extended<Store, Made, "get" | "getRange">;
}

/**
 * Makes a function that wraps an array. `get` reads through the `getChunk` that the factory gives.
 *
 * @example
 * const withLog = zarr.defineArrayExtension((array) => ({
 *   getChunk(coords, options) {
 *     console.log(coords);
 *     return array.getChunk(coords, options);
 *   },
 * }));
 */
export function defineArrayExtension<
  Made extends ArrayOverrides | Promise<ArrayOverrides>,
  Options = void,
>(factory: (array: AnyArray, options: Options) => Made) {
  return <Inner extends AnyArray>(array: Inner, options?: Options) =>
    whenMade(factory(array, options as Options), (overrides) =>
      withOverrides(array, overrides),
    ) as Extended<Inner, Made, "getChunk">;
}
