import { pick } from "../dataset/arrange.js";
import { withDatesDecoded } from "../dataset/build.js";
import {
  type DatasetData,
  dimsOf,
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
 * A dataset's variable or coordinate, with the coordinates that apply to it. Nothing is read until
 * it is asked for. `Name` and `Point` are as for a `ZarrArray`.
 *
 * @example
 * const { data } = await ds.variable("temperature").get({ time: 0 });
 */
export class Variable<Name extends DataTypeName = DataTypeName, Point = never> {
  readonly name: string;
  readonly dims: string[];
  readonly shape: number[];
  readonly chunks: number[];
  /** Of the decoded values. */
  readonly dtype: DataType<Name>;
  readonly attrs: Attributes;
  /** The CF attributes that decoding applies, which are left out of `attrs`. */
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

  /** The coordinates that apply to it. */
  get coordNames(): string[] {
    return [...this.datasetData.variables].flatMap(([name, { isCoord }]) => (isCoord ? name : []));
  }

  /** One of `coordNames`. */
  coord(name: string): Variable {
    return new Variable(name, this.datasetData);
  }

  /** As an array's `is`, for the type of the decoded values. */
  is<Wanted extends DataTypeName | "number">(
    wanted: Wanted,
  ): this is Variable<Name & NamesFor<Wanted>, Point> {
    return isDtype(this.dtype, wanted);
  }

  /** As an array's `get`, with the values decoded. */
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

  /** As a view's `blocks`, with the values decoded. */
  blocks(options: BlockOptions & { raw: true }): AsyncGenerator<Block<Uint8Array>, void>;
  blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void>;
  async *blocks(options?: BlockOptions): AsyncGenerator<Block<unknown>, void> {
    const { blocks } = await loadReading();
    yield* blocks(this.#data.expression, options ?? {});
  }

  /**
   * One field of records, as a variable of the field's name. A sub-array field adds the dimensions
   * `<name>_dim_0` and so on.
   *
   * @example
   * const withDepth = ds.assign({ depth: ds.variable("headers").field("depth") });
   */
  field(name: string): Variable {
    const { expression, field } = selectField(this.#data, name, { namesAxes: true });
    const { dtype } = field;
    const data = { expression, dtype, storedDtype: dtype, attrs: {}, encoding: {}, isCoord: false };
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

  /** The sum along some dimensions, or all. Integers are added in 64 bits. */
  sum<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): Variable<DataTypeName, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("sum", options));
  }

  /** The mean. It is NaN where there are no values. */
  mean<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: WeightedOptions,
  ): Variable<NumberName, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("mean", options));
  }

  /** The least value. */
  min<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): Variable<Name, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("min", options));
  }

  /** The greatest value. */
  max<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): Variable<Name, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("max", options));
  }

  /** The standard deviation. */
  std<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: StdOptions,
  ): Variable<NumberName, PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("std", options));
  }

  /** How many values are not NaN. */
  count<const Reduced extends Dims = undefined>(
    dims?: Reduced,
    options?: ReduceOptions,
  ): Variable<"int64", PointAfter<Reduced>> {
    return this.#reduced(dims, requestFor("count", options));
  }

  /**
   * Reduces windows of neighbours, whose lengths are given by dimension. A last, short one counts.
   *
   * @example
   * const half = variable.coarsen({ y: 2, x: 2 }, { method: "max" });
   */
  coarsen(windows: Record<string, number>, options?: CoarsenOptions): Variable {
    return new Variable(this.name, coarsenSubject(this.subject, windows, options));
  }

  /** As another type of number. Integers wrap round as in NumPy, and NaN is refused as one. */
  astype<const Type extends DataTypeLike>(
    dtype: Type,
  ): Variable<Type extends DataTypeName ? Type : DataTypeName> {
    return new Variable(this.name, castSubject(this.subject, dtype));
  }

  /** Counts the values in even bins, as `np.histogram` does. NaN is in no bin. */
  async histogram(options?: HistogramOptions): Promise<Histogram> {
    return computedView(valuesOf(this.#data)).histogram(options);
  }

  /** The exact quantiles of the values that are not NaN, as `np.nanquantile` gives them. */
  quantile(shares: ArrayLike<number>, options?: QuantileOptions): Promise<number[]>;
  quantile(share: number, options?: QuantileOptions): Promise<number>;
  async quantile(
    shares: ArrayLike<number> | number,
    options?: QuantileOptions,
  ): Promise<number[] | number> {
    return computedView(valuesOf(this.#data)).quantile(shares as number, options);
  }

  /**
   * Sorts a dimension into groups, by the values of a coordinate, or by the `year`, `season`,
   * `month`, `day`, `dayofyear` or `hour` of its times. It reads only that coordinate.
   *
   * @example
   * const climatology = (await ds.groupBy("time.month")).mean();
   */
  async groupBy(key: string, options?: { signal?: AbortSignal }): Promise<Groups<Variable>> {
    const { groupsBy } = await import("./computing/groups.js");
    return groupsBy(this, key, options?.signal);
  }

  /**
   * Sorts times into periods: `"year"`, `"month"`, `"day"`, `"hour"`, or a step such as `"6h"`.
   *
   * @example
   * const daily = (await ds.resample({ time: "day" })).max();
   */
  async resample(
    periods: Record<string, string>,
    options?: { signal?: AbortSignal },
  ): Promise<Groups<Variable>> {
    const { periodsOf } = await import("./computing/groups.js");
    return periodsOf(this, periods, options?.signal);
  }

  /**
   * The times as ISO text in their own calendar, flat in C order. Undefined if they are not times.
   */
  async dates(options?: { signal?: AbortSignal }): Promise<string[] | undefined> {
    const { datesOf } = await loadReading();
    return datesOf(this.#data, options?.signal);
  }

  /**
   * The exact values of 64-bit integers that `get` gives as floats because they have a mask, flat
   * in C order, and null where they are masked. Undefined for any other variable.
   */
  async integers(options?: { signal?: AbortSignal }): Promise<(bigint | null)[] | undefined> {
    const { largeIntegersOf } = await loadReading();
    return largeIntegersOf(this.#data, options?.signal);
  }
}
