// A group's members as the store has them now.
import { forEachConcurrent } from "../../base/concurrent.js";
import { ZarrError } from "../../base/errors.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import { type Catalogue, isMemberName } from "./catalogue.js";

/** The names of the folders in a group, or undefined if the store cannot list. */
async function folderNames(group: Location, signal?: AbortSignal): Promise<string[] | undefined> {
  const keys = await group.list({ shallow: true, signal });
  const names = keys?.map((key) => key.slice(0, Math.max(key.indexOf("/"), 0)));
  return names && [...new Set(names)].filter(isMemberName);
}

/** Is told of a member that cannot be read. If it does not throw, that member is passed over. */
export type OnMemberError = (name: string, error: unknown) => undefined;

export interface ListMembersOptions {
  /** Where the store cannot list, this names the members, or else `declaredNames` does. */
  catalogue?: Catalogue;
  declaredNames?(): Promise<string[] | undefined>;
  signal?: AbortSignal;
  onError?: OnMemberError;
}

/** The metadata of each member, by its name. */
export async function listMembers(
  group: Location,
  { catalogue, declaredNames, signal, onError }: ListMembersOptions,
): Promise<Map<string, NodeMetadata>> {
  const listed = await folderNames(group, signal);
  const names = listed ?? catalogue?.memberNames() ?? (await declaredNames?.());
  if (!names) {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot list ${group.label()}: its store has no listing and it has no consolidated ` +
        "metadata; open members by name, or pass their paths to consolidate",
    );
  }
  const members = new Map<string, NodeMetadata>();
  await forEachConcurrent(names, { signal }, async (name, memberSignal) => {
    const options = { consolidated: false, signal: memberSignal, fresh: true };
    const finding = findNode(group.child(name), options);
    const metadata = await (onError ? finding.catch((error) => onError(name, error)) : finding);
    if (metadata) members.set(name, metadata);
  });
  return members;
}
