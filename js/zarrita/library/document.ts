// The metadata that the library is given for an array.
import { LITTLE_ENDIAN } from "../codecs/built-in.js";
import { bridgeCustomCodecs, hasCustomCodecs } from "../codecs/custom.js";
import { type ArrayDocument, chunkLayoutOf, scalarFillOf } from "../documents.js";
import { isVariable } from "../elements.js";
import type {
  ArrayMetadata,
  ArrayMetadataV2,
  CodecMetadata,
  CodecMetadataV2,
} from "../types/metadata.js";
import { withStandardType } from "./arrays.js";

const FILTER = /^(numcodecs\.)?(transpose|bitround|delta|cast_value|scale_offset)$/;
const COMPRESSOR = /^(numcodecs\.)?(blosc|lz4|zstd|gzip|zlib|crc32c|shuffle)$|^zarr-wasm\./;

/** zarrita lets a chain leave out its serializer, which the specification does not. */
export function withSerializer(codecs: CodecMetadata[], serializer = LITTLE_ENDIAN) {
  const firstOther = codecs.findIndex(({ name }) => !FILTER.test(name));
  if (firstOther < 0) return [...codecs, serializer];
  const isMissing = COMPRESSOR.test(codecs[firstOther].name);
  return isMissing ? codecs.toSpliced(firstOther, 0, serializer) : codecs;
}

/** The metadata with other codecs for its chunks, which may be within shards. */
export function withChunkCodecs(metadata: ArrayMetadata, codecs: CodecMetadata[]): ArrayMetadata {
  if (!chunkLayoutOf(metadata).isSharded) return { ...metadata, codecs };
  const outer = metadata.codecs.map((codec) =>
    codec.name === "sharding_indexed"
      ? { ...codec, configuration: { ...codec.configuration, codecs } }
      : codec,
  );
  return { ...metadata, codecs: outer };
}

/** `bridged` ends with one codec for each filter and for the compressor. */
function withV2Codecs(stored: ArrayMetadataV2, bridged: CodecMetadata[]): ArrayMetadataV2 {
  const own = [...(stored.filters ?? []), ...(stored.compressor ? [stored.compressor] : [])];
  const filters = bridged.slice(-own.length).map(({ name, configuration }, index) => {
    const isBridge = name.startsWith("zarr-wasm.");
    return isBridge ? ({ ...configuration, id: name } as CodecMetadataV2) : own[index];
  });
  const compressor = stored.compressor ? (filters.pop() as CodecMetadataV2) : null;
  return { ...stored, filters, compressor };
}

/**
 * The document that describes an array to the library. That is `stored` itself, unless it uses an
 * application's codecs or is in a form that only zarrita reads.
 */
export async function libraryDocumentOf(
  metadata: ArrayMetadata,
  stored: ArrayDocument | undefined,
): Promise<ArrayDocument> {
  const { shape, codecs: given } = chunkLayoutOf(metadata);
  const dataType = metadata.data_type;
  const isCustom = hasCustomCodecs(given);
  let codecs = given;
  if (isCustom) {
    const fillValue = scalarFillOf(metadata);
    const bridged = await bridgeCustomCodecs({ dataType, shape, codecs, fillValue });
    if (stored?.zarr_format === 2) return withV2Codecs(stored, bridged.codecs);
    // A bridge takes bytes, so the serializer moves in front of it.
    codecs = bridged.codecs.filter(({ name }) => !bridged.takesArrays || name !== "bytes");
  }
  if (stored?.zarr_format === 2) return stored;
  if (!isVariable(dataType)) codecs = withSerializer(codecs);
  const hasOwnTypeName = String(stored?.data_type).startsWith("v2:");
  if (stored && codecs === given && !hasOwnTypeName) return stored;
  return withStandardType(withChunkCodecs(metadata, codecs));
}
