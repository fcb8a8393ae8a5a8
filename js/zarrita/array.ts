// zarrita's array class.
import { type ArrayDocument, scalarFillOf, withConfiguration } from "./documents.js";
import { type DataTypeQuery, kindOf, type NarrowDataType } from "./elements.js";
import { Backend } from "./library/backend.js";
import { Location } from "./location.js";
import type { Chunk, DataType, Scalar } from "./types/data-types.js";
import type { ArrayMetadata, Attributes } from "./types/metadata.js";
import type { AbsolutePath, Readable, RequestOptions } from "./types/stores.js";

/**
 * The key of an array's backend. It is not a private field, so that extensions pass it on.
 * @internal
 */
export const BACKEND: unique symbol = /* @__PURE__ */ Symbol("backend");

/** What is passed to the store with a request. */
export type StoreOptionsOf<Store extends Readable> = Parameters<Store["get"]>[1] | RequestOptions;

/** An array, as `open` and `create` give it. It is exported as `Array`. */
export class ArrayNode<
  D extends DataType,
  Store extends Readable = Readable,
> extends Location<Store> {
  readonly kind = "array";
  /** @internal */
  declare readonly [BACKEND]: Backend;
  readonly #metadata: ArrayMetadata;

  constructor(store: Store, path: AbsolutePath, metadata: ArrayMetadata<D>);
  /** @internal */
  constructor(store: Store, path: AbsolutePath, metadata: ArrayMetadata, stored: ArrayDocument);
  constructor(store: Store, path: AbsolutePath, metadata: ArrayMetadata, stored?: ArrayDocument) {
    super(store, path);
    const codecs = metadata.codecs.map(withConfiguration);
    this.#metadata = { ...metadata, codecs, attributes: metadata.attributes ?? {} };
    const backend = new Backend(new Location(store, path), this.#metadata, stored);
    Object.defineProperty(this, BACKEND, { value: backend });
  }

  get attrs(): Attributes {
    return this.#metadata.attributes;
  }

  get shape(): number[] {
    return this.#metadata.shape;
  }

  /** The shape of a chunk. In a sharded array, that is a chunk within a shard. */
  get chunks(): number[] {
    return this[BACKEND].layout.shape;
  }

  get dtype(): D {
    return this.#metadata.data_type as D;
  }

  /** In v2, these come from the attribute `_ARRAY_DIMENSIONS`. */
  get dimensionNames(): string[] | undefined {
    return this.#metadata.dimension_names;
  }

  /** Null where the metadata has none. */
  get fillValue(): Scalar<D> | null {
    return scalarFillOf(this.#metadata) as Scalar<D> | null;
  }

  /**
   * Reads the chunk at a position in the grid. It has the shape `chunks` even at the array's edge,
   * and its elements lie in the order in which they are stored. `options` go to the store.
   *
   * @example
   * const { data, shape, stride } = await array.getChunk([0, 2]);
   */
  getChunk(
    coords: number[],
    options?: StoreOptionsOf<Store>,
    settings?: { useSharedArrayBuffer?: boolean },
  ): Promise<Chunk<D>> {
    const requestOptions = options as RequestOptions | undefined;
    const request = { ...settings, signal: requestOptions?.signal ?? undefined, requestOptions };
    return this[BACKEND].readChunk(coords, request) as Promise<Chunk<D>>;
  }

  /**
   * Checks the data type, by its name or by the kind of its elements, and narrows the array's type.
   *
   * @example
   * if (array.is("number")) console.log(await zarr.get(array, [0, 0]));
   */
  is<Query extends DataTypeQuery>(
    query: Query,
  ): this is ArrayNode<NarrowDataType<D, Query>, Store> {
    return query === (this.dtype as DataType) || query === kindOf(this.dtype);
  }
}
