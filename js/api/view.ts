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
import { castView, coarsenView, computable, reduceView } from "./computing/views.js";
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
 * Part of an array, or several arrays, arranged anew. Making one reads nothing. It has the shape
 * that its arrays had then, and reads the values that they hold now.
 *
 * @example
 * const series = array.view({ lat: 10, lon: zarr.slice(0, 5) }).transpose();
 * const { data } = await series.get();
 */
export class ZarrView<Name extends DataTypeName = DataTypeName, Point = never> {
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

  get shape(): number[] {
    return shapeOf(this.#expression);
  }

  /** The chunks beneath as the view sees them, which are those that a copy of it gets. */
  get chunks(): number[] {
    return chunksOf(this.#expression);
  }

  get dtype(): DataType<Name> {
    return this.#firstArray.dtype;
  }

  get fillValue(): Scalar | null {
    return this.#firstArray.fillValue;
  }

  get attrs(): Attributes {
    return this.#firstArray.attrs;
  }

  /** An axis that merges or splits others has no name. */
  get dimensionNames(): (string | null)[] | null {
    const names = namesOf(this.#expression);
    return names.some((name) => name !== null) ? names : null;
  }

  /** As an array's `is`. */
  is<Wanted extends DataTypeName | "number">(
    wanted: Wanted,
  ): this is ZarrView<Name & NamesFor<Wanted>, Point> {
    return isDtype(this.dtype, wanted);
  }

  /** As an array's `get`. Only the chunks that hold the elements are fetched. */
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

  /** A lazy selection. */
  view(selection?: Selection): ZarrView<Name> {
    return this.withExpression(selected(this.#expression, selection));
  }

  /** Axes by number or name. Without an order they are reversed. */
  transpose(order?: readonly (number | string)[]): ZarrView<Name> {
    return this.withExpression(transposed(this.#expression, order ?? undefined));
  }

  /** The same elements in C order. One length may be -1. */
  reshape(shape: readonly number[]): ZarrView<Name> {
    return this.withExpression(reshaped(this.#expression, shape));
  }

  /** One field of records. The axes of a sub-array field come last. */
  field(name: string): ZarrView {
    const { expression, field } = selectField(this, name, { namesAxes: false });
    return computedView({ expression, dtype: field.dtype });
  }

  /**
   * Every element once, as boxes that follow the chunks beneath, so that each chunk is decoded
   * once.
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

  /** The sum along some dimensions, or all. Integers are added in 64 bits. */
  sum<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<DataTypeName, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("sum", options)));
  }

  /** The mean. It is NaN where there are no values. */
  mean<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("mean", options)));
  }

  /** The least value. */
  min<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("min", options)));
  }

  /** The greatest value. */
  max<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<Name, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("max", options)));
  }

  /** The standard deviation. */
  std<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: StdOptions,
  ): ZarrView<NumberName, PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("std", options)));
  }

  /** How many values are not NaN. */
  count<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): ZarrView<"int64", PointAfter<Reduced>> {
    return computedView(reduceView(this.#values, dims, requestFor("count", options)));
  }

  /**
   * Reduces windows of neighbours, whose lengths are given by dimension. A last, short one counts.
   *
   * @example
   * const half = image.coarsen({ y: 2, x: 2 }, { method: "max" });
   */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): ZarrView {
    return computedView(coarsenView(this.#values, windows, options));
  }

  /** As another type of number. Integers wrap round as in NumPy, and NaN is refused as one. */
  astype<const Type extends DataTypeLike>(
    dtype: Type,
  ): ZarrView<Type extends DataTypeName ? Type : DataTypeName> {
    return computedView(castView(this.#values, dtype));
  }

  /** Counts the values in even bins, as `np.histogram` does. NaN is in no bin. */
  async histogram(options?: HistogramOptions): Promise<Histogram> {
    const { histogram } = await loadComputing();
    return histogram(computable(this.#values, "histogram"), options ?? {});
  }

  /** The exact quantiles of the values that are not NaN, as `np.nanquantile` gives them. */
  quantile(shares: ArrayLike<number>, options?: QuantileOptions): Promise<number[]>;
  quantile(share: number, options?: QuantileOptions): Promise<number>;
  async quantile(
    shares: ArrayLike<number> | number,
    options?: QuantileOptions,
  ): Promise<number[] | number> {
    const { quantiles } = await loadComputing();
    const found = await quantiles(computable(this.#values, "quantile"), shares, options ?? {});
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
