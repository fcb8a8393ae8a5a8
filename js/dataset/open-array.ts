// Opens one array as a dataset, with the arrays beside it that its metadata names. They are opened
// by name, so no listing is needed, and no other member of the group can get in the way.
import { forEachConcurrent } from "../base/concurrent.js";
import { show, unlessCode, ZarrError } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import { hasPlainBackground, namesEveryAxis } from "../model/mask.js";
import { multiscalesOf } from "../model/ome/attributes.js";
import { type OpenNode, openDescendant, standalone } from "../ops/hierarchy/group.js";
import { pathBelow } from "../ops/hierarchy/look-further.js";
import type { StoredNode } from "../storage/node.js";
import { markCoordinates, restoreScalars } from "./assemble.js";
import { withCharactersJoined } from "./characters.js";
import { companionNames } from "./companions.js";
import { type DatasetData, dimsOf, sizesOf, type Variables } from "./dataset-data.js";
import { restoreStacks } from "./gathering.js";
import { namesToDrop, type OpenDatasetOptions } from "./open.js";
import { groupsAbove, inheritedCoordinates, MEMBER_NAME, withInherited } from "./tree.js";
import { toVariables, withoutBookkeeping } from "./variables.js";

interface Found {
  /** The group that the array is in, if it is in one. */
  group?: OpenNode;
  /** The array and its companions, by name. */
  arrays: Map<string, StoredNode>;
  /** The companions that may be there, but cannot be read. */
  omitted: Map<string, ZarrError>;
}

/** An axis with no name gets xarray's usual one, such as `dim_0`. */
function withEveryAxisNamed(array: OpenNode): OpenNode {
  const { shape, dimensionNames } = modelOf(array);
  const impliedNames = shape.map((_, axis) => dimensionNames?.[axis] ?? `dim_${axis}`);
  return { ...array, impliedNames };
}

/** With consolidated metadata this makes no request. */
async function groupAround(array: OpenNode, signal?: AbortSignal): Promise<OpenNode | undefined> {
  const holder = array.catalogueHolder;
  const path = pathBelow(holder, array.location);
  if (path.length > 0) {
    const top = standalone({ ...holder, options: array.options });
    return path.length === 1 ? top : openDescendant(top, path.slice(0, -1).join("/"), { signal });
  }
  const { value: nearest } = await groupsAbove(array, signal).next();
  return nearest?.ancestor;
}

function namesWantedBy(array: StoredNode): string[] {
  const dims = namesEveryAxis(array) ? (modelOf(array).dimensionNames as string[]) : [];
  return [...dims, ...companionNames(array.metadata.attrs)];
}

/** A companion that cannot be read is left out. An abort or a fault of our own is passed on. */
function asReason(error: unknown): ZarrError {
  if (error instanceof ZarrError) return error;
  throw error;
}

/** Adds the group's arrays of these names to `found`, and then those that they name in turn. */
async function addCompanions(
  group: OpenNode,
  names: string[],
  { found, asked, signal }: { found: Found; asked: Set<string>; signal?: AbortSignal },
): Promise<void> {
  const fresh = [...new Set(names)].filter((name) => MEMBER_NAME.test(name) && !asked.has(name));
  if (fresh.length === 0) return;
  for (const name of fresh) asked.add(name);
  const further: string[] = [];
  await forEachConcurrent(fresh, { signal }, async (name, ownSignal) => {
    try {
      const options = { zarrFormat: group.metadata.format, signal: ownSignal };
      const member = await unlessCode(openDescendant(group, name, options), "NOT_FOUND");
      if (member?.metadata.kind !== "array") return;
      further.push(...namesWantedBy(member));
      found.arrays.set(name, member);
    } catch (error) {
      found.omitted.set(name, asReason(error));
    }
  });
  await addCompanions(group, further, { found, asked, signal });
}

async function findCompanions(name: string, array: OpenNode, signal?: AbortSignal): Promise<Found> {
  const found: Found = { arrays: new Map([[name, array]]), omitted: new Map() };
  const omitUnfound = (failure: unknown): void => {
    const unfound = namesWantedBy(array).filter((own) => !found.arrays.has(own));
    for (const own of unfound) found.omitted.set(own, found.omitted.get(own) ?? asReason(failure));
  };
  try {
    found.group = await groupAround(array, signal);
  } catch (failure) {
    omitUnfound(asReason(failure));
  }
  const { group } = found;
  if (!group) return found;
  const { coordinates } = group.metadata.attrs;
  const wanted = [...namesWantedBy(array), ...companionNames({ coordinates })];
  await addCompanions(group, wanted, { found, asked: new Set([name]), signal });
  if (!namesEveryAxis(array)) return found;
  const inheritance = await inheritedCoordinates(group, found.arrays, signal);
  if (inheritance.failure) omitUnfound(inheritance.failure);
  return { ...found, arrays: withInherited(found.arrays, inheritance) };
}

/** Leaves out each companion that gives a dimension another length than those before it do. */
function omitMisfits(name: string, variables: Variables, omitted: Found["omitted"]): void {
  const fitting: Variables = new Map([...variables].filter(([own]) => own === name));
  for (const [own, variable] of variables) {
    const sizes = sizesOf(fitting, "INVALID_METADATA");
    const { axes } = variable.expression;
    const dims = dimsOf(variable);
    const axis = axes.findIndex(({ length }, at) => length !== (sizes.get(dims[at]) ?? length));
    if (axis < 0) {
      fitting.set(own, variable);
      continue;
    }
    const message =
      `${show(own)} has the length ${axes[axis].length} along ${show(dims[axis])}, ` +
      `where ${show(name)} has ${sizes.get(dims[axis])}`;
    omitted.set(own, new ZarrError("INVALID_METADATA", message));
    variables.delete(own);
  }
}

/** In an image, and in an array that is no dataset's variable, a fill value of zero is a value. */
function hasZeroAsValue(array: StoredNode, group: OpenNode | undefined): boolean {
  const isLevel = group !== undefined && multiscalesOf(group.metadata.attrs).length > 0;
  return (isLevel || !namesEveryAxis(array)) && hasPlainBackground(array);
}

export async function openArrayAsDataset(
  given: OpenNode,
  options: OpenDatasetOptions,
): Promise<DatasetData> {
  const { decode = true, signal } = options;
  const name = options.name ?? given.location.parent()?.name ?? "data";
  const array = withEveryAxisNamed(given);
  const { group, arrays, omitted } = await findCompanions(name, array, signal);
  const unmasked = hasZeroAsValue(array, group) ? array : undefined;
  const found = toVariables(arrays, { decode, unmasked });
  if (found.omitted.has(name)) throw found.omitted.get(name);
  for (const [own, reason] of found.omitted) omitted.set(own, reason);
  // A coordinate from above does not stand in for one that is here and cannot be read.
  const dropped = namesToDrop(options.drop);
  for (const own of [...dropped, ...omitted.keys()]) found.variables.delete(own);
  for (const own of dropped) omitted.delete(own);
  restoreScalars(found.variables, arrays);
  const variables = decode ? withCharactersJoined(found.variables) : found.variables;
  omitMisfits(name, variables, omitted);

  const data: DatasetData = {
    variables,
    omitted,
    stacks: new Map(),
    attrs: withoutBookkeeping(group?.metadata.attrs ?? {}),
  };
  markCoordinates(data);
  if (decode) restoreStacks(data);
  return data;
}
