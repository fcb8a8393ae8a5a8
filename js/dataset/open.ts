// A group's arrays as a dataset's variables.

import { forEachConcurrent } from "../base/concurrent.js";
import { hasCode, withContext, ZarrError } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import {
  attributeNumber,
  isNumeric,
  kindOfTime,
  nativeTimeAttributes,
  omitAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
  TIME_ATTRIBUTES,
} from "../model/cf-attributes.js";
import { decodedDtype } from "../model/cf-coding.js";
import { arrayExpression, decoded } from "../model/expression.js";
import { maskOf } from "../model/mask.js";
import { readMark } from "../ops/hierarchy/append-mark.js";
import {
  expectKind,
  isConsolidated,
  membersOf,
  type OpenNode,
  type OpenOptions,
  openDescendant,
  openNode,
} from "../ops/hierarchy/group.js";
import type { Location } from "../storage/location.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import {
  type DatasetData,
  dimsOf,
  sizesOf,
  type VariableData,
  type Variables,
} from "./dataset-data.js";
import { namesIn, restoreStacks } from "./gathering.js";
import { groupsAbove, inheritedCoordinates, withInherited } from "./tree.js";

export interface OpenDatasetOptions extends OpenOptions {
  /**
   * False gives the values as they are stored, with the CF attributes in `attrs`, and stacks as
   * lists of indices.
   */
  decode?: boolean;
}

/** An array's attributes, with v2's fill value as `_FillValue`, and that as a number. */
function attributesOf(array: StoredNode): Attributes {
  const model = modelOf(array);
  const attrs = omitAttributes(array.metadata.attrs, ["_ARRAY_DIMENSIONS"]);
  if (!isNumeric(model.dtype) || model.dtype.kind === "datetime") return attrs;
  const mask = maskOf(array);
  if (mask === undefined) return omitAttributes(attrs, ["_FillValue"]);
  const toNumber = (value: unknown): number | bigint => attributeNumber(value, "_FillValue");
  const hasSeveral = Array.isArray(mask) && mask.length !== 1;
  return { ...attrs, _FillValue: hasSeveral ? mask.map(toNumber) : toNumber(mask) };
}

function checkAxesAreNamed(array: StoredNode): void {
  const { shape, dimensionNames } = modelOf(array);
  if (shape.length === 0 || (dimensionNames && !dimensionNames.includes(null))) return;
  const where = array.metadata.format === 2 ? "the attribute _ARRAY_DIMENSIONS" : "dimension_names";
  throw new ZarrError(
    "INVALID_METADATA",
    `a dataset's arrays must name every axis, in ${where}; or use openGroup`,
  );
}

/** Moves the CF attributes that xarray would apply from `attrs` into the expression. */
function withDecoding(variable: VariableData): VariableData {
  const { dtype, attrs } = variable;
  if (!isNumeric(dtype)) return variable;
  // xarray stores booleans as int8, and says so. They have no mask.
  const isBool = attrs.dtype === "bool" && dtype.size === 1;
  const timeNames = kindOfTime(attrs) === "real" ? TIME_ATTRIBUTES : [];
  const applied = isBool ? ["dtype"] : [...PACKING_ATTRIBUTES, ...timeNames];
  const encoding = { ...pickAttributes(attrs, applied), ...nativeTimeAttributes(dtype) };
  return {
    ...variable,
    expression: decoded(variable.expression, encoding),
    dtype: decodedDtype(dtype, encoding),
    attrs: omitAttributes(attrs, [...applied, "_FillValue"]),
    encoding,
  };
}

/** The arrays as variables, none of which is marked as a coordinate yet. */
export function toVariables(
  arrays: Map<string, StoredNode>,
  { decode }: { decode: boolean },
): Variables {
  // The bounds of a coordinate of times are in its units, without saying so.
  const ownersOfBounds = new Map<unknown, StoredNode>();
  for (const array of arrays.values()) {
    ownersOfBounds.set(array.metadata.attrs.bounds, array);
  }

  const variables: Variables = new Map();
  for (const [name, array] of arrays) {
    const unitsFrom = ownersOfBounds.get(name);
    const expression = { ...arrayExpression(array), unitsFrom };
    try {
      checkAxesAreNamed(array);
      const owner = unitsFrom?.metadata.attrs ?? {};
      const inherited = kindOfTime(owner) ? pickAttributes(owner, TIME_ATTRIBUTES) : {};
      const attrs = { ...inherited, ...attributesOf(array) };
      const { dtype } = modelOf(array);
      const variable = { expression, dtype, attrs, encoding: {}, isCoord: false };
      variables.set(name, decode ? withDecoding(variable) : variable);
    } catch (error) {
      throw withContext(array.location.label(), error);
    }
  }
  return variables;
}

/** Opens all the arrays directly in a group, and gives them in the order of their names. */
export async function openMemberArrays(
  group: OpenNode,
  options: Omit<OpenOptions, "path">,
): Promise<Map<string, StoredNode>> {
  const members = await membersOf(group, options.signal);
  const names = members.filter(({ kind }) => kind === "array").map(({ name }) => name);
  const opened = new Map<string, StoredNode>();
  await forEachConcurrent(names, { signal: options.signal }, async (name, signal) => {
    opened.set(
      name,
      expectKind(await openDescendant(group, name, { ...options, signal }), "array"),
    );
  });
  return new Map(names.map((name) => [name, opened.get(name) as StoredNode]));
}

/** Marks the variables that a `coordinates` attribute names, and leaves the attribute out. */
function takeCoordinates(owner: { attrs: Attributes }, variables: Variables): void {
  const { coordinates } = owner.attrs;
  if (typeof coordinates !== "string") return;
  for (const name of namesIn(coordinates)) {
    const variable = variables.get(name);
    if (variable) variable.isCoord = true;
  }
  owner.attrs = omitAttributes(owner.attrs, ["coordinates"]);
}

/** A group that cannot be listed is found in the consolidated metadata of a group above it. */
async function openOwnArrays(group: OpenNode, signal?: AbortSignal) {
  try {
    return await openMemberArrays(group, { signal });
  } catch (error) {
    if (!hasCode(error, "UNSUPPORTED") || isConsolidated(group)) throw error;
    for await (const { ancestor, path } of groupsAbove(group, signal)) {
      if (!isConsolidated(ancestor)) continue;
      const copy = await openDescendant(ancestor, path, { signal });
      if (isConsolidated(copy)) return openMemberArrays(copy, { signal });
    }
    throw error;
  }
}

/** Whether the arrays' own shapes, which were read one after another, may be those of an append. */
async function isAppendAtWork(
  group: OpenNode,
  seen: Map<string, StoredNode>,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (await readMark(group.location, signal)) return true;
  const again = await openMemberArrays(group, { signal });
  return [...seen].some(
    ([name, { metadata }]) => metadata.layoutJson !== again.get(name)?.metadata.layoutJson,
  );
}

export async function openDataset(
  location: Location,
  { decode = true, ...options }: OpenDatasetOptions,
): Promise<DatasetData> {
  const { signal } = options;
  const group = expectKind(await openNode(location, options), "group");
  const ownArrays = await openOwnArrays(group, signal);
  const inheritance = await inheritedCoordinates(group, ownArrays, signal);
  const variables = toVariables(withInherited(ownArrays, inheritance), { decode });
  try {
    sizesOf(variables, "INVALID_METADATA");
  } catch (error) {
    // An append keeps the consolidated metadata true, and only there are its shapes of one moment.
    if (options.consolidated === false && (await isAppendAtWork(group, ownArrays, signal))) {
      return openDataset(location, { ...options, decode, consolidated: true });
    }
    throw withContext(location.label(), error);
  }
  const { metadata } = group;
  const data = {
    variables,
    stacks: new Map(),
    attrs: { ...metadata.attrs },
    origin: metadata,
    inheritanceFailure: inheritance.failure,
  };
  for (const [name, variable] of variables) variable.isCoord = dimsOf(variable).includes(name);
  for (const owner of [data, ...variables.values()]) takeCoordinates(owner, variables);
  if (decode) restoreStacks(data);
  return data;
}
