import type { Chunk, DataOf, Scalar, ScalarOf, StructArray } from "../model/data.js";
import { type DataType, type DataTypeName, isDtype } from "../model/dtype.js";
import { chunksOf, type Expression, namesOf, shapeOf } from "../model/expression.js";
import { reshaped, selected, transposed } from "../model/index-maps.js";
import type { Selection } from "../model/selection.js";
import type { Block, BlockOptions } from "../ops/blocks.js";
import { type GetOptions, read } from "../ops/read.js";
import type { Attributes } from "../storage/node.js";
import { selectField } from "./field.js";
import { loadReading } from "./lazy.js";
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
    return new ZarrView(expression, { dtype: field.dtype, fillValue: null, attrs: {} });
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

  /** @internal */
  [INSPECT](...args: InspectArguments): string {
    return printed(this, ["dimensionNames", "shape", "chunks", "dtype", "attrs"], args);
  }
}
