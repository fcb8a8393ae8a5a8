// From stored metadata to the one form in which zarrita describes every array.
import { bytesOf, dataOf, elementAt, isDataType, kindOf } from "./elements.js";
import { InvalidMetadataError } from "./errors.js";
import { axesInOrder, type Order } from "./strides.js";
import { CODE_POINT_BYTES, withoutPadding } from "./typed-arrays.js";
import type { DataType } from "./types/data-types.js";
import type {
  ArrayMetadata,
  ArrayMetadataV2,
  Attributes,
  CodecMetadata,
  CodecMetadataV2,
} from "./types/metadata.js";

/** An array's main file, in either format. */
export type ArrayDocument = ArrayMetadata | ArrayMetadataV2;

/** What Zarr v3 puts before the name of a v2 codec. */
export const V2_CODEC_PREFIX = "numcodecs.";

const V2_NUMBER_KINDS: Record<string, string> = { i: "int", u: "uint", f: "float" };

function checkedDataType(name: unknown, stored: unknown, path: string): DataType {
  if (isDataType(name)) return name;
  const shown = JSON.stringify(stored);
  const message = `zarrita's API has no data type for ${shown}; read ${path} with zarr-wasm's own`;
  throw new InvalidMetadataError(message, { path });
}

function nameOfV2DataType(dtype: unknown): string | undefined {
  if (dtype === "|O") return "v2:object";
  const [, letter, size] = /^[<>|]([a-zA-Z])(\d+)$/.exec(String(dtype)) ?? [];
  if (letter === "b") return "bool";
  if (letter === "S" || letter === "U") return `v2:${letter}${size}`;
  return letter && `${V2_NUMBER_KINDS[letter]}${Number(size) * 8}`;
}

function nameOfV3DataType(dtype: unknown): unknown {
  const { name = dtype, configuration } = (dtype ?? {}) as Partial<CodecMetadata>;
  const size = Number(configuration?.length_bytes);
  if (name === "fixed_length_utf32") return `v2:U${size / CODE_POINT_BYTES}`;
  return name === "null_terminated_bytes" ? `v2:S${size}` : name;
}

/** A data type as Zarr v3 spells it. The names that start with `v2:` are zarrita's own. */
export function v3DataTypeOf(dtype: DataType): string | CodecMetadata {
  if (dtype === "v2:object") return "string";
  if (!dtype.startsWith("v2:")) return dtype;
  const length = Number(dtype.slice("v2:U".length));
  return dtype.startsWith("v2:U")
    ? { name: "fixed_length_utf32", configuration: { length_bytes: length * CODE_POINT_BYTES } }
    : { name: "null_terminated_bytes", configuration: { length_bytes: length } };
}

/** A v2 codec as Zarr v3 names it. */
function fromV2Codec({ id, ...configuration }: CodecMetadataV2): CodecMetadata {
  return { name: V2_CODEC_PREFIX + id, configuration };
}

/** Both formats store the fill value of a byte string in base64. */
function byteStringOf(base64: string, path: string): string {
  try {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new TextDecoder().decode(withoutPadding(bytes));
  } catch (cause) {
    throw new InvalidMetadataError(`the fill value of ${path} is not base64`, { path, cause });
  }
}

function fillValueOf(dtype: DataType, stored: unknown, path: string): unknown {
  return dtype.startsWith("v2:S") && typeof stored === "string"
    ? byteStringOf(stored, path)
    : (stored ?? null);
}

/** Describes a v2 array. */
export function describeV2(
  document: ArrayMetadataV2,
  { attributes, path }: { attributes: Attributes; path: string },
): ArrayMetadata {
  const dtype = checkedDataType(nameOfV2DataType(document.dtype), document.dtype, path);
  const codecs: CodecMetadata[] = [];
  if (document.order === "F") codecs.push({ name: "transpose", configuration: { order: "F" } });
  if (document.dtype[0] === ">") codecs.push({ name: "bytes", configuration: { endian: "big" } });
  codecs.push(...(document.filters ?? []).map(fromV2Codec));
  if (document.compressor) codecs.push(fromV2Codec(document.compressor));
  const separator = document.dimension_separator ?? ".";
  const names = attributes._ARRAY_DIMENSIONS;
  return {
    zarr_format: 3,
    node_type: "array",
    shape: document.shape,
    data_type: dtype,
    chunk_grid: { name: "regular", configuration: { chunk_shape: document.chunks } },
    chunk_key_encoding: { name: "v2", configuration: { separator } },
    fill_value: fillValueOf(dtype, document.fill_value, path),
    codecs,
    dimension_names: Array.isArray(names) ? names : undefined,
    attributes,
  };
}

/** Describes a v3 array. */
export function describeV3(document: ArrayMetadata, path: string): ArrayMetadata {
  const stored = document.data_type;
  const dtype = checkedDataType(nameOfV3DataType(stored), stored, path);
  if (document.chunk_grid?.name !== "regular") {
    const message = `zarrita's API needs a regular chunk grid; read ${path} with zarr-wasm's own`;
    throw new InvalidMetadataError(message, { path });
  }
  // Under its own names of data types, zarrita stores a fill value as it is.
  const fill =
    dtype === stored ? document.fill_value : fillValueOf(dtype, document.fill_value, path);
  const codecs = (document.codecs ?? []).map(withConfiguration);
  return { ...document, data_type: dtype, fill_value: fill, codecs };
}

/** Zarr v3 lets a codec leave out its configuration, or be only a name. */
export function withConfiguration(codec: CodecMetadata | string): CodecMetadata {
  if (typeof codec === "string") return { name: codec, configuration: {} };
  return { ...codec, configuration: codec.configuration ?? {} };
}

/** The fill value as an element of the array. It is null if the metadata has none. */
export function scalarFillOf({ data_type: dtype, fill_value: fill }: ArrayMetadata): unknown {
  if (fill === null || fill === undefined) return null;
  const kind = kindOf(dtype);
  if (kind === "bigint") return BigInt(fill as number);
  if (kind === "boolean") return Boolean(fill);
  if (kind !== "number") return fill;
  const isBitPattern = typeof fill === "string" && fill.startsWith("0x");
  if (!isBitPattern) return Number(fill);
  const bits = BigUint64Array.of(BigInt(fill));
  return elementAt(dataOf(dtype, bytesOf(bits)), 0);
}

/** How chunks are decoded. In a sharded array, those are the chunks within each shard. */
export interface ChunkLayout {
  shape: number[];
  codecs: CodecMetadata[];
  isSharded: boolean;
}

/** The layout of the chunks that `getChunk` gives. */
export function chunkLayoutOf({ chunk_grid: grid, codecs }: ArrayMetadata): ChunkLayout {
  const sharding = codecs.find(({ name }) => name === "sharding_indexed");
  if (!sharding) return { shape: grid.configuration.chunk_shape, codecs, isSharded: false };
  const inner = sharding.configuration as { chunk_shape: number[]; codecs: CodecMetadata[] };
  return { shape: inner.chunk_shape, codecs: inner.codecs.map(withConfiguration), isSharded: true };
}

/** The order in which these codecs store a chunk's axes. Undefined stands for C order. */
export function storedOrderOf(codecs: CodecMetadata[], rank: number): number[] | undefined {
  const order = codecs.find(({ name }) => name === "transpose")?.configuration.order;
  if (order === undefined) return undefined;
  const axes = axesInOrder(order as Order, rank);
  return axes.every((axis, position) => axis === position) ? undefined : axes;
}
