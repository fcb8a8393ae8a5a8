// The documents that describe arrays and groups.
import type { DataType, Scalar } from "./data-types.js";

/** A node's own JSON. */
export type Attributes = Record<string, unknown>;

/** A codec, as Zarr v3 names it. */
export type CodecMetadata = {
  name: string;
  configuration: Record<string, unknown>;
};

/** An array's `zarr.json`. A v2 array is described in this form too, once it is open. */
export type ArrayMetadata<D extends DataType = DataType> = {
  zarr_format: 3;
  node_type: "array";
  shape: number[];
  data_type: D;
  chunk_grid: { name: "regular"; configuration: { chunk_shape: number[] } };
  chunk_key_encoding: { name: "v2" | "default"; configuration?: { separator?: "." | "/" } };
  fill_value: Scalar<D> | null;
  codecs: CodecMetadata[];
  dimension_names?: string[];
  attributes: Attributes;
};

/** A group's `zarr.json`. */
export type GroupMetadata = {
  zarr_format: 3;
  node_type: "group";
  attributes: Attributes;
};

/** A codec, as Zarr v2 names it. */
export type CodecMetadataV2 = { id: string } & Record<string, unknown>;

/** An array's `.zarray`. */
export type ArrayMetadataV2 = {
  zarr_format: 2;
  shape: number[];
  chunks: number[];
  dtype: string;
  fill_value: unknown;
  order: "C" | "F";
  filters: CodecMetadataV2[] | null;
  compressor: CodecMetadataV2 | null;
  dimension_separator?: "." | "/";
};

/** A group's `.zgroup`. */
export type GroupMetadataV2 = {
  zarr_format: 2;
};
