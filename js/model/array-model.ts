// All that follows from an array's metadata.
import { show, withContext, ZarrError } from "../base/errors.js";
import { jsonText } from "../base/json-text.js";
import { settings } from "../base/settings.js";
import { type CodecModules, codecModulesOf, customCodecNames } from "../core/codec-registry.js";
import { CoreArray } from "../core/core-array.js";
import { coreLimits } from "../core/metadata.js";
import type {
  ArrayDescription,
  ConversionSpec,
  ElementDescription,
  MetadataFile,
} from "../core/types.js";
import type { NodeMetadata, StoredNode } from "../storage/node.js";
import { type Scalar, storedToData, toScalar } from "./data.js";
import type { DataType } from "./dtype.js";
import { decodeStringElement } from "./strings.js";

/**
 * Chooses fields of an array of records. One name chooses the plain values of that field. A list of
 * names chooses records that have only those fields.
 */
export type Fields = string | readonly string[];

/** How one call wants an array's elements. By default they are just as they are stored. */
export interface ElementLayoutOptions {
  fields?: Fields;
  /** Whether floats of fewer than 32 bits become float32. */
  widenFloats?: boolean;
  /** The CF decoding or recoding to apply. */
  conversion?: ConversionSpec;
}

/** An array's elements as one call reads or writes them. */
export interface ElementLayout extends ElementDescription {
  /** Reads and writes chunks in this layout, on any thread. */
  coreArray: CoreArray;
}

export interface ArrayModel extends Omit<ArrayDescription, "shards" | "dimensionNames"> {
  /** The unit of storage, or null if that is the chunk. */
  shards: number[] | null;
  dimensionNames: (string | null)[] | null;
  dtype: DataType;
  /** The metadata without its attributes. Chunks that were read under other text are stale. */
  layoutJson: string;
  hasCustomCodecs: boolean;
  /** Those of its custom codecs that any thread can load. */
  codecModules: CodecModules;
  /** Whether it has other custom codecs, which a worker cannot be given. */
  needsCallingThread: boolean;
  /** The elements as they are stored. */
  stored: ElementLayout;
  elementLayout(options: ElementLayoutOptions): ElementLayout;
}

type ImpliedNames = StoredNode["impliedNames"];

/** A caller that goes through many lists of fields must not keep them all. */
const MOST_KEPT_LAYOUTS = 16;

function checkFields(fields: unknown): void {
  if (fields === undefined || typeof fields === "string" || Array.isArray(fields)) return;
  throw new ZarrError(
    "INVALID_SELECTION",
    `fields must be a name or a list of names, not ${show(fields)}`,
  );
}

function buildModel({ layoutJson }: NodeMetadata, impliedNames: ImpliedNames): ArrayModel {
  const common = {
    layoutJson,
    impliedNames,
    customCodecs: customCodecNames(),
    limits: coreLimits(),
  };
  const layouts = new Map<string, ElementLayout>();
  let usualLayout: ElementLayout | undefined;
  const elementLayout = ({ fields, widenFloats = false, conversion }: ElementLayoutOptions) => {
    // Nearly every read asks for this one, and finding it by name takes a while.
    const isUsual = widenFloats && fields === undefined && conversion === undefined;
    if (isUsual && usualLayout) return usualLayout;
    checkFields(fields);
    const fieldsJson = jsonText(fields, "fields");
    const name = `${widenFloats} ${fieldsJson} ${JSON.stringify(conversion)}`;
    const known = layouts.get(name);
    if (known) return known;
    const coreArray = CoreArray.fromSpec({ ...common, fieldsJson, widenFloats, conversion });
    const layout = { ...coreArray.describeElements(), coreArray };
    if (layouts.size >= MOST_KEPT_LAYOUTS) layouts.clear();
    layouts.set(name, layout);
    if (isUsual) usualLayout = layout;
    return layout;
  };

  const stored = elementLayout({});
  const description = stored.coreArray.describe();
  const { customCodecs } = description;
  const codecModules = codecModulesOf(customCodecs);
  return {
    ...description,
    hasCustomCodecs: customCodecs.length > 0,
    codecModules,
    needsCallingThread: customCodecs.some((name) => !codecModules.has(name)),
    shards: description.shards ?? null,
    dimensionNames: description.dimensionNames?.map((name) => name ?? null) ?? null,
    dtype: stored.dtype,
    layoutJson,
    stored,
    elementLayout,
  };
}

interface KnownModel {
  model: ArrayModel;
  /** What it was built under. A change of either can change whether the array opens. */
  limits: object;
  codecNames: object;
}

const modelsByFiles = new WeakMap<MetadataFile[], Map<ImpliedNames, KnownModel>>();

function modelsOfFiles(files: MetadataFile[]): Map<ImpliedNames, KnownModel> {
  const models = modelsByFiles.get(files) ?? new Map();
  modelsByFiles.set(files, models);
  return models;
}

/** The model of an array's metadata, whether or not that has been stored. */
export function modelOfMetadata(metadata: NodeMetadata, impliedNames?: ImpliedNames): ArrayModel {
  const { limits } = settings;
  const codecNames = customCodecNames();
  const models = modelsOfFiles(metadata.files);
  const known = models.get(impliedNames);
  if (known?.limits === limits && known.codecNames === codecNames) return known.model;
  const model = buildModel(metadata, impliedNames);
  models.set(impliedNames, { model, limits, codecNames });
  return model;
}

/** The model of a stored array. What is wrong with its metadata is reported with its place. */
export function modelOf(node: Omit<StoredNode, "options">): ArrayModel {
  try {
    return modelOfMetadata(node.metadata, node.impliedNames);
  } catch (error) {
    throw withContext(node.location.label(), error);
  }
}

/** For describing an array that is open, even if a limit has been lowered since. */
export function knownModelOf(node: Omit<StoredNode, "options">): ArrayModel {
  return modelsOfFiles(node.metadata.files).get(node.impliedNames)?.model ?? modelOf(node);
}

/** As `ArrayModel.elementLayout`, with errors that name the array's place. */
export function elementLayoutOf(node: StoredNode, options: ElementLayoutOptions): ElementLayout {
  const model = modelOf(node);
  try {
    return model.elementLayout(options);
  } catch (error) {
    throw withContext(node.location.label(), error);
  }
}

/** The shape of a stored object: a shard, or else a chunk. */
export function objectShapeOf(model: ArrayModel): number[] {
  return model.shards ?? model.chunks;
}

/** The shape that is decoded at once. A shard with other codecs around it is decoded whole. */
export function decodedShapeOf(model: ArrayModel): number[] {
  return model.isSharded ? model.chunks : objectShapeOf(model);
}

/** The fill value as JavaScript sees it, or null where the metadata has none. */
export function fillValueOf({ dtype, fill, hasFill }: ArrayModel): Scalar | null {
  if (!hasFill) return null;
  if (dtype.size === null) return decodeStringElement(dtype, fill);
  return toScalar(dtype, storedToData(dtype, fill.slice()));
}
