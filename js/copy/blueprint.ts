// What a copy will make: the metadata of each node, worked out before anything is written.
import { show, withContext, ZarrError } from "../base/errors.js";
import { sameItems } from "../base/shape.js";
import { describeDtype } from "../core/metadata.js";
import { type DataType, sameDtype } from "../model/dtype.js";
import { arrayExpression, type Expression, shapeOf } from "../model/expression.js";
import {
  isConsolidated,
  membersOf,
  type OpenNode,
  openDescendant,
} from "../ops/hierarchy/group.js";
import { newGroupMetadata } from "../ops/hierarchy/new-metadata.js";
import type { Location } from "../storage/location.js";
import type { Attributes, NodeMetadata } from "../storage/node.js";
import { type ArrayBlueprint, arrayBlueprint } from "./array-blueprint.js";
import { checkChunkShapes, type LayoutOptions } from "./options.js";
import { locationsOf } from "./source.js";

export interface NodeBlueprint {
  /** Below the target. Empty for the target itself. */
  path: string;
  metadata: NodeMetadata;
}

export interface Blueprint {
  /** Parents come first. */
  groups: NodeBlueprint[];
  arrays: ArrayBlueprint[];
  isConsolidated: boolean;
}

/** An array or a view that is to be copied. */
export interface CopiedView {
  expression: Expression;
  dtype: DataType;
  attrs: Attributes;
}

export type CopyInput = CopiedView | { group: OpenNode };

/** The target itself, and then all that is below it. */
export function nodesOf({ groups, arrays }: Blueprint): NodeBlueprint[] {
  return [...groups, ...arrays];
}

/** The folders of all the arrays that are read. */
export function sourceLocationsOf(arrays: ArrayBlueprint[]): Location[] {
  return arrays.flatMap(({ source }) => locationsOf(source));
}

/** A node and all below it, each after its parent. */
async function withDescendants(
  node: OpenNode,
  path: string,
  signal: AbortSignal | undefined,
): Promise<{ path: string; node: OpenNode }[]> {
  const found = [{ path, node }];
  if (node.metadata.kind === "array") return found;
  for (const { name } of await membersOf(node, signal)) {
    const member = await openDescendant(node, name, { signal });
    const memberPath = path === "" ? name : `${path}/${name}`;
    for (const entry of await withDescendants(member, memberPath, signal)) found.push(entry);
  }
  return found;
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
      dtype === undefined || sameDtype(describeDtype(dtype, 3), describeDtype(input.dtype, 3));
    if (keepsShape && keepsType) return;
  }
  throw new ZarrError(
    "INVALID_VALUE",
    `a copy keeps its shape and dtype, so it cannot have ${show(dtype ?? shape)}`,
  );
}

async function groupBlueprint(group: OpenNode, options: LayoutOptions): Promise<Blueprint> {
  const nodes = await withDescendants(group, "", options.signal);
  const arrayNodes = nodes
    .filter(({ node }) => node.metadata.kind === "array")
    .map(({ path, node }) => ({ path, node, expression: arrayExpression(node) }));
  checkChunkShapes(
    options,
    arrayNodes.map(({ path, expression }) => ({ path, axes: expression.axes })),
  );

  const { zarrFormat = group.metadata.format } = options;
  const groups: NodeBlueprint[] = [];
  for (const { path, node } of nodes) {
    const { metadata } = node;
    if (metadata.kind !== "group") continue;
    const attrs = path === "" ? { ...metadata.attrs, ...options.attrs } : metadata.attrs;
    groups.push({ path, metadata: newGroupMetadata({ zarrFormat, attrs }, metadata) });
  }
  const arrays: ArrayBlueprint[] = [];
  for (const { path, node, expression } of arrayNodes) {
    const { attrs } = node.metadata;
    try {
      arrays.push(await arrayBlueprint(path, expression, { ...options, zarrFormat, attrs }));
    } catch (error) {
      throw withContext(path, error);
    }
  }
  return { groups, arrays, isConsolidated: isConsolidated(group) };
}

export async function blueprintOf(input: CopyInput, given: LayoutOptions): Promise<Blueprint> {
  const { shape, dtype, ...options } = given as LayoutOptions & Record<"shape" | "dtype", unknown>;
  checkKeepsShapeAndType(input, shape, dtype);
  if ("group" in input) return groupBlueprint(input.group, options);
  checkChunkShapes(options, [{ path: "", axes: input.expression.axes }]);
  const attrs = { ...input.attrs, ...options.attrs };
  const array = await arrayBlueprint("", input.expression, { ...options, attrs });
  return { groups: [], arrays: [array], isConsolidated: false };
}
