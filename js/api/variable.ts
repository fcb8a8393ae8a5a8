import { pick } from "../dataset/arrange.js";
import { withDatesDecoded } from "../dataset/build.js";
import {
  type DatasetData,
  dimsOf,
  plainVariable,
  type VariableData,
  variableNamed,
} from "../dataset/dataset-data.js";
import type { Chunk, DataOf, Scalar, ScalarOf, StructArray } from "../model/data.js";
import {
  type DataType,
  type DataTypeLike,
  type DataTypeName,
  isDtype,
  type NumberName,
} from "../model/dtype.js";
import { chunksOf, shapeOf } from "../model/expression.js";
import type { Selection } from "../model/selection.js";
import type { Block, BlockOptions } from "../ops/blocks.js";
import type { Histogram, HistogramOptions, QuantileOptions } from "../ops/compute/distribution.js";
import { type GetOptions, read } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import { castSubject, coarsenSubject, reduceSubject, type Subject } from "./computing/datasets.js";
import type { Groups } from "./computing/groups.js";
import {
  type CoarsenOptions,
  type Dims,
  type PointAfter,
  type ReduceOptions,
  type ReduceRequest,
  requestFor,
  type StdOptions,
  type WeightedOptions,
} from "./computing/options.js";
import { valuesOf } from "./computing/times.js";
import { axesNamed } from "./computing/views.js";
import { selectField } from "./field.js";
import { loadReading } from "./lazy.js";
import type { NamesFor, ScalarOptions } from "./read-types.js";
import { computedView } from "./view.js";

/**
 * A data variable or a coordinate of a dataset, together with the coordinates that apply to it. Get
 * one from `Dataset.variable`. It is lazy, and its values are decoded by the CF conventions as they
 * are read: packed numbers are unpacked, and missing ones become NaN.
 *
 * The type parameters are the same as those of `ZarrArray`.
 *
 * @example
 * const { data } = await ds.variable("temperature").get({ time: 0 });
 */
export class Variable<Name extends DataTypeName = DataTypeName, Point = never> {
  readonly name: string;
  /** The name of each dimension. */
  readonly dims: string[];
  /** The length of each dimension. */
  readonly shape: number[];
  /** The shape that the stored chunks have in this variable. */
  readonly chunks: number[];
  /** The data type of the decoded values, which may differ from the stored type. */
  readonly dtype: DataType<Name>;
  /** The variable's attributes, other than those in `encoding`. */
  readonly attrs: Attributes;
  /** The CF attributes that are applied in decoding, such as `scale_factor` and `_FillValue`. */
  readonly encoding: Attributes;
  readonly #dataset: DatasetData;
  readonly #data: VariableData;

  /** @internal */
  constructor(name: string, dataset: DatasetData) {
    const data = variableNamed(dataset, name);
    this.#dataset = dataset;
    this.#data = data;
    this.name = name;
    this.dims = dimsOf(data);
    this.shape = shapeOf(data.expression);
    this.chunks = chunksOf(data.expression);
    this.dtype = data.dtype as DataType<Name>;
    this.attrs = data.attrs;
    this.encoding = data.encoding;
  }

  /** @internal */
  get variableData(): VariableData {
    return this.#data;
  }

  /** The variable and its coordinates. @internal */
  get datasetData(): DatasetData {
    return pick(this.#dataset, [this.name]);
  }

  /** The whole dataset that it was taken from. @internal */
  get enclosingData(): DatasetData {
    return this.#dataset;
  }

  /** @internal */
  get subject(): Subject {
    return { data: this.datasetData, name: this.name };
  }

  /** @internal */
  withData(data: DatasetData): Variable {
    return new Variable(this.name, data);
  }

  /** The names of the coordinates that apply to this variable. */
  get coordNames(): string[] {
    return [...this.datasetData.variables].flatMap(([name, { isCoord }]) => (isCoord ? name : []));
  }

  /** Returns one of the coordinates in `coordNames`. */
  coord(name: string): Variable {
    return new Variable(name, this.datasetData);
  }

  /**
   * Checks whether the data type has this name. If so, TypeScript knows the type of the data that
   * `get` returns. `"number"` matches every type that is read as JavaScript numbers, which leaves
   * out 64-bit integers.
   */
  is<Wanted extends DataTypeName | "number">(
    wanted: Wanted,
  ): this is Variable<Name & NamesFor<Wanted>, Point> {
    return isDtype(this.dtype, wanted);
  }

  /**
   * Reads and decodes a selection by position, or the whole variable if none is given. The result
   * is `{ data, shape }`, with `data` flat in C (row-major) order. If the selection has an integer
   * for every dimension, or the variable has none, it is the value itself. Dates of the standard
   * calendar are given as milliseconds since 1970.
   */
  get(selection: Point, options?: ScalarOptions): Promise<ScalarOf<Name>>;
  get(selection: Selection, options: GetOptions & { raw: true }): Promise<Chunk<Uint8Array>>;
  get(
    selection: readonly (number | bigint)[],
    options?: GetOptions & { fields?: undefined },
  ): Promise<ScalarOf<Name> | Chunk<DataOf<Name>>>;
  get(selection: readonly (number | bigint)[], options?: GetOptions): Promise<Scalar | Chunk>;
  get(
    selection: Selection,
    options: GetOptions & { fields: readonly string[] },
  ): Promise<Chunk<StructArray>>;
  get(selection: Selection, options: GetOptions & { fields: string }): Promise<Chunk>;
  get(selection?: Selection, options?: GetOptions): Promise<Chunk<DataOf<Name>>>;
  async get(selection?: unknown, options?: GetOptions): Promise<Chunk<unknown> | Scalar> {
    return read(this.#data.expression, selection, options ?? {});
  }

  /**
   * Reads the whole variable one block at a time, so that it need not fit in memory. The blocks
   * follow the stored chunks or shards, and each element is in exactly one block.
   */
  blocks(options: BlockOptions & { raw: true }): AsyncGenerator<Block<Uint8Array>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void>;
  async *blocks(options?: BlockOptions): AsyncGenerator<Block<unknown>, void> {
    const { blocks } = await loadReading();
    yield* blocks(this.#data.expression, options ?? {});
  }

  /**
   * Returns one field as a variable of that name, if the elements are records. If the field is
   * itself an array, its axes become the dimensions `<name>_dim_0`, `<name>_dim_1` and so on.
   *
   * @example
   * const withDepth = ds.assign({ depth: ds.variable("headers").field("depth") });
   */
  field(name: string): Variable {
    const { expression, field } = selectField(this.#data, name, { namesAxes: true });
    const data = plainVariable({ expression, dtype: field.dtype });
    const dataset = this.datasetData;
    if (!this.#data.isCoord) dataset.variables.delete(this.name);
    dataset.variables.set(name, withDatesDecoded(data));
    return new Variable(name, dataset);
  }

  #reduced<Result extends DataTypeName, Left>(
    dims: Dims,
    request: ReduceRequest,
  ): Variable<Result, Left> {
    const isAll = dims === undefined || dims === null;
    const names = axesNamed(this.#data.expression, dims).map((axis) => this.dims[axis]);
    return new Variable(this.name, reduceSubject(this.subject, isAll ? undefined : names, request));
  }

  /**
   * Returns the sum along `dims`, or along all dimensions, as a lazy variable. NaN is skipped by
   * default, and integers are added in 64 bits.
   */
  sum<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): Variable<DataTypeName, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("sum", options));
  }

  /**
   * Returns the mean along `dims`, or along all dimensions, as a lazy variable. NaN is skipped by
   * default, and the mean of no values is NaN.
   */
  mean<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): Variable<NumberName, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("mean", options));
  }

  /** Returns the minimum along `dims`, or along all dimensions, as a lazy variable. */
  min<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): Variable<Name, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("min", options));
  }

  /** Returns the maximum along `dims`, or along all dimensions, as a lazy variable. */
  max<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): Variable<Name, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("max", options));
  }

  /** Returns the standard deviation along `dims`, or along all dimensions, as a lazy variable. */
  std<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: StdOptions,
  ): Variable<NumberName, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("std", options));
  }

  /**
   * Counts the values that are not NaN along `dims`, or along all dimensions. The result is a lazy
   * variable of 64-bit integers.
   */
  count<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): Variable<"int64", PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("count", options));
  }

  /**
   * Downsamples by reducing each window of neighbouring elements to one value, by default their
   * mean. `windows` gives the window's length for each dimension that is to shrink. A shorter
   * window at the end also gives a value. The result is a lazy variable.
   *
   * @example
   * const half = variable.coarsen({ y: 2, x: 2 }, { method: "max" });
   */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): Variable {
    return new Variable(this.name, coarsenSubject(this.subject, windows, options));
  }

  /**
   * Returns a lazy variable of the values converted to another numeric type. An integer that does
   * not fit wraps around, as in NumPy. Converting NaN or infinity to an integer is an error.
   */
  astype<const Type extends DataTypeLike>(
    dtype: Type,
  ): Variable<Type extends DataTypeName ? Type : DataTypeName> {
    return new Variable(this.name, castSubject(this.subject, dtype));
  }

  /** Reads the values and counts them in bins, as `np.histogram` does. NaN is not counted. */
  async histogram(options?: HistogramOptions): Promise<Histogram> {
    return computedView(valuesOf(this.#data)).histogram(options);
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
    return computedView(valuesOf(this.#data)).quantile(shares as number, options);
  }

  /**
   * Divides a dimension into groups, each of which can then be reduced to one value. `key` is the
   * name of a coordinate, or a part of its dates such as `"time.month"`. The parts are `year`,
   * `season`, `month`, `day`, `dayofyear` and `hour`. Only that coordinate is read.
   *
   * @example
   * const climatology = (await variable.groupBy("time.month")).mean();
   */
  async groupBy(key: string, options?: { signal?: AbortSignal }): Promise<Groups<Variable>> {
    const { groupsByKey } = await import("./computing/groups.js");
    return groupsByKey(this, key, options?.signal);
  }

  /**
   * Divides a time coordinate into consecutive periods, each of which can then be reduced to one
   * value. The period is `"year"`, `"month"`, `"day"`, `"hour"`, or a step such as `"6h"`.
   *
   * @example
   * const daily = (await variable.resample({ time: "day" })).max();
   */
  async resample(
    periods: Record<string, string>,
    options?: { signal?: AbortSignal },
  ): Promise<Groups<Variable>> {
    const { groupsByPeriod } = await import("./computing/groups.js");
    return groupsByPeriod(this, periods, options?.signal);
  }

  /**
   * Reads the values as ISO 8601 dates in the variable's own calendar, flat in C (row-major) order.
   * The result is undefined if the variable does not hold dates.
   */
  async dates(options?: { signal?: AbortSignal }): Promise<string[] | undefined> {
    const { datesOf } = await loadReading();
    return datesOf(this.#data, options?.signal);
  }

  /**
   * Reads the exact values of a variable of 64-bit integers that has a marker for missing values.
   * `get` gives those as floats, which round beyond 2^53. The result is flat in C (row-major)
   * order, with null for each missing value. It is undefined for any other kind of variable.
   */
  async integers(options?: { signal?: AbortSignal }): Promise<(bigint | null)[] | undefined> {
    const { largeIntegersOf } = await loadReading();
    return largeIntegersOf(this.#data, options?.signal);
  }
}
