export { CachedStore, type CachedStoreOptions } from "./api/stores/cached-store.js";
export { type DirectorySource, DirectoryStore } from "./api/stores/directory-store.js";
export { ReferenceStore } from "./api/stores/reference-store.js";
export { ZipStore } from "./api/stores/zip-store.js";
export { ZarrArray } from "./array/array.js";
export type {
  Chunk,
  Data,
  DataType,
  DataTypeLike,
  DataTypeName,
  Field,
  Scalar,
  Struct,
} from "./array/dtype.js";
export type { GetOptions } from "./array/read.js";
export {
  type Mask,
  mask,
  type Points,
  points,
  type Selection,
  type Selector,
  type Slice,
  slice,
} from "./array/selection.js";
export { StructArray } from "./array/struct-array.js";
export type { Value } from "./array/value.js";
export type { SetOptions } from "./array/write.js";
export { type ErrorCode, ZarrError } from "./base/errors.js";
export type { Configuration, Limits, Size } from "./base/settings.js";
export { configure } from "./configure.js";
export {
  type Copyable,
  copy,
  type Outline,
  planRechunk,
  type RechunkJob,
  type RechunkJobOptions,
  rechunk,
  rechunkJob,
} from "./copy/entry.js";
export type { RechunkPlan } from "./copy/job.js";
export type { ChunkShape, CopyOptions, LayoutOptions, RunOptions } from "./copy/options.js";
export type { Stage } from "./copy/plan.js";
export { Dataset } from "./dataset/dataset.js";
export type { Encoding } from "./dataset/encode.js";
export {
  type DatasetInit,
  dataset,
  type OpenDatasetOptions,
  openDataset,
  type VariableInit,
} from "./dataset/entry.js";
export type { Label, Labels, SelOptions } from "./dataset/labels.js";
export type { SaveOptions } from "./dataset/save.js";
export { Variable } from "./dataset/variable.js";
export { ChunkCache } from "./engine/cache.js";
export { type CustomCodec, registerCodec } from "./engine/custom-codecs.js";
export type { Progress } from "./engine/lanes.js";
export type { CodecLike, CreateArrayOptions, CreateGroupOptions } from "./hierarchy/create.js";
export {
  createArray,
  createGroup,
  exportZip,
  open,
  openArray,
  openGroup,
} from "./hierarchy/entry.js";
export { ZarrGroup } from "./hierarchy/group.js";
export type { Attributes, NodeOptions, OpenOptions, ZarrNode } from "./hierarchy/node.js";
export { FileSystemStore } from "./stores/file-system.js";
export { FetchStore } from "./stores/http/fetch-store.js";
export type { FetchStoreOptions } from "./stores/http/options.js";
export { IndexedDBStore } from "./stores/indexeddb/indexeddb-store.js";
export { MemoryStore } from "./stores/memory.js";
export type { ReferenceStoreOptions } from "./stores/references/reference-set.js";
export type { Source } from "./stores/source.js";
export type {
  ByteRange,
  ListOptions,
  LockOptions,
  ReadOptions,
  Store,
  StoreOptions,
  Version,
} from "./stores/store.js";
export type { ZipSource } from "./stores/zip/zip-file.js";
export { type Block, type BlockOptions, concat, ZarrView } from "./view/view.js";
