// Reads the entries of a zip. It is imported on first use.

import { show, withContext, ZarrError } from "../base/errors.js";
import { Lru } from "../base/lru.js";
import { checkLimit, checkMetadataSize } from "../base/settings.js";
import { loadCore } from "../engine/builds.js";
import type { FetchStoreOptions } from "./fetch.js";
import { FileIndex } from "./file-index.js";
import { locateFile } from "./single-file.js";
import { type ByteRange, bounds, type ReadOptions, readBlob, sliceRange } from "./store.js";
import type { ZipSource } from "./zip.js";
import { fields, LOCAL_HEADER, readDirectory, type ZipEntry } from "./zip-directory.js";

type Read = (range: ByteRange, signal?: AbortSignal) => Promise<Uint8Array>;

const [STORED, DEFLATED] = [0, 8];
/** A local header's name and extra field nearly always fit in this, so one request gets the content too. */
const HEADER_ROOM = 512;
/** DEFLATE cannot do better, so a larger claim is damage. */
const MOST_RATIO = 1032;

function reader(source: ZipSource, options?: FetchStoreOptions): [label: string, read: Read] {
  if (typeof source === "string" || source instanceof URL) {
    const [store, key] = locateFile(String(source), options);
    const label = store.locate?.(key) ?? key;
    let first: string | undefined;
    const read: Read = async (range, signal) => {
      let tag = first;
      const bytes = await store.getRange?.(key, range, {
        signal,
        onVersion: (version) => (tag = version.tag),
      });
      if (!bytes)
        throw new ZarrError(
          first ? "STORE_FAILED" : "NOT_FOUND",
          `there is no zip file at ${label}`,
        );
      first ??= tag ?? "?";
      if (tag !== undefined && tag !== first)
        throw new ZarrError(
          "STORE_FAILED",
          `${label} has changed since it was opened; open it again`,
        );
      return bytes;
    };
    return [label, read];
  }
  if (source instanceof Blob)
    return [(source as File).name ?? "the Blob", (range) => readBlob(source, range)];
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!ArrayBuffer.isView(bytes))
    throw new ZarrError(
      "INVALID_VALUE",
      `a ZipStore needs a path, a URL, a Blob or bytes, not ${show(source)}`,
    );
  return ["the zip", async (range) => sliceRange(bytes, range)];
}

export class ZipArchive {
  /** A deflated entry can only be read whole, so it is kept for the next range. */
  readonly #inflated = new Lru<Uint8Array>(128 << 20);

  private constructor(
    readonly index: FileIndex<ZipEntry>,
    private readonly label: string,
    private readonly fetch: Read,
  ) {}

  static async open(source: ZipSource, options?: FetchStoreOptions): Promise<ZipArchive> {
    const [label, read] = reader(source, options);
    return new ZipArchive(new FileIndex(await readDirectory(label, read)), label, read);
  }

  /** Bytes of the entry as they are stored. */
  async #stored(
    entry: ZipEntry,
    start: number,
    end: number,
    signal?: AbortSignal,
  ): Promise<Uint8Array> {
    if (start === end) return new Uint8Array();
    if (entry.dataAt === undefined) {
      const head = await this.fetch(
        { offset: entry.headerAt, length: HEADER_ROOM + (start === 0 ? end : 0) },
        signal,
      );
      const { u16, u32 } = fields(head);
      if (head.length < LOCAL_HEADER.size || u32(0) !== LOCAL_HEADER.signature)
        throw new ZarrError("CORRUPT_CHUNK", "the zip entry's header is damaged");
      const skip = LOCAL_HEADER.size + u16(26) + u16(28);
      entry.dataAt = entry.headerAt + skip;
      if (skip + end <= head.length) return head.subarray(skip + start, skip + end);
    }
    const bytes = await this.fetch({ offset: entry.dataAt + start, length: end - start }, signal);
    if (bytes.length < end - start)
      throw new ZarrError("CORRUPT_CHUNK", "the zip entry is cut short");
    return bytes;
  }

  async #whole(entry: ZipEntry, signal?: AbortSignal): Promise<Uint8Array> {
    if (entry.size > entry.storedSize * MOST_RATIO)
      throw new ZarrError("CORRUPT_CHUNK", "the zip entry claims an impossible size");
    if (entry.method === DEFLATED) checkLimit("the inflated size", entry.size, "maxChunkBytes");
    const [stored, core] = await Promise.all([
      this.#stored(entry, 0, entry.storedSize, signal),
      loadCore("read"),
    ]);
    try {
      return core.call((wasm) => {
        wasm.input(0, stored.length).set(stored);
        const content = wasm.unzip(entry.method === DEFLATED, entry.size, entry.crc);
        return entry.method === DEFLATED ? content.slice() : stored;
      }, "CORRUPT_CHUNK");
    } finally {
      core.releaseIfSwollen();
    }
  }

  async read(
    key: string,
    range: ByteRange,
    { signal, onVersion }: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    const entry = this.index.find(key);
    if (!entry) return undefined;
    if (entry.encrypted || (entry.method !== STORED && entry.method !== DEFLATED)) {
      const how = entry.encrypted ? "encrypted" : `compressed with method ${entry.method}`;
      throw new ZarrError(
        "UNSUPPORTED",
        `${key} in ${this.label} is ${how}; zip it again, stored or deflated`,
      );
    }
    onVersion?.({ tag: String(entry.crc), strong: true });
    const [start, end] = bounds(range, entry.size);
    const partial = end - start < entry.size;
    try {
      checkMetadataSize(key, entry.size);
      if (partial && entry.method === STORED) return await this.#stored(entry, start, end, signal);
      const content = this.#inflated.get(key) ?? (await this.#whole(entry, signal));
      if (partial) this.#inflated.set(key, content, content.length);
      return content.subarray(start, end);
    } catch (error) {
      throw withContext(`${key} in ${this.label}`, error);
    }
  }
}
