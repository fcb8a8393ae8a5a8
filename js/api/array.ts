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
 * An array in a store. `Name` is the name of its data type; see `is`. `Point` is the selection
 * that is sure to give a scalar, where the compiler knows the dimensions.
 *
 * @example
 * const array = await zarr.openArray("data.zarr/temperature");
 * const { data, shape } = await array.get([0, zarr.slice(10, 20)]);
 */
export class ZarrArray<Name extends DataTypeName = DataTypeName, Point = never> extends ZarrNode {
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

  get shape(): number[] {
    return [...this.#model.shape];
  }

  /** The unit of reading. On a rectilinear grid, the longest edge along each axis. */
  get chunks(): number[] {
    return [...this.#model.chunks];
  }

  /** The unit of storage, or null if that is the chunk. */
  get shards(): number[] | null {
    return this.#model.shards?.slice() ?? null;
  }

  get dtype(): DataType<Name> {
    return structuredClone(this.#model.dtype) as DataType<Name>;
  }

  /** Null where the metadata has none; absent chunks then read as zeros. */
  get fillValue(): Scalar | null {
    return fillValueOf(this.#model);
  }

  get dimensionNames(): (string | null)[] | null {
    return this.#model.dimensionNames?.slice() ?? null;
  }

  /**
   * Checks the name of the data type, and narrows the type of what `get` returns. `"number"` stands
   * for every type that is read as JavaScript numbers, which 64-bit integers are not.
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

  /** Reads a selection, or everything. One of only integers gives a scalar, as does a 0-d array. */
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

  /** A lazy selection. */
  view(selection?: Selection): ZarrView<Name> {
    const whole = new ZarrView<Name>(arrayExpression(this.node), this);
    return selection === undefined ? whole : whole.view(selection);
  }

  /** A lazy view with the axes, by number or name, in this order. Without one they are reversed. */
  transpose(order?: readonly (number | string)[]): ZarrView<Name> {
    return this.view().transpose(order);
  }

  /** A lazy view of the same elements in C order. One length may be -1. */
  reshape(shape: readonly number[]): ZarrView<Name> {
    return this.view().reshape(shape);
  }

  /** A lazy view of one field of records. The axes of a sub-array field come last. */
  field(name: string): ZarrView {
    return this.view().field(name);
  }

  /** Every element once, a chunk or shard at a time. */
  blocks(options: BlockOptions & { raw: true }): AsyncGenerator<Block<Uint8Array>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<unknown>, void> {
    return this.view().blocks(options);
  }

  /** The sum along some dimensions, or all. Integers are added in 64 bits. */
  sum<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<DataTypeName, PointAfter<Reduced>> {
    return this.view().sum(dims, options);
  }

  /** The mean. It is NaN where there are no values. */
  mean<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return this.view().mean(dims, options);
  }

  /** The least value. */
  min<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return this.view().min(dims, options);
  }

  /** The greatest value. */
  max<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return this.view().max(dims, options);
  }

  /** The standard deviation. */
  std<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: StdOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return this.view().std(dims, options);
  }

  /** How many values are not NaN. */
  count<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<"int64", PointAfter<Reduced>> {
    return this.view().count(dims, options);
  }

  /**
   * Reduces windows of neighbours, whose lengths are given by dimension. A last, short one counts.
   *
   * @example
   * const half = image.coarsen({ y: 2, x: 2 }, { method: "max" });
   */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): ZarrView {
    return this.view().coarsen(windows, options);
  }

  /** As another type of number. Integers wrap round as in NumPy, and NaN is refused as one. */
  astype<const Type extends DataTypeLike>(
    dtype: Type,
  ): ZarrView<Type extends DataTypeName ? Type : DataTypeName> {
    return this.view().astype(dtype);
  }

  /** Counts the values in even bins, as `np.histogram` does. NaN is in no bin. */
  async histogram(options?: HistogramOptions): Promise<Histogram> {
    return this.view().histogram(options);
  }

  /** The exact quantiles of the values that are not NaN, as `np.nanquantile` gives them. */
  quantile(shares: ArrayLike<number>, options?: QuantileOptions): Promise<number[]>;
  quantile(share: number, options?: QuantileOptions): Promise<number>;
  async quantile(
    shares: ArrayLike<number> | number,
    options?: QuantileOptions,
  ): Promise<number[] | number> {
    return this.view().quantile(shares as number, options);
  }

  /**
   * Writes a value to a selection. A typed array is not copied, so leave it unchanged until this
   * settles.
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
   * Changes the shape. Cells that it exposes read as the fill value, and those cut off are removed.
   * `clear: false` only deletes chunks that lie wholly outside, as zarr-python does.
   */
  async resize(
    shape: readonly number[],
    { clear = true, signal }: { clear?: boolean; signal?: AbortSignal } = {},
  ): Promise<void> {
    const { resize } = await loadWriting();
    this.replaceMetadata(await abortableWrite(resize(this.node, shape, { clear, signal }), signal));
  }

  /**
   * Adds data at the end of an axis, given by number or name, and returns the new shape. Appends
   * from many writers all land.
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

  /** At most `n` selections that cover the array and share no stored key. */
  partition(n: number): Slice[][] {
    const count = wholeNumber(n, 1, "the number of parts");
    return this.#model.stored.coreArray.partition(count).map(slicesOf);
  }

  /**
   * The keys, relative to the array, that two or more regions share. Empty when they need no locks.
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
   * Where in the grid the chunk or shard with this key lies. The key is relative to the array. It
   * gives undefined for a key that the array would never have.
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
