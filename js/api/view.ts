import type { Chunk, DataOf, Scalar, ScalarOf, StructArray } from "../model/data.js";
import {
  type DataType,
  type DataTypeLike,
  type DataTypeName,
  isDtype,
  type NumberName,
} from "../model/dtype.js";
import { chunksOf, type Expression, namesOf, type Operand, shapeOf } from "../model/expression.js";
import { reshaped, selected, transposed } from "../model/index-maps.js";
import type { Selection } from "../model/selection.js";
import type { Block, BlockOptions } from "../ops/blocks.js";
import type { Histogram, HistogramOptions, QuantileOptions } from "../ops/compute/distribution.js";
import { type GetOptions, read } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import {
  type CoarsenOptions,
  type Dims,
  type PointAfter,
  type ReduceOptions,
  requestFor,
  type StdOptions,
  type WeightedOptions,
} from "./computing/options.js";
import { castView, coarsenView, reduceView, requireComputable } from "./computing/views.js";
import { selectField } from "./field.js";
import { loadComputing, loadReading } from "./lazy.js";
import { INSPECT, type InspectArguments, printed } from "./printing.js";
import type { NamesFor, ScalarOptions } from "./read-types.js";

/** What a view takes from the first array beneath it. */
interface FirstArray<Name extends DataTypeName> {
  readonly dtype: DataType<Name>;
  readonly fillValue: Scalar | null;
  readonly attrs: Attributes;
}

/**
 * A lazy array that is made from stored arrays by selecting, transposing, reshaping, joining or
 * computing. Nothing is read until you ask for values, as with `get` or `blocks`.
 *
 * A view's shape is fixed when it is made, but it reads the values that are stored at the time of
 * the read. The type parameters are the same as those of `ZarrArray`.
 *
 * @example
 * const series = array.view({ lat: 10, lon: zarr.slice(0, 5) }).transpose();
 * const { data } = await series.get();
 */
export class ZarrView<Name extends DataTypeName = DataTypeName, Point = never> {
  /** Tells a view from an array or a group. */
  readonly kind = "view";
  readonly #expression: Expression;
  readonly #firstArray: FirstArray<Name>;

  /** @internal */
  constructor(expression: Expression, firstArray: FirstArray<Name>) {
    this.#expression = expression;
    this.#firstArray = firstArray;
  }

  /** @internal */
  get expression(): Expression {
    return this.#expression;
  }

  /** A view of the same first array. @internal */
  withExpression(expression: Expression): ZarrView<Name> {
    return new ZarrView(expression, this.#firstArray);
  }

  /** The length of each dimension. */
  get shape(): number[] {
    return shapeOf(this.#expression);
  }

  /** The shape that the stored chunks have in this view. A copy of it has these by default. */
  get chunks(): number[] {
    return chunksOf(this.#expression);
  }

  /** The data type of the elements. `dtype.name` is its name, such as `"float32"`. */
  get dtype(): DataType<Name> {
    return this.#firstArray.dtype;
  }

  /** The fill value of the view's first array. It is null for a computed view or a field. */
  get fillValue(): Scalar | null {
    return this.#firstArray.fillValue;
  }

  /** The attributes of the view's first array. A computed view or a field has none. */
  get attrs(): Attributes {
    return this.#firstArray.attrs;
  }

  /**
   * The name of each dimension, or null if none has a name. An axis that `reshape` made by merging
   * or splitting others has null for its name.
   */
  get dimensionNames(): (string | null)[] | null {
    const names = namesOf(this.#expression);
    return names.some((name) => name !== null) ? names : null;
  }

  /**
   * Checks whether the data type has this name. If so, TypeScript knows the type of the data that
   * `get` returns. `"number"` matches every type that is read as JavaScript numbers, which leaves
   * out 64-bit integers.
   */
  is<Wanted extends DataTypeName | "number">(
    wanted: Wanted,
  ): this is ZarrView<Name & NamesFor<Wanted>, Point> {
    return isDtype(this.dtype, wanted);
  }

  /**
   * Reads a selection, or the whole view if none is given, and fetches only the chunks that it
   * needs. The result is `{ data, shape }`, with `data` flat in C (row-major) order. If the
   * selection has an integer for every dimension, or the view has none, it is the value itself.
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
  async get(selection?: unknown, options?: GetOptions): Promise<Chunk<unknown> | Scalar> {
    return read(this.#expression, selection, options ?? {});
  }

  /**
   * Selects part of the view without reading it. The selection is the same as for `get`, and the
   * view can be read, narrowed further, computed on or copied.
   */
  view(selection?: Selection): ZarrView<Name> {
    return this.withExpression(selected(this.#expression, selection));
  }

  /**
   * Returns a lazy view with the axes in this order, each given by its number or its name. Without
   * an order, the axes are reversed.
   */
  transpose(order?: readonly (number | string)[]): ZarrView<Name> {
    return this.withExpression(transposed(this.#expression, order ?? undefined));
  }

  /**
   * Returns a lazy view of the same elements in another shape, in C (row-major) order. One length
   * may be -1, and is then worked out from the others.
   */
  reshape(shape: readonly number[]): ZarrView<Name> {
    return this.withExpression(reshaped(this.#expression, shape));
  }

  /**
   * Returns a lazy view of one field, if the elements are records. If the field is itself an array,
   * its axes are added after the others.
   */
  field(name: string): ZarrView {
    const { expression, field } = selectField(this, name, { namesAxes: false });
    return computedView({ expression, dtype: field.dtype });
  }

  /**
   * Reads the whole view one block at a time, so that it need not fit in memory. The blocks follow
   * the stored chunks or shards, and each element is in exactly one block.
   *
   * @example
   * for await (const { offset, data, shape } of view.blocks({ maxMem: "64MB" })) {
   *   draw(offset, shape, data);
   * }
   */
  blocks(options: BlockOptions & { raw: true }): AsyncGenerator<Block<Uint8Array>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void>;
  async *blocks(options?: BlockOptions): AsyncGenerator<Block<unknown>, void> {
    const { blocks } = await loadReading();
    yield* blocks(this.#expression, options ?? {});
  }

  get #values(): Operand {
    return { expression: this.#expression, dtype: this.dtype };
  }

  /**
   * Returns the sum along `dims`, or along all dimensions, as a lazy view. NaN is skipped by
   * default, and integers are added in 64 bits.
   */
  sum<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<DataTypeName, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("sum", options)));
  }

  /**
   * Returns the mean along `dims`, or along all dimensions, as a lazy view. NaN is skipped by
   * default, and the mean of no values is NaN.
   */
  mean<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("mean", options)));
  }

  /** Returns the minimum along `dims`, or along all dimensions, as a lazy view. */
  min<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("min", options)));
  }

  /** Returns the maximum along `dims`, or along all dimensions, as a lazy view. */
  max<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("max", options)));
  }

  /** Returns the standard deviation along `dims`, or along all dimensions, as a lazy view. */
  std<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: StdOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("std", options)));
  }

  /**
   * Counts the values that are not NaN along `dims`, or along all dimensions. The result is a lazy
   * view of 64-bit integers.
   */
  count<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<"int64", PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("count", options)));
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
    return computedView(coarsenView(this.#values, windows, options));
  }

  /**
   * Returns a lazy view of the values converted to another numeric type. An integer that does not
   * fit wraps around, as in NumPy. Converting NaN or infinity to an integer is an error.
   */
  astype<const Type extends DataTypeLike>(
    dtype: Type,
  ): ZarrView<Type extends DataTypeName ? Type : DataTypeName> {
    return computedView(castView(this.#values, dtype));
  }

  /** Reads the values and counts them in bins, as `np.histogram` does. NaN is not counted. */
  async histogram(options?: HistogramOptions): Promise<Histogram> {
    const { histogram } = await loadComputing();
    return histogram(requireComputable(this.#values, "histogram"), options ?? {});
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
    const { quantiles } = await loadComputing();
    const found = await quantiles(
      requireComputable(this.#values, "quantile"),
      shares,
      options ?? {},
    );
    return typeof shares === "number" ? found[0] : found;
  }

  /** @internal */
  [INSPECT](...args: InspectArguments): string {
    return printed(this, ["dimensionNames", "shape", "chunks", "dtype", "attrs"], args);
  }
}

/** A view of values that are not stored, and so have no fill value or attributes. @internal */
export function computedView<Name extends DataTypeName, Point = never>({
  expression,
  dtype,
}: Operand): ZarrView<Name, Point> {
  return new ZarrView(expression, { dtype: dtype as DataType<Name>, fillValue: null, attrs: {} });
}
