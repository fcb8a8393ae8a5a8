// The descendants that a multiscale group's attributes name, by which it is read with no listing.
import {
  COLLECTION_INDEX,
  fieldPathsOf,
  isCollection,
  LABELS_GROUP,
  levelPathsOf,
  multiscalesOf,
  objectOf,
  omeAttributesOf,
  stringsIn,
  textsUnder,
  wellPathsOf,
} from "../../model/ome/attributes.js";
import { type Location, splitPath } from "../../storage/location.js";
import type { Attributes, NodeMetadata } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";

interface Group {
  location: Location;
  metadata: NodeMetadata;
}

export interface DeclaredPaths {
  /** Below the group. Each should be there. */
  required: string[];
  /** The members that the format allows without naming them. */
  optional: string[];
}

function findGroup(location: Location, like: Group, signal: AbortSignal | undefined) {
  return findNode(location, { zarrFormat: like.metadata.format, kind: "group", signal });
}

/** The paths of a collection's images. They are listed, or else numbered from 0. */
export async function seriesOf(collection: Group, signal?: AbortSignal): Promise<string[]> {
  const { location } = collection;
  const index = await findGroup(location.child(COLLECTION_INDEX), collection, signal);
  const paths = stringsIn(omeAttributesOf(index?.attrs ?? {}).series);
  if (paths.length > 0) return paths;
  while (await findGroup(location.child(String(paths.length)), collection, signal)) {
    paths.push(String(paths.length));
  }
  return paths;
}

/** Any group may have an attribute `labels`. In 0.4, a group of label images has no other. */
function labelPathsOf(attrs: Attributes): string[] {
  const isOme = attrs.ome !== undefined || Object.keys(attrs).length === 1;
  return isOme ? stringsIn(omeAttributesOf(attrs).labels) : [];
}

/** Undefined unless the group's own attributes say what it holds. */
export async function declaredPaths(
  group: Group,
  signal?: AbortSignal,
): Promise<DeclaredPaths | undefined> {
  const { attrs } = group.metadata;
  const levels = multiscalesOf(attrs).flatMap(levelPathsOf);
  const wells = wellPathsOf(attrs);
  const hasSeries = isCollection(attrs) && wells.length === 0;
  const stated = [
    ...levels,
    ...textsUnder(objectOf(attrs.multiscales).layout, "asset"),
    ...labelPathsOf(attrs),
    ...wells,
    ...fieldPathsOf(attrs),
    ...(hasSeries ? await seriesOf(group, signal) : []),
  ];
  const paths = stated.map((path) => splitPath(path).join("/"));
  const required = paths.filter((path) => path !== "");
  if (required.length === 0) return undefined;
  const optional = [
    ...(levels.length > 0 ? [LABELS_GROUP] : []),
    ...(isCollection(attrs) ? [COLLECTION_INDEX] : []),
  ];
  return { required, optional };
}

/** What the nearest group above has to say of this one's descendants. A plate names a row's. */
async function pathsFromAbove(group: Group, signal?: AbortSignal): Promise<string[] | undefined> {
  for (const location of group.location.ancestors().reverse()) {
    const metadata = await findGroup(location, group, signal);
    const declared = metadata && (await declaredPaths({ location, metadata }, signal));
    if (!declared) continue;
    const ownPath = group.location.segments.slice(location.segments.length).join("/");
    if (ownPath === COLLECTION_INDEX && isCollection(metadata.attrs)) return [];
    const below = declared.required.filter((path) => path.startsWith(`${ownPath}/`));
    return below.length > 0 ? below.map((path) => path.slice(ownPath.length + 1)) : undefined;
  }
  return undefined;
}

/** The names that the group's members may have, or undefined if no attributes say. */
export async function declaredMemberNames(
  group: Group,
  signal?: AbortSignal,
): Promise<string[] | undefined> {
  const own = await declaredPaths(group, signal);
  const paths = own ? [...own.required, ...own.optional] : await pathsFromAbove(group, signal);
  return paths && [...new Set(paths.map((path) => path.split("/")[0]))];
}
