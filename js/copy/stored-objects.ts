// Which of an array's objects are stored, from a listing that can be trusted to be whole.
import { abortable } from "../base/abort.js";
import { unlessCode } from "../base/errors.js";
import { type Box, positionOf, product, stridesOf } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { modelOf, objectShapeOf } from "../model/array-model.js";
import type { StoredNode } from "../storage/node.js";
import { canList, streamKeys } from "../stores/store.js";

/** An array of this many objects is read about as quickly as it is listed. */
const FEW_OBJECTS = 64;

/** Numbers an array's objects in C order, so that a stored one takes 8 bytes to remember. */
class ObjectGrid {
  readonly shape: number[];
  readonly #objectShape: number[];
  readonly #strides: number[];

  constructor(private readonly node: StoredNode) {
    const model = modelOf(node);
    this.#objectShape = objectShapeOf(model);
    this.shape = model.shape.map((length, axis) => Math.ceil(length / this.#objectShape[axis]));
    this.#strides = stridesOf(this.shape);
  }

  /** Undefined if the key is no object's. An old v2 array may have `0/0` in place of `0.0`. */
  numberOf(key: string): number | undefined {
    const { coreArray } = modelOf(this.node).stored;
    const place = coreArray.chunkCoords(key) ?? coreArray.chunkCoords(key.replaceAll("/", "."));
    if (!place?.every((index, axis) => index < this.shape[axis])) return undefined;
    return positionOf(place, this.#strides);
  }

  overlaps(number: number, { offset, shape }: Box): boolean {
    return this.#objectShape.every((length, axis) => {
      const start = (Math.floor(number / this.#strides[axis]) % this.shape[axis]) * length;
      return start < offset[axis] + shape[axis] && offset[axis] < start + length;
    });
  }
}

export class StoredObjects {
  /** The numbers are in ascending order. */
  constructor(
    private readonly grid: ObjectGrid,
    private readonly numbers: Float64Array,
  ) {}

  get isEmpty(): boolean {
    return this.numbers.length === 0;
  }

  has(key: string): boolean {
    const { numbers } = this;
    const wanted = this.grid.numberOf(key);
    if (wanted === undefined) return false;
    let low = 0;
    let high = numbers.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (numbers[middle] < wanted) low = middle + 1;
      else high = middle;
    }
    return numbers[low] === wanted;
  }

  /** Those that overlap any of the boxes. */
  within(boxes: Box[]): StoredObjects {
    const { grid, numbers } = this;
    const isWithin = (number: number): boolean => boxes.some((box) => grid.overlaps(number, box));
    return new StoredObjects(grid, numbers.filter(isWithin));
  }
}

export interface ListingOptions {
  /** With more keys than this, asking for each object that is needed is cheaper. */
  mostKeys: number;
  signal?: AbortSignal;
}

async function listNumbers(
  { location, metadata }: StoredNode,
  grid: ObjectGrid,
  { mostKeys, signal }: ListingOptions,
): Promise<number[] | undefined> {
  const { store, prefix } = location;
  // No `limit` is given, since a store may then answer with any part of its keys.
  const keys = await streamKeys(store, prefix, { followLinks: true, signal });
  const numbers: number[] = [];
  let keyCount = 0;
  let hasMetadata = false;
  for await (const key of keys) {
    if (isTurnOver()) await giveTurn(signal);
    if (!key.startsWith(prefix)) continue;
    // A folder in place of a key may stand for keys that are not given.
    if (++keyCount > mostKeys || key.endsWith("/")) return undefined;
    const name = key.slice(prefix.length);
    hasMetadata ||= name === metadata.mainFile;
    const number = grid.numberOf(name);
    if (number !== undefined) numbers.push(number);
  }
  // A listing that lacks the one key which is known to be there may lack others.
  return hasMetadata ? numbers : undefined;
}

/**
 * Undefined unless a whole listing shows them. A store that fails to list may still be readable,
 * so its objects are then asked for one by one.
 */
export async function listStoredObjects(
  node: StoredNode,
  options: ListingOptions,
): Promise<StoredObjects | undefined> {
  const { location } = node;
  const { signal } = options;
  if (!canList(location.store) || !modelOf(node).hasRegularGrid) return undefined;
  const grid = new ObjectGrid(node);
  const objectCount = product(grid.shape);
  if (objectCount <= FEW_OBJECTS || objectCount > Number.MAX_SAFE_INTEGER) return undefined;
  const listing = location.request({ verb: "list", name: "", signal }, () =>
    abortable(listNumbers(node, grid, options), signal),
  );
  const numbers = await unlessCode(listing, "UNSUPPORTED", "STORE_FAILED");
  return numbers && new StoredObjects(grid, Float64Array.from(numbers).sort());
}
