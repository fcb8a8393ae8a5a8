import type { Chunk, DataType, Scalar } from "../array/dtype.js";
import type { GetOptions } from "../array/read.js";
import type { Selection } from "../array/selection.js";
import type { Attributes } from "../hierarchy/node.js";
import { loadDeferred } from "../load-deferred.js";
import { chunksOf, shapeOf } from "../view/expression.js";
import { selected } from "../view/select.js";
import type { Block, BlockOptions } from "../view/view.js";
import { type Column, dimsOf } from "./column.js";

/**
 * A dataset's variable or coordinate. Nothing is read until it is asked for.
 *
 * @example
 * const { data } = await ds.variable("temperature").get({ time: 0 });
 */
export class Variable {
  readonly dims: string[];
  readonly shape: number[];
  readonly chunks: number[];
  /** Of the decoded values. */
  readonly dtype: DataType;
  readonly attrs: Attributes;
  /** The CF attributes that decoding applies, which are left out of `attrs`. */
  readonly encoding: Attributes;
  readonly #column: Column;

  /** @internal */
  constructor(
    readonly name: string,
    column: Column,
  ) {
    this.#column = column;
    [this.dims, this.shape, this.chunks] = [
      dimsOf(column),
      shapeOf(column.expression),
      chunksOf(column.expression),
    ];
    ({ dtype: this.dtype, attrs: this.attrs, encoding: this.encoding } = column);
  }

  /** @internal */
  get column(): Column {
    return this.#column;
  }

  /** As an array's `get`, with the values decoded. */
  get(selection: readonly (number | bigint)[], options?: GetOptions): Promise<Scalar | Chunk>;
  get(selection?: Selection, options?: GetOptions): Promise<Chunk>;
  async get(selection?: Selection, options?: GetOptions): Promise<Chunk | Scalar> {
    const expression = selected(this.#column.expression, selection);
    return (await loadDeferred()).readColumn({ ...this.#column, expression }, options ?? {});
  }

  /** As a view's `blocks`, with the values decoded. */
  async *blocks(options?: BlockOptions): AsyncGenerator<Block, void> {
    yield* (await loadDeferred()).columnBlocks(this.#column, options ?? {});
  }

  /** The times as ISO text in their own calendar, flat in C order. Undefined if they are not times. */
  async dates(options?: { signal?: AbortSignal }): Promise<string[] | undefined> {
    return (await loadDeferred()).datesOf(this.#column, options?.signal);
  }
}
