// The package's entry: everything that is public.
export type { Progress } from "../base/concurrent.js";
export { type ErrorCode, ZarrError } from "../base/errors.js";
export type { Configuration, Limits, Size } from "../base/settings.js";
export type { JobOptions, JobPlan } from "../copy/job/job-plan.js";
export type {
  ChunkShape,
  CopyOptions,
  LayoutOptions,
  Length,
  Lengths,
  RunOptions,
} from "../copy/options.js";
export type { Stage } from "../copy/plan.js";
export type { RechunkPlan } from "../copy/plan-json.js";
export {
  type ArrayToBytesCodec,
  type CodecChunk,
  type CodecConfig,
  type CodecKind,
  type CodecModule,
  type CustomCodec,
  type RegisteredCodec,
  registerCodec,
} from "../core/codec-registry.js";
export type { DataType, DataTypeName, Field, NarrowFloatName } from "../core/data-type.js";
export type { ConcatOptions } from "../dataset/concat.js";
export type { Label, LabelRange, Labels, SelOptions } from "../dataset/labels.js";
export type { OpenDatasetOptions } from "../dataset/open.js";
export type { Row, RowOptions } from "../dataset/rows.js";
export type { Encoding } from "../dataset/save/encoding.js";
export type { IfExists, SaveOptions } from "../dataset/save/options.js";
export type { PointLabels, SelPointsOptions } from "../dataset/sel-points.js";
export type { SortOptions } from "../dataset/sort.js";
export type { Fields } from "../model/array-model.js";
export {
  type Chunk,
  type Data,
  type DataByName,
  type DataOf,
  type Scalar,
  type ScalarByName,
  type ScalarOf,
  type Struct,
  StructArray,
} from "../model/data.js";
export type { DataTypeLike, NumberArray, NumberName, TypedArray } from "../model/dtype.js";
export type { ImageAxis } from "../model/ome/image.js";
export {
  type Bound,
  type Mask,
  mask,
  type Points,
  points,
  type Selection,
  type Selector,
  type Slice,
  slice,
} from "../model/selection.js";
export type { FlatValue, Value } from "../model/value.js";
export type {
  ByAxis,
  ChannelOptions,
  PyramidMethod,
  PyramidOptions,
} from "../multiscale/build/options.js";
export type {
  Channel,
  ChannelWindow,
  LabelColor,
  OpenMultiscaleOptions,
} from "../multiscale/open/image.js";
export type { Plate, Well } from "../multiscale/open/plate.js";
export type { Block, BlockOptions } from "../ops/blocks.js";
export type { Histogram, HistogramOptions, QuantileOptions } from "../ops/compute/distribution.js";
export type { Member, OpenOptions } from "../ops/hierarchy/group.js";
export type {
  CodecLike,
  CreateArrayOptions,
  CreateGroupOptions,
  DimensionNames,
} from "../ops/hierarchy/new-metadata.js";
export type { GetOptions } from "../ops/read.js";
export type { SetOptions } from "../ops/write.js";
export { ChunkCache } from "../storage/chunk-cache.js";
export type { Attributes, NodeOptions } from "../storage/node.js";
export { FileSystemStore } from "../stores/file-system/file-system-store.js";
export type {
  ConditionalWriteMode,
  ConditionalWriteSupport,
  FetchStoreOptions,
} from "../stores/http/options.js";
export { IndexedDBStore } from "../stores/indexeddb/indexeddb-store.js";
export { MemoryStore } from "../stores/memory.js";
export type { ReferenceStoreOptions } from "../stores/references/reference-set.js";
export type { Source } from "../stores/source.js";
export type {
  ByteRange,
  ListOptions,
  LockOptions,
  MaybePromise,
  ReadOptions,
  Store,
  StoreOptions,
  Version,
} from "../stores/store.js";
export type { ZipSource } from "../stores/zip/zip-file.js";
export { ZarrArray } from "./array.js";
export type { Constant } from "./computing/formulas.js";
export type { Groups } from "./computing/groups.js";
export type {
  CoarsenOptions,
  Dims,
  PointAfter,
  ReduceOptions,
  StdOptions,
  WeightedOptions,
} from "./computing/options.js";
export { concat } from "./concat.js";
export { configure } from "./configure.js";
export {
  type Copyable,
  type CopyOf,
  copy,
  type Outline,
  planRechunk,
  rechunk,
} from "./copy.js";
export { type CopyJob, copyJob, pyramidJob } from "./copy-job.js";
export { Dataset } from "./dataset.js";
export { expr } from "./expr.js";
export { type ArrayOf, type MemberOptions, type MembersOptions, ZarrGroup } from "./group.js";
export { type Level, Multiscale, openMultiscale, openPlate } from "./multiscale.js";
export type { ZarrNode } from "./node.js";
export { createArray, createGroup, exportZip, open, openArray, openGroup } from "./open.js";
export { type DatasetInit, dataset, openDataset } from "./open-dataset.js";
export { pyramid } from "./pyramid.js";
export type { NamesFor, NoSelection, PointOf, ScalarOptions } from "./read-types.js";
export { type RechunkJob, type RechunkJobOptions, rechunkJob } from "./rechunk-job.js";
export { CachedStore, type CachedStoreOptions } from "./stores/cached-store.js";
export { type DirectorySource, DirectoryStore } from "./stores/directory-store.js";
export { FetchStore } from "./stores/fetch-store.js";
export { ReferenceStore } from "./stores/reference-store.js";
export { ZipStore } from "./stores/zip-store.js";
export { Variable } from "./variable.js";
export type { CoordinateLike, Values, VariableInit, VariableLike } from "./variable-init.js";
export { ZarrView } from "./view.js";
