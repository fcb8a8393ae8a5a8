// A column as the array that xarray would write for it.

import { ZarrArray } from "../array/array.js";
import type { DataType, DataTypeLike, Scalar } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import {
  type ArrayBlueprint,
  arrayBlueprint,
  storedForm,
  targetForm,
  toNode,
} from "../copy/blueprint.js";
import { checkShapes, type LayoutOptions, lengthsFor } from "../copy/options.js";
import { arrayFiles } from "../hierarchy/create.js";
import type { Attributes } from "../hierarchy/node.js";
import { chunksOf, shapeOf } from "../view/expression.js";
import { loadViews } from "../view/views-core.js";
import { compile } from "../view/words.js";
import { isNumeric, isRealTime, only, PACKING, TIMING } from "./coding.js";
import { type Column, dimsOf } from "./column.js";
import { converterFor } from "./convert.js";
import { conventionsOf } from "./decode.js";
import { numericFill, otherFill } from "./fill.js";

/** How one variable is stored. What is left out is as it was in the source. CF's own spellings work too. */
export interface Encoding
  extends Pick<
    LayoutOptions,
    "chunks" | "shards" | "compressor" | "filters" | "codecs" | "order" | "separator"
  > {
  dtype?: DataTypeLike;
  /** For numbers it is also CF's `_FillValue`, and so stands for NaN. Null is none. */
  fillValue?: Scalar | null;
  /** A stored `n` stands for `n * scaleFactor + addOffset`. Null removes one. */
  scaleFactor?: number | null;
  addOffset?: number | null;
  /** For times, such as `"hours since 2000-01-01"`. */
  units?: string;
  calendar?: string;
  _FillValue?: number | bigint | null;
  missing_value?: number | bigint | null;
  scale_factor?: number | null;
  add_offset?: number | null;
}

export interface Saving {
  zarrFormat: 2 | 3;
  /** For the variables that have none of their own. */
  chunks?: LayoutOptions["chunks"];
  /** Whether its values are left for later. */
  isEmpty: boolean;
  writeEmptyChunks?: boolean;
  signal?: AbortSignal;
}

/** What an empty dimension is taken to grow to, when chunks are chosen for it. */
const EXPECTED_LENGTH = 1024;
const LAYOUT = ["chunks", "shards", "compressor", "filters", "codecs", "order", "separator"];
const CF_NAMES: Record<string, string> = {
  fillValue: "_FillValue",
  scaleFactor: "scale_factor",
  addOffset: "add_offset",
};
const KNOWN = [...LAYOUT, "dtype", ...Object.keys(CF_NAMES), ...PACKING, ...TIMING];

/** The CF attributes of the saved variable. A new type starts without the packing of the old one. */
async function conventionsFor(
  old: Attributes,
  given: Attributes,
  retyped: DataType | undefined,
): Promise<Attributes> {
  const named = Object.entries(only(given, [...LAYOUT, "dtype"], false)).map(([key, value]) => [
    CF_NAMES[key] ?? key,
    value,
  ]);
  const asked: Attributes = Object.fromEntries(named);
  const dropped = retyped
    ? retyped.kind === "float"
      ? [...PACKING, "dtype"]
      : ["_Unsigned", "dtype"]
    : [];
  const cf = {
    ...only(old, "_FillValue" in asked ? [...dropped, "missing_value"] : dropped, false),
    ...asked,
  };
  if (("units" in asked || "calendar" in asked) && isRealTime(await loadViews(), cf) === undefined)
    throw new ZarrError(
      "INVALID_VALUE",
      `${show(cf.units)} are not units of time in the calendar ${show(cf.calendar ?? "standard")}`,
    );
  if (cf.scale_factor === 0) throw new ZarrError("INVALID_VALUE", "the scale factor cannot be 0");
  return Object.fromEntries(Object.entries(cf).filter(([, value]) => value !== null));
}

export async function encodeColumn(
  name: string,
  column: Column,
  encoding: Encoding,
  saving: Saving,
): Promise<ArrayBlueprint> {
  const { zarrFormat, isEmpty, writeEmptyChunks, signal } = saving;
  const [{ expression, isComputed }, given] = [column, only(encoding as Attributes, [], false)];
  const unknown = Object.keys(only(given, KNOWN, false))[0];
  if (unknown)
    throw new ZarrError(
      "INVALID_VALUE",
      `there is no encoding ${show(unknown)}; there are ${KNOWN.join(", ")}`,
    );
  checkShapes(encoding, [{ path: "", axes: expression.axes }]);
  const { handle } = (await compile(expression, signal)).leaves[0];
  const [{ dtype: source }, shape] = [storedForm(handle), shapeOf(expression)];
  const old = isNumeric(source) ? conventionsOf(column, source) : {};

  // Dates are stored as CF's numbers, which every reader knows.
  const usual = source.kind === "datetime" && isNumeric(source) ? "int64" : source;
  const blank = targetForm(
    toNode(
      await arrayFiles({
        shape: shape.map((length) => length || EXPECTED_LENGTH),
        dtype: encoding.dtype ?? usual,
        zarrFormat,
      }),
    ),
  );
  const { dtype } = blank;
  const retyped = JSON.stringify(dtype) === JSON.stringify(source) ? undefined : dtype;
  const isCoded = isNumeric(dtype) && dtype.kind !== "datetime";
  const cf = isCoded ? await conventionsFor(old, given, retyped) : {};
  const convert = await converterFor(name, { dtype: source, cf: old }, { dtype, cf });

  const original = new ZarrArray(handle);
  const isSame =
    !retyped &&
    !convert &&
    !isComputed &&
    !(isCoded && (isEmpty || "fillValue" in given || "_FillValue" in given));
  const filling = { dtype, zarrFormat, source: isSame ? original : undefined };
  const isTime = dtype.name === "int64" && isRealTime(await loadViews(), cf) !== undefined;
  const { fillValue, _FillValue } = isCoded
    ? numericFill(
        filling,
        cf,
        dtype.kind === "float" ? Number.NaN : isTime ? -(2n ** 63n) : undefined,
      )
    : otherFill(filling, column.attrs._FillValue, encoding.fillValue);
  const attrs = {
    ...only(column.attrs, isNumeric(source) ? PACKING : [], false),
    ...cf,
    _FillValue,
  };
  const defaults = isComputed ? blank.chunks : chunksOf(expression);
  const shared = lengthsFor(saving.chunks, expression.axes, defaults, name);
  const layout: LayoutOptions = {
    ...(isComputed && !encoding.codecs && { compressor: "zstd" }),
    chunks: shared ?? (isComputed && !encoding.shards ? defaults : undefined),
    ...only(given, LAYOUT),
  };
  const options = {
    ...layout,
    dtype: retyped && (encoding.dtype ?? usual),
    fillValue,
    attrs,
    zarrFormat,
    writeEmptyChunks,
    signal,
  };
  const dimensionNames = shape.length === 0 && zarrFormat === 3 ? undefined : dimsOf(column);
  return {
    ...(await arrayBlueprint(name, expression, { ...options, dimensionNames }, convert)),
    isEmpty,
  };
}
