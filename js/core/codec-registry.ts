// The codecs that live outside the core: users' own, and the built-in plug-ins.
import { show, ZarrError } from "../base/errors.js";
import type { DataType } from "./data-type.js";

export type CodecConfig = Record<string, unknown>;

/** What a codec is told about the chunk, as it is where the codec stands in the chain. */
export interface CodecChunk {
  shape: number[];
  dtype: DataType;
  /** The most bytes that decoding may produce, and whether it must produce just so many. */
  mostDecodedBytes: number;
  isSizeExact: boolean;
}

/** A bytes-to-bytes codec. `config` is its configuration in the array's metadata. */
export interface CustomCodec {
  decode(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk?: CodecChunk,
  ): Uint8Array | Promise<Uint8Array>;
  /** Without it, arrays that use the codec are read-only. */
  encode?(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk?: CodecChunk,
  ): Uint8Array | Promise<Uint8Array>;
}

export type RegisteredCodec = CustomCodec | { fromConfig(config: never): CustomCodec };

/** A built-in codec that is a download of its own. It answers at once, and only decodes. */
export interface PluginCodec extends CustomCodec {
  decode(bytes: Uint8Array, config: CodecConfig, chunk: CodecChunk): Uint8Array;
  /** For a worker, which makes its own instance. */
  module: WebAssembly.Module;
}

const customCodecs = new Map<string, RegisteredCodec>();
let names: string[] = [];

/** The plug-ins that this thread has loaded, by name. */
export const loadedPlugins = new Map<string, PluginCodec>();

/**
 * Adds a bytes-to-bytes codec under its v2 `id` or v3 `name`, for arrays opened from then on. It
 * runs on the calling thread and may be asynchronous. A class with `fromConfig`, as in
 * numcodecs.js, also works.
 *
 * @example
 * zarr.registerCodec("brotli", { decode: (bytes) => zlib.brotliDecompressSync(bytes) });
 */
export function registerCodec(name: string, codec: RegisteredCodec): void {
  const { decode, fromConfig } = (codec ?? {}) as Record<string, unknown>;
  if (typeof name !== "string" || typeof (decode ?? fromConfig) !== "function") {
    throw new ZarrError(
      "INVALID_VALUE",
      `registerCodec needs a name, and a codec with a decode function, not ${show([name, codec])}`,
    );
  }
  customCodecs.set(name, codec);
  names = [...customCodecs.keys()];
}

/** The list is replaced with each registration, so it also tells whether there has been one. */
export function customCodecNames(): string[] {
  return names;
}

/** The user's codec of this name, set up for a configuration. */
export function customCodec(name: string, config: CodecConfig): CustomCodec {
  const registered = customCodecs.get(name) as RegisteredCodec;
  return "fromConfig" in registered ? registered.fromConfig(config as never) : registered;
}
