// A variable as the array that xarray would write for it.
import { sameBytes } from "../../base/bytes.js";
import { refuse, show, unlessCode, withContext } from "../../base/errors.js";
import { type ArrayBlueprint, arrayBlueprint } from "../../copy/array-blueprint.js";
import { checkChunkShapes, type LayoutOptions, requestedShape } from "../../copy/options.js";
import { modelOfMetadata } from "../../model/array-model.js";
import {
  isNumeric,
  kindOfTime,
  omitAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "../../model/cf-attributes.js";
import { compile } from "../../model/compile.js";
import type { Scalar } from "../../model/data.js";
import { type DataType, type DataTypeLike, sameDtype } from "../../model/dtype.js";
import { chunksOf, shapeOf } from "../../model/expression.js";
import { isRecordSpelling, requestedRecordSpelling } from "../../model/record-spelling.js";
import { newArrayMetadata } from "../../ops/hierarchy/new-metadata.js";
import {
  type Attributes,
  isNeverStored,
  type NodeMetadata,
  type StoredNode,
} from "../../storage/node.js";
import { conventionsOf } from "../conventions.js";
import { dimsOf, liesAlong, type VariableData } from "../dataset-data.js";
import { convertVariable } from "./conversion.js";
import { type Fill, numericFill, otherFill } from "./fill.js";
import { releasedNumericFill, releasedOtherFill, releaseMissedMask } from "./released-fill.js";
import { withJointUnits, withTextAsTimes } from "./times.js";

/** How `save` stores one variable. Whatever is left out stays as it was in the source. */
export interface Encoding
  extends Pick<
    LayoutOptions,
    "chunks" | "shards" | "compressor" | "filters" | "codecs" | "order" | "separator"
  > {
  /** The data type to store the values in. */
  dtype?: DataTypeLike;
  /**
   * The fill value, or null for none. For numbers it is also CF's `_FillValue`: NaN is stored as
   * this value, and this value is read as NaN.
   */
  fillValue?: Scalar | null;
  /**
   * Packs the values, so that a stored number `n` means `n * scaleFactor + addOffset`. Null removes
   * the source's scale factor.
   */
  scaleFactor?: number | null;
  /** The offset of packed values; see `scaleFactor`. Null removes the source's offset. */
  addOffset?: number | null;
  /** The units to store times in, such as `"hours since 2000-01-01"`. */
  units?: string;
  /** The CF calendar of times, such as `"standard"` or `"360_day"`. */
  calendar?: string;
  /** CF's attribute for the stored number that marks a missing value; see `fillValue`. */
  _FillValue?: number | bigint | null;
  /** CF's other attribute for a stored number that marks a missing value. */
  missing_value?: number | bigint | null;
  /** CF's spelling of `scaleFactor`. */
  scale_factor?: number | null;
  /** CF's spelling of `addOffset`. */
  add_offset?: number | null;
}

export interface EncodeOptions {
  encoding: Encoding;
  zarrFormat: 2 | 3;
  /** The dataset's, for a variable whose encoding has none. */
  chunks?: LayoutOptions["chunks"];
  /** The dimension along which the dataset is going to grow, if that is known. */
  appendDim?: string;
  /** Whether its values are left for later. */
  isMetadataOnly: boolean;
  writeEmptyChunks?: boolean;
  signal?: AbortSignal;
}

/** What an empty or a growing dimension is taken to reach, when chunks are chosen for it. */
const EXPECTED_LENGTH = 1024;
const LAYOUT_KEYS = ["chunks", "shards", "compressor", "filters", "codecs", "order", "separator"];
const CF_NAMES: Record<string, string> = {
  fillValue: "_FillValue",
  scaleFactor: "scale_factor",
  addOffset: "add_offset",
};
const ENCODING_KEYS = [
  ...LAYOUT_KEYS,
  "dtype",
  ...Object.keys(CF_NAMES),
  ...PACKING_ATTRIBUTES,
  ...TIME_ATTRIBUTES,
];

/** The CF attributes that an encoding asks for, by their CF names. */
function requestedConventions(encoding: Encoding): Attributes {
  const entries = Object.entries(omitAttributes({ ...encoding }, [...LAYOUT_KEYS, "dtype"]));
  return Object.fromEntries(entries.map(([key, value]) => [CF_NAMES[key] ?? key, value]));
}

/**
 * The CF attributes of the saved variable. A new type starts without the packing of the old one.
 */
function savedConventions(old: Attributes, requested: Attributes, newDtype?: DataType): Attributes {
  const dropped: string[] = [];
  if (newDtype) {
    dropped.push("dtype", ...(newDtype.kind === "float" ? PACKING_ATTRIBUTES : ["_Unsigned"]));
  }
  if ("_FillValue" in requested) dropped.push("missing_value");
  const conventions = { ...omitAttributes(old, dropped), ...requested };
  if (("units" in requested || "calendar" in requested) && !kindOfTime(conventions)) {
    const calendar = show(conventions.calendar ?? "standard");
    refuse(`${show(conventions.units)} are not units of time in the calendar ${calendar}`);
  }
  if (conventions.scale_factor === 0) refuse("the scale factor cannot be 0");
  return Object.fromEntries(Object.entries(conventions).filter(([, value]) => value !== null));
}

/**
 * Whether it is the coordinate of a dimension that will be appended to. In chunks as short as it is
 * now, reading it would later take a request for every step.
 */
function willGrow(name: string, variable: VariableData, options: EncodeOptions): boolean {
  const { encoding, appendDim } = options;
  if (!liesAlong(variable, name) || (encoding.chunks ?? encoding.shards)) return false;
  const [{ length }] = variable.expression.axes;
  const isTime = name === "time" || kindOfTime(conventionsOf(variable, variable.storedDtype));
  return name === appendDim ? length < EXPECTED_LENGTH : length === 1 && Boolean(isTime);
}

/** `guessedChunks` are for a variable that has no stored layout to inherit. */
function layoutOf(
  name: string,
  { expression, isComputed }: VariableData,
  options: EncodeOptions & { guessedChunks: number[]; source: StoredNode },
): LayoutOptions {
  const { encoding, guessedChunks, source } = options;
  const hasNoCodecs = isComputed || isNeverStored(source.metadata);
  const usualChunks = isComputed ? guessedChunks : chunksOf(expression);
  const shared = requestedShape(options.chunks, { path: name, axes: expression.axes }, usualChunks);
  return {
    ...(hasNoCodecs && !encoding.codecs && { compressor: "zstd" }),
    chunks: shared ?? (isComputed && !encoding.shards ? guessedChunks : undefined),
    ...pickAttributes({ ...encoding }, LAYOUT_KEYS),
  };
}

/** Runs `step`, and names the variable if it fails. */
async function naming<T>(name: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw withContext(`the variable ${show(name)}`, error);
  }
}

/** The type and the CF attributes that the variable is stored with. */
async function chooseStoredForm(variable: VariableData, options: EncodeOptions) {
  const { encoding, zarrFormat, signal } = options;
  const { expression } = variable;
  const [unknown] = Object.keys(omitAttributes({ ...encoding }, ENCODING_KEYS));
  if (unknown) {
    refuse(`there is no encoding ${show(unknown)}; there are ${ENCODING_KEYS.join(", ")}`);
  }
  checkChunkShapes(encoding, [{ path: "", axes: expression.axes }]);

  const [{ node: source }] = (await compile(expression, { signal })).sources;
  const { storedDtype: stored } = variable;
  // Dates are stored as CF's numbers, which every reader knows.
  const areDates = stored.kind === "datetime" && isNumeric(stored);
  const requestedDtype = isRecordSpelling(encoding.dtype) ? undefined : encoding.dtype;
  const dtypeOption = requestedDtype ?? (areDates ? "int64" : stored);
  const shape = shapeOf(expression).map((length) => length || EXPECTED_LENGTH);
  const guess = modelOfMetadata(newArrayMetadata({ shape, dtype: dtypeOption, zarrFormat }));
  const { dtype } = guess;
  const isRetyped = !sameDtype(dtype, stored);
  const hasConventions = isNumeric(dtype) && dtype.kind !== "datetime";
  const old = isNumeric(stored) ? conventionsOf(variable, stored) : {};
  const requested = requestedConventions(encoding);
  return {
    source,
    stored,
    dtype,
    dtypeOption: isRetyped || variable.isMixed ? dtypeOption : undefined,
    guessedChunks: guess.chunks,
    conventions: hasConventions
      ? savedConventions(old, requested, isRetyped ? dtype : undefined)
      : undefined,
    asksForMask: "_FillValue" in requested,
  };
}

/** Whether chunks that were stored for one read the same in the other. A shard may have gaps. */
function canShareChunks(a: NodeMetadata, b: NodeMetadata): boolean {
  const model = modelOfMetadata(a);
  return !model.shards || sameBytes(model.fill, modelOfMetadata(b).fill);
}

/** Text is taken for times if its encoding or its attributes say how to store times. */
async function withTimesPrepared(
  name: string,
  variable: VariableData,
  { encoding, signal }: EncodeOptions,
): Promise<{ variable: VariableData; encoding: Encoding }> {
  const requested = pickAttributes({ ...encoding }, TIME_ATTRIBUTES);
  const conventions = { ...pickAttributes(variable.attrs, TIME_ATTRIBUTES), ...requested };
  const asksForTimes = Object.keys(requested).length > 0 || kindOfTime(conventions);
  if (variable.dtype.kind !== "string" || !asksForTimes) {
    return { variable: await withJointUnits(variable, signal), encoding };
  }
  const times = await withTextAsTimes(name, variable, { conventions, signal });
  // Without units of its own, a store begun with whole days could not take an hour later.
  const usual = { units: "milliseconds since 1970-01-01" };
  return { variable: times, encoding: { ...encoding, ...usual, ...conventions } };
}

export async function encodeVariable(
  name: string,
  given: VariableData,
  givenOptions: EncodeOptions,
): Promise<ArrayBlueprint> {
  const { variable, encoding } = await withTimesPrepared(name, given, givenOptions);
  const options = { ...givenOptions, encoding };
  if (!willGrow(name, variable, options)) return blueprintOf(name, variable, options);
  const longChunks = { ...options, encoding: { ...encoding, chunks: [EXPECTED_LENGTH] } };
  const blueprint = await blueprintOf(name, variable, longChunks);
  // This is for resuming a save that version 0.1.0 left unfinished.
  const short = await blueprintOf(name, variable, options);
  const releasedMetadata = short.releasedMetadata ?? short.metadata;
  return { ...blueprint, releasedMetadata, hasOtherChunks: true };
}

async function blueprintOf(
  name: string,
  variable: VariableData,
  options: EncodeOptions,
): Promise<ArrayBlueprint> {
  const { encoding, zarrFormat, isMetadataOnly, writeEmptyChunks, signal } = options;
  const form = await naming(name, () => chooseStoredForm(variable, options));
  const { source, stored, dtype, dtypeOption, conventions } = form;
  const target = { dtype, conventions: conventions ?? {} };
  const { expression, cast, isUnchanged } = convertVariable(name, variable, target);

  return naming(name, async () => {
    const needsOwnFill = conventions !== undefined && (isMetadataOnly || form.asksForMask);
    const holdsSameElements = isUnchanged && !dtypeOption && !variable.isComputed && !needsOwnFill;
    const otherAttrs = omitAttributes(variable.attrs, isNumeric(stored) ? PACKING_ATTRIBUTES : []);
    const allAttrs = { ...otherAttrs, ...conventions };
    const request = { dtype, zarrFormat, attrs: allAttrs, source, holdsSameElements };
    const dims = dimsOf(variable);
    const blueprintWith = ({ fillValue, attrs }: Fill): Promise<ArrayBlueprint> =>
      arrayBlueprint(name, expression, {
        ...layoutOf(name, variable, { ...options, guessedChunks: form.guessedChunks, source }),
        dtype: dtypeOption ?? (dtype.fields && requestedRecordSpelling(encoding.dtype)),
        fillValue,
        attrs,
        zarrFormat,
        writeEmptyChunks,
        signal,
        dimensionNames: dims.length === 0 && zarrFormat === 3 ? undefined : dims,
        cast,
      });
    const fill = conventions ? numericFill(request) : otherFill(request, encoding.fillValue);
    const blueprint = { ...(await blueprintWith(fill)), isMetadataOnly, warning: fill.warning };

    // The rest is for resuming a save that version 0.1.0 left unfinished.
    if (conventions && !releaseMissedMask(variable.attrs, source)) return blueprint;
    // It converted the mask that it missed like any other number.
    if (conventions && !isUnchanged) return { ...blueprint, hasCorrectedElements: true };
    const releasedFill = conventions
      ? releasedNumericFill(request)
      : releasedOtherFill(request, encoding.fillValue);
    const describing = blueprintWith(releasedFill);
    const released = await unlessCode(describing, "INVALID_VALUE", "INVALID_METADATA");
    if (!released || !canShareChunks(blueprint.metadata, released.metadata)) return blueprint;
    return { ...blueprint, releasedMetadata: released.releasedMetadata ?? released.metadata };
  });
}
