// The core's functions for reading metadata and data types.
import { jsonText } from "../base/json-text.js";
import { settings } from "../base/settings.js";
import { core } from "./builds.js";
import type { DataType } from "./data-type.js";
import type { CoreLimits } from "./generated/full.js";
import type { MetadataFile, NodeDescription } from "./types.js";

/** Beyond what the core can take, and still a number in JSON, which Infinity is not. */
const NO_LIMIT = 2 ** 32;

/** The limits in force, of those that the core enforces. */
export function coreLimits(): CoreLimits {
  const { limits } = settings;
  return {
    maxMetadataDepth: Math.min(limits.maxMetadataDepth, NO_LIMIT),
    maxRank: Math.min(limits.maxRank, NO_LIMIT),
    maxRecordDepth: Math.min(limits.maxRecordDepth, NO_LIMIT),
    maxElementBytes: Math.min(limits.maxElementBytes, NO_LIMIT),
    maxChunkBytes: Math.min(limits.maxChunkBytes, NO_LIMIT),
  };
}

/** What a folder's metadata files say, or undefined if they describe no node. */
export function describeNode(files: MetadataFile[]): NodeDescription | undefined {
  const limits = coreLimits();
  return core().call((wasm) => wasm.describeNode(files, limits), { trapCode: "INVALID_METADATA" });
}

/** The data type that a new array of this format gets from a `dtype` argument. */
export function describeDtype(dtype: unknown, zarrFormat: unknown): DataType {
  const dtypeJson = jsonText(dtype, "dtype");
  return core().call((wasm) => wasm.describeDtype(dtypeJson, zarrFormat === 2 ? 2 : 3));
}

/** The type that holds the values of both, as NumPy chooses it, or undefined if there is none. */
export function promoteDtypes(a: DataType, b: DataType): DataType | undefined {
  return core().call((wasm) => wasm.promoteDtypes(JSON.stringify(a), JSON.stringify(b)));
}

/** The text of a document, in whichever of the accepted encodings it was saved. */
export function decodeDocument(bytes: Uint8Array): string {
  return core().call((wasm) => wasm.decodeDocument(bytes));
}
