// Opens the arrays directly in a group. One whose metadata cannot be read stops no other.
import { forEachConcurrent } from "../base/concurrent.js";
import type { ZarrError } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import type { OpenNode } from "../ops/hierarchy/group.js";
import { membersOf } from "../ops/hierarchy/group-members.js";
import type { StoredNode } from "../storage/node.js";
import { isFaultOfArray } from "./variables.js";

export interface MemberArrays {
  /** In the order of their names. */
  arrays: Map<string, StoredNode>;
  /** The members that cannot be read, each with the reason. */
  unreadable: Map<string, ZarrError>;
}

export async function openMemberArrays(
  group: OpenNode,
  open: (name: string, signal: AbortSignal) => Promise<StoredNode>,
  signal: AbortSignal | undefined,
): Promise<MemberArrays> {
  const unreadable = new Map<string, ZarrError>();
  const onError = (name: string, error: unknown): undefined => {
    if (!isFaultOfArray(error)) throw error;
    unreadable.set(name, error);
  };
  const members = await membersOf(group, signal, onError);
  const names = members.filter(({ kind }) => kind === "array").map(({ name }) => name);
  const opened = new Map<string, StoredNode>();
  await forEachConcurrent(names, { signal }, async (name, ownSignal) => {
    try {
      const array = await open(name, ownSignal);
      // This is where an unknown codec or data type shows.
      modelOf(array);
      opened.set(name, array);
    } catch (error) {
      onError(name, error);
    }
  });
  const inOrder = names.filter((name) => opened.has(name));
  return {
    arrays: new Map(inOrder.map((name) => [name, opened.get(name) as StoredNode])),
    unreadable,
  };
}
