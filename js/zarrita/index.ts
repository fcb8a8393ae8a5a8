// The entry `zarr-wasm/zarrita`: the API of zarrita 0.5 to 0.7, on this library.
export { ArrayNode as Array } from "./array.js";
export { registry } from "./codecs/registry.js";
export { create } from "./create.js";
export {
  CodecPipelineError,
  InvalidMetadataError,
  InvalidSelectionError,
  InvalidSelectionError as IndexError,
  isZarritaError,
  KeyError,
  NotFoundError,
  NotFoundError as NodeNotFoundError,
  UnknownCodecError,
  UnsupportedError,
} from "./errors.js";
export { type ByteCache, type CacheKeyFor, withByteCaching } from "./extensions/caching.js";
export { type FlushReport, withRangeCoalescing } from "./extensions/coalescing.js";
export {
  type ConsolidatedFormat,
  type ConsolidatedMetadataOptions,
  type Listable,
  tryWithConsolidated,
  withConsolidated,
  withConsolidatedMetadata,
  withMaybeConsolidatedMetadata,
} from "./extensions/consolidated.js";
export {
  type ArrayExtension,
  defineArrayExtension,
  defineStoreExtension,
} from "./extensions/define.js";
export { extendArray, extendStore } from "./extensions/extend.js";
export { FetchStore, type FetchStoreOptions } from "./fetch-store.js";
export { get, getAs as _zarrita_internal_get } from "./get.js";
export { Group, Location, root } from "./location.js";
export { open } from "./open.js";
export {
  select,
  slice,
  sliceIndices as _zarrita_internal_sliceIndices,
  sliceIndices as _zarrita_internal_slice_indices,
} from "./selection.js";
export { set, setFrom as _zarrita_internal_set } from "./set.js";
export {
  stridesOf as _zarrita_internal_getStrides,
  stridesOf as _zarrita_internal_get_strides,
} from "./strides.js";
export { BoolArray, ByteStringArray, UnicodeStringArray } from "./typed-arrays.js";
export type * from "./types/data-types.js";
export type { GetOptions, Indices, Projection, SetOptions, Slice } from "./types/indexing.js";
export type * from "./types/metadata.js";
export type * from "./types/stores.js";
