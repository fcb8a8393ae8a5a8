// The core's functions for making and changing metadata. They need the full build.
import { jsonText } from "../base/json-text.js";
import { core } from "./builds.js";
import { customCodecNames } from "./codec-registry.js";
import type { ConsolidatedChange, MetadataFile } from "./types.js";

export interface NewArrayRequest {
  /** The options of `createArray` that describe the array. */
  options: Record<string, unknown>;
  /** One element, in place of the `fillValue` among the options. */
  fill?: Uint8Array;
  /** An array from which to take what the options leave out. */
  like?: MetadataFile[];
  /** Keeps the very document of `like`, but for its shape, names and attributes. */
  keepDocument?: boolean;
}

/** The main file comes first, here and in the other lists of files. */
export function newArrayFiles(request: NewArrayRequest): MetadataFile[] {
  const { options, fill, like, keepDocument = false } = request;
  const optionsJson = jsonText(options, "an option or attribute");
  const customCodecs = customCodecNames();
  return core().call((wasm) =>
    wasm.newArrayFiles({ optionsJson, fill, like, keepDocument, customCodecs }),
  );
}

/** Attributes that the new group shares with `like` are spelled as they are there. */
export function newGroupFiles(
  options: Record<string, unknown>,
  like?: MetadataFile[],
): MetadataFile[] {
  const optionsJson = jsonText(options, "an attribute");
  return core().call((wasm) => wasm.newGroupFiles(optionsJson, like));
}

export function filesWithShape(files: MetadataFile[], shape: unknown): MetadataFile[] {
  const shapeJson = jsonText(shape, "the shape");
  return core().call((wasm) => wasm.withShape(files, shapeJson));
}

/** Sets the attributes in `patch`, and removes those that are undefined in it. */
export function filesWithAttributes(
  files: MetadataFile[],
  patch: Record<string, unknown>,
): MetadataFile[] {
  const patchJson = jsonText(patch, "an attribute");
  const removed = Object.keys(patch).filter((name) => patch[name] === undefined);
  return core().call((wasm) => wasm.withAttributes(files, patchJson, removed));
}

/** The path of each of an array's dimensions, such as `/time`, if netCDF has recorded them. */
export function netcdfDimensionPaths(array: MetadataFile[]): string[] {
  return core().call((wasm) => wasm.netcdfDimensionPaths(array));
}

/** Whether this is the group from which netCDF's paths start. */
export function isNetcdfRoot(group: MetadataFile[]): boolean {
  return core().call((wasm) => wasm.isNetcdfRoot(group));
}

/** The file that changes when one of a group's netCDF dimensions gets this length, if any does. */
export function withNetcdfDimension(
  group: MetadataFile[],
  name: string,
  length: number,
): MetadataFile | undefined {
  return core().call((wasm) => wasm.withNetcdfDimension(group, name, length));
}

/** The file that holds a group's consolidated metadata after a change to it. */
export function consolidatedFile(group: MetadataFile[], change: ConsolidatedChange): MetadataFile {
  return core().call((wasm) => wasm.consolidate(group, change));
}

/** Whether the stored objects of one array are also valid ones of the other. */
export function sameEncoding(first: MetadataFile[], second: MetadataFile[]): boolean {
  return core().call((wasm) => wasm.sameEncoding(first, second));
}

/** Whether some array could have a chunk with this key. */
export function looksLikeChunkKey(key: string): boolean {
  return core().call((wasm) => wasm.looksLikeChunkKey(key));
}
