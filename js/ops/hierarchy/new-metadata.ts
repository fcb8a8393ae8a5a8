// The metadata of a new array or group, from a user's options. Nothing is stored.
import { show, withContext, ZarrError } from "../../base/errors.js";
import { newArrayFiles, newGroupFiles } from "../../core/editing.js";
import { describeDtype } from "../../core/metadata.js";
import { modelOfMetadata } from "../../model/array-model.js";
import type { Scalar } from "../../model/data.js";
import type { DataType, DataTypeLike } from "../../model/dtype.js";
import { encodeScalar, encodeStringElement } from "../../model/encode-elements.js";
import { isRecordSpelling } from "../../model/record-spelling.js";
import {
  type Attributes,
  metadataOf,
  type NodeMetadata,
  type NodeOptions,
} from "../../storage/node.js";

/** A name such as `"zstd"`, or Zarr's JSON in either format's spelling. */
export type CodecLike =
  string | { id: string; [setting: string]: unknown } | { name: string; configuration?: object };

export interface CreateGroupOptions extends NodeOptions {
  /** The node's path in the store. Missing groups above it are created. */
  path?: string;
  attrs?: Attributes;
  /** The default is 3, or for a group's method the group's own. */
  zarrFormat?: 2 | 3;
  /** Replaces an existing node, and all below it, instead of failing with ALREADY_EXISTS. */
  overwrite?: boolean;
  signal?: AbortSignal;
}

export type DimensionNames = readonly (string | null)[] | null;

export interface CreateArrayOptions<
  Type extends DataTypeLike = DataTypeLike,
  Shape extends readonly number[] = readonly number[],
  Names extends DimensionNames = DimensionNames,
> extends CreateGroupOptions {
  shape: Shape;
  dtype: Type;
  /** The default is zarr-python's guess. */
  chunks?: readonly number[];
  /** A multiple of `chunks`. v3 only. */
  shards?: readonly number[] | null;
  /** The default is zero, an empty string, or NaT. Null is v2's "no fill value". */
  fillValue?: Scalar | Date | null;
  /** The default is zstd. Null stores chunks uncompressed. */
  compressor?: CodecLike | readonly CodecLike[] | null;
  filters?: readonly CodecLike[] | null;
  /** The whole chain, in place of `filters` and `compressor`. */
  codecs?: readonly CodecLike[];
  /** The order of elements within a stored chunk. Results and values are always in C order. */
  order?: "C" | "F";
  separator?: "/" | ".";
  dimensionNames?: Names;
}

/** These say how a node is made and used, and are no part of its metadata. */
const CALL_OPTIONS = ["path", "overwrite", "signal", "cache", "writeEmptyChunks", "consolidated"];
const GROUP_OPTIONS = ["attrs", "zarrFormat"];
const ARRAY_OPTIONS = [
  ...GROUP_OPTIONS,
  "shape",
  "dtype",
  "chunks",
  "shards",
  "fillValue",
  "compressor",
  "filters",
  "codecs",
  "order",
  "separator",
  "dimensionNames",
];

/** A misspelt option would otherwise give an array with the wrong layout, and no sign of it. */
function metadataOptions(options: object, known: string[]): Record<string, unknown> {
  const given = Object.entries(options).filter(
    ([name, value]) => value !== undefined && !CALL_OPTIONS.includes(name),
  );
  for (const [name] of given) {
    if (known.includes(name)) continue;
    throw new ZarrError(
      "INVALID_VALUE",
      `there is no option ${show(name)}; those for the metadata are ${known.join(", ")}`,
    );
  }
  return Object.fromEntries(given);
}

/** Undefined where the core reads the value as it would in metadata. */
function encodeFillValue(dtype: DataType, fillValue: unknown): Uint8Array | undefined {
  // 0 stands for the zero of any type, and text such as "NaN" or "0x7fc00000" for a number.
  const isSpelling = typeof fillValue === "string" && dtype.kind !== "string";
  if (fillValue === undefined || fillValue === null || Object.is(fillValue, 0) || isSpelling) {
    return undefined;
  }
  try {
    if (dtype.size === null) return encodeStringElement(dtype, fillValue);
    return encodeScalar(dtype, fillValue);
  } catch (error) {
    throw withContext("fillValue", error);
  }
}

export interface Template {
  /** An array from which to take what the options leave out. */
  like?: NodeMetadata;
  /** Keeps the very document of `like`, but for its shape, names and attributes. */
  keepDocument?: boolean;
}

export function newArrayMetadata(
  given: Partial<CreateArrayOptions>,
  { like, keepDocument }: Template = {},
): NodeMetadata {
  const { fillValue, ...options } = metadataOptions(given, ARRAY_OPTIONS);
  const inheritsDtype = !options.dtype || isRecordSpelling(options.dtype);
  const wantedDtype = like && inheritsDtype ? modelOfMetadata(like).dtype : options.dtype;
  const fill = encodeFillValue(describeDtype(wantedDtype, options.zarrFormat), fillValue);
  const files = newArrayFiles({
    options: { ...options, fillValue: fill ? 0 : fillValue },
    fill,
    like: like?.files,
    keepDocument,
  });
  return metadataOf(files);
}

/** The attributes that it shares with `like` are spelled as they are there. */
export function newGroupMetadata(given: CreateGroupOptions, like?: NodeMetadata): NodeMetadata {
  return metadataOf(newGroupFiles(metadataOptions(given, GROUP_OPTIONS), like?.files));
}
