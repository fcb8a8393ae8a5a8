import { abortableWrite } from "../base/abort.js";
import { show, ZarrError } from "../base/errors.js";
import { wholeNumber } from "../base/settings.js";
import type { MetadataFile } from "../core/types.js";
import { type ArrayModel, fillValueOf, modelOf } from "../model/array-model.js";
import type { Chunk, DataOf, Scalar, ScalarOf, StructArray } from "../model/data.js";
import {
  type DataType,
  type DataTypeLike,
  type DataTypeName,
  isDtype,
  type NumberName,
} from "../model/dtype.js";
import { arrayExpression } from "../model/expression.js";
import { type Selection, type Slice, slicesOf, toCoreSelection } from "../model/selection.js";
import type { Value } from "../model/value.js";
import type { Block, BlockOptions } from "../ops/blocks.js";
import type { Histogram, HistogramOptions, QuantileOptions } from "../ops/compute/distribution.js";
import { type OpenNode, standalone } from "../ops/hierarchy/group.js";
import { type GetOptions, read } from "../ops/read.js";
import type { SetOptions } from "../ops/write.js";
import { Location } from "../storage/location.js";
import { type NodeMetadata, type NodeOptions, parseMetadata } from "../storage/node.js";
import { now } from "../storage/writes-log.js";
import type { Store } from "../stores/store.js";
import type {
  CoarsenOptions,
  Dims,
  PointAfter,
  ReduceOptions,
  StdOptions,
  WeightedOptions,
} from "./computing/options.js";
import { loadWriting } from "./lazy.js";
import { ZarrNode } from "./node.js";
import { INSPECT, type InspectArguments, printed } from "./printing.js";
import type { NamesFor, ScalarOptions } from "./read-types.js";
import { ZarrView } from "./view.js";

/**
 * An N-dimensional array in a store, which can be read, written, resized and computed on. Get one
 * from `openArray` or `createArray`.
 *
 * Both type parameters are inferred. `Name` is the name of the data type, which `is` narrows.
 * `Point` is the type of a selection that is sure to give a single value.
 *
 * @example
 * const array = await zarr.openArray("data.zarr/temperature");
 * const { data, shape } = await array.get([0, zarr.slice(10, 20)]);
 */
export class ZarrArray<Name extends DataTypeName = DataTypeName, Point = never> extends ZarrNode {
  /** Tells an array from a group or a view. */
  readonly kind = "array";
  /** It is kept, so that the array can still be described after a limit has been lowered. */
  #lastModel: ArrayModel;

  /** @internal */
  constructor(node: OpenNode) {
    super(node);
    // What is not supported is found on opening, rather than on the first read.
    this.#lastModel = modelOf(node);
  }

  /**
   * The array that these files describe, with no request. It is for js/zarrita, which reads the
   * metadata itself.
   * @internal
   */
  static fromFiles(
    store: Store,
    path: string,
    files: MetadataFile[],
    options: NodeOptions,
  ): ZarrArray {
    const location = new Location(store).child(path);
    const metadata = parseMetadata(files, { location, readAt: now() }) as NodeMetadata;
    return new ZarrArray(standalone({ location, metadata, options }));
  }

  get #model(): ArrayModel {
    const { node } = this;
    if (this.#lastModel.layoutJson !== node.metadata.layoutJson) this.#lastModel = modelOf(node);
    return this.#lastModel;
  }

  /** The length of each dimension. */
  get shape(): number[] {
    return [...this.#model.shape];
  }

  /**
   * The shape of a chunk, which is the smallest piece that can be read on its own. If the chunks
   * vary in size (a rectilinear grid), this is the longest chunk length along each axis.
   */
  get chunks(): number[] {
    return [...this.#model.chunks];
  }

  /** The shape of a shard, which stores several chunks under one key, or null if there are none. */
  get shards(): number[] | null {
    return this.#model.shards?.slice() ?? null;
  }

  /** The data type of the elements. `dtype.name` is its name, such as `"float32"`. */
  get dtype(): DataType<Name> {
    return structuredClone(this.#model.dtype) as DataType<Name>;
  }

  /**
   * The value of the elements that have never been written. It is null if the metadata gives none,
   * and such elements then read as zero.
   */
  get fillValue(): Scalar | null {
    return fillValueOf(this.#model);
  }

  /** The name of each dimension, with null for an unnamed one, or null if there are no names. */
  get dimensionNames(): (string | null)[] | null {
    return this.#model.dimensionNames?.slice() ?? null;
  }

  /**
   * Checks whether the data type has this name. If so, TypeScript knows the type of the data that
   * `get` returns. `"number"` matches every type that is read as JavaScript numbers, which leaves
   * out 64-bit integers.
   *
   * @example
   * if (array.is("float32")) {
   *   const { data } = await array.get(); // Float32Array
   * }
   */
  is<Wanted extends DataTypeName | "number">(
    wanted: Wanted,
  ): this is ZarrArray<Name & NamesFor<Wanted>, Point> {
    return isDtype(this.#model.dtype, wanted);
  }

  /**
   * Reads a selection, or the whole array if none is given. The result is `{ data, shape }`, with
   * `data` flat in C (row-major) order. If the selection has an integer for every dimension, or the
   * array has no dimensions, the result is the value itself.
   *
   * @example
   * const { data, shape } = await array.get({ time: 0, lat: zarr.slice(10, 20) });
   * const value = await array.get([0, 10, 5]);
   */
  get(selection: Point, options?: ScalarOptions): Promise<ScalarOf<Name>>;
  get(selection: Selection, options: GetOptions & { raw: true }): Promise<Chunk<Uint8Array>>;
  get(
    selection: readonly (number | bigint)[],
    options?: GetOptions,
  ): Promise<Scalar | Chunk<DataOf<Name>>>;
  get(
    selection: Selection,
    options: GetOptions & { fields: readonly string[] },
  ): Promise<Chunk<StructArray>>;
  get(selection: Selection, options: GetOptions & { fields: string }): Promise<Chunk>;
  get(selection?: Selection, options?: GetOptions): Promise<Chunk<DataOf<Name>>>;
  async get(selection?: unknown, options: GetOptions = {}): Promise<Chunk<unknown> | Scalar> {
    return read(arrayExpression(this.node), selection, options);
  }

  /**
   * Selects part of the array without reading it. The selection is the same as for `get`, and the
   * view can be read, narrowed further, computed on or copied.
   */
  view(selection?: Selection): ZarrView<Name> {
    const whole = new ZarrView<Name>(arrayExpression(this.node), this);
    return selection === undefined ? whole : whole.view(selection);
  }

  /**
   * Returns a lazy view with the axes in this order, each given by its number or its name. Without
   * an order, the axes are reversed.
   */
  transpose(order?: readonly (number | string)[]): ZarrView<Name> {
    return this.view().transpose(order);
  }

  /**
   * Returns a lazy view of the same elements in another shape, in C (row-major) order. One length
   * may be -1, and is then worked out from the others.
   */
  reshape(shape: readonly number[]): ZarrView<Name> {
    return this.view().reshape(shape);
  }

  /**
   * Returns a lazy view of one field, if the elements are records. If the field is itself an array,
   * its axes are added after the others.
   */
  field(name: string): ZarrView {
    return this.view().field(name);
  }

  /**
   * Reads the whole array one block at a time, so that it need not fit in memory. The blocks follow
   * the stored chunks or shards, and each element is in exactly one block.
   */
  blocks(options: BlockOptions & { raw: true }): AsyncGenerator<Block<Uint8Array>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<unknown>, void> {
    return this.view().blocks(options);
  }

  /**
   * Returns the sum along `dims`, or along all dimensions, as a lazy view. NaN is skipped by
   * default, and integers are added in 64 bits.
   */
  sum<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<DataTypeName, PointAfter<Reduced>> {
    return this.view().sum(dims, options);
  }

  /**
   * Returns the mean along `dims`, or along all dimensions, as a lazy view. NaN is skipped by
   * default, and the mean of no values is NaN.
   */
  mean<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return this.view().mean(dims, options);
  }

  /** Returns the minimum along `dims`, or along all dimensions, as a lazy view. */
  min<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return this.view().min(dims, options);
  }

  /** Returns the maximum along `dims`, or along all dimensions, as a lazy view. */
  max<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return this.view().max(dims, options);
  }

  /** Returns the standard deviation along `dims`, or along all dimensions, as a lazy view. */
  std<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: StdOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return this.view().std(dims, options);
  }

  /**
   * Counts the values that are not NaN along `dims`, or along all dimensions. The result is a lazy
   * view of 64-bit integers.
   */
  count<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<"int64", PointAfter<Reduced>> {
    return this.view().count(dims, options);
  }

  /**
   * Downsamples by reducing each window of neighbouring elements to one value, by default their
   * mean. `windows` gives the window's length for each dimension that is to shrink. A shorter
   * window at the end also gives a value. The result is a lazy view.
   *
   * @example
   * const half = image.coarsen({ y: 2, x: 2 }, { method: "max" });
   */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): ZarrView {
    return this.view().coarsen(windows, options);
  }

  /**
   * Returns a lazy view of the values converted to another numeric type. An integer that does not
   * fit wraps around, as in NumPy. Converting NaN or infinity to an integer is an error.
   */
  astype<const Type extends DataTypeLike>(
    dtype: Type,
  ): ZarrView<Type extends DataTypeName ? Type : DataTypeName> {
    return this.view().astype(dtype);
  }

  /** Reads the values and counts them in bins, as `np.histogram` does. NaN is not counted. */
  async histogram(options?: HistogramOptions): Promise<Histogram> {
    return this.view().histogram(options);
  }

  /**
   * Reads the values and returns their exact quantiles, ignoring NaN, as `np.nanquantile` does.
   * Each share is from 0 to 1, so 0.5 gives the median.
   */
  quantile(shares: ArrayLike<number>, options?: QuantileOptions): Promise<number[]>;
  quantile(share: number, options?: QuantileOptions): Promise<number>;
  async quantile(
    shares: ArrayLike<number> | number,
    options?: QuantileOptions,
  ): Promise<number[] | number> {
    return this.view().quantile(shares as number, options);
  }

  /**
   * Writes a value to a selection, or to the whole array if the selection is null. The value is
   * broadcast to the selection's shape, as in NumPy. A typed array is not copied, so do not change
   * it until the promise has settled.
   *
   * @example
   * await array.set([zarr.slice(0, 2)], { data: new Float32Array(6), shape: [2, 3] });
   */
  async set(selection: Selection, value: Value, options: SetOptions = {}): Promise<void> {
    const { node } = this;
    const { set } = await loadWriting();
    await abortableWrite(set(node, selection, value, options), options.signal);
  }

  /**
   * Changes the array's shape in the store. New elements read as the fill value, and elements
   * beyond the new shape are removed.
   *
   * With `clear: false`, only the chunks that lie wholly outside the new shape are deleted, as in
   * zarr-python. Old values may then reappear if the array grows again.
   */
  async resize(
    shape: readonly number[],
    { clear = true, signal }: { clear?: boolean; signal?: AbortSignal } = {},
  ): Promise<void> {
    const { resize } = await loadWriting();
    this.replaceMetadata(await abortableWrite(resize(this.node, shape, { clear, signal }), signal));
  }

  /**
   * Adds data at the end of an axis, and returns the new shape. `axis` is a number or a dimension's
   * name, and is 0 by default. Several programs can append at once without losing data, if the
   * store has locks or conditional writes.
   */
  async append(
    value: Value,
    options: { axis?: number | string } & Pick<SetOptions, "signal" | "onProgress"> = {},
  ): Promise<number[]> {
    const { axis = 0, signal, onProgress } = options;
    const { append } = await loadWriting();
    const appending = append(this.node, value, { axis, signal, onProgress });
    this.replaceMetadata(await abortableWrite(appending, signal));
    return this.shape;
  }

  /**
   * Divides the array into at most `n` selections that share no chunk or shard. Each can be given
   * to a different writer, and the writers then need no locks.
   */
  partition(n: number): Slice[][] {
    const count = wholeNumber(n, 1, "the number of parts");
    return this.#model.stored.coreArray.partition(count).map(slicesOf);
  }

  /**
   * Finds the chunks or shards that two or more of these regions touch. Each result has the key,
   * relative to the array, and the indices of those regions. If there are none, the regions can be
   * written in parallel without locks.
   */
  findConflicts(regions: readonly Selection[]): { key: string; regions: number[] }[] {
    if (!Array.isArray(regions)) {
      throw new ZarrError(
        "INVALID_SELECTION",
        `regions must be a list of selections, not ${show(regions)}`,
      );
    }
    const { stored, dimensionNames } = this.#model;
    const selections = regions.map((region) => toCoreSelection(region, dimensionNames));
    return stored.coreArray.conflicts(selections);
  }

  /**
   * Returns the position in the grid of the chunk or shard that has this key. The key is relative
   * to the array. The result is undefined if it is not one of this array's chunk keys.
   *
   * @example
   * array.chunkCoords("c/2/0"); // [2, 0]
   */
  chunkCoords(key: string): number[] | undefined {
    if (typeof key !== "string") {
      throw new ZarrError("INVALID_VALUE", `a key must be a string, not ${show(key)}`);
    }
    return this.#model.stored.coreArray.chunkCoords(key);
  }

  /** @internal */
  [INSPECT](...args: InspectArguments): string {
    return printed(
      this,
      ["path", "dimensionNames", "shape", "chunks", "shards", "dtype", "attrs"],
      args,
    );
  }
}
