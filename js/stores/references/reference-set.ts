// Reads the keys of a kerchunk reference set, from the set itself or from the files it points at.

import { fromBase64 } from "../../base/bytes.js";
import { show, ZarrError } from "../../base/errors.js";
import { jsonText } from "../../base/json-text.js";
import { isA } from "../../base/realms.js";
import { encodeUtf8 } from "../../base/text.js";
import type { FetchStoreOptions } from "../http/options.js";
import { isPath } from "../is-path.js";
import { type FileLocation, locateFile } from "../single-file.js";
import { ALL, type ByteRange, bounds, type ListOptions, type Store, sliceRange } from "../store.js";
import { invalidReferences } from "./document.js";
import type { ReferenceTable } from "./table.js";
import { renderTemplate } from "./templates.js";

/** How a `ReferenceStore` reaches the reference file, and the files that it points at. */
export interface ReferenceStoreOptions extends FetchStoreOptions {
  /**
   * Allows references that were passed as an object or as text to point at files on this machine.
   * References that were read from a local file may always do so, and those from a URL never may.
   */
  allowLocalFiles?: boolean;
  /**
   * The module `hyparquet`, which reads Parquet references. Pass it where this library cannot
   * import it by name, as in webpack.
   */
  hyparquet?: object;
}

/** An entry that points into another file. */
interface FileReference {
  urlTemplate: string;
  /** The part of the file that holds the key's bytes, or undefined for all of it. */
  span?: { offset: number; length: number };
}

const BASE64_PREFIX = "base64:";
/** Starts with a scheme, a drive letter or a slash. */
const ABSOLUTE_ADDRESS = /^([a-z][\w+.-]*:|[/\\])/i;

/** The bytes of an entry that holds them itself: as bytes, text, base64 or any other JSON. */
function inlineBytes(key: string, entry: unknown): Uint8Array {
  if (isA(entry, "Uint8Array")) return entry;
  if (typeof entry !== "string") return encodeUtf8(jsonText(entry, `the reference ${key}`));
  if (!entry.startsWith(BASE64_PREFIX)) return encodeUtf8(entry);
  try {
    return fromBase64(entry.slice(BASE64_PREFIX.length));
  } catch (cause) {
    throw invalidReferences(`give ${key} as base64 that is not valid`, cause);
  }
}

function isByteCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function parseFileReference(key: string, entry: unknown[]): FileReference {
  const [urlTemplate, offset, length] = entry.map((part) =>
    typeof part === "bigint" ? Number(part) : part,
  );
  if (typeof urlTemplate === "string") {
    if (entry.length === 1) return { urlTemplate };
    if (entry.length === 3 && isByteCount(offset) && isByteCount(length)) {
      // fsspec takes a length of 0 for the whole file.
      return length === 0 ? { urlTemplate } : { urlTemplate, span: { offset, length } };
    }
  }
  throw invalidReferences(`give ${key} as ${show(entry)}, not as [url] or [url, offset, length]`);
}

/** Resolves an address against that of the reference file, whose query it inherits. */
function resolveAddress(address: string, documentUrl: string | undefined): string {
  if (!documentUrl || ABSOLUTE_ADDRESS.test(address)) return address;
  if (isPath(documentUrl)) {
    const folder = documentUrl.slice("file://".length).replace(/[^/\\]*$/, "");
    return folder + address;
  }
  const inheritedQuery = address.includes("?") ? "" : new URL(documentUrl).search;
  return new URL(address + inheritedQuery, documentUrl).href;
}

function localFileError(key: string, address: string, reason: string): ZarrError {
  const message = `the reference ${key} points at the local file ${show(address)}, ${reason}`;
  return new ZarrError("STORE_FAILED", message);
}

/** The key exists, so a file that lacks its bytes is a failure and not a missing chunk. */
function targetError(key: string, target: FileLocation, state: "missing" | "too short"): ZarrError {
  const address = target.store.locate?.(target.key);
  const message = `the reference ${key} points at ${address}, which is ${state}`;
  return new ZarrError("STORE_FAILED", message);
}

async function readTarget(
  key: string,
  target: FileLocation,
  range: ByteRange,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const bytes =
    range === ALL
      ? await target.store.get(target.key, { signal })
      : await target.store.getRange?.(target.key, range, { signal });
  if (!bytes) throw targetError(key, target, "missing");
  return bytes;
}

/** An open reference set, which is what a `ReferenceStore` reads from. */
export class ReferenceSet {
  readonly #table: ReferenceTable;
  readonly #options: ReferenceStoreOptions;
  /** The `file:` or HTTP URL of the reference file or folder, if the references came from one. */
  readonly #documentUrl: string | undefined;
  readonly #storesByUrl = new Map<string, Store>();

  constructor(table: ReferenceTable, options: ReferenceStoreOptions, documentUrl?: string) {
    this.#table = table;
    this.#options = options;
    this.#documentUrl = documentUrl;
  }

  /** The keys that start with `prefix`. */
  async list(prefix: string, options: ListOptions = {}): Promise<string[]> {
    const keys = await this.#table.keys(prefix.replace(/^\//, ""), options);
    return keys.map((key) => `/${key}`);
  }

  /** The URLs of the reference file and of all that it points at. */
  async backingFiles(): Promise<string[]> {
    const keysByTemplate = new Map<string, string>();
    await this.#table.visitEntries((key, entry) => {
      if (Array.isArray(entry) && typeof entry[0] === "string") keysByTemplate.set(entry[0], key);
    });
    const addresses = this.#documentUrl ? [this.#documentUrl] : [];
    for (const [template, key] of keysByTemplate) {
      try {
        const file = this.#locateTarget(key, renderTemplate(template, this.#table.templates));
        addresses.push(file.store.locate?.(file.key) as string);
      } catch (error) {
        // A reference that cannot be followed needs no file, and says why when it is read.
        if (!(error instanceof ZarrError)) throw error;
      }
    }
    return addresses;
  }

  /** A range of the key's bytes, or undefined if the set has no such key. */
  async read(key: string, range: ByteRange, signal?: AbortSignal): Promise<Uint8Array | undefined> {
    const entry = await this.#table.entryOf(key.slice(1), signal);
    if (entry === undefined) return undefined;
    if (!Array.isArray(entry)) return sliceRange(inlineBytes(key, entry), range);

    const { urlTemplate, span } = parseFileReference(key, entry);
    const target = this.#locateTarget(key, renderTemplate(urlTemplate, this.#table.templates));
    if (!span) return readTarget(key, target, range, signal);
    const [start, end] = bounds(range, span.length);
    const rangeInFile = { offset: span.offset + start, length: end - start };
    const bytes = await readTarget(key, target, rangeInFile, signal);
    if (bytes.length !== rangeInFile.length) throw targetError(key, target, "too short");
    return bytes;
  }

  /** Finds the file that a key points at, and throws if these references may not read it. */
  #locateTarget(key: string, writtenAddress: string): FileLocation {
    const documentUrl = this.#documentUrl;
    const isRemote = documentUrl !== undefined && !isPath(documentUrl);
    const address = resolveAddress(writtenAddress, documentUrl);
    if (isPath(address)) {
      if (isRemote) {
        throw localFileError(key, writtenAddress, "which a remote reference file may not");
      }
      if (!documentUrl && !this.#options.allowLocalFiles) {
        throw localFileError(key, writtenAddress, "which needs { allowLocalFiles: true }");
      }
    }
    // A remote file chooses the hosts, so it must not be able to send our credentials to them.
    const isOtherOrigin = isRemote && !address.startsWith(`${new URL(documentUrl).origin}/`);
    const options = isOtherOrigin ? { ...this.#options, headers: undefined } : this.#options;
    return locateFile(address, options, this.#storesByUrl);
  }
}
