import { dimsOf, type VariableData } from "../dataset/dataset-data.js";
import type { Chunk, Scalar } from "../model/data.js";
import type { DataType } from "../model/dtype.js";
import { chunksOf, shapeOf } from "../model/expression.js";
import type { Selection } from "../model/selection.js";
import type { Block, BlockOptions } from "../ops/blocks.js";
import { type GetOptions, read } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import { loadReading } from "./lazy.js";

/**
 * A dataset's variable or coordinate. Nothing is read until it is asked for.
 *
 * @example
 * const { data } = await ds.variable("temperature").get({ time: 0 });
 */
export class Variable {
  readonly name: string;
  readonly dims: string[];
  readonly shape: number[];
  readonly chunks: number[];
  /** Of the decoded values. */
  readonly dtype: DataType;
  readonly attrs: Attributes;
  /** The CF attributes that decoding applies, which are left out of `attrs`. */
  readonly encoding: Attributes;
  readonly #data: VariableData;

  /** @internal */
  constructor(name: string, data: VariableData) {
    this.#data = data;
    this.name = name;
    this.dims = dimsOf(data);
    this.shape = shapeOf(data.expression);
    this.chunks = chunksOf(data.expression);
    this.dtype = data.dtype;
    this.attrs = data.attrs;
    this.encoding = data.encoding;
  }

  /** @internal */
  get variableData(): VariableData {
    return this.#data;
  }

  /** As an array's `get`, with the values decoded. */
  get(selection: readonly (number | bigint)[], options?: GetOptions): Promise<Scalar | Chunk>;
  get(selection?: Selection, options?: GetOptions): Promise<Chunk>;
  async get(selection?: Selection, options?: GetOptions): Promise<Chunk | Scalar> {
    return read(this.#data.expression, selection, options ?? {});
  }

  /** As a view's `blocks`, with the values decoded. */
  async *blocks(options?: BlockOptions): AsyncGenerator<Block, void> {
    const { blocks } = await loadReading();
    yield* blocks(this.#data.expression, options ?? {});
  }

  /**
   * The times as ISO text in their own calendar, flat in C order. Undefined if they are not times.
   */
  async dates(options?: { signal?: AbortSignal }): Promise<string[] | undefined> {
    const { datesOf } = await loadReading();
    return datesOf(this.#data, options?.signal);
  }
}
