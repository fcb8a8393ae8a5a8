// Finds and parses the central directory, which lists the entries of a zip. Damage is thrown as a
// `RangeError` here, like a read past the end, and `readCentralDirectory` reports both alike.
import { hasCode, withContext, ZarrError } from "../../base/errors.js";
import { checkLimit } from "../../base/settings.js";
import { decodeUtf8Lossy } from "../../base/text.js";
import {
  CENTRAL_HEADER,
  END_RECORD,
  FieldReader,
  ZIP64_END_RECORD,
  ZIP64_LOCATOR,
} from "./records.js";
import type { ZipFile } from "./zip-file.js";

/** One file in a zip. */
export interface ZipEntry {
  path: string;
  /** The compression method. */
  method: number;
  encrypted: boolean;
  /** The CRC-32 of the uncompressed bytes. */
  crc: number;
  compressedSize: number;
  uncompressedSize: number;
  /** Where its local header starts. */
  headerOffset: number;
  /** Where its bytes start. This is known once the local header has been read. */
  dataOffset?: number;
}

/** What the end records say of the central directory. */
interface DirectoryLocation {
  entryCount: number;
  length: number;
  /** Where it starts in the file. */
  offset: number;
  /** Where it ends in the tail of the file that has been read, if it ends there. */
  endInTail?: number;
}

const MAX_COMMENT_BYTES = 0xffff;
/** This much of the file's end is sure to hold the end records. */
const TAIL_BYTES = ZIP64_END_RECORD.size + ZIP64_LOCATOR.size + END_RECORD.size + MAX_COMMENT_BYTES;
/** What an entry of the directory takes, with a long name. */
const LONG_ENTRY_BYTES = 256;
const ENCRYPTED_FLAG = 1;
/** Each block of an extra field starts with its ID and its length, of two bytes each. */
const EXTRA_BLOCK_HEADER_BYTES = 4;
const ZIP64_BLOCK_ID = 1;
/** A field with this value is in the ZIP64 block of the extra field instead. */
const IN_ZIP64_BLOCK = 0xffffffff;

/** Searches backwards for the end record, since a comment of any length may follow it. */
function findEndRecord(tail: Uint8Array): number {
  const fields = new FieldReader(tail);
  for (let start = tail.length - END_RECORD.size; start >= 0; start--) {
    if (fields.u32(start) !== END_RECORD.signature) continue;
    const commentLength = fields.u16(start + END_RECORD.commentLength);
    if (start + END_RECORD.size + commentLength <= tail.length) return start;
  }
  throw new RangeError("it has no end record");
}

function parseZip64EndRecord(bytes: Uint8Array): DirectoryLocation {
  const fields = new FieldReader(bytes);
  return {
    entryCount: fields.u64(ZIP64_END_RECORD.entryCount),
    length: fields.u64(ZIP64_END_RECORD.directoryLength),
    offset: fields.u64(ZIP64_END_RECORD.directoryOffset),
  };
}

async function locateDirectory(file: ZipFile, tail: Uint8Array): Promise<DirectoryLocation> {
  const fields = new FieldReader(tail);
  const endRecordStart = findEndRecord(tail);
  const locatorStart = endRecordStart - ZIP64_LOCATOR.size;
  const isZip64 = locatorStart >= 0 && fields.u32(locatorStart) === ZIP64_LOCATOR.signature;
  if (!isZip64) {
    return {
      entryCount: fields.u16(endRecordStart + END_RECORD.entryCount),
      length: fields.u32(endRecordStart + END_RECORD.directoryLength),
      offset: fields.u32(endRecordStart + END_RECORD.directoryOffset),
      endInTail: endRecordStart,
    };
  }
  // The ZIP64 end record usually stands just before its locator, which saves a read.
  const usualStart = locatorStart - ZIP64_END_RECORD.size;
  if (usualStart >= 0 && fields.u32(usualStart) === ZIP64_END_RECORD.signature) {
    return { ...parseZip64EndRecord(tail.subarray(usualStart)), endInTail: usualStart };
  }
  const offset = fields.u64(locatorStart + ZIP64_LOCATOR.endRecordOffset);
  return parseZip64EndRecord(await file.read({ offset, length: ZIP64_END_RECORD.size }));
}

async function readDirectoryBytes(file: ZipFile): Promise<Uint8Array> {
  const tail = await file.read({ suffixLength: TAIL_BYTES });
  const { entryCount, length, offset, endInTail } = await locateDirectory(file, tail);
  // The count may be understated, so the directory's length is held to the limit too.
  const impliedCount = Math.floor(length / LONG_ENTRY_BYTES);
  checkLimit("the number of entries", Math.max(entryCount, impliedCount), "maxZipEntries");
  if (endInTail !== undefined && length <= endInTail) {
    return tail.subarray(endInTail - length, endInTail);
  }
  const bytes = await file.read({ offset, length });
  if (bytes.length !== length) throw new RangeError("its directory is cut short");
  return bytes;
}

/** Where the values of the ZIP64 block start in an extra field, if it has such a block. */
function findZip64Values(fields: FieldReader, start: number, end: number): number | undefined {
  let blockStart = start;
  while (blockStart + EXTRA_BLOCK_HEADER_BYTES <= end) {
    const valuesStart = blockStart + EXTRA_BLOCK_HEADER_BYTES;
    if (fields.u16(blockStart) === ZIP64_BLOCK_ID) return valuesStart;
    const blockLength = fields.u16(blockStart + 2);
    blockStart = valuesStart + blockLength;
  }
  return undefined;
}

/** Parses the entry whose header is at `start`, and says where the next one starts. */
function parseEntry(
  directory: Uint8Array,
  fields: FieldReader,
  start: number,
): { entry: ZipEntry; nextStart: number } {
  if (fields.u32(start) !== CENTRAL_HEADER.signature) {
    throw new RangeError("its directory is damaged");
  }
  const nameStart = start + CENTRAL_HEADER.size;
  const extraStart = nameStart + fields.u16(start + CENTRAL_HEADER.nameLength);
  const extraEnd = extraStart + fields.u16(start + CENTRAL_HEADER.extraLength);

  let nextZip64Value = findZip64Values(fields, extraStart, extraEnd);
  const readWideField = (fieldOffset: number): number => {
    const narrowValue = fields.u32(start + fieldOffset);
    if (narrowValue !== IN_ZIP64_BLOCK || nextZip64Value === undefined) return narrowValue;
    const wideValue = fields.u64(nextZip64Value);
    nextZip64Value += 8;
    return wideValue;
  };
  // The ZIP64 block holds only the fields that did not fit, in this order.
  const uncompressedSize = readWideField(CENTRAL_HEADER.uncompressedSize);
  const compressedSize = readWideField(CENTRAL_HEADER.compressedSize);
  const headerOffset = readWideField(CENTRAL_HEADER.localHeaderOffset);

  const entry = {
    path: decodeUtf8Lossy(directory.subarray(nameStart, extraStart)),
    method: fields.u16(start + CENTRAL_HEADER.method),
    encrypted: (fields.u16(start + CENTRAL_HEADER.flags) & ENCRYPTED_FLAG) !== 0,
    crc: fields.u32(start + CENTRAL_HEADER.crc),
    compressedSize,
    uncompressedSize,
    headerOffset,
  };
  return { entry, nextStart: extraEnd + fields.u16(start + CENTRAL_HEADER.commentLength) };
}

function parseEntries(directory: Uint8Array): ZipEntry[] {
  const fields = new FieldReader(directory);
  const entries: ZipEntry[] = [];
  let start = 0;
  while (start < directory.length) {
    const { entry, nextStart } = parseEntry(directory, fields, start);
    entries.push(entry);
    checkLimit("the number of entries", entries.length, "maxZipEntries");
    start = nextStart;
  }
  return entries;
}

/** Reads the list of a zip's entries, in the order in which they were added. */
export async function readCentralDirectory(file: ZipFile): Promise<ZipEntry[]> {
  try {
    return parseEntries(await readDirectoryBytes(file));
  } catch (cause) {
    if (cause instanceof RangeError) {
      const message = `${file.label} is not a whole zip file: ${cause.message}`;
      throw new ZarrError("STORE_FAILED", message, { cause });
    }
    throw hasCode(cause, "LIMIT_EXCEEDED") ? withContext(file.label, cause) : cause;
  }
}
