// The sinks that hold all of an evaluation's elements. They are allocated once, in JavaScript.
import { bytesOf } from "../base/bytes.js";
import { show, ZarrError } from "../base/errors.js";
import { isShared } from "../base/platform.js";
import { settings } from "../base/settings.js";
import { product } from "../base/shape.js";
import { variableElementReader } from "../core/packed.js";
import { fillPlaces, forEachPlace, type Runs, scatter } from "../core/runs.js";
import type { ElementLayout } from "../model/array-model.js";
import { type Data, StructArray, toData } from "../model/data.js";
import { sameDtype, typedArrayClass, typedArrayName } from "../model/dtype.js";
import { decodeStringElement } from "../model/strings.js";
import type { Sink } from "./sink.js";

/** V8 keeps a longer array as a slow dictionary, and then runs out of heap. */
const MOST_LIST_ITEMS = 1 << 25;

/** Elements of a fixed size, side by side. */
export class BytesSink implements Sink {
  readonly shared: Uint8Array | undefined;

  constructor(
    readonly bytes: Uint8Array,
    private readonly options: { elementSize: number; isZeroed: boolean },
  ) {
    this.shared = isShared(bytes) ? bytes : undefined;
  }

  place(elements: Uint8Array, runs: Runs): void {
    scatter(elements, runs, this.bytes, this.options.elementSize);
  }

  fill(element: Uint8Array, runs: Runs): void {
    fillPlaces(element, runs, this.bytes);
  }

  isFilledWith(element: Uint8Array): boolean {
    return this.options.isZeroed && element.every((byte) => byte === 0);
  }
}

/** Elements of variable length, each as what `convert` makes of its bytes. */
export class ListSink<Item> implements Sink {
  readonly items: Item[];
  readonly shared = undefined;

  constructor(
    count: number,
    private readonly convert: (bytes: Uint8Array) => Item,
  ) {
    this.items = new Array<Item>(count);
  }

  place(elements: Uint8Array, runs: Runs): void {
    const elementAt = variableElementReader(elements);
    let index = 0;
    forEachPlace(runs, (place) => {
      this.items[place] = this.convert(elementAt(index++));
    });
  }

  fill(element: Uint8Array, runs: Runs): void {
    forEachPlace(runs, (place) => {
      this.items[place] = this.convert(element);
    });
  }

  isFilledWith(): boolean {
    return false;
  }
}

export interface ResultOptions {
  /** The data is then the elements' bytes. */
  raw?: boolean;
  out?: Data;
}

export interface Result {
  sink: Sink;
  /** The sink's memory, if it was allocated for this result. */
  newBytes?: Uint8Array;
  /** The data, once the sink has been filled. */
  finish(): Data;
}

function allocate(length: number): Uint8Array {
  try {
    return new Uint8Array(length);
  } catch (cause) {
    const message = `there is no memory for a result of ${length} bytes; read it in parts`;
    throw new ZarrError("LIMIT_EXCEEDED", message, { cause });
  }
}

/** The memory of the user's `out`, if that is of the right kind and length. */
function checkedOut(layout: ElementLayout, count: number, { raw, out }: ResultOptions): Uint8Array {
  const { dtype, size } = layout;
  const View = raw ? Uint8Array : typedArrayClass(dtype);
  const isRightKind = View
    ? typedArrayName(out) === View.name
    : out instanceof StructArray && sameDtype(out.dtype, dtype);
  if (!isRightKind) {
    if (!View && !dtype.fields) {
      throw new ZarrError("INVALID_VALUE", `out cannot hold ${dtype.name}`);
    }
    const wanted = View?.name ?? "StructArray of the same fields";
    throw new ZarrError("INVALID_VALUE", `out must be a ${wanted}, not ${show(out)}`);
  }
  const bytes = out instanceof StructArray ? out.bytes : bytesOf(out as Uint8Array);
  if (bytes.length === count * size) return bytes;
  const itemSize = View?.BYTES_PER_ELEMENT ?? size;
  const needed = (count * size) / itemSize;
  throw new ZarrError(
    "INVALID_VALUE",
    `out has length ${bytes.length / itemSize}, but the selection needs ${needed}`,
  );
}

function checkResultSize(layout: ElementLayout, shape: number[], options: ResultOptions): void {
  const refuseAbove = (limit: string): never => {
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `a result of shape ${show(shape)} is above the limit of ${limit}; read it in parts`,
    );
  };
  const count = product(shape);
  const { maxResultBytes } = settings.limits;
  if (!options.out && count * layout.size > maxResultBytes) {
    refuseAbove(`${maxResultBytes} bytes (limits.maxResultBytes)`);
  }
  const isList = !options.raw && !layout.dtype.fields && !typedArrayClass(layout.dtype);
  if (isList && count > MOST_LIST_ITEMS) refuseAbove(`${MOST_LIST_ITEMS} strings`);
}

/** What a read of this shape fills, and returns to its caller. */
export function createResult(
  layout: ElementLayout,
  shape: number[],
  options: ResultOptions,
): Result {
  checkResultSize(layout, shape, options);
  const { dtype, size } = layout;
  const { raw, out } = options;
  const count = product(shape);
  if (dtype.size !== null) {
    const bytes = out ? checkedOut(layout, count, options) : allocate(count * size);
    const sink = new BytesSink(bytes, { elementSize: size, isZeroed: !out });
    if (out) return { sink, finish: () => out };
    return { sink, newBytes: bytes, finish: () => (raw ? bytes : toData(dtype, bytes)) };
  }
  if (raw || out) {
    throw new ZarrError(
      "INVALID_VALUE",
      `${raw ? "raw" : "out"} needs elements of a fixed size, which ${dtype.name} lacks`,
    );
  }
  const sink = new ListSink(count, (bytes) => decodeStringElement(dtype, bytes));
  return { sink, finish: () => sink.items as Data };
}
