// The shapes of the plain values that cross the bindings in src/wasm.

import type { DataType } from "../array/dtype.js";
import { settings } from "../base/settings.js";

/** `read` is what every program loads. `write` adds the encoders, and `rare` bz2, lzma and pcodec. */
export type Build = "read" | "write" | "rare";

/** Metadata files by name. */
export type Files = [name: string, bytes: Uint8Array][];

export interface NodeInfo {
  kind: "array" | "group";
  format: 2 | 3;
  /** The name of its main metadata file. */
  file: string;
  attrs: Record<string, unknown>;
  metadata: Record<string, unknown>;
  /** For an array, the text from which the core can rebuild it on any thread. */
  essence: string;
  consolidated?: [path: string, file: Files[number]][];
}

/** An array, seen in one form: all fields or some, widened or not. */
export interface Description {
  shape: number[];
  chunks: number[];
  shards: number[] | null;
  dimensionNames: (string | null)[] | null;
  dtype: DataType;
  /** The axes that a lone sub-array field adds. */
  fieldShape: number[];
  /** Bytes per element in this form, and in a decoded chunk. */
  size: number;
  storedSize: number;
  /** The decoded size of the largest stored object. */
  objectBytes: number;
  fill: Uint8Array;
  hasFill: boolean;
  allFields: boolean;
  regular: boolean;
  /** Whether stored objects are shards that are planned chunk by chunk. */
  sharded: boolean;
  /** Whether chunks are stored element for element. */
  plain: boolean;
  /** A read-only codec that needs the `rare` build. */
  rare: string | null;
  custom: boolean;
  /** Whether a codec can refuse a value that the data type holds. */
  refusesValues: boolean;
}

/** One entry of a selection. */
export interface Entry {
  kind: "index" | "slice" | "ellipsis" | "list" | "points" | "mask";
  /** The index; start, stop and step, with NaN for null; the coordinates; or a mask's shape. */
  numbers: Float64Array;
  dimension?: string;
  rank?: number;
  bits?: Uint8Array;
}

/** The limits that the core enforces; see `to_limits` in src/wasm/values.rs. */
export const coreLimits = (): number[] =>
  Object.values(settings.limits)
    .slice(0, 5)
    .map((limit) => Math.min(limit, 2 ** 32));
