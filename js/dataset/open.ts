// Opens a group as a dataset.
import { hasCode, show, withContext, ZarrError } from "../base/errors.js";
import { readAppendMark } from "../ops/hierarchy/append-mark.js";
import {
  expectKind,
  isConsolidated,
  type OpenNode,
  type OpenOptions,
  openDescendant,
} from "../ops/hierarchy/group.js";
import { openInHierarchy } from "../ops/hierarchy/look-further.js";
import type { Location } from "../storage/location.js";
import type { StoredNode } from "../storage/node.js";
import { markCoordinates, restoreScalars } from "./assemble.js";
import { withCharactersJoined } from "./characters.js";
import { type DatasetData, sizesOf } from "./dataset-data.js";
import { restoreStacks } from "./gathering.js";
import { type MemberArrays, openMemberArrays } from "./member-arrays.js";
import { groupsAbove, inheritedCoordinates, withInherited } from "./tree.js";
import { toVariables, withoutBookkeeping } from "./variables.js";

/** The options of `openDataset`. */
export interface OpenDatasetOptions extends OpenOptions {
  /**
   * Whether to decode values by the CF conventions. The default is true. If it is false, values are
   * read as they are stored, the CF attributes stay in `attrs`, and a stacked dimension is a plain
   * list of indices.
   */
  decode?: boolean;
  /** Variables to leave out. Names that the group does not have are ignored. */
  drop?: string | readonly string[];
  /** If the source is one array, the name of its variable. The default is the array's own name. */
  name?: string;
}

function openOwnMembers(group: OpenNode, signal?: AbortSignal): Promise<MemberArrays> {
  const open = async (name: string, ownSignal: AbortSignal): Promise<StoredNode> =>
    expectKind(await openDescendant(group, name, { signal: ownSignal }), "array");
  return openMemberArrays(group, open, signal);
}

/** A group that cannot be listed is found in the consolidated metadata of a group above it. */
async function openOwnArrays(group: OpenNode, signal?: AbortSignal) {
  try {
    return await openOwnMembers(group, signal);
  } catch (error) {
    if (!hasCode(error, "UNSUPPORTED") || isConsolidated(group)) throw error;
    for await (const { ancestor, path } of groupsAbove(group, signal)) {
      if (!isConsolidated(ancestor)) continue;
      const copy = await openDescendant(ancestor, path, { signal });
      if (isConsolidated(copy)) return openOwnMembers(copy, signal);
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
  if (await readAppendMark(group.location, signal)) return true;
  const { arrays: again } = await openOwnMembers(group, signal);
  return [...seen].some(
    ([name, { metadata }]) => metadata.layoutJson !== again.get(name)?.metadata.layoutJson,
  );
}

export function namesToDrop(drop: OpenDatasetOptions["drop"] = []): string[] {
  const names = [drop].flat();
  if (names.every((name) => typeof name === "string")) return names;
  throw new ZarrError("INVALID_VALUE", `drop must be a name or a list of names, not ${show(drop)}`);
}

export async function openDataset(
  location: Location,
  options: OpenDatasetOptions,
): Promise<DatasetData> {
  const { decode = true, signal } = options;
  const dropped = namesToDrop(options.drop);
  const group = expectKind(await openInHierarchy(location, options), "group");
  const { arrays: ownArrays, unreadable } = await openOwnArrays(group, signal);
  const inheritance = await inheritedCoordinates(group, ownArrays, signal);
  const found = toVariables(withInherited(ownArrays, inheritance), { decode });
  const omitted = new Map([...unreadable, ...found.omitted].sort(([a], [b]) => (a < b ? -1 : 1)));
  // A coordinate from above does not stand in for one that is here and cannot be read.
  for (const name of [...dropped, ...omitted.keys()]) found.variables.delete(name);
  for (const name of dropped) omitted.delete(name);
  restoreScalars(found.variables, ownArrays);
  // A group of which nothing opens is most likely no dataset at all.
  const [firstReason] = omitted.values();
  if (firstReason && found.variables.size === 0) throw firstReason;
  const variables = decode ? withCharactersJoined(found.variables) : found.variables;
  try {
    sizesOf(variables, "INVALID_METADATA");
  } catch (error) {
    // An append keeps the consolidated metadata true, and only there are its shapes of one moment.
    if (options.consolidated === false && (await isAppendAtWork(group, ownArrays, signal))) {
      return openDataset(location, { ...options, consolidated: true });
    }
    throw withContext(location.label(), error);
  }
  const { metadata } = group;
  const data: DatasetData = {
    variables,
    omitted,
    stacks: new Map(),
    attrs: withoutBookkeeping(metadata.attrs),
    origin: metadata,
    inheritanceFailure: inheritance.failure,
  };
  markCoordinates(data);
  if (decode) restoreStacks(data);
  data.openedVariables = new Map(
    [...ownArrays.keys(), ...unreadable.keys()].map((name) => [
      name,
      { id: location.id(`${name}/`), expression: variables.get(name)?.expression },
    ]),
  );
  return data;
}
