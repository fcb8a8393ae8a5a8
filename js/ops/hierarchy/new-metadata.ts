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

/**
 * A codec, given by a name such as `"zstd"`, or with its settings as JSON. Both v2's `{ id,
 * ...settings }` and v3's `{ name, configuration }` work for arrays of either format.
 */
export type CodecLike =
  string | { id: string; [setting: string]: unknown } | { name: string; configuration?: object };

/** The options for creating a group, which also apply to creating an array. */
export interface CreateGroupOptions extends NodeOptions {
  /** The path of the new array or group within the store. Missing groups above it are created. */
  path?: string;
  /** The attributes to store with it. */
  attrs?: Attributes;
  /**
   * The version of the Zarr format. The default is 3, but a group's methods default to the group's
   * own version.
   */
  zarrFormat?: 2 | 3;
  /**
   * Replaces an existing array or group, and all below it, instead of failing with
   * `ALREADY_EXISTS`.
   */
  overwrite?: boolean;
  signal?: AbortSignal;
}

/** A name for each axis, with null for an axis that has none. Null alone names no axis. */
export type DimensionNames = readonly (string | null)[] | null;

/** The options for creating an array. Only `shape` and `dtype` are required. */
export interface CreateArrayOptions<
  Type extends DataTypeLike = DataTypeLike,
  Shape extends readonly number[] = readonly number[],
  Names extends DimensionNames = DimensionNames,
> extends CreateGroupOptions {
  /** The length of each axis. */
  shape: Shape;
  /** The data type of the elements, such as `"float32"`. */
  dtype: Type;
  /** The shape of a chunk. By default it is chosen as zarr-python chooses it. */
  chunks?: readonly number[];
  /**
   * The shape of a shard, which stores many chunks in one file. It must be a multiple of `chunks`
   * along each axis, and needs Zarr v3.
   */
  shards?: readonly number[] | null;
  /**
   * The value of elements that have not been written. The default is zero, an empty string, or NaT
   * (not a time). In Zarr v2, null means that the array has no fill value.
   */
  fillValue?: Scalar | Date | null;
  /**
   * The codec or codecs that compress each chunk. The default is zstd. Null means no compression.
   */
  compressor?: CodecLike | readonly CodecLike[] | null;
  /** The codecs that transform each chunk before it is compressed. */
  filters?: readonly CodecLike[] | null;
  /** The whole chain of codecs, given in place of `filters` and `compressor`. */
  codecs?: readonly CodecLike[];
  /** The order of elements within a stored chunk. Results and values are always in C order. */
  order?: "C" | "F";
  /** What separates the numbers in a chunk's key. The default is `"/"` in v3 and `"."` in v2. */
  separator?: "/" | ".";
  /** The names of the axes, which selections and datasets can then use. */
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
