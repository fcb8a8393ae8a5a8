// Creating an array where there is one already. Its chunks stay only if they still mean the same.
import { createArray } from "../api/index.js";
import { chunkLayoutOf, withConfiguration } from "./documents.js";
import { UnsupportedError } from "./errors.js";
import { documentText } from "./json.js";
import { translateError } from "./library/errors.js";
import { folderStoreOf } from "./library/folder-store.js";
import { libraryStoreOf } from "./library/stores.js";
import type { Location } from "./location.js";
import type { ArrayMetadata, CodecMetadata } from "./types/metadata.js";
import type { Mutable } from "./types/stores.js";

const COMPRESSOR = /^(?:numcodecs\.)?(blosc|lz4|zstd|gzip|zlib|crc32c)$/;

/** A JSON value with the members of each object in the order of their names. */
function withSortedKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(members.map(([name, member]) => [name, withSortedKeys(member)]));
}

/** What a reader must know of a codec. It is an empty list if that is nothing. */
function describeCodec({ name, configuration }: CodecMetadata): unknown {
  if (name === "bytes" && configuration.endian !== "big") return [];
  // A compressor's settings, such as its level, are not needed to read what it has written.
  const compressor = COMPRESSOR.exec(name);
  if (compressor) return compressor[1];
  if (name !== "sharding_indexed") return { name, configuration };
  const indexCodecs = (configuration.index_codecs ?? []) as CodecMetadata[];
  return {
    chunks: configuration.chunk_shape,
    indexLocation: configuration.index_location ?? "end",
    indexCodecs: indexCodecs.map(withConfiguration).flatMap(describeCodec),
  };
}

/** All that decides what an array's stored chunks mean. */
export function chunkFormatOf(metadata: ArrayMetadata): string {
  const { isSharded, codecs: inner } = chunkLayoutOf(metadata);
  const codecs = [...metadata.codecs, ...(isSharded ? inner : [])].flatMap(describeCodec);
  const chunkShape = metadata.chunk_grid.configuration.chunk_shape;
  return documentText([metadata.data_type, chunkShape, withSortedKeys(codecs)]);
}

/** Has the library replace the array by an empty one, which deletes its chunks. */
export async function deleteChunks({ store, path }: Location<Mutable>): Promise<void> {
  if (!("delete" in store)) {
    const what = `replacing the array at ${path} by one with other chunks`;
    throw new UnsupportedError(`${what}, in a store that cannot delete`);
  }
  // Given the whole store, the library would make the groups above, and enter the empty array in
  // their consolidated metadata.
  const folder = folderStoreOf(libraryStoreOf(store, { isSharded: false }), path);
  try {
    await createArray(folder, { shape: [0], dtype: "uint8", overwrite: true });
  } catch (error) {
    throw translateError(error, { path, codecs: [] });
  }
}
