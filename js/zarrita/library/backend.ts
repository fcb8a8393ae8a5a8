// What does the work of one of zarrita's arrays.
import type { Store, Value, ZarrArray } from "../../api/index.js";
import {
  type ArrayDocument,
  type ChunkLayout,
  chunkLayoutOf,
  storedOrderOf,
} from "../documents.js";
import { allocate } from "../elements.js";
import { InvalidSelectionError } from "../errors.js";
import { hasOwnOptions } from "../fetch-store.js";
import { keyIn, type Location } from "../location.js";
import type { AxisRange } from "../selection.js";
import { copyElements, sizeOf, stridesOf } from "../strides.js";
import type { Chunk, DataType } from "../types/data-types.js";
import type { ArrayMetadata } from "../types/metadata.js";
import type { Readable } from "../types/stores.js";
import {
  fileNameOf,
  openerOf,
  type ReadSettings,
  readRanges,
  reordered,
  toSelection,
} from "./arrays.js";
import { libraryDocumentOf } from "./document.js";
import { translateError } from "./errors.js";
import { isTidyPath } from "./folder-store.js";
import { libraryStoreOf, type StoreNeeds } from "./stores.js";

/** How to read, and what else to pass to the store. */
export interface ReadRequest extends ReadSettings {
  requestOptions?: object;
}

interface Opened {
  array: ZarrArray;
  /** Opens it again, in a store that was made for `needs`. */
  open(store: Store): ZarrArray;
  needs: StoreNeeds;
}

/**
 * Reads and writes through the library's array. That is made on first use, because zarrita opens an
 * array whose codecs are not registered yet.
 */
export class Backend {
  readonly layout: ChunkLayout;
  /** The order of the axes in a stored chunk, and in results. Undefined stands for C order. */
  readonly order: number[] | undefined;
  #opened: Opened | undefined;

  /** `stored` is the document that `metadata` was made from, if the store has one. */
  constructor(
    private readonly location: Location<Readable>,
    readonly metadata: ArrayMetadata,
    private readonly stored: ArrayDocument | undefined,
  ) {
    this.layout = chunkLayoutOf(metadata);
    this.order = storedOrderOf(this.layout.codecs, metadata.shape.length);
  }

  async #open(): Promise<Opened> {
    const { store, path } = this.location;
    const document = await libraryDocumentOf(this.metadata, this.stored);
    // Calls that began together would otherwise each make an array of their own.
    if (this.#opened) return this.#opened;
    const needs: StoreNeeds = { isSharded: this.layout.isSharded };
    // The library reads the metadata again before some writes.
    if (document !== this.stored) {
      needs.metadata = { key: keyIn(path, fileNameOf(document)), document };
    }
    if (!isTidyPath(path)) needs.folder = path;
    const opener = openerOf(document);
    const open = (libraryStore: Store) => opener(libraryStore, needs.folder ? "/" : path);
    this.#opened = { array: open(libraryStoreOf(store, needs)), open, needs };
    return this.#opened;
  }

  async #withArray<Result>(
    { requestOptions }: ReadRequest,
    use: (array: ZarrArray) => Promise<Result>,
  ): Promise<Result> {
    const { store, path } = this.location;
    try {
      const { array, open, needs } = this.#opened ?? (await this.#open());
      if (!hasOwnOptions(requestOptions)) return await use(array);
      return await use(open(libraryStoreOf(store, { ...needs, requestOptions })));
    } catch (error) {
      throw translateError(error, { path, codecs: this.layout.codecs });
    }
  }

  /** Reads what the ranges select, in C order. */
  read(ranges: AxisRange[], request: ReadRequest): Promise<Chunk<DataType>> {
    const settings = { ...request, dtype: this.metadata.data_type };
    return this.#withArray(request, (array) => readRanges(array, ranges, settings));
  }

  /** Reads the element at a point. */
  readElement(point: number[], request: ReadRequest): Promise<unknown> {
    return this.#withArray(request, (array) => array.get(point, { signal: request.signal }));
  }

  /** Reads a whole chunk. What lies outside the array is the fill value. */
  async readChunk(coords: number[], request: ReadRequest): Promise<Chunk<DataType>> {
    const { shape: arrayShape, data_type: dtype } = this.metadata;
    const shape = [...this.layout.shape];
    if (coords.length !== shape.length || !coords.every(Number.isInteger)) {
      throw new InvalidSelectionError(`a chunk needs ${shape.length} whole coordinates`);
    }
    const ranges = shape.map((length, axis) => {
      const start = coords[axis] * length;
      const count = Math.min(length, arrayShape[axis] - start);
      const isInside = start >= 0 && count > 0;
      return { start: isInside ? start : 0, step: 1, count: isInside ? count : 0, isIndex: false };
    });
    const inside = await this.read(ranges, request);
    if (inside.data.length === sizeOf(shape)) {
      return this.order ? reordered(inside, this.order, { ...request, dtype }) : inside;
    }

    const data = allocate(dtype, sizeOf(shape), request.useSharedArrayBuffer);
    const { fillValue } = (this.#opened as Opened).array;
    if (fillValue !== null) data.fill(fillValue as never);
    const chunk = { data, shape, stride: stridesOf(shape, this.order) };
    copyElements(inside, chunk, inside.shape);
    return chunk;
  }

  /** Writes a value to what the ranges select. */
  write(ranges: AxisRange[], value: Value, signal: AbortSignal | undefined): Promise<void> {
    return this.#withArray({}, (array) => array.set(toSelection(ranges), value, { signal }));
  }
}
