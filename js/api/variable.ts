import { pick } from "../dataset/arrange.js";
import { withDatesDecoded } from "../dataset/build.js";
import {
  type DatasetData,
  dimsOf,
  type VariableData,
  variableNamed,
} from "../dataset/dataset-data.js";
import type { Chunk, DataOf, Scalar, ScalarOf, StructArray } from "../model/data.js";
import { type DataType, type DataTypeName, isDtype } from "../model/dtype.js";
import { chunksOf, shapeOf } from "../model/expression.js";
import type { Selection } from "../model/selection.js";
import type { Block, BlockOptions } from "../ops/blocks.js";
import { type GetOptions, read } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import { selectField } from "./field.js";
import { loadReading } from "./lazy.js";
import type { NamesFor, ScalarOptions } from "./read-types.js";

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

  /**
   * The times as ISO text in their own calendar, flat in C order. Undefined if they are not times.
   */
  async dates(options?: { signal?: AbortSignal }): Promise<string[] | undefined> {
    const { datesOf } = await loadReading();
    return datesOf(this.#data, options?.signal);
  }
}
