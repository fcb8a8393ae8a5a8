// The interface of a codec in zarrita's registry.
import type { DataType } from "../types/data-types.js";
import type { CodecMetadata } from "../types/metadata.js";

/** What a codec takes and gives when it encodes. */
export type CodecKind = "array_to_array" | "array_to_bytes" | "bytes_to_bytes";

/** What a codec is told about the chunks that it will see. */
export interface ChunkDescription {
  dataType: DataType;
  /** `dataType`, as zarrita 0.5 and 0.6 spell it. */
  data_type?: DataType;
  shape: number[];
  codecs: CodecMetadata[];
  fillValue: unknown;
}

// biome-ignore lint/suspicious/noExplicitAny: it is bytes or a chunk, by the codec's kind.
type Payload = any;

/** A codec with its configuration. Without a `kind`, it maps bytes to bytes. */
export interface Codec {
  kind?: string;
  encode(decoded: Payload): Payload;
  decode(encoded: Payload): Payload;
  /** For an array-to-array codec that changes the data type or the fill value. */
  getEncodedMeta?(chunk: ChunkDescription): ChunkDescription;
}

/** Makes a codec from its configuration in an array's metadata. */
export interface CodecEntry {
  kind?: string;
  fromConfig(configuration: unknown, chunk: ChunkDescription): Codec;
}

/** Loads a codec when it is first needed. */
export type CodecLoader = () => Promise<CodecEntry>;
