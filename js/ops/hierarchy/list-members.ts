// A group's members as the store has them now.
import { forEachConcurrent } from "../../base/concurrent.js";
import { hasCode, ZarrError } from "../../base/errors.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import type { ListOptions } from "../../stores/store.js";
import { type Catalogue, isMemberName } from "./catalogue.js";

/** The names of the folders in a group, or undefined if the store cannot list. */
async function folderNames(group: Location, options: ListOptions): Promise<string[] | undefined> {
  const keys = await group.list({ shallow: true, ...options });
  const names = keys?.map((key) => key.slice(0, Math.max(key.indexOf("/"), 0)));
  return names && [...new Set(names)].filter(isMemberName);
}

/** Is told of a member that cannot be read. If it does not throw, that member is passed over. */
export type OnMemberError = (name: string, error: unknown) => undefined;

export interface ListMembersOptions {
  /** Where the store cannot list, this names the members, or else `declaredNames` does. */
  catalogue?: Catalogue;
  declaredNames?(): Promise<string[] | undefined>;
  /**
   * Whether a web server's folder index may add to `declaredNames`. It may hide members, so it is
   * not for a caller that deletes, or that records the result.
   */
  useFolderIndex?: boolean;
  /** Whether a `CachedStore` may answer for a store that cannot be reached. */
  worksOffline?: boolean;
  signal?: AbortSignal;
  onError?: OnMemberError;
}

/** The names that may be members, from the most reliable source that there is. */
async function candidateNames(
  group: Location,
  { catalogue, declaredNames, useFolderIndex, signal }: ListMembersOptions,
): Promise<string[] | undefined> {
  const complete = (await folderNames(group, { signal })) ?? catalogue?.memberNames();
  if (complete) return complete;
  const [declared, indexed] = await Promise.all([
    declaredNames?.(),
    useFolderIndex ? folderNames(group, { allowIncomplete: true, signal }) : undefined,
  ]);
  return declared && indexed ? [...new Set([...declared, ...indexed])] : (declared ?? indexed);
}

async function findMember(
  member: Location,
  { worksOffline, signal }: ListMembersOptions,
): Promise<NodeMetadata | undefined> {
  const options = { consolidated: false, signal };
  try {
    return await findNode(member, { ...options, fresh: true });
  } catch (error) {
    const hasCache = member.capabilities.forget !== undefined;
    if (!worksOffline || !hasCache || !hasCode(error, "STORE_FAILED")) throw error;
    return findNode(member, options);
  }
}

/** The metadata of each member, by its name. */
export async function listMembers(
  group: Location,
  given: ListMembersOptions,
): Promise<Map<string, NodeMetadata>> {
  const { worksOffline, signal, onError } = given;
  const names = await candidateNames(group, given);
  if (!names) {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot list ${group.label()}: its store has no listing and it has no consolidated ` +
        "metadata; open members by name, or pass their paths to consolidate",
    );
  }
  const members = new Map<string, NodeMetadata>();
  await forEachConcurrent(names, { signal }, async (name, memberSignal) => {
    const finding = findMember(group.child(name), { worksOffline, signal: memberSignal });
    const metadata = await (onError ? finding.catch((error) => onError(name, error)) : finding);
    if (metadata) members.set(name, metadata);
  });
  return members;
}
