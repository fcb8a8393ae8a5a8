import { show, ZarrError } from "../base/errors.js";
import { gather } from "../engine/placement.js";
import { storedToData, toScalar } from "./data.js";
import { type Data, type DataType, type Field, product, type Struct } from "./dtype.js";

/**
 * The records of a read.
 *
 * @example
 * const { data } = await headers.get();
 * data.get(0); // { cdp_x: 11, elevation: -33 }
 * data.field("cdp_x"); // Int32Array
 */
export class StructArray implements Iterable<Struct> {
  /** For logs, since the bundle is minified. @internal */
  static readonly name: string = "StructArray";
  readonly length: number;

  /** `bytes` holds the records side by side, little-endian, laid out as `dtype` says. */
  constructor(
    readonly dtype: DataType,
    readonly bytes: Uint8Array,
  ) {
    this.length = bytes.length / (dtype.size as number);
  }

  #column(field: Field, from: number, count: number): Data {
    const [size, step] = [
      (field.dtype.size as number) * product(field.shape),
      this.dtype.size as number,
    ];
    const start = from * step + field.offset;
    if (count === 1) return storedToData(field.dtype, this.bytes.slice(start, start + size));
    const packed = new Uint8Array(size * count);
    const unit = (size | step | field.offset) % 4 ? 1 : 4;
    gather(this.bytes, [start / unit, size / unit, count, step / unit], packed, unit);
    return storedToData(field.dtype, packed);
  }

  /** A copy of one column: flat for a sub-array field, and a `StructArray` for a nested one. */
  field(name: string): Data {
    const field = this.dtype.fields?.find((known) => known.name === name);
    if (field) return this.#column(field, 0, this.length);
    const known = this.dtype.fields?.map((other) => show(other.name)).join(", ");
    throw new ZarrError(
      "INVALID_SELECTION",
      `there is no field ${show(name)}; the fields are ${known}`,
    );
  }

  /** One record. A negative index counts from the end. */
  get(index: number): Struct {
    const at = index < 0 ? index + this.length : index;
    if (!Number.isInteger(at) || at < 0 || at >= this.length) {
      throw new ZarrError(
        "INVALID_SELECTION",
        `index ${show(index)} is out of bounds for ${this.length} records`,
      );
    }
    const member = (field: Field): [string, Struct[string]] => {
      const data = this.#column(field, at, 1);
      return [field.name, field.shape.length > 0 ? data : toScalar(field.dtype, data)];
    };
    return Object.fromEntries((this.dtype.fields ?? []).map(member));
  }

  *[Symbol.iterator](): Iterator<Struct> {
    for (let index = 0; index < this.length; index++) yield this.get(index);
  }
}
