import { abortableWrite } from "../base/abort.js";
import { show, ZarrError } from "../base/errors.js";
import { wholeNumber } from "../base/settings.js";
import { anyCore } from "../engine/builds.js";
import { type Handle, ZarrNode } from "../hierarchy/node.js";
import { type Deferred, loadDeferred } from "../load-deferred.js";
import { newAxis } from "../view/expression.js";
import { type Block, type BlockOptions, ZarrView } from "../view/view.js";
import { toBlob, toData, toScalar } from "./data.js";
import type { Chunk, DataOf, DataType, DataTypeName, Scalar } from "./dtype.js";
import { type Form, formOf, latest } from "./form.js";
import type { Target } from "./mutate.js";
import { type GetOptions, read } from "./read.js";
import { type Selection, type Slice, slice, toEntries } from "./selection.js";
import type { StructArray } from "./struct-array.js";
import type { Value } from "./value.js";
import type { SetOptions } from "./write.js";

/**
 * An array in a store. `Name` is the name of its data type; see `is`.
 *
 * @example
 * const array = await zarr.openArray("data.zarr/temperature");
 * const { data, shape } = await array.get([0, zarr.slice(10, 20)]);
 */
export class ZarrArray<Name extends DataTypeName = DataTypeName> extends ZarrNode {
  /** For logs, since the bundle is minified. @internal */
  static override readonly name: string = "ZarrArray";
  readonly kind = "array";

  /** @internal */
  constructor(handle: Handle) {
    super(handle);
    // What is unsupported is found on opening.
    this.#form();
  }

  #form(): Form {
    return formOf(this.handle.folder, this.handle.snapshot.info, undefined, true);
  }

  async #change<T>(
    signal: AbortSignal | undefined,
    change: (writing: Deferred, target: Target) => Promise<T>,
  ): Promise<T> {
    const { folder, snapshot, options } = this.handle;
    const target = { folder, snapshot, writeEmptyChunks: options.writeEmptyChunks ?? false };
    return abortableWrite(change(await loadDeferred(), target), signal);
  }

  get shape(): number[] {
    return [...this.#form().shape];
  }

  /** The unit of reading. On a rectilinear grid, the longest edge along each axis. */
  get chunks(): number[] {
    return [...this.#form().chunks];
  }

  /** The unit of storage, or null if that is the chunk. */
  get shards(): number[] | null {
    return this.#form().shards?.slice() ?? null;
  }

  get dtype(): DataType<Name> {
    return structuredClone(this.#form().dtype) as DataType<Name>;
  }

  /** Null where the metadata has none; absent chunks then read as zeros. */
  get fillValue(): Scalar | null {
    const { dtype, fill, hasFill } = this.#form();
    if (!hasFill) return null;
    return dtype.size === null ? toBlob(dtype, fill) : toScalar(dtype, toData(dtype, fill.slice()));
  }

  get dimensionNames(): (string | null)[] | null {
    return this.#form().dimensionNames?.slice() ?? null;
  }

  /**
   * Checks the name of the data type, and narrows the type of what `get` returns.
   *
   * @example
   * if (array.is("float32")) {
   *   const { data } = await array.get(); // Float32Array
   * }
   */
  is<Other extends DataTypeName>(name: Other): this is ZarrArray<Name & Other> {
    return this.#form().dtype.name === name;
  }

  /** Reads a selection, or everything. One of only integers gives a scalar, as does a 0-d array. */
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
  async get(selection?: Selection, options: GetOptions = {}): Promise<Chunk<unknown> | Scalar> {
    const { folder, options: kept } = this.handle;
    const { shape, dimensionNames } = this.#form();
    const entries = toEntries(selection, shape.length, dimensionNames);
    const form = formOf(
      folder,
      (await latest(this.handle, options.signal)).info,
      options.fields,
      !options.raw,
    );
    return read(folder, form, { entries, shape }, options, kept.cache);
  }

  /** A lazy selection. */
  view(selection?: Selection): ZarrView<Name> {
    const { shape, chunks, dimensionNames } = this.#form();
    const axes = shape.map((length, axis) => newAxis(length, chunks[axis], dimensionNames?.[axis]));
    const whole = new ZarrView({ op: "array", handle: { ...this.handle }, axes }, this);
    return selection === undefined ? whole : whole.view(selection);
  }

  /** A lazy view with the axes, by number or name, in this order. Without an order they are reversed. */
  transpose(order?: readonly (number | string)[]): ZarrView<Name> {
    return this.view().transpose(order);
  }

  /** A lazy view of the same elements in C order. One length may be -1. */
  reshape(shape: readonly number[]): ZarrView<Name> {
    return this.view().reshape(shape);
  }

  /** Every element once, a chunk or shard at a time. */
  blocks(options?: BlockOptions): AsyncGenerator<Block<DataOf<Name>>, void> {
    return this.view().blocks(options);
  }

  /**
   * Writes a value to a selection. A typed array is not copied, so leave it unchanged until this settles.
   *
   * @example
   * await array.set([zarr.slice(0, 2)], { data: new Float32Array(6), shape: [2, 3] });
   */
  set(selection: Selection, value: Value, options: SetOptions = {}): Promise<void> {
    return this.#change(options.signal, ({ set }, target) =>
      set(target, selection, value, options),
    );
  }

  /**
   * Changes the shape. Cells that it exposes read as the fill value, and those cut off are removed.
   * `clear: false` only deletes chunks that lie wholly outside, as zarr-python does.
   */
  async resize(
    shape: readonly number[],
    { clear = true, signal }: { clear?: boolean; signal?: AbortSignal } = {},
  ): Promise<void> {
    this.handle.snapshot = await this.#change(signal, ({ resize }, target) =>
      resize(target, shape, clear, signal),
    );
  }

  /**
   * Adds data at the end of an axis, given by number or name, and returns the new shape. Appends from
   * many writers all land.
   */
  async append(
    value: Value,
    options: { axis?: number | string } & Pick<SetOptions, "signal" | "onProgress"> = {},
  ): Promise<number[]> {
    const { axis = 0, signal, onProgress } = options;
    this.handle.snapshot = await this.#change(signal, ({ append }, target) =>
      append(target, value, axis, { signal, onProgress }),
    );
    return this.shape;
  }

  /** At most `n` selections that cover the array and share no stored key. */
  partition(n: number): Slice[][] {
    const most = wholeNumber(n, 1, "the number of parts");
    const regions: number[][] = anyCore().withArray(this.#form().recipe, (array) =>
      array.partition(most),
    );
    return regions.map((bounds) =>
      Array.from({ length: bounds.length / 2 }, (_, axis) =>
        slice(bounds[2 * axis], bounds[2 * axis + 1]),
      ),
    );
  }

  /** The keys, relative to the array, that two or more regions share. Empty when they need no locks. */
  findConflicts(regions: readonly Selection[]): { key: string; regions: number[] }[] {
    const { recipe, shape, dimensionNames } = this.#form();
    if (!Array.isArray(regions))
      throw new ZarrError(
        "INVALID_SELECTION",
        `regions must be a list of selections, not ${show(regions)}`,
      );
    const entries = regions.map((region) => toEntries(region, shape.length, dimensionNames));
    const conflicts: [string, number[]][] = anyCore().withArray(recipe, (array) =>
      array.conflicts(entries),
    );
    return conflicts.map(([key, sharers]) => ({ key, regions: sharers }));
  }
}
