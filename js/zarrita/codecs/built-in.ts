// The library's codecs as entries of zarrita's registry.
//
// Reading and writing do not use these. They are for programs that take codecs from the registry
// and run them on their own, as fizarrita does. The library runs a codec only as a part of an
// array, so each call here reads or writes an array of one chunk, in a `Map`.
import { registerCodec, type Value } from "../../api/index.js";
import { V2_CODEC_PREFIX } from "../documents.js";
import { bytesOf, type Data, dataOf, elementSizeOf } from "../elements.js";
import { encodeDocument } from "../json.js";
import {
  type ArrayOpener,
  listOf,
  openerOf,
  readRanges,
  reordered,
  withStandardType,
} from "../library/arrays.js";
import { rangesOf } from "../selection.js";
import { axesInOrder, type Order, stridesOf } from "../strides.js";
import type { Chunk, DataType } from "../types/data-types.js";
import type { CodecMetadata } from "../types/metadata.js";
import type { ChunkDescription, Codec, CodecKind, CodecLoader } from "./types.js";

/** zarrita's plain way from elements to bytes. */
export const LITTLE_ENDIAN: CodecMetadata = { name: "bytes", configuration: { endian: "little" } };

/** An array of one chunk. */
class SingleChunk {
  readonly #open: ArrayOpener;
  readonly #key: string;

  constructor(private readonly chunk: Omit<ChunkDescription, "fillValue">) {
    const { dataType, shape, codecs } = chunk;
    this.#key = `/c${"/0".repeat(shape.length)}`;
    this.#open = openerOf(
      withStandardType({
        zarr_format: 3,
        node_type: "array",
        shape,
        data_type: dataType,
        chunk_grid: { name: "regular", configuration: { chunk_shape: shape } },
        chunk_key_encoding: { name: "default" },
        fill_value: null,
        codecs,
        attributes: {},
      }),
    );
  }

  decode(bytes: Uint8Array): Promise<Chunk<DataType>> {
    const array = this.#open(new Map([[this.#key, bytes]]), "/");
    return readRanges(array, rangesOf(null, this.chunk.shape), { dtype: this.chunk.dataType });
  }

  async encode(data: Data): Promise<Uint8Array> {
    const store = new Map<string, Uint8Array>();
    const array = this.#open(store, "/");
    store.set("/zarr.json", encodeDocument(array.metadata));
    await array.set(null, { data, shape: this.chunk.shape } as Value);
    return store.get(this.#key) as Uint8Array;
  }
}

const CAPTURE_CODEC = "zarr-wasm.zarrita.capture";
const capturedBytes = /* @__PURE__ */ new Map<number, Uint8Array>();
let captureCount = 0;
let isCaptureRegistered = false;

/**
 * Decodes bytes whose decoded length is not known, although an array must state its size. So the
 * array has one element, and its serializer puts the bytes aside and gives a ticket for them.
 */
function decoderOfAnyLength(codec: CodecMetadata): (bytes: Uint8Array) => Promise<Uint8Array> {
  if (!isCaptureRegistered) {
    isCaptureRegistered = true;
    registerCodec(CAPTURE_CODEC, {
      kind: "array-to-bytes",
      decode(bytes) {
        captureCount++;
        capturedBytes.set(captureCount, bytes);
        return Float64Array.of(captureCount);
      },
    });
  }
  const codecs = [{ name: CAPTURE_CODEC, configuration: {} }, codec];
  const array = new SingleChunk({ dataType: "float64", shape: [1], codecs });
  return async (bytes) => {
    const [ticket] = (await array.decode(bytes)).data as Float64Array;
    const decoded = capturedBytes.get(ticket) as Uint8Array;
    capturedBytes.delete(ticket);
    return decoded;
  };
}

function bytesToBytes(codec: CodecMetadata, { dataType }: ChunkDescription): Codec {
  // Blosc shuffles by the size of the elements, unless its configuration gives one.
  const hasWideNumbers = /^(u?int|float)/.test(dataType);
  const elementSize = hasWideNumbers ? elementSizeOf(dataType) : 1;
  return {
    decode: decoderOfAnyLength(codec),
    async encode(bytes: Uint8Array) {
      const size = bytes.length % elementSize === 0 ? elementSize : 1;
      const unsigned = `uint${size * 8}` as DataType;
      const shape = [bytes.length / size];
      const array = new SingleChunk({ dataType: unsigned, shape, codecs: [LITTLE_ENDIAN, codec] });
      return array.encode(dataOf(unsigned, bytes));
    },
  };
}

/** A serializer takes the elements in the order in which they lie, whatever their strides. */
function arrayToBytes(codec: CodecMetadata, { dataType, shape }: ChunkDescription): Codec {
  // To the library, JSON is a second encoding of strings.
  const first = codec.name.endsWith("json2") ? [{ name: "vlen-utf8", configuration: {} }] : [];
  const array = new SingleChunk({ dataType, shape, codecs: [...first, codec] });
  return {
    encode: ({ data }: Chunk<DataType>) => array.encode(listOf(data, dataType)),
    decode: (bytes: Uint8Array) => array.decode(bytes),
  };
}

/** Decoding moves nothing, and only states the strides of the stored order. */
function transposition(codec: CodecMetadata, { dataType, shape }: ChunkDescription): Codec {
  const order = axesInOrder((codec.configuration.order ?? "C") as Order, shape.length);
  return {
    encode: (decoded: Chunk<DataType>) => reordered(decoded, order, { dtype: dataType }),
    decode: (encoded: Chunk<DataType>) => ({ ...encoded, stride: stridesOf(encoded.shape, order) }),
  };
}

function arrayToArray(codec: CodecMetadata, chunk: ChunkDescription): Codec {
  if (codec.name === "transpose") return transposition(codec, chunk);
  const { dataType, shape } = chunk;
  const encodedType = (codec.configuration.data_type as DataType | undefined) ?? dataType;
  const filtered = new SingleChunk({ dataType, shape, codecs: [codec, LITTLE_ENDIAN] });
  // A filter sees the elements in the order in which they lie, so the strides stay as they are.
  return {
    getEncodedMeta: (decoded) => ({ ...decoded, dataType: encodedType }),
    async encode(decoded: Chunk<DataType>) {
      const bytes = await filtered.encode(decoded.data);
      return { ...decoded, data: dataOf(encodedType, bytes) };
    },
    async decode(encoded: Chunk<DataType>) {
      const { data } = await filtered.decode(bytesOf(encoded.data));
      return { ...encoded, data };
    },
  };
}

const FACTORIES = {
  array_to_array: arrayToArray,
  array_to_bytes: arrayToBytes,
  bytes_to_bytes: bytesToBytes,
};

function loaderOf(name: string, kind: CodecKind): CodecLoader {
  return async () => ({
    kind,
    fromConfig(given, chunk) {
      // A compressor may be made without a description of the chunks.
      const dataType = chunk?.dataType ?? chunk?.data_type ?? "uint8";
      const configuration = (given ?? {}) as CodecMetadata["configuration"];
      return { kind, ...FACTORIES[kind]({ name, configuration }, { ...chunk, dataType }) };
    },
  });
}

/** The codecs that zarrita has, by the names under which it has them. */
export function builtInLoaders(): Map<string, CodecLoader> {
  const inBothFormats = (...ids: string[]) => ids.flatMap((id) => [id, V2_CODEC_PREFIX + id]);
  const namesByKind: Record<CodecKind, string[]> = {
    array_to_array: [
      ...inBothFormats("bitround"),
      "transpose",
      "cast_value",
      "scale_offset",
      "numcodecs.delta",
    ],
    array_to_bytes: [...inBothFormats("vlen-utf8", "json2"), "bytes"],
    bytes_to_bytes: [
      ...inBothFormats("blosc", "lz4", "zstd", "gzip", "zlib"),
      "crc32c",
      "numcodecs.shuffle",
    ],
  };
  const loaders = new Map<string, CodecLoader>();
  for (const [kind, names] of Object.entries(namesByKind)) {
    for (const name of names) loaders.set(name, loaderOf(name, kind as CodecKind));
  }
  return loaders;
}
