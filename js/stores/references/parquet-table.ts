// kerchunk's Parquet references: https://fsspec.github.io/kerchunk/spec.html#parquet-references
//
// The folder's `.zmetadata` holds all the metadata, and a `record_size`. An array's chunks are
// numbered in C order. `<array>/refs.<n>.parq` is its nth record, with a row for each of that many
// chunks. fsspec writes no file for a record whose chunks are all absent.
import { abortable } from "../../base/abort.js";
import { show, withContext, ZarrError } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import { Lru } from "../../base/lru.js";
import { product } from "../../base/shape.js";
import { encodeUtf8 } from "../../base/text.js";
import { describeNode } from "../../core/metadata.js";
import type { ListOptions, Store } from "../store.js";
import { invalidReferences, parseReferenceJson } from "./document.js";
import { type Hyparquet, readEntries } from "./parquet-file.js";
import type { ReferenceTable } from "./table.js";

/** How many rows are kept in memory. That is 100 records of the usual size. */
const MOST_KEPT_ROWS = 1_000_000;
const ARRAY_FILE = "/.zarray";

/** An array's chunks. */
interface Grid {
  /** How many there are along each axis. A scalar has one axis here. */
  counts: number[];
  separator: string;
}

function parseGrid(path: string, zarray: unknown): Grid {
  let document: Record<string, unknown> | undefined;
  try {
    document = describeNode([{ name: ".zarray", bytes: encodeUtf8(String(zarray)) }])?.document;
  } catch (error) {
    throw withContext(path, error);
  }
  const shape = [document?.shape].flat();
  const chunks = [document?.chunks].flat();
  const counts = shape.map((length, axis) => Math.ceil(Number(length) / Number(chunks[axis])));
  if (!Number.isSafeInteger(product(counts))) {
    throw invalidReferences(`give ${path} a shape and chunks that cannot be counted`);
  }
  const separator = document?.dimension_separator === "/" ? "/" : ".";
  return { counts: counts.length > 0 ? counts : [1], separator };
}

/** The number of the chunk with this name, or undefined if the grid has none. */
function chunkNumber({ counts, separator }: Grid, name: string): number | undefined {
  const parts = name.split(separator);
  const isInGrid = (part: string, axis: number): boolean =>
    /^(0|[1-9]\d*)$/.test(part) && Number(part) < counts[axis];
  if (parts.length !== counts.length || !parts.every(isInGrid)) return undefined;
  return parts.reduce((number, part, axis) => number * counts[axis] + Number(part), 0);
}

function chunkName({ counts, separator }: Grid, number: number): string {
  const coordinates: number[] = [];
  let rest = number;
  for (const count of counts.toReversed()) {
    coordinates.unshift(rest % count);
    rest = Math.floor(rest / count);
  }
  return coordinates.join(separator);
}

/** It reads a record when one of its chunks is first asked for. */
export class ParquetTable implements ReferenceTable {
  readonly templates = {};
  /** The text of each metadata file, by key. */
  readonly #metadata: Map<string, unknown>;
  readonly #recordSize: number;
  readonly #gridsByPath = new Map<string, Grid>();
  readonly #recordsByKey: Lru<Promise<unknown[]>>;

  /** `index` is the content of the folder's `.zmetadata`. */
  constructor(
    private readonly folder: Store,
    index: Uint8Array,
    private readonly hyparquet: Hyparquet,
  ) {
    const { metadata, record_size: recordSize } = Object(parseReferenceJson(index, "metadata"));
    if (!isPlainObject(metadata) || !Number.isSafeInteger(recordSize) || recordSize < 1) {
      const label = folder.locate?.("/.zmetadata");
      throw invalidReferences(`need "metadata" and a "record_size" above 0 in ${label}`);
    }
    this.#metadata = new Map(Object.entries(metadata));
    this.#recordSize = recordSize;
    this.#recordsByKey = new Lru(Math.max(MOST_KEPT_ROWS, 2 * recordSize));
    // The format has no place for the chunks of these, which would all read as absent.
    const unplaced = Object.keys(metadata).find((key) => /^\.zarray$|(^|\/)zarr\.json$/.test(key));
    if (unplaced !== undefined) {
      throw new ZarrError(
        "UNSUPPORTED",
        `Parquet references must be of a Zarr v2 group, but these have ${show(unplaced)}`,
      );
    }
  }

  /** Undefined if there is no array at the path. */
  #gridAt(path: string): Grid | undefined {
    const zarray = this.#metadata.get(path + ARRAY_FILE);
    if (zarray === undefined) return undefined;
    const grid = this.#gridsByPath.get(path) ?? parseGrid(path, zarray);
    this.#gridsByPath.set(path, grid);
    return grid;
  }

  #arrayPaths(): string[] {
    const arrayFiles = [...this.#metadata.keys()].filter((key) => key.endsWith(ARRAY_FILE));
    return arrayFiles.map((key) => key.slice(0, -ARRAY_FILE.length));
  }

  async #fetchRecord(key: string): Promise<unknown[]> {
    const bytes = await this.folder.get(key);
    return bytes ? readEntries(this.hyparquet, bytes, this.folder.locate?.(key) ?? key) : [];
  }

  /** Callers share a request, so the abort of one does not end it. */
  #record(path: string, recordNumber: number, signal?: AbortSignal): Promise<unknown[]> {
    signal?.throwIfAborted();
    const key = `/${path}/refs.${recordNumber}.parq`;
    let record = this.#recordsByKey.get(key);
    if (!record) {
      record = this.#fetchRecord(key);
      this.#recordsByKey.set(key, record, this.#recordSize);
      record.catch(() => this.#recordsByKey.delete(key));
    }
    return abortable(record, signal);
  }

  async entryOf(key: string, signal?: AbortSignal): Promise<unknown> {
    if (this.#metadata.has(key)) return this.#metadata.get(key);
    for (let slash = key.indexOf("/"); slash >= 0; slash = key.indexOf("/", slash + 1)) {
      const path = key.slice(0, slash);
      const grid = this.#gridAt(path);
      const number = grid && chunkNumber(grid, key.slice(slash + 1));
      if (number === undefined) continue;
      const record = await this.#record(path, Math.floor(number / this.#recordSize), signal);
      return record[number % this.#recordSize];
    }
    return undefined;
  }

  /** The keys and entries of an array's stored chunks, a record at a time. */
  async *#chunksOf(path: string, signal?: AbortSignal): AsyncIterable<[string, unknown][]> {
    const grid = this.#gridAt(path) as Grid;
    const chunkCount = product(grid.counts);
    for (let first = 0; first < chunkCount; first += this.#recordSize) {
      const record = await this.#record(path, first / this.#recordSize, signal);
      // The last record is padded to the full size.
      const rows = record.slice(0, Math.min(this.#recordSize, chunkCount - first));
      yield rows.flatMap((entry, row): [string, unknown][] =>
        entry === undefined ? [] : [[`${path}/${chunkName(grid, first + row)}`, entry]],
      );
    }
  }

  async keys(prefix: string, { shallow, limit = Infinity, signal }: ListOptions) {
    const keys = [...this.#metadata.keys()].filter((key) => key.startsWith(prefix));
    for (const path of this.#arrayPaths()) {
      const folder = `${path}/`;
      // A shallow listing of a group shows its arrays by their metadata, and reads no record.
      const isListed = prefix.startsWith(folder) || (!shallow && folder.startsWith(prefix));
      if (!isListed) continue;
      for await (const chunks of this.#chunksOf(path, signal)) {
        for (const [key] of chunks) {
          if (key.startsWith(prefix)) keys.push(key);
        }
        if (keys.length >= limit) return keys;
      }
    }
    return keys;
  }

  async visitEntries(visit: (key: string, entry: unknown) => void): Promise<void> {
    for (const path of this.#arrayPaths()) {
      for await (const chunks of this.#chunksOf(path)) {
        for (const [key, entry] of chunks) visit(key, entry);
      }
    }
  }
}
