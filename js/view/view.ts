import type { ZarrArray } from "../array/array.js";
import type { Chunk, Data, DataOf, DataType, DataTypeName, Scalar } from "../array/dtype.js";
import type { GetOptions } from "../array/read.js";
import type { Selection } from "../array/selection.js";
import type { StructArray } from "../array/struct-array.js";
import { show, ZarrError } from "../base/errors.js";
import type { Size } from "../base/settings.js";
import type { Attributes } from "../hierarchy/node.js";
import { loadDeferred } from "../load-deferred.js";
import {
  chunksOf,
  concatenated,
  type Expression,
  namesOf,
  reshaped,
  shapeOf,
  transposed,
} from "./expression.js";
import { selected } from "./select.js";

/** A box of an array or view. */
export interface Block<D = Data> extends Chunk<D> {
  /** Where its first element lies. */
  offset: number[];
}

export interface BlockOptions extends Pick<GetOptions, "fields" | "raw" | "signal"> {
  /** Bounds the blocks that are held at once, those read ahead included. The default is 256 MB. */
  maxMem?: Size;
}

/**
 * Part of an array, or several arrays, arranged anew. Making one reads nothing. It has the shape that its
 * arrays had then, and reads the values that they hold now.
 *
 * @example
 * const series = array.view({ lat: 10, lon: zarr.slice(0, 5) }).transpose();
 * const { data } = await series.get();
 */
export class ZarrView<Name extends DataTypeName = DataTypeName> {
  /** For logs, since the bundle is minified. @internal */
  static readonly name: string = "ZarrView";
  readonly kind = "view";
  /** @internal */
  readonly expression: Expression;
  /** The first array beneath. */
  readonly #like: ZarrArray<Name>;

  /** @internal */
  constructor(expression: Expression, like: ZarrArray<Name>) {
    [this.expression, this.#like] = [expression, like];
  }

  /** @internal */
  with(expression: Expression): ZarrView<Name> {
    return new ZarrView(expression, this.#like);
  }

  get shape(): number[] {
    return shapeOf(this.expression);
  }

  /** The chunks beneath as the view sees them, which are those that a copy of it gets. */
  get chunks(): number[] {
    return chunksOf(this.expression);
  }

  get dtype(): DataType<Name> {
    return this.#like.dtype;
  }

  get fillValue(): Scalar | null {
    return this.#like.fillValue;
  }

  get attrs(): Attributes {
    return this.#like.attrs;
  }

  /** An axis that merges or splits others has no name. */
  get dimensionNames(): (string | null)[] | null {
    const names = namesOf(this.expression);
    return names.some((name) => name !== null) ? names : null;
  }

  /** As an array's `get`. Only the chunks that hold the elements are fetched. */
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
  async get(selection?: Selection, options?: GetOptions): Promise<Chunk<unknown> | Scalar> {
    const wanted = selected(this.expression, selection);
    return (await loadDeferred()).readView(wanted, options ?? {});
  }

  view(selection?: Selection): ZarrView<Name> {
    return this.with(selected(this.expression, selection));
  }

  /** Axes by number or name. Without an order they are reversed. */
  transpose(order?: readonly (number | string)[]): ZarrView<Name> {
    return this.with(transposed(this.expression, order ?? undefined));
  }

  /** The same elements in C order. One length may be -1. */
  reshape(shape: readonly number[]): ZarrView<Name> {
    return this.with(reshaped(this.expression, shape));
  }

  /**
   * Every element once, as boxes that follow the chunks beneath, so that each chunk is decoded once.
   *
   * @example
   * for await (const { offset, data, shape } of view.blocks({ maxMem: "64MB" })) draw(offset, shape, data);
   */
  async *blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void> {
    yield* (await loadDeferred()).blocks(this.expression, options ?? {}) as AsyncIterable<
      Block<DataOf<Name>>
    >;
  }
}

/**
 * Joins arrays or views of one data type along an axis, given by number or name. Nothing is read.
 *
 * @example
 * const years = zarr.concat([year2023, year2024], "time");
 */
export function concat<Name extends DataTypeName>(
  arrays: readonly (ZarrArray<Name> | ZarrView<Name>)[],
  axis: number | string = 0,
): ZarrView<Name> {
  const views = Array.from(arrays ?? [], (part) => (part?.kind === "array" ? part.view() : part));
  if (views.length === 0 || !views.every((view) => view instanceof ZarrView))
    throw new ZarrError(
      "INVALID_VALUE",
      `concat needs a list of arrays or views, not ${show(arrays)}`,
    );
  const [first, other] = new Set(views.map((view) => JSON.stringify(view.dtype)));
  if (other)
    throw new ZarrError("INVALID_VALUE", `cannot join the data types ${first} and ${other}`);
  const parts = views.map((view) => view.expression);
  return views[0].with(concatenated(parts, axis));
}
