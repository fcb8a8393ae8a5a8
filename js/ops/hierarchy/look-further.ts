// Opens a node for which the consolidated metadata of a group above it is needed.
//
// The node's own files come first, since consolidated metadata may be stale. The groups above are
// asked only for what those lack: the members of a group, or a node that has no files of its own.
import { ZarrError } from "../../base/errors.js";
import type { Location } from "../../storage/location.js";
import { fileNamed } from "../../storage/node.js";
import { findNode, type ProbeOptions } from "../../storage/probe.js";
import { catalogueOf } from "./catalogue.js";
import {
  type CatalogueHolder,
  isSelfContained,
  nodeOptions,
  type OpenNode,
  type OpenOptions,
  openDescendant,
  standalone,
  tryOpenNode,
} from "./group.js";
import { refuseIcechunk, refuseParquetIndex } from "./other-formats.js";

/** The segments that lead from the group down to the location. */
export function pathBelow(group: CatalogueHolder, location: Location): string[] {
  return location.segments.slice(group.location.segments.length);
}

/**
 * The highest group in the store whose consolidated metadata has the node. Other writers keep that
 * of the root up to date, if any.
 */
export async function findCoveringGroup(
  location: Location,
  options: Pick<ProbeOptions, "zarrFormat" | "signal" | "fresh">,
): Promise<CatalogueHolder | undefined> {
  const findings = location.ancestors().map(async (ancestor) => {
    // The node may be all that its reader has access to.
    const metadata = await findNode(ancestor, { ...options, kind: "group" }).catch(() => undefined);
    return metadata ? [{ location: ancestor, metadata }] : [];
  });
  const groups = (await Promise.all(findings)).flat();
  options.signal?.throwIfAborted();
  for (const group of groups) refuseParquetIndex(group);
  return groups.find((group) => {
    const files = catalogueOf(group.metadata)?.filesOf(pathBelow(group, location).join("/"));
    return files !== undefined && files.length > 0;
  });
}

/** The group, with its members taken from the consolidated metadata above it. */
async function withCoveringGroup(group: OpenNode, signal?: AbortSignal): Promise<OpenNode> {
  const { location, metadata, options } = group;
  if (metadata.consolidated || options.consolidated === false) return group;
  const catalogueHolder = await findCoveringGroup(location, {
    zarrFormat: metadata.format,
    signal,
  });
  if (!catalogueHolder) return group;
  return { ...group, metadata: { ...metadata, isConsolidatedCopy: true }, catalogueHolder };
}

/** Whether a listing shows that the node was deleted, and only a stale copy of it is left. */
async function isDeleted(location: Location, group: CatalogueHolder, signal?: AbortSignal) {
  const { files, mainFile } = group.metadata;
  // A v2 store may have no metadata files but one `.zmetadata`.
  if (!fileNamed(files, mainFile)) return false;
  const keys = await location.list({ shallow: true, limit: 1, signal }).catch(() => undefined);
  return keys?.length === 0;
}

async function openCopy(location: Location, given: OpenOptions): Promise<OpenNode | undefined> {
  const { zarrFormat, consolidated, signal } = given;
  if (consolidated === false) return undefined;
  const group = await findCoveringGroup(location, { zarrFormat, signal });
  if (!group || (await isDeleted(location, group, signal))) return undefined;
  const root = standalone({ ...group, options: nodeOptions(given) });
  return openDescendant(root, pathBelow(group, location).join("/"), given);
}

/** Goes on from a result of `tryOpenNode` that is not self-contained. */
export async function lookFurther(
  location: Location,
  own: OpenNode | ZarrError,
  given: OpenOptions,
): Promise<OpenNode> {
  if (own instanceof ZarrError) {
    const copy = await openCopy(location, given);
    if (copy) return copy;
    await refuseIcechunk(location, given.signal);
    throw own;
  }
  refuseParquetIndex(own);
  return withCoveringGroup(own, given.signal);
}

/** Opens a node as `open` does. */
export async function openInHierarchy(location: Location, given: OpenOptions): Promise<OpenNode> {
  const own = await tryOpenNode(location, given);
  return isSelfContained(own) ? own : lookFurther(location, own, given);
}
