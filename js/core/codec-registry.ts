// The codecs that live outside the core: users' own, and the built-in plug-ins.

import { show, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
import type { DataType } from "./data-type.js";

/** A codec's settings, as the array's metadata gives them. */
export type CodecConfig = Record<string, unknown>;

/**
 * Describes the chunk that a codec is working on. The shape and data type are those at the codec's
 * place in the chain, so an earlier codec such as `transpose` may have changed them.
 */
export interface CodecChunk {
  shape: number[];
  dtype: DataType;
  /** The most bytes that decoding may produce. */
  mostDecodedBytes: number;
  /** Whether decoding must produce exactly `mostDecodedBytes` bytes. */
  isSizeExact: boolean;
}

/**
 * A codec of your own that turns bytes into other bytes, such as a compressor. Its functions are
 * given the codec's settings from the array's metadata as `config`.
 */
export interface CustomCodec {
  /** Turns stored bytes back into the bytes that were encoded. */
  decode(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk?: CodecChunk,
  ): Uint8Array | Promise<Uint8Array>;
  /** Turns bytes into their stored form. Without it, arrays that use the codec are read-only. */
  encode?(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk?: CodecChunk,
  ): Uint8Array | Promise<Uint8Array>;
}

/**
 * A bytes-to-bytes codec as `registerCodec` takes it: either the codec itself, or a class whose
 * `fromConfig` makes one from its settings, as in numcodecs.js.
 */
export type RegisteredCodec = CustomCodec | { fromConfig(config: never): CustomCodec };

/**
 * What a codec encodes. A `"bytes-to-bytes"` codec, such as a compressor, takes any bytes. An
 * `"array-to-bytes"` codec, such as an image format, takes the elements of a chunk.
 */
export type CodecKind = "bytes-to-bytes" | "array-to-bytes";

/**
 * A codec of your own that turns a chunk's elements into bytes, as an image format does. The
 * elements that it takes and returns are little-endian and in C order, whatever the array's
 * metadata says.
 */
export interface ArrayToBytesCodec {
  kind: "array-to-bytes";
  /** Returns the elements, as a typed array of the chunk's data type or as their bytes. */
  decode(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk: CodecChunk,
  ): ArrayBufferView | Promise<ArrayBufferView>;
  /**
   * Encodes the elements, which it is given as bytes. Without it, arrays that use the codec are
   * read-only.
   */
  encode?(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk: CodecChunk,
  ): Uint8Array | Promise<Uint8Array>;
}

/**
 * A codec that is registered by the URL of its module. Each thread imports the module for itself,
 * so the codec can run in workers.
 */
export interface CodecModule {
  /**
   * The URL of an ES module. It must export `decode`, and `encode` if the codec can write, or else
   * have a codec as its default export.
   */
  module: string | URL;
  /** What the codec encodes. The default is `"bytes-to-bytes"`. */
  kind?: CodecKind;
}

/** By the names of their codecs. */
export type CodecModules = ReadonlyMap<string, CodecModule>;

/** A built-in codec that is a download of its own. It answers at once, and only decodes. */
export interface PluginCodec extends CustomCodec {
  decode(bytes: Uint8Array, config: CodecConfig, chunk: CodecChunk): Uint8Array;
  /** For a worker, which makes its own instance. */
  module: WebAssembly.Module;
}

/** A user's codec that came as an object rather than as a URL. */
export type InlineCodec = RegisteredCodec | ArrayToBytesCodec;

/** What marks such a codec for the core. src/codec/custom.rs spells it too. */
const ARRAY_TO_BYTES_PREFIX = "array-to-bytes:";

const inlineCodecs = new Map<string, InlineCodec>();
const codecModules = new Map<string, CodecModule>();
let names: string[] = [];

/** The plug-ins that this thread has loaded, by name. */
export const loadedPlugins = new Map<string, PluginCodec>();

export function isInlineCodec(codec: unknown): codec is InlineCodec {
  const { decode, fromConfig } = (codec ?? {}) as Record<string, unknown>;
  return typeof (decode ?? fromConfig) === "function";
}

export function kindOf(codec: object): CodecKind {
  return "kind" in codec && codec.kind === "array-to-bytes" ? codec.kind : "bytes-to-bytes";
}

/** A copy that can be sent to a worker, which has no page to resolve a relative URL against. */
function parseCodecModule({ module, kind }: CodecModule): CodecModule {
  if (kind !== undefined && kind !== kindOf({ kind })) {
    throw new ZarrError(
      "INVALID_VALUE",
      `a codec's kind must be "bytes-to-bytes" or "array-to-bytes", not ${show(kind)}`,
    );
  }
  try {
    const base = globalThis.document?.baseURI ?? globalThis.location?.href;
    return { module: new URL(module, base).href, kind };
  } catch (cause) {
    const example = 'new URL("./codec.js", import.meta.url)';
    const message = `a codec's module must be a URL, such as ${example}, not ${show(module)}`;
    throw new ZarrError("INVALID_VALUE", message, { cause });
  }
}

function isCodecModule(codec: unknown): codec is CodecModule {
  const { module } = (codec ?? {}) as Record<string, unknown>;
  return typeof module === "string" || isA(module, "URL");
}

/**
 * Adds a codec under its v2 `id` or v3 `name`, for arrays opened from then on. It maps bytes to
 * bytes unless its `kind` is `"array-to-bytes"`, and may be asynchronous. A class with
 * `fromConfig`, as in numcodecs.js, also works.
 *
 * A codec that is given as an object runs on the calling thread. One that is given as the URL of a
 * `module` runs in workers too.
 *
 * @example
 * zarr.registerCodec("brotli", { decode: (bytes) => zlib.brotliDecompressSync(bytes) });
 * zarr.registerCodec("lzw", { module: new URL("./lzw.js", import.meta.url) });
 */
export function registerCodec(name: string, codec: ArrayToBytesCodec | CodecModule): void;
/** Adds a bytes-to-bytes codec that runs on the calling thread. */
export function registerCodec(name: string, codec: RegisteredCodec): void;
export function registerCodec(name: string, codec: InlineCodec | CodecModule): void {
  if (typeof name === "string" && isInlineCodec(codec)) {
    inlineCodecs.set(name, codec);
    codecModules.delete(name);
  } else if (typeof name === "string" && isCodecModule(codec)) {
    codecModules.set(name, parseCodecModule(codec));
    inlineCodecs.delete(name);
  } else {
    throw new ZarrError(
      "INVALID_VALUE",
      "registerCodec needs a name, and a codec with a decode function or a module's URL, " +
        `not ${show([name, codec])}`,
    );
  }
  names = [...inlineCodecs, ...codecModules].map(([ownName, own]) =>
    kindOf(own) === "array-to-bytes" ? ARRAY_TO_BYTES_PREFIX + ownName : ownName,
  );
}

/**
 * The registered codecs, as the core takes them. The list is replaced with each registration, so it
 * also tells whether there has been one.
 */
export function customCodecNames(): string[] {
  return names;
}

/** Those of these codecs that were registered as modules. */
export function codecModulesOf(codecNames: readonly string[]): CodecModules {
  return new Map([...codecModules].filter(([name]) => codecNames.includes(name)));
}

/** The codec that this thread has under a name. A worker has none. */
export function registeredCodec(name: string): InlineCodec | CodecModule {
  return inlineCodecs.get(name) ?? (codecModules.get(name) as CodecModule);
}
