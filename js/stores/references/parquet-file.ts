// Reads one Parquet file of references, with the optional library hyparquet.

import { messageOf, ZarrError } from "../../base/errors.js";
import { isA } from "../../base/realms.js";
import { decodeUtf8, decodeUtf8Lossy } from "../../base/text.js";
import { decompress } from "../../core/decompress.js";
import { retryWithDeflate } from "../../core/plugins.js";
import { invalidReferences } from "./document.js";

/** The part of hyparquet that is used. It is declared here so that users need none of its types. */
export interface Hyparquet {
  parquetReadObjects(options: {
    file: ArrayBuffer;
    utf8: boolean;
    compressors: Record<string, (stored: Uint8Array, length: number) => Uint8Array>;
  }): Promise<Row[]>;
}

/** A column that would hold nothing may be left out. */
interface Row {
  path?: unknown;
  offset?: unknown;
  size?: unknown;
  raw?: unknown;
}

/** fsspec writes zstd. hyparquet itself has only Snappy. */
const COMPRESSORS = {
  ZSTD: (stored: Uint8Array, length: number) => decompress("zstd", stored, length),
  GZIP: (stored: Uint8Array, length: number) => decompress("gzip", stored, length),
};

const BASE64_PREFIX = "base64:";

/** pandas may store a missing value as NaN. */
function isMissing(value: unknown): boolean {
  return value === undefined || value === null || Number.isNaN(value);
}

/** The row as an entry of a JSON reference set, or undefined if its chunk is absent. */
function toEntry({ path, offset, size, raw }: Row): unknown {
  if (isA(raw, "Uint8Array")) {
    const isBase64 = decodeUtf8Lossy(raw.subarray(0, BASE64_PREFIX.length)) === BASE64_PREFIX;
    // A copy, so that it does not keep its whole page in memory.
    return isBase64 ? decodeUtf8(raw) : raw.slice();
  }
  if (!isMissing(raw)) return raw;
  if (isMissing(path)) return undefined;
  const url = isA(path, "Uint8Array") ? decodeUtf8(path) : path;
  return isMissing(offset) && isMissing(size) ? [url] : [url, offset, size];
}

/** The entry of each row. `label` names the file in errors. */
export async function readEntries(
  hyparquet: Hyparquet,
  bytes: Uint8Array,
  label: string,
): Promise<unknown[]> {
  try {
    const file = new Uint8Array(bytes).buffer;
    const rows = await retryWithDeflate(() =>
      hyparquet.parquetReadObjects({ file, utf8: false, compressors: COMPRESSORS }),
    );
    const hasColumns = rows.length === 0 || "path" in rows[0] || "raw" in rows[0];
    if (!hasColumns) throw new Error('it has neither the column "path" nor "raw"');
    return rows.map(toEntry);
  } catch (cause) {
    if (cause instanceof ZarrError && cause.code === "LIMIT_EXCEEDED") throw cause;
    throw invalidReferences(`in ${label} cannot be read as Parquet: ${messageOf(cause)}`, cause);
  }
}
