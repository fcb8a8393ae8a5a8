// Runs the codecs that an application has put in the registry within the library's pipeline.
//
// In the metadata that the library sees, each is replaced by one bridge, which maps bytes to bytes.
// So the registry never changes how `import "zarr-wasm"` reads an array.
import { type CodecConfig, registerCodec } from "../../api/index.js";
import { bytesOf, dataOf, isVariable } from "../elements.js";
import { CodecPipelineError, UnsupportedError } from "../errors.js";
import { documentText } from "../json.js";
import { reordered } from "../library/arrays.js";
import { axesInOrder, stridesOf } from "../strides.js";
import type { Chunk, DataType } from "../types/data-types.js";
import type { CodecMetadata } from "../types/metadata.js";
import { customLoaderOf } from "./registry.js";
import type { ChunkDescription, Codec } from "./types.js";

const BRIDGE = "zarr-wasm.zarrita.bridge";

/** An application's codec, with the chunks on its two sides. */
interface Bridged {
  name: string;
  codec: Codec;
  decoded: ChunkDescription;
  encoded: ChunkDescription;
}

/** By all that they were made from, so that opening an array again adds nothing. */
const bridgedCodecs = /* @__PURE__ */ new Map<string, Bridged>();

function takesArray({ kind }: Codec): boolean {
  return kind === "array_to_array" || kind === "array_to_bytes";
}

function toChunk(bytes: Uint8Array, { dataType, shape }: ChunkDescription): Chunk<DataType> {
  return { data: dataOf(dataType, bytes), shape, stride: stridesOf(shape) };
}

function toBytes(chunk: Chunk<DataType>, { dataType, shape }: ChunkDescription): Uint8Array {
  const isInOrder = stridesOf(shape).every((step, axis) => step === (chunk.stride?.[axis] ?? step));
  if (isInOrder) return bytesOf(chunk.data);
  return bytesOf(reordered(chunk, axesInOrder("C", shape.length), { dtype: dataType }).data);
}

async function runBridged(direction: "encode" | "decode", bytes: Uint8Array, config: CodecConfig) {
  const { name, codec, decoded, encoded } = bridgedCodecs.get(config.made as string) as Bridged;
  // Each is undefined on a side where the codec has bytes.
  const decodedArray = takesArray(codec) ? decoded : undefined;
  const encodedArray = codec.kind === "array_to_array" ? encoded : undefined;
  const from = direction === "encode" ? decodedArray : encodedArray;
  const to = direction === "encode" ? encodedArray : decodedArray;
  try {
    const output = await codec[direction](from ? toChunk(bytes, from) : bytes);
    return to ? toBytes(output, to) : output;
  } catch (cause) {
    throw new CodecPipelineError({ direction, codec: name, cause });
  }
}

function bridgeTo(bridged: Bridged, configuration: object): CodecMetadata {
  if (bridgedCodecs.size === 0) {
    registerCodec(BRIDGE, {
      decode: (bytes, config) => runBridged("decode", bytes, config),
      encode: (bytes, config) => runBridged("encode", bytes, config),
    });
  }
  const made = documentText([bridged.name, configuration, bridged.decoded]);
  bridgedCodecs.set(made, bridged);
  return { name: BRIDGE, configuration: { made } };
}

/** The built-in codecs that may stand beside an application's codec of arrays. */
function leavesElementsAlone({ name, configuration }: CodecMetadata): boolean {
  if (name === "bytes") return configuration.endian !== "big";
  return /^(numcodecs\.)?(blosc|lz4|zstd|gzip|zlib|crc32c|shuffle)$/.test(name);
}

/** Whether the application has registered any of these codecs. */
export function hasCustomCodecs(codecs: CodecMetadata[]): boolean {
  return codecs.some(({ name }) => customLoaderOf(name));
}

/** A chain with a bridge in place of each of the application's codecs. */
export interface BridgedChain {
  codecs: CodecMetadata[];
  /** Whether the bridges do all that happens to the elements before they become bytes. */
  takesArrays: boolean;
}

/** Makes the application's codecs among those of a chunk. */
export async function bridgeCustomCodecs(chunk: ChunkDescription): Promise<BridgedChain> {
  const codecs: CodecMetadata[] = [];
  let arrayCodecName: string | undefined;
  let decoded = chunk;
  for (const given of chunk.codecs) {
    const { name, configuration } = given;
    const entry = await customLoaderOf(name)?.();
    if (!entry) {
      codecs.push(given);
      continue;
    }
    const codec = entry.fromConfig(configuration, { ...decoded, data_type: decoded.dataType });
    const encoded = codec.getEncodedMeta?.(decoded) ?? decoded;
    if (takesArray(codec)) arrayCodecName = name;
    codecs.push(bridgeTo({ name, codec, decoded, encoded }, configuration));
    decoded = encoded;
  }
  const areOthersPlain = codecs.every(
    (codec) => codec.name === BRIDGE || leavesElementsAlone(codec),
  );
  if (arrayCodecName && (isVariable(chunk.dataType) || !areOthersPlain)) {
    throw new UnsupportedError(
      `the registered codec "${arrayCodecName}" with strings of variable length, big-endian ` +
        "elements, a transposition or a built-in filter",
    );
  }
  return { codecs, takesArrays: arrayCodecName !== undefined };
}
