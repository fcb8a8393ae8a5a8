// Opening nodes, by their own metadata or by a group's consolidated copies.
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { rereadMetadata } from "../../storage/freshness.js";
import { type Location, splitPath } from "../../storage/location.js";
import {
  fileNamed,
  type NodeMetadata,
  type NodeOptions,
  parseMetadata,
  type StoredNode,
} from "../../storage/node.js";
import { findNode, requireNode } from "../../storage/probe.js";
import { isWrittenSince } from "../../storage/writes-log.js";
import { type Catalogue, catalogueOf } from "./catalogue.js";

/** An array or a group that lies directly inside a group. */
export interface Member {
  name: string;
  kind: "array" | "group";
}

/** The options for opening an array or a group. */
export interface OpenOptions extends NodeOptions {
  /** The path of the array or group within the store. The default is the store's root. */
  path?: string;
  /** Looks only for this version of the Zarr format. By default both are tried. */
  zarrFormat?: 2 | 3;
  signal?: AbortSignal;
}

/**
 * The group whose consolidated metadata covers a node. All that was opened through it shares it.
 */
export interface CatalogueHolder {
  readonly location: Location;
  metadata: NodeMetadata;
}

/** A node, with where to look for the copies of its descendants' metadata. */
export interface OpenNode extends StoredNode {
  readonly catalogueHolder: CatalogueHolder;
}

/** A node that was not opened through consolidated metadata, and so has only its own. */
export function standalone(node: StoredNode): OpenNode {
  return { ...node, catalogueHolder: { location: node.location, metadata: node.metadata } };
}

/** The options that a node keeps, with those of its group for what is not given. */
export function nodeOptions(given: NodeOptions, inherited: NodeOptions = {}): NodeOptions {
  const { cache, writeEmptyChunks, consolidated } = given;
  if (cache && typeof cache.find !== "function") {
    throw new ZarrError("INVALID_VALUE", `cache must be a ChunkCache, not ${show(cache)}`);
  }
  return {
    cache: cache ?? inherited.cache,
    writeEmptyChunks: writeEmptyChunks ?? inherited.writeEmptyChunks,
    consolidated: consolidated ?? inherited.consolidated,
  };
}

/** `options.path` has been applied to the location already. */
export async function openNode(location: Location, given: OpenOptions): Promise<OpenNode> {
  const options = nodeOptions(given);
  const { zarrFormat, consolidated, signal } = given;
  const metadata = await requireNode(location, { zarrFormat, consolidated, signal });
  return standalone({ location, metadata, options });
}

/** As `openNode`, but it returns the error that says that there is no node. */
export function tryOpenNode(location: Location, given: OpenOptions): Promise<OpenNode | ZarrError> {
  return openNode(location, given).catch((error) => {
    if (hasCode(error, "NOT_FOUND")) return error;
    throw error;
  });
}

/** Whether the result of `tryOpenNode` is all that there is to find; see look-further.ts. */
export function isSelfContained(own: OpenNode | ZarrError): own is OpenNode {
  if (own instanceof ZarrError) return false;
  const { kind, consolidated, files, mainFile } = own.metadata;
  const mayBeCovered = kind === "group" && !consolidated && own.location.segments.length > 0;
  return !mayBeCovered && fileNamed(files, mainFile) !== undefined;
}

/** Returns the node if it is of this kind. */
export function expectKind(node: OpenNode, kind: "array" | "group"): OpenNode {
  if (node.metadata.kind === kind) return node;
  const { store, segments } = node.location;
  const path = `/${segments.join("/")}`;
  const advice =
    kind === "array"
      ? "a group, not an array; use openGroup, or give the path of an array in it"
      : "an array, not a group; use openArray";
  throw new ZarrError("NOT_FOUND", `${store.locate?.(path) ?? path} is ${advice}`);
}

/** The copies of the group's descendants, which are read again if this program has edited them. */
export async function currentCatalogue(
  group: OpenNode,
  signal?: AbortSignal,
): Promise<Catalogue | undefined> {
  if (group.options.consolidated === false) return undefined;
  const holder = group.catalogueHolder;
  const { format, readAt } = holder.metadata;
  if (isWrittenSince(holder.location.id(format === 2 ? ".zmetadata" : "zarr.json"), readAt)) {
    const options = { zarrFormat: format, kind: "group", signal, fresh: true } as const;
    const current = await findNode(holder.location, options);
    if (!current) return undefined;
    holder.metadata = current;
  }
  const path = group.location.segments.slice(holder.location.segments.length);
  return catalogueOf(holder.metadata)?.below(path);
}

/** The node as the store has it now. For a group, its catalogue is read again too. */
export async function refreshed(node: OpenNode, signal?: AbortSignal): Promise<OpenNode> {
  const metadata = await rereadMetadata(node, { signal });
  const holder = node.catalogueHolder;
  if (metadata.kind === "group") {
    holder.metadata =
      holder.location === node.location
        ? metadata
        : await requireNode(holder.location, { signal, kind: "group", fresh: true });
  }
  return { ...node, metadata };
}

/** Opens a descendant. With consolidated metadata this makes no request. */
export async function openDescendant(
  group: OpenNode,
  path: string,
  given: Omit<OpenOptions, "path">,
): Promise<OpenNode> {
  const { signal, zarrFormat } = given;
  signal?.throwIfAborted();
  const location = group.location.child(path);
  const options = nodeOptions(given, group.options);
  const { consolidated } = options;
  const catalogue = consolidated === false ? undefined : await currentCatalogue(group, signal);
  if (catalogue) {
    const { catalogueHolder } = group;
    const files = catalogue.filesOf(splitPath(path).join("/"));
    const copy = parseMetadata(files, { location, readAt: catalogueHolder.metadata.readAt });
    if (copy && (zarrFormat ?? copy.format) === copy.format) {
      return {
        location,
        metadata: { ...copy, isConsolidatedCopy: true },
        options,
        catalogueHolder,
      };
    }
  }
  const metadata = await requireNode(location, { zarrFormat, signal, consolidated });
  return standalone({ location, metadata, options });
}

/** The place of a descendant that is to be made or deleted. */
export function descendantLocation(group: StoredNode, path: string): Location {
  if (splitPath(path).length > 0) return group.location.child(path);
  throw new ZarrError(
    "INVALID_VALUE",
    `the path ${show(path)} names the group itself, not a member`,
  );
}

/** Whether the node has consolidated metadata, or is covered by that of a group above it. */
export function isConsolidated({ metadata }: StoredNode): boolean {
  return metadata.consolidated !== undefined || metadata.isConsolidatedCopy === true;
}
