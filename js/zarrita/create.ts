// Creating arrays and groups. Like zarrita, it writes one `zarr.json`, and no group above it.
import { createArray, type CreateArrayOptions as LibraryOptions } from "../api/index.js";
import { ArrayNode } from "./array.js";
import { hasCustomCodecs } from "./codecs/custom.js";
import { chunkLayoutOf, describeV3, v3DataTypeOf, withConfiguration } from "./documents.js";
import { isDataType } from "./elements.js";
import { InvalidMetadataError, isZarritaError } from "./errors.js";
import { noteFormat } from "./formats.js";
import { decodeDocument, encodeDocument } from "./json.js";
import { withChunkCodecs, withSerializer } from "./library/document.js";
import { translateError } from "./library/errors.js";
import { Group, keyIn, type Location, locationOf } from "./location.js";
import { readDocument } from "./open.js";
import { chunkFormatOf, deleteChunks } from "./replace.js";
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

/**
 * The array as `create` would store it. zarrita stores codecs as they are given, so the same
 * options leave another document there than here.
 */
async function completed(metadata: ArrayMetadata, path: string): Promise<ArrayMetadata> {
  const { shape, data_type: dtype, codecs, chunk_grid: grid } = metadata;
  const options = { shape, dtype, codecs, chunkShape: grid.configuration.chunk_shape };
  return describeV3(await newArrayDocument(options, path), path);
}

/** Whether there is an array here whose chunks the new one would misread. */
async function hasOtherChunks(location: Location<Mutable>, document: ArrayMetadata) {
  const { path } = location;
  let old: ArrayMetadata | undefined;
  try {
    old = await readDocument<ArrayMetadata>(location, "zarr.json");
    if (old?.node_type !== "array") return false;
    const metadata = describeV3(old, path);
    const format = chunkFormatOf(describeV3(document, path));
    if (chunkFormatOf(metadata) === format) return false;
    return chunkFormatOf(await completed(metadata, path)) !== format;
  } catch (error) {
    // An array that this API cannot describe is another. A damaged file may have been a group's,
    // and writing over it is no reason to delete anything.
    if (old !== undefined) return true;
    if (isZarritaError(error, "InvalidMetadataError")) return false;
    throw error;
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
