// The arrays and groups directly inside an open group.
import { ZarrError } from "../../base/errors.js";
import { isRemovedSince, rereadMetadata } from "../../storage/freshness.js";
import { parseMetadata } from "../../storage/node.js";
import { declaredMemberNames } from "./declared-members.js";
import { currentCatalogue, type Member, type OpenNode } from "./group.js";
import { listMembers, type OnMemberError } from "./list-members.js";

/** Passes over each member that cannot be read, and tells `report` of it. An abort goes through. */
export function reportingTo(report: (name: string, error: ZarrError) => void): OnMemberError {
  return (name, error) => {
    if (!(error instanceof ZarrError)) throw error;
    report(name, error);
  };
}

/**
 * By name. They come from consolidated metadata, a listing, or else a multiscale's attributes and a
 * web server's folder index.
 */
export async function membersOf(
  group: OpenNode,
  signal?: AbortSignal,
  onError?: OnMemberError,
): Promise<Member[]> {
  // A group that this program has deleted is NOT_FOUND, rather than empty.
  if (isRemovedSince(group, group.metadata.readAt)) await rereadMetadata(group, { signal });
  const catalogue = await currentCatalogue(group, signal);
  const members: Member[] = [];
  if (catalogue) {
    for (const name of catalogue.memberNames()) {
      try {
        const location = group.location.child(name);
        const copy = parseMetadata(catalogue.filesOf(name), { location });
        if (copy) members.push({ name, kind: copy.kind });
      } catch (error) {
        if (!onError) throw error;
        onError(name, error);
      }
    }
  } else {
    const declaredNames = () => declaredMemberNames(group, signal);
    const options = { declaredNames, useFolderIndex: true, worksOffline: true, signal, onError };
    const listed = await listMembers(group.location, options);
    for (const [name, { kind }] of listed) members.push({ name, kind });
  }
  return members.sort((a, b) => (a.name < b.name ? -1 : 1));
}
