// Reads the entries of a zip, whole or in part.
import { withContext, ZarrError } from "../../base/errors.js";
import { Lru } from "../../base/lru.js";
import { checkLimit, checkMetadataSize } from "../../base/settings.js";
import { unzipEntry } from "../../core/unzip.js";
import { FileIndex } from "../file-index.js";
import type { FetchStoreOptions } from "../http/options.js";
import { type ByteRange, bounds, type ReadOptions } from "../store.js";
import { readCentralDirectory, type ZipEntry } from "./central-directory.js";
import { FieldReader, LOCAL_HEADER, METHOD } from "./records.js";
import { toZipFile, type ZipFile, type ZipSource } from "./zip-file.js";

/**
 * A local header with its name and extra field nearly always fits in this, so one request gets the
 * content too.
 */
const LOCAL_HEADER_ALLOWANCE = 512;
/** DEFLATE cannot compress better than this, so a larger claim is damage. */
const MAX_DEFLATE_RATIO = 1032;
const MAX_KEPT_INFLATED_BYTES = 128 << 20;

/** The length of the local header at the start of `bytes`, with its name and extra field. */
function localHeaderLength(bytes: Uint8Array): number {
  const fields = new FieldReader(bytes);
  if (bytes.length < LOCAL_HEADER.size || fields.u32(0) !== LOCAL_HEADER.signature) {
    throw new ZarrError("CORRUPT_CHUNK", "the zip entry's header is damaged");
  }
  const nameLength = fields.u16(LOCAL_HEADER.nameLength);
  const extraLength = fields.u16(LOCAL_HEADER.extraLength);
  return LOCAL_HEADER.size + nameLength + extraLength;
}

/** Throws if the entry is encrypted or has another compression. `place` names it in the error. */
function checkSupported(entry: ZipEntry, place: string): void {
  const hasKnownMethod = entry.method === METHOD.stored || entry.method === METHOD.deflated;
  if (hasKnownMethod && !entry.encrypted) return;
  const obstacle = entry.encrypted ? "encrypted" : `compressed with method ${entry.method}`;
  throw new ZarrError("UNSUPPORTED", `${place} is ${obstacle}; zip it again, stored or deflated`);
}

/** An open zip, which is what a `ZipStore` reads from. */
export class ZipArchive {
  readonly #file: ZipFile;
  readonly #index: FileIndex<ZipEntry>;
  /** A deflated entry can only be read whole, so it is kept for the next range. */
  readonly #inflated = new Lru<Uint8Array>(MAX_KEPT_INFLATED_BYTES);

  private constructor(file: ZipFile, entries: ZipEntry[]) {
    this.#file = file;
    this.#index = new FileIndex(entries.map((entry) => ({ path: entry.path, file: entry })));
  }

  /** Reads the zip's list of entries. `options` are for a URL. */
  static async open(source: ZipSource, options?: FetchStoreOptions): Promise<ZipArchive> {
    const file = toZipFile(source, options);
    return new ZipArchive(file, await readCentralDirectory(file));
  }

  /** The zip's URL, if it has one. */
  backingFiles(): string[] {
    return this.#file.address === undefined ? [] : [this.#file.address];
  }

  /** The keys that start with `prefix`. */
  list(prefix: string): string[] {
    return this.#index.list(prefix);
  }

  /** A range of an entry's content, or undefined if there is no such entry. */
  async read(
    key: string,
    range: ByteRange,
    { signal, onVersion }: ReadOptions = {},
  ): Promise<Uint8Array | undefined> {
    const entry = this.#index.find(key);
    if (!entry) return undefined;
    const place = `${key} in ${this.#file.label}`;
    checkSupported(entry, place);
    onVersion?.({ tag: String(entry.crc), strong: true });
    const [start, end] = bounds(range, entry.uncompressedSize);
    const isPartial = end - start < entry.uncompressedSize;
    try {
      checkMetadataSize(key, entry.uncompressedSize);
      if (isPartial && entry.method === METHOD.stored) {
        return await this.#readRaw(entry, start, end, signal);
      }
      const content = this.#inflated.get(key) ?? (await this.#readContent(entry, signal));
      if (isPartial) this.#inflated.set(key, content, content.length);
      return content.subarray(start, end);
    } catch (error) {
      throw withContext(place, error);
    }
  }

  /** The whole content of an entry, inflated and checked. */
  async #readContent(entry: ZipEntry, signal?: AbortSignal): Promise<Uint8Array> {
    if (entry.uncompressedSize > entry.compressedSize * MAX_DEFLATE_RATIO) {
      throw new ZarrError("CORRUPT_CHUNK", "the zip entry claims an impossible size");
    }
    if (entry.method === METHOD.deflated) {
      checkLimit("the inflated size", entry.uncompressedSize, "maxChunkBytes");
    }
    const stored = await this.#readRaw(entry, 0, entry.compressedSize, signal);
    const isDeflated = entry.method === METHOD.deflated;
    return unzipEntry(stored, { isDeflated, size: entry.uncompressedSize, crc: entry.crc });
  }

  /** Bytes of an entry as they lie in the zip. */
  async #readRaw(
    entry: ZipEntry,
    start: number,
    end: number,
    signal?: AbortSignal,
  ): Promise<Uint8Array> {
    if (start === end) return new Uint8Array();
    if (entry.dataOffset === undefined) {
      const contentLength = start === 0 ? end : 0;
      const range = { offset: entry.headerOffset, length: LOCAL_HEADER_ALLOWANCE + contentLength };
      const headerAndContent = await this.#file.read(range, signal);
      const headerLength = localHeaderLength(headerAndContent);
      entry.dataOffset = entry.headerOffset + headerLength;
      const content = headerAndContent.subarray(headerLength);
      if (end <= content.length) return content.subarray(start, end);
    }
    const length = end - start;
    const bytes = await this.#file.read({ offset: entry.dataOffset + start, length }, signal);
    if (bytes.length < length) throw new ZarrError("CORRUPT_CHUNK", "the zip entry is cut short");
    return bytes;
  }
}
