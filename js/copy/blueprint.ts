// What a copy will make: the metadata of each node, worked out before anything is written.
import { show, withContext, ZarrError } from "../base/errors.js";
import { sameItems } from "../base/shape.js";
import { describeDtype } from "../core/metadata.js";
import { fillValueOf, modelOf } from "../model/array-model.js";
import { type DataType, sameDtype } from "../model/dtype.js";
import { arrayExpression, type Expression, shapeOf } from "../model/expression.js";
import { hasZeroFill, namesEveryAxis } from "../model/mask.js";
import { isRecordSpelling, requestedRecordSpelling } from "../model/record-spelling.js";
import { isConsolidated, type OpenNode } from "../ops/hierarchy/group.js";
import { newGroupMetadata } from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { Attributes, NodeMetadata } from "../storage/node.js";
import type { ArrayBlueprint } from "./array-blueprint.js";
import { contentsOf, type FoundNode, folderOf } from "./contents.js";
import { copiedLevelBlueprint } from "./image-level.js";
import { copiedArrayBlueprint } from "./meaning.js";
import { omeChangesOf } from "./ome.js";
import {
  checkChunkShapes,
  type LayoutOptions,
  partialListWarnings,
  type RunOptions,
} from "./options.js";
import type { SideFiles } from "./side-files.js";
import { locationsOf } from "./source.js";

/** Its path is below the target, and empty for the target itself. */
export interface NodeBlueprint extends Omit<FoundNode, "node"> {
  metadata: NodeMetadata;
  /** Its metadata as version 0.1.0 wrote it, if that differs. */
  releasedMetadata?: NodeMetadata;
}

export interface Blueprint {
  /** Parents come first. */
  groups: NodeBlueprint[];
  arrays: (ArrayBlueprint & NodeBlueprint)[];
  isConsolidated: boolean;
  sideFiles?: SideFiles;
  /** They say what the source holds, or may hold, that the copy will not. */
  warnings?: string[];
  /** The keys of the group that is copied, other than chunks, if its store can list them. */
  sourceKeys?: string[];
}

/** An array or a view that is to be copied. */
export interface CopiedView {
  expression: Expression;
  dtype: DataType;
  attrs: Attributes;
}

/** A group that is to be copied, and the `sourceKeys` of an earlier blueprint of it, if any. */
export interface CopiedGroup {
  group: OpenNode;
  knownKeys?: string[];
}

export type CopyInput = CopiedView | CopiedGroup;

/** The target itself, and then all that is below it. */
export function nodesOf({ groups, arrays }: Blueprint): NodeBlueprint[] {
  return [...groups, ...arrays];
}

/** The folders of all the arrays that are read, but for those that the copy makes itself. */
export function sourceLocationsOf(arrays: ArrayBlueprint[]): Location[] {
  return arrays.flatMap(({ source, derivation }) => (derivation ? [] : locationsOf(source)));
}

/**
 * The same copy as version 0.1.0 made it, which moved no masks, converted no OME-Zarr and found
 * only members. A copy that it left unfinished is known by this.
 */
export function asReleased(blueprint: Blueprint): Blueprint {
  const isReached = ({ isUnreached }: NodeBlueprint): boolean => !isUnreached;
  const released = <Node extends NodeBlueprint>(nodes: Node[]): Node[] =>
    nodes
      .filter(isReached)
      .map((node) => ({ ...node, metadata: node.releasedMetadata ?? node.metadata }));
  return { ...blueprint, groups: released(blueprint.groups), arrays: released(blueprint.arrays) };
}

function warnOnConsole(message: string): void {
  console.warn(`zarr-wasm: ${message}`);
}

/** Tells the user all that the copy cannot keep, or cannot know of. */
export function reportWarnings(
  { arrays, warnings = [] }: Pick<Blueprint, "arrays" | "warnings">,
  { onWarning = warnOnConsole }: Pick<RunOptions, "onWarning">,
): void {
  for (const warning of warnings) onWarning(warning);
  for (const { path, warning, chunksWarning } of arrays) {
    for (const message of [chunksWarning, warning]) {
      if (message !== undefined) onWarning(path === "" ? message : `${path}: ${message}`);
    }
  }
}

/**
 * The options of `createArray` may be passed as they are, provided that they describe the source.
 */
function checkKeepsShapeAndType(input: CopyInput, shape: unknown, dtype: unknown): void {
  if ((shape ?? dtype) === undefined) return;
  if ("expression" in input) {
    const ownShape = shapeOf(input.expression);
    const keepsShape = sameItems(Array.from((shape ?? ownShape) as number[]), ownShape);
    const keepsType =
      dtype === undefined ||
      (!isRecordSpelling(dtype) &&
        sameDtype(describeDtype(dtype, 3), describeDtype(input.dtype, 3)));
    if (keepsShape && keepsType) return;
  }
  throw new ZarrError(
    "INVALID_VALUE",
    `a copy keeps its shape and dtype, so it cannot have ${show(dtype ?? shape)}`,
  );
}

/**
 * The folders whose arrays are a dataset's: they all name their axes, but for v3's scalars. Where
 * there are only those, their fill values must be the ones that xarray gives.
 */
function datasetFolders(arrays: FoundNode[]): Set<string> {
  const withNamed = new Set<string>();
  const withUnnamed = new Set<string>();
  const withChosenFill = new Set<string>();
  for (const { path, node } of arrays) {
    const model = modelOf(node);
    if (namesEveryAxis(node)) withNamed.add(folderOf(path));
    else if (model.shape.length > 0) withUnnamed.add(folderOf(path));
    else if (!hasZeroFill(node) && !Number.isNaN(fillValueOf(model))) {
      withChosenFill.add(folderOf(path));
    }
  }
  const isDataset = (folder: string): boolean =>
    !withUnnamed.has(folder) && (withNamed.has(folder) || !withChosenFill.has(folder));
  return new Set(arrays.map(({ path }) => folderOf(path)).filter(isDataset));
}

/** SpatialData keeps consolidated metadata under this name. It would misdescribe changed arrays. */
function isForeignCatalogue(key: string, nodes: FoundNode[]): boolean {
  return /(^|\/)zmetadata$/.test(key) && nodes.some(({ path }) => path === folderOf(key));
}

async function groupBlueprint(
  { group, knownKeys }: CopiedGroup,
  options: LayoutOptions,
): Promise<Blueprint> {
  const contents = await contentsOf(group, { signal: options.signal, knownKeys });
  const { nodes, sideFiles, warnings } = contents;
  const { zarrFormat = group.metadata.format } = options;
  const ome = omeChangesOf(nodes, zarrFormat);
  warnings.push(...ome.warnings);
  const arrayNodes = nodes.filter(({ node }) => node.metadata.kind === "array");
  const namedAxes = arrayNodes.map(({ path, node }) => {
    const { axes } = arrayExpression({ ...node, impliedNames: ome.axisNames.get(path) });
    return { path, axes };
  });
  checkChunkShapes(options, namedAxes);
  warnings.push(...partialListWarnings(options, namedAxes));

  const groups: NodeBlueprint[] = [];
  for (const { node, ...place } of nodes) {
    const { metadata } = node;
    if (metadata.kind !== "group") continue;
    const added = place.path === "" ? options.attrs : undefined;
    const withAttributes = (attrs: Attributes): NodeMetadata =>
      newGroupMetadata({ zarrFormat, attrs: { ...attrs, ...added } }, metadata);
    const converted = ome.attrs.get(place.path);
    groups.push({
      ...place,
      metadata: withAttributes(converted ?? metadata.attrs),
      releasedMetadata: converted && withAttributes(metadata.attrs),
    });
  }
  const datasets = datasetFolders(arrayNodes);
  const arrayOptions = { ...options, zarrFormat, attrs: undefined };
  const arrays: Blueprint["arrays"] = [];
  for (const { node, ...place } of arrayNodes) {
    const { path } = place;
    const isAmongVariables = datasets.has(folderOf(path));
    const expression = arrayExpression(node);
    const array = { path, expression, attrs: node.metadata.attrs, isAmongVariables };
    const axisNames = ome.axisNames.get(path);
    try {
      const blueprint = axisNames
        ? await copiedLevelBlueprint({ ...array, node, axisNames }, arrayOptions)
        : await copiedArrayBlueprint(array, arrayOptions);
      arrays.push({ ...place, ...blueprint });
    } catch (error) {
      throw withContext(path, error);
    }
  }

  const keepsMetadata =
    zarrFormat === group.metadata.format &&
    arrays.every(({ source }) => source.verbatimOrigin !== undefined);
  const outdated = keepsMetadata ? [] : sideFiles.filter((key) => isForeignCatalogue(key, nodes));
  for (const key of outdated) {
    warnings.push(`${group.location.label(key)} is left out, as it describes the old arrays`);
  }
  const keys = sideFiles.filter((key) => !outdated.includes(key));
  return {
    groups,
    arrays,
    isConsolidated: isConsolidated(group),
    sideFiles: keys.length > 0 ? { source: group.location, keys } : undefined,
    warnings,
    sourceKeys: contents.keys,
  };
}

export async function blueprintOf(input: CopyInput, given: LayoutOptions): Promise<Blueprint> {
  const { shape, dtype, ...layout } = given as LayoutOptions & Record<"shape" | "dtype", unknown>;
  const mayHaveRecords = "group" in input || input.dtype.kind === "struct";
  const isOnlySpelling = mayHaveRecords && isRecordSpelling(dtype);
  checkKeepsShapeAndType(input, shape, isOnlySpelling ? undefined : dtype);
  const options = { ...layout, dtype: requestedRecordSpelling(dtype) };
  if ("group" in input) return groupBlueprint(input, options);
  checkChunkShapes(options, [{ path: "", axes: input.expression.axes }]);
  const { expression, attrs } = input;
  const array = await copiedArrayBlueprint({ path: "", expression, attrs }, options);
  return { groups: [], arrays: [array], isConsolidated: false };
}
