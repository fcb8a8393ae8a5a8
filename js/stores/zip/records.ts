// The records of a zip file: https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT
//
// Each has a signature, the size of its fixed part, and the offsets of the fields that are read.

/** Stands in front of each entry's bytes, and is followed by a name and an extra field. */
export const LOCAL_HEADER = { signature: 0x04034b50, size: 30, nameLength: 26, extraLength: 28 };

/** One entry of the central directory. A name, an extra field and a comment follow it. */
export const CENTRAL_HEADER = {
  signature: 0x02014b50,
  size: 46,
  flags: 8,
  method: 10,
  crc: 16,
  compressedSize: 20,
  uncompressedSize: 24,
  nameLength: 28,
  extraLength: 30,
  commentLength: 32,
  localHeaderOffset: 42,
};

/** The last record of the file, which says where the central directory is. A comment follows it. */
export const END_RECORD = {
  signature: 0x06054b50,
  size: 22,
  entryCount: 10,
  directoryLength: 12,
  directoryOffset: 16,
  commentLength: 20,
};

/** Stands just before the end record of a ZIP64 file, and says where the wider one is. */
export const ZIP64_LOCATOR = { signature: 0x07064b50, size: 20, endRecordOffset: 8 };

/** The end record with fields of 64 bits. */
export const ZIP64_END_RECORD = {
  signature: 0x06064b50,
  size: 56,
  entryCount: 32,
  directoryLength: 40,
  directoryOffset: 48,
};

/** The compression methods that can be read. */
export const METHOD = { stored: 0, deflated: 8 };

/** Reads little-endian fields at their offsets. Reading past the end throws a `RangeError`. */
export class FieldReader {
  readonly #view: DataView;

  constructor(bytes: Uint8Array) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  u16(offset: number): number {
    return this.#view.getUint16(offset, true);
  }

  u32(offset: number): number {
    return this.#view.getUint32(offset, true);
  }

  u64(offset: number): number {
    return Number(this.#view.getBigUint64(offset, true));
  }
}
