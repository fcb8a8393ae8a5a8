// The codecs that live outside the core: users' own, and the built-in plug-ins.

import { show, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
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

/** What a codec's decoded side is: bytes of any kind, or the elements of a chunk. */
export type CodecKind = "bytes-to-bytes" | "array-to-bytes";

/**
 * A codec that stores a chunk's elements, as an image format does. They are little-endian and in C
 * order, whatever the array's metadata says.
 */
export interface ArrayToBytesCodec {
  kind: "array-to-bytes";
  /** Gives the elements, as a typed array of the chunk's data type or as their bytes. */
  decode(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk: CodecChunk,
  ): ArrayBufferView | Promise<ArrayBufferView>;
  /** Takes the bytes of the elements. Without it, arrays that use the codec are read-only. */
  encode?(
    bytes: Uint8Array,
    config: CodecConfig,
    chunk: CodecChunk,
  ): Uint8Array | Promise<Uint8Array>;
}

/** A codec that each thread imports for itself, so that it can run in workers. */
export interface CodecModule {
  /** The URL of an ES module that exports `decode` and perhaps `encode`, or a codec as default. */
  module: string | URL;
  /** The default is `"bytes-to-bytes"`. */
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
