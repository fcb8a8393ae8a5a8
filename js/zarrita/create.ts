// Creating arrays and groups. Like zarrita, it writes one `zarr.json`, and no group above it.
import { createArray, type CreateArrayOptions as LibraryOptions } from "../api/index.js";
import { ArrayNode } from "./array.js";
import { hasCustomCodecs } from "./codecs/custom.js";
import { chunkLayoutOf, describeV3, v3DataTypeOf, withConfiguration } from "./documents.js";
import { isDataType } from "./elements.js";
import { InvalidMetadataError, isZarritaError, UnsupportedError } from "./errors.js";
import { noteFormat } from "./formats.js";
import { decodeDocument, documentText, encodeDocument } from "./json.js";
import { withChunkCodecs, withSerializer } from "./library/document.js";
import { translateError } from "./library/errors.js";
import { libraryStoreOf } from "./library/stores.js";
import { Group, keyIn, type Location, locationOf } from "./location.js";
import { readDocument } from "./open.js";
import type { DataType, Scalar } from "./types/data-types.js";
import type { ArrayMetadata, Attributes, CodecMetadata, GroupMetadata } from "./types/metadata.js";
import type { Mutable } from "./types/stores.js";

interface GroupOptions {
  attributes?: Attributes;
}

interface CommonOptions extends GroupOptions {
  shape: number[];
  /** The default stores chunks uncompressed. */
  codecs?: CodecMetadata[];
}

/** As zarrita 0.7 spells them. */
interface CamelCaseOptions<D extends DataType> extends CommonOptions {
  dtype: D;
  chunkShape: number[];
  fillValue?: Scalar<D>;
  chunkSeparator?: "." | "/";
  dimensionNames?: string[];
}

/** As zarrita 0.5 and 0.6 spell them. */
interface SnakeCaseOptions<D extends DataType> extends CommonOptions {
  data_type: D;
  chunk_shape: number[];
  fill_value?: Scalar<D>;
  chunk_separator?: "." | "/";
  dimension_names?: string[];
}

type AnyOptions = Partial<CamelCaseOptions<DataType> & SnakeCaseOptions<DataType>>;

/** The library checks the options and completes them, so that other programs can read the array. */
async function newArrayDocument(options: AnyOptions, path: string): Promise<ArrayMetadata> {
  const dtype = options.dtype ?? options.data_type;
  const chunks = options.chunkShape ?? options.chunk_shape;
  if (!isDataType(dtype) || !chunks) {
    const message = "a new array needs a chunkShape, and a dtype that zarrita has";
    throw new InvalidMetadataError(message, { path });
  }
  const codecs = (options.codecs ?? []).map(withConfiguration);
  const outline = {
    chunk_grid: { configuration: { chunk_shape: chunks } },
    codecs,
  } as ArrayMetadata;
  const chunkCodecs = chunkLayoutOf(outline).codecs;
  // The library does not know the application's codecs, so those are stored as they are given.
  const isCustom = hasCustomCodecs(chunkCodecs);
  const scratch = new Map<string, Uint8Array>();
  try {
    await createArray(scratch, {
      shape: options.shape,
      chunks,
      dtype: v3DataTypeOf(dtype),
      codecs: isCustom ? withChunkCodecs(outline, withSerializer([])).codecs : codecs,
      fillValue: options.fillValue ?? options.fill_value ?? undefined,
      separator: options.chunkSeparator ?? options.chunk_separator,
      dimensionNames: options.dimensionNames ?? options.dimension_names,
    } as LibraryOptions);
  } catch (error) {
    throw translateError(error, { path, codecs: chunkCodecs });
  }
  const made = decodeDocument<ArrayMetadata>(scratch.get("/zarr.json") as Uint8Array, path);
  const document = isCustom ? withChunkCodecs(made, withSerializer(chunkCodecs)) : made;
  return { ...document, attributes: options.attributes ?? {} };
}

/** All that decides what an array's stored chunks mean. */
function chunkFormatOf(document: ArrayMetadata, path: string): string {
  const metadata = describeV3(document, path);
  const describe = ({ name, configuration }: CodecMetadata): unknown => {
    const isPlain = name === "bytes" && configuration.endian !== "big";
    if (isPlain) return [];
    // A compressor's settings, such as its level, are not needed to read what it has written.
    const isCompressor = /^(numcodecs\.)?(blosc|lz4|zstd|gzip|zlib|crc32c)$/.exec(name);
    if (isCompressor) return isCompressor[2];
    if (name !== "sharding_indexed") return { name, configuration };
    return { chunks: configuration.chunk_shape, index: configuration.index_location ?? "end" };
  };
  const { isSharded, codecs: inner } = chunkLayoutOf(metadata);
  const codecs = [...metadata.codecs, ...(isSharded ? inner : [])].flatMap(describe);
  return documentText([metadata.data_type, metadata.chunk_grid.configuration.chunk_shape, codecs]);
}

/** Whether there is an array here whose chunks the new one would misread. */
async function hasOtherChunks(location: Location<Mutable>, document: ArrayMetadata) {
  const { path } = location;
  let old: ArrayMetadata | undefined;
  try {
    old = await readDocument<ArrayMetadata>(location, "zarr.json");
    return old?.node_type === "array" && chunkFormatOf(old, path) !== chunkFormatOf(document, path);
  } catch (error) {
    if (!isZarritaError(error, "InvalidMetadataError")) throw error;
    // An array that this API cannot describe is another. A damaged file may have been a group's,
    // and writing over it is no reason to delete anything.
    return old !== undefined;
  }
}

/** Has the library replace the array by an empty one, which deletes its chunks. */
async function deleteChunks({ store, path }: Location<Mutable>): Promise<void> {
  if (!("delete" in store)) {
    const what = `replacing the array at ${path} by one with other chunks`;
    throw new UnsupportedError(`${what}, in a store that cannot delete`);
  }
  const options = { path, shape: [0], dtype: "uint8", overwrite: true } as const;
  try {
    await createArray(libraryStoreOf(store, { isSharded: false }), options);
  } catch (error) {
    throw translateError(error, { path, codecs: [] });
  }
}

/**
 * Creates a Zarr v3 group, or with a `shape` an array. The options may be spelled as in any version
 * of zarrita.
 *
 * @example
 * const options = { shape: [100, 100], chunkShape: [10, 10], dtype: "float32" };
 * const array = await zarr.create(zarr.root(store).resolve("a"), options);
 */
export function create<Store extends Mutable, _D extends DataType = DataType>(
  place: Location<Store> | Store,
  options?: GroupOptions & { shape?: undefined },
): Promise<Group<Store>>;
export function create<Store extends Mutable, D extends DataType>(
  place: Location<Store> | Store,
  options: CamelCaseOptions<D> | SnakeCaseOptions<D>,
): Promise<ArrayNode<D, Store>>;
export async function create(
  place: Location<Mutable> | Mutable,
  options: AnyOptions = {},
): Promise<Group<Mutable> | ArrayNode<DataType, Mutable>> {
  const location = locationOf(place);
  const { store, path } = location;
  const { attributes = {} } = options;
  const document: ArrayMetadata | GroupMetadata = options.shape
    ? await newArrayDocument(options, path)
    : { zarr_format: 3, node_type: "group", attributes };
  const bytes = encodeDocument(document);
  const isArray = document.node_type === "array";
  if (isArray && (await hasOtherChunks(location, document))) await deleteChunks(location);
  await store.set(keyIn(path, "zarr.json"), bytes);
  noteFormat(store, "v3");
  if (!isArray) return new Group(store, path, document);
  return new ArrayNode(store, path, describeV3(document, path), document);
}
