// The central directory of a zip: https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT
import { hasCode, withContext, ZarrError } from "../base/errors.js";
import { checkLimit } from "../base/settings.js";
import type { ByteRange } from "./store.js";

export interface ZipEntry {
  method: number;
  encrypted: boolean;
  crc: number;
  storedSize: number;
  size: number;
  /** Where its local header starts, and where its bytes do once that has been read. */
  headerAt: number;
  dataAt?: number;
}

export const LOCAL_HEADER = { signature: 0x04034b50, size: 30 };
const ENTRY = { signature: 0x02014b50, size: 46 };
const END = { signature: 0x06054b50, size: 22 };
const LOCATOR_64 = { signature: 0x07064b50, size: 20 };
const END_64 = { signature: 0x06064b50, size: 56 };
/** What an entry of the directory takes, with a long name. */
const MOST_ENTRY_BYTES = 256;
/** A field with this value is in the ZIP64 extra field instead. */
const ESCAPED = 0xffffffff;

/** Little-endian fields. Reading past the end throws a RangeError. */
export function fields(bytes: Uint8Array): Record<"u16" | "u32" | "u64", (at: number) => number> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    u16: (at) => view.getUint16(at, true),
    u32: (at) => view.getUint32(at, true),
    u64: (at) => Number(view.getBigUint64(at, true)),
  };
}

type Read = (range: ByteRange) => Promise<Uint8Array>;

async function directoryBytes(read: Read): Promise<Uint8Array> {
  // The end record is followed by a comment of up to 65,535 bytes.
  const tail = await read({ suffixLength: END_64.size + LOCATOR_64.size + END.size + 0xffff });
  const { u16, u32, u64 } = fields(tail);
  let end = tail.length - END.size;
  while (end >= 0 && (u32(end) !== END.signature || end + END.size + u16(end + 20) > tail.length))
    end--;
  if (end < 0) throw new RangeError("it has no end record");
  let [count, length, offset] = [u16(end + 10), u32(end + 12), u32(end + 16)];
  const locator = end - LOCATOR_64.size;
  if (locator >= 0 && u32(locator) === LOCATOR_64.signature) {
    const usual = locator - END_64.size;
    const inTail = usual >= 0 && u32(usual) === END_64.signature;
    const record = fields(
      inTail ? tail.subarray(usual) : await read({ offset: u64(locator + 8), length: END_64.size }),
    );
    [count, length, offset, end] = [
      record.u64(32),
      record.u64(40),
      record.u64(48),
      inTail ? usual : -1,
    ];
  }
  // The count may be understated, so the directory's size is held to it too.
  checkLimit(
    "the number of entries",
    Math.max(count, Math.floor(length / MOST_ENTRY_BYTES)),
    "maxZipEntries",
  );
  const bytes = length <= end ? tail.subarray(end - length, end) : await read({ offset, length });
  if (bytes.length !== length) throw new RangeError("its directory is cut short");
  return bytes;
}

function* parseEntries(bytes: Uint8Array): Iterable<[string, ZipEntry]> {
  const [{ u16, u32, u64 }, decoder] = [fields(bytes), new TextDecoder()];
  for (let at = 0; at < bytes.length; ) {
    if (u32(at) !== ENTRY.signature) throw new RangeError("its directory is damaged");
    const extraAt = at + ENTRY.size + u16(at + 28);
    const extraEnd = extraAt + u16(at + 30);
    let wide = extraAt;
    while (wide + 4 <= extraEnd && u16(wide) !== 1) wide += 4 + u16(wide + 2);
    let escapes = 0;
    const [size, storedSize, headerAt] = [24, 20, 42].map((field) =>
      u32(at + field) === ESCAPED && wide + 4 <= extraEnd
        ? u64(wide + 4 + 8 * escapes++)
        : u32(at + field),
    );
    const entry = {
      method: u16(at + 10),
      encrypted: (u16(at + 8) & 1) === 1,
      crc: u32(at + 16),
      storedSize,
      size,
      headerAt,
    };
    yield [decoder.decode(bytes.subarray(at + ENTRY.size, extraAt)), entry];
    at = extraEnd + u16(at + 32);
  }
}

export async function readDirectory(label: string, read: Read): Promise<[string, ZipEntry][]> {
  try {
    const entries: [string, ZipEntry][] = [];
    for (const entry of parseEntries(await directoryBytes(read)))
      checkLimit("the number of entries", entries.push(entry), "maxZipEntries");
    return entries;
  } catch (cause) {
    if (!(cause instanceof RangeError))
      throw hasCode(cause, "LIMIT_EXCEEDED") ? withContext(label, cause) : cause;
    throw new ZarrError("STORE_FAILED", `${label} is not a whole zip file: ${cause.message}`, {
      cause,
    });
  }
}
