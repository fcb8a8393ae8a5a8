// Gives the same access to the bytes of a zip, whether it is a file, a URL, a Blob or in memory.

import { show, ZarrError } from "../../base/errors.js";
import { isA } from "../../base/realms.js";
import type { FetchStoreOptions } from "../http/options.js";
import { locateFile } from "../single-file.js";
import { type ByteRange, readBlob, sliceRange, type Version } from "../store.js";

/** Where a zip is: a URL, a path in Node, or the bytes of the zip itself. */
export type ZipSource = string | URL | Blob | Uint8Array | ArrayBuffer;

/** The bytes of a zip. */
export interface ZipFile {
  /** What messages call it. */
  label: string;
  /** Its URL, if it is on disk or on a server. */
  address?: string;
  read(range: ByteRange, signal?: AbortSignal): Promise<Uint8Array>;
}

/** Stands for the version of a file whose first read reported none. */
const UNKNOWN_TAG = "?";

/** A file on disk or on a server. Reads fail once it changes, since its offsets no longer hold. */
function fileAtAddress(address: string, options?: FetchStoreOptions): ZipFile {
  const { store, key } = locateFile(address, options);
  const label = store.locate?.(key) ?? key;
  let openedTag: string | undefined;

  async function read(range: ByteRange, signal?: AbortSignal): Promise<Uint8Array> {
    let tag = openedTag;
    const onVersion = (version: Version): void => {
      tag = version.tag;
    };
    const bytes = await store.getRange?.(key, range, { signal, onVersion });
    if (!bytes) {
      const code = openedTag ? "STORE_FAILED" : "NOT_FOUND";
      throw new ZarrError(code, `there is no zip file at ${label}`);
    }
    openedTag ??= tag ?? UNKNOWN_TAG;
    if (tag !== undefined && tag !== openedTag) {
      const message = `${label} has changed since it was opened; open it again`;
      throw new ZarrError("STORE_FAILED", message);
    }
    return bytes;
  }

  return { label, address: label, read };
}

/** Checks the kind of the source, without reading it. `options` are for a URL. */
export function toZipFile(source: ZipSource, options?: FetchStoreOptions): ZipFile {
  if (typeof source === "string" || isA(source, "URL")) {
    return fileAtAddress(String(source), options);
  }
  if (isA(source, "Blob") || isA(source, "File")) {
    const label = (source as File).name ?? "the Blob";
    return { label, read: (range) => readBlob(source, range) };
  }
  const bytes = isA(source, "ArrayBuffer") ? new Uint8Array(source) : source;
  if (!ArrayBuffer.isView(bytes)) {
    throw new ZarrError(
      "INVALID_VALUE",
      `a ZipStore needs a path, a URL, a Blob or bytes, not ${show(source)}`,
    );
  }
  return { label: "the zip", read: async (range) => sliceRange(bytes, range) };
}
