// Lists of booleans and of strings that lie in a buffer, as the elements of a typed array do.

/** A number of elements, the elements themselves, or a buffer that holds them. */
type Source<Element> = number | Iterable<Element> | ArrayBufferLike;

interface Placement {
  elementSize: number;
  byteOffset?: number;
  length?: number;
}

/** What the three classes share. Each element takes the same number of bytes. */
abstract class PackedArray<Element, Buffer extends ArrayBufferLike> {
  /** The bytes of all the elements. */
  _data: Uint8Array<Buffer>;
  readonly #elementSize: number;

  constructor(source: Source<Element>, { elementSize, byteOffset, length }: Placement) {
    this.#elementSize = elementSize;
    if (typeof source === "number") {
      this._data = new Uint8Array(source * elementSize) as Uint8Array<Buffer>;
    } else if (Symbol.iterator in source) {
      const elements = Array.from(source);
      this._data = new Uint8Array(elements.length * elementSize) as Uint8Array<Buffer>;
      for (const [index, element] of elements.entries()) this.set(index, element);
    } else {
      const byteLength = length === undefined ? undefined : length * elementSize;
      this._data = new Uint8Array(source as Buffer, byteOffset, byteLength);
    }
  }

  get BYTES_PER_ELEMENT(): number {
    return this.#elementSize;
  }

  get buffer(): Buffer {
    return this._data.buffer;
  }

  get byteOffset(): number {
    return this._data.byteOffset;
  }

  get byteLength(): number {
    return this._data.length;
  }

  get length(): number {
    return this._data.length / this.#elementSize;
  }

  /** The element at an index. */
  abstract get(index: number): Element;

  /** Replaces the element at an index. */
  abstract set(index: number, value: Element): void;

  /** Sets every element to the same value. */
  fill(value: Element): void {
    for (let index = 0; index < this.length; index++) this.set(index, value);
  }

  *[Symbol.iterator](): IterableIterator<Element> {
    for (let index = 0; index < this.length; index++) yield this.get(index);
  }
}

/** The bytes of one element, as a view. */
function bytesAt(array: PackedArray<string, ArrayBufferLike>, index: number): Uint8Array {
  const size = array.BYTES_PER_ELEMENT;
  return array._data.subarray(index * size, (index + 1) * size);
}

/** A string's bytes or code points, without the zeros that pad it. */
export function withoutPadding<Units extends Uint8Array | number[]>(units: Units): Units {
  let end = units.length;
  while (end > 0 && units[end - 1] === 0) end--;
  return units.slice(0, end) as Units;
}

function checkFits(value: string, { needed, chars }: { needed: number; chars: number }): void {
  if (needed <= chars) return;
  throw new RangeError(`${JSON.stringify(value)} is too long for an element of length ${chars}`);
}

/**
 * Booleans, of one byte each.
 *
 * @example
 * new zarr.BoolArray([true, false]).get(1); // false
 */
export class BoolArray<Buffer extends ArrayBufferLike = ArrayBufferLike> extends PackedArray<
  boolean,
  Buffer
> {
  constructor(size: number);
  constructor(values: Iterable<boolean>);
  constructor(buffer: Buffer, byteOffset?: number, length?: number);
  constructor(source: Source<boolean>, byteOffset?: number, length?: number) {
    super(source, { elementSize: 1, byteOffset, length });
  }

  override get BYTES_PER_ELEMENT(): 1 {
    return 1;
  }

  get(index: number): boolean {
    const byte = this._data[index];
    // Beyond the end it gives undefined, as a typed array does.
    return byte === undefined ? byte : byte !== 0;
  }

  set(index: number, value: boolean): void {
    this._data[index] = value ? 1 : 0;
  }
}

const utf8Encoder = /* @__PURE__ */ new TextEncoder();
const utf8Decoder = /* @__PURE__ */ new TextDecoder();

/**
 * Strings of at most `chars` bytes of UTF-8 each.
 *
 * @example
 * new zarr.ByteStringArray(4, ["red", "blue"]).get(0); // "red"
 */
export class ByteStringArray<Buffer extends ArrayBufferLike = ArrayBufferLike> extends PackedArray<
  string,
  Buffer
> {
  chars: number;

  constructor(chars: number, size: number);
  constructor(chars: number, buffer: Buffer, byteOffset?: number, length?: number);
  constructor(chars: number, values: Iterable<string>);
  constructor(chars: number, source: Source<string>, byteOffset?: number, length?: number) {
    super(source, { elementSize: chars, byteOffset, length });
    this.chars = chars;
  }

  get(index: number): string {
    return utf8Decoder.decode(withoutPadding(bytesAt(this, index)));
  }

  set(index: number, value: string): void {
    const encoded = utf8Encoder.encode(value);
    checkFits(value, { needed: encoded.length, chars: this.BYTES_PER_ELEMENT });
    bytesAt(this, index).fill(0).set(encoded);
  }
}

/** The size of a code point in UTF-32. */
export const CODE_POINT_BYTES = 4;

/**
 * Strings of at most `chars` code points each, in UTF-32.
 *
 * @example
 * new zarr.UnicodeStringArray(4, ["rød", "blå"]).get(1); // "blå"
 */
export class UnicodeStringArray<
  Buffer extends ArrayBufferLike = ArrayBufferLike,
> extends PackedArray<string, Buffer> {
  chars: number;

  constructor(chars: number, size: number);
  constructor(chars: number, buffer: Buffer, byteOffset?: number, length?: number);
  constructor(chars: number, values: Iterable<string>);
  constructor(chars: number, source: Source<string>, byteOffset?: number, length?: number) {
    super(source, { elementSize: chars * CODE_POINT_BYTES, byteOffset, length });
    this.chars = chars;
  }

  get(index: number): string {
    const codePoints = withoutPadding(Array.from(codePointsOf(bytesAt(this, index))));
    return codePoints.map((codePoint) => String.fromCodePoint(codePoint)).join("");
  }

  set(index: number, value: string): void {
    const codePoints = Array.from(value, (character) => character.codePointAt(0) as number);
    const chars = this.BYTES_PER_ELEMENT / CODE_POINT_BYTES;
    checkFits(value, { needed: codePoints.length, chars });
    codePointsOf(bytesAt(this, index)).fill(0).set(codePoints);
  }
}

function codePointsOf({ buffer, byteOffset, length }: Uint8Array): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length / CODE_POINT_BYTES);
}
