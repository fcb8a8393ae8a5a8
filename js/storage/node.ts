// An array or a group as a handle knows it: where it is, and what its metadata said when it was
// read.

import { withContext } from "../base/errors.js";
import { checkMetadataSize } from "../base/settings.js";
import { describeNode } from "../core/metadata.js";
import type { MetadataFile, NodeDescription } from "../core/types.js";
import type { Version } from "../stores/store.js";
import type { ChunkCache } from "./chunk-cache.js";
import type { Location } from "./location.js";
import { now } from "./writes-log.js";

/**
 * The attributes of an array or a group. They are JSON values, except that integers too large for a
 * JavaScript number are `bigint`.
 */
export type Attributes = Record<string, unknown>;

/**
 * Options that stay with an array or a group once it is open. A group passes them on to its
 * members.
 */
export interface NodeOptions {
  /** Keeps decoded chunks for later reads. By default there is no cache. */
  cache?: ChunkCache;
  /** Stores chunks that hold only the fill value. By default they are left out. */
  writeEmptyChunks?: boolean;
  /**
   * Set this to false to ignore consolidated metadata and read each member's own. That helps where
   * another program has changed a store and left its consolidated metadata out of date.
   */
  consolidated?: boolean;
}

/** A node's metadata at one moment. */
export interface NodeMetadata extends NodeDescription {
  files: MetadataFile[];
  /** The moment in the log of writes at which the files were read. */
  readAt: number;
  /** Whether it comes from consolidated metadata, which another writer may have left stale. */
  isConsolidatedCopy?: boolean;
  /** Set if an append has flagged the array's own file. This is then its committed metadata. */
  isUndecided?: boolean;
  /** The version of the main file, if it was read from a store that has versions. */
  version?: Version;
}

export interface StoredNode {
  readonly location: Location;
  readonly metadata: NodeMetadata;
  readonly options: NodeOptions;
  /** Names for an array's axes that its own metadata lacks, such as those that its image gives. */
  readonly impliedNames?: string[];
  /** Set if it was opened as a level of an OME-Zarr image, where a fill value of zero is black. */
  readonly isImageLevel?: boolean;
}

/** The `readAt` of metadata that has not been read from a store. It is earlier than every write. */
const NEVER_READ = -1;

/** Undefined if the files describe no node. With a `location`, errors name it. */
export function parseMetadata(
  files: MetadataFile[],
  { location, readAt = NEVER_READ }: { location?: Location; readAt?: number } = {},
): NodeMetadata | undefined {
  try {
    for (const { name, bytes } of files) checkMetadataSize(name, bytes.length);
    const description = describeNode(files);
    return description && { ...description, files, readAt };
  } catch (error) {
    throw location ? withContext(location.label(), error) : error;
  }
}

/** For files that the core has just made, and that therefore describe a node. */
export function metadataOf(files: MetadataFile[]): NodeMetadata {
  return parseMetadata(files) as NodeMetadata;
}

/** The same metadata, once this thread has stored it. */
export function justStored(metadata: NodeMetadata): NodeMetadata {
  return { ...metadata, readAt: now() };
}

/**
 * Marks the metadata of an array that has no metadata files and that no other program knows of,
 * such as a computed array. It is never read again from the store.
 */
export function neverStored(metadata: NodeMetadata): NodeMetadata {
  return { ...metadata, readAt: Infinity };
}

export function isNeverStored({ readAt }: NodeMetadata): boolean {
  return readAt === Infinity;
}

export function fileNamed(files: MetadataFile[], name: string): Uint8Array | undefined {
  return files.find((file) => file.name === name)?.bytes;
}

/** The files with one of them replaced, or without `bytes` left out. */
export function withFile(
  files: MetadataFile[],
  name: string,
  bytes: Uint8Array | undefined,
): MetadataFile[] {
  const others = files.filter((file) => file.name !== name);
  return bytes ? [...others, { name, bytes }] : others;
}
