// Opening and creating nodes, and groups, as released in 0.1.0.
import type {
  Attributes,
  ChunkCache,
  CodecLike,
  CreateArrayOptions,
  CreateGroupOptions,
  DataTypeLike,
  NodeOptions,
  OpenOptions,
  Scalar,
  Source,
  Store,
  ZarrArray,
  ZarrGroup,
  ZarrNode,
} from "zarr-wasm";
import * as zarr from "zarr-wasm";
import {
  accepts,
  expectType,
  hasOptions,
  lengths,
  names,
  onProgress,
  signal,
  some,
} from "./expect.js";

declare const source: Source;

// The options that several functions share, each with every type that it accepted.
export const nodeOptions = {
  cache: some<ChunkCache>(),
  writeEmptyChunks: some<boolean>(),
  consolidated: some<boolean>(),
};
export const memberOptions = { ...nodeOptions, zarrFormat: some<2 | 3>(), signal };
export const groupOptions = {
  ...memberOptions,
  attrs: some<Attributes>(),
  overwrite: some<boolean>(),
};
export const codingOptions = {
  compressor: some<CodecLike | readonly CodecLike[] | null>(),
  filters: some<readonly CodecLike[] | null>(),
  codecs: some<readonly CodecLike[]>(),
  order: some<"C" | "F">(),
  separator: some<"/" | ".">(),
};
export const arrayOptions = {
  ...groupOptions,
  ...codingOptions,
  shape: lengths,
  dtype: some<DataTypeLike>(),
  chunks: lengths,
  shards: some<readonly number[] | null>(),
  fillValue: some<Scalar | Date | null>(),
  dimensionNames: some<readonly (string | null)[] | null>(),
};

export function options() {
  accepts<CodecLike>("zstd", { id: "zlib", level: 1 }, { name: "crc32c" });
  accepts<CodecLike>({ name: "zstd", configuration: { level: 1 } });
  accepts<NodeOptions>({});
  accepts<OpenOptions>({});
  accepts<CreateGroupOptions>({});
  accepts<CreateArrayOptions<"int8">>({ shape: lengths, dtype: "int8" });
  hasOptions<NodeOptions>()(nodeOptions);
  hasOptions<OpenOptions>()({ ...memberOptions, path: "a" });
  hasOptions<CreateGroupOptions>()({ ...groupOptions, path: "a" });
  hasOptions<CreateArrayOptions>()({ ...arrayOptions, path: "a" });
}

export async function opening(options: OpenOptions) {
  expectType(zarr.open(source)).toBe<Promise<ZarrArray | ZarrGroup>>();
  expectType(zarr.openArray(source)).toBe<Promise<ZarrArray>>();
  expectType(await zarr.openArray(source, options)).toBe<ZarrArray>();
  expectType(zarr.openGroup(source)).toBe<Promise<ZarrGroup>>();
  expectType(await zarr.openGroup(source, options)).toBe<ZarrGroup>();

  const node = await zarr.open(source, options);
  if (node.kind === "array") expectType(node).toBe<ZarrArray>();
  else expectType(node).toBe<ZarrGroup>();
  if (node instanceof zarr.ZarrArray) expectType(node.shape).toBe<number[]>();
  if (node instanceof zarr.ZarrGroup) expectType(node.kind).toBe<"group">();
}

export async function creating() {
  expectType(zarr.createGroup(source)).toBe<Promise<ZarrGroup>>();
  expectType(await zarr.createGroup(source, some<CreateGroupOptions>())).toBe<ZarrGroup>();
  expectType(zarr.createArray(source, some<CreateArrayOptions>())).toBe<Promise<ZarrArray>>();
  expectType(await zarr.createArray(source, { shape: [1], dtype: "<f4" })).toBe<ZarrArray>();
  const named = await zarr.createArray(source, { shape: [1], dtype: "int8" });
  expectType(named).toBe<ZarrArray<"int8">>();
  const records = await zarr.createArray(source, { shape: [1], dtype: [["id", "<i4"]] });
  expectType(records).toBe<ZarrArray>();
}

export function node(node: ZarrNode) {
  expectType(node.store).toBe<Store>();
  expectType(node.path).toBe<string>();
  expectType(node.zarrFormat).toBe<2 | 3>();
  expectType(node.attrs).toBe<Attributes>();
  expectType(node.metadata).toBe<Record<string, unknown>>();
  expectType(node.refresh()).toBe<Promise<void>>();
  expectType(node.refresh({ signal })).toBe<Promise<void>>();
  expectType(node.updateAttrs({ units: "K", draft: undefined })).toBe<Promise<void>>();
  expectType(node.updateAttrs(some<Attributes>(), { signal })).toBe<Promise<void>>();
}

export async function group(group: ZarrGroup) {
  type Members = { name: string; kind: "array" | "group" }[];
  expectType(group).toBe<ZarrNode>();
  expectType(group.kind).toBe<"group">();
  expectType(group.refresh({ signal })).toBe<Promise<void>>();
  expectType(group.members()).toBe<Promise<Members>>();
  expectType(await group.members({ signal })).toBe<Members>();

  expectType(group.open("a")).toBe<Promise<ZarrArray | ZarrGroup>>();
  expectType(group.openArray("a")).toBe<Promise<ZarrArray>>();
  expectType(group.openGroup("a")).toBe<Promise<ZarrGroup>>();
  expectType(group.createGroup("a")).toBe<Promise<ZarrGroup>>();
  const array = group.createArray("a", { shape: [1], dtype: "int8" });
  expectType(array).toBe<Promise<ZarrArray<"int8">>>();
  expectType(await group.createArray("a", arrayOptions)).toBe<ZarrArray>();
  hasOptions<Parameters<ZarrGroup["open"]>[1]>()(memberOptions);
  hasOptions<Parameters<ZarrGroup["openArray"]>[1]>()(memberOptions);
  hasOptions<Parameters<ZarrGroup["openGroup"]>[1]>()(memberOptions);
  hasOptions<Parameters<ZarrGroup["createGroup"]>[1]>()(groupOptions);
  hasOptions<Parameters<ZarrGroup["createArray"]>[1]>()(arrayOptions);

  expectType(group.delete("a")).toBe<Promise<void>>();
  expectType(group.delete("a", { signal })).toBe<Promise<void>>();
  expectType(group.consolidate()).toBe<Promise<void>>();
  expectType(group.consolidate({ paths: names, signal })).toBe<Promise<void>>();
}

export function exporting() {
  type Zip = Promise<ReadableStream<Uint8Array>>;
  expectType(zarr.exportZip(source)).toBe<Zip>();
  expectType(zarr.exportZip(source, { path: "a", signal, onProgress })).toBe<Zip>();
}
