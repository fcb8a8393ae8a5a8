// A group's members, from its consolidated metadata or by listing.
import { forEachConcurrent } from "../../base/concurrent.js";
import { ZarrError } from "../../base/errors.js";
import type { MetadataFile } from "../../core/types.js";
import type { Location } from "../../storage/location.js";
import type { NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";

/** A member named "." would be its own group. */
function isMemberName(name: string): boolean {
  return name !== "" && name !== "." && !name.includes("/");
}

/** The metadata files of a consolidated group's descendants, as one of the groups there sees it. */
export class Catalogue {
  constructor(
    private readonly filesByPath: Map<string, MetadataFile[]>,
    /** The path of that group. It is empty, or ends with a slash. */
    private readonly prefix = "",
  ) {}

  /** The same, as a descendant sees it. */
  below(segments: readonly string[]): Catalogue {
    const path = segments.map((segment) => `${segment}/`).join("");
    return new Catalogue(this.filesByPath, this.prefix + path);
  }

  /** None if there is no copy of such a descendant. */
  filesOf(path: string): MetadataFile[] {
    return this.filesByPath.get(this.prefix + path) ?? [];
  }

  /** The paths of all descendants. */
  paths(): string[] {
    const below = [...this.filesByPath.keys()].filter((path) => path.startsWith(this.prefix));
    return below.map((path) => path.slice(this.prefix.length));
  }

  memberNames(): string[] {
    return this.paths().filter(isMemberName);
  }
}

const catalogues = new WeakMap<object, Catalogue>();

/** Undefined if the group has no consolidated metadata. */
export function catalogueOf({ consolidated }: NodeMetadata): Catalogue | undefined {
  if (!consolidated) return undefined;
  const known = catalogues.get(consolidated);
  if (known) return known;
  const filesByPath = new Map<string, MetadataFile[]>();
  for (const { path, file } of consolidated) {
    filesByPath.set(path, [...(filesByPath.get(path) ?? []), file]);
  }
  const catalogue = new Catalogue(filesByPath);
  catalogues.set(consolidated, catalogue);
  return catalogue;
}

/** The names of the folders in a group, or undefined if the store cannot list. */
async function folderNames(group: Location, signal?: AbortSignal): Promise<string[] | undefined> {
  const keys = await group.list({ shallow: true, signal });
  const names = keys?.map((key) => key.slice(0, Math.max(key.indexOf("/"), 0)));
  return names && [...new Set(names)].filter(isMemberName);
}

/** Is told of a member that cannot be read. If it does not throw, that member is passed over. */
export type OnMemberError = (name: string, error: unknown) => undefined;

/** Each member as the store has it now. Where the store cannot list, `catalogue` names them. */
export async function listMembers(
  group: Location,
  {
    catalogue,
    signal,
    onError,
  }: { catalogue?: Catalogue; signal?: AbortSignal; onError?: OnMemberError },
): Promise<Map<string, NodeMetadata>> {
  const names = (await folderNames(group, signal)) ?? catalogue?.memberNames();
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
