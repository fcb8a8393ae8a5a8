// Holds a folder's metadata still while its chunks are exported.
import { forEachConcurrent } from "../../base/concurrent.js";
import { unlessCode } from "../../base/errors.js";
import { isMetadataKey } from "../../base/metadata-files.js";
import type { Location } from "../../storage/location.js";
import { findNode } from "../../storage/probe.js";
import { watchArray } from "../source-check.js";

export interface MetadataSnapshot {
  /** By key. Chunks that are listed after these were read include all that these describe. */
  files: Map<string, Uint8Array>;
  /** Throws NOT_FOUND if an array has been replaced, re-packed, shrunk or deleted since. */
  check(): Promise<void>;
}

const ARRAY_FILE = /(^|\/)(zarr\.json|\.zarray)$/;

export async function snapshotMetadata(
  location: Location,
  keys: string[],
  signal: AbortSignal | undefined,
): Promise<MetadataSnapshot> {
  const files = new Map<string, Uint8Array>();
  const checks: (() => Promise<void>)[] = [];
  const watch = async (key: string): Promise<void> => {
    const folder = location.child(key.replace(ARRAY_FILE, ""));
    const finding = findNode(folder, { kind: "array", signal });
    // What does not open is exported as it is.
    const metadata = await unlessCode(finding, "INVALID_METADATA", "UNSUPPORTED", "LIMIT_EXCEEDED");
    if (metadata?.kind !== "array") return;
    checks.push(await watchArray({ location: folder, metadata, options: {} }, signal));
    // Without its group, nothing in the zip would say which shape is the committed one.
    if (!metadata.isUndecided || key.includes("/")) return;
    for (const { name, bytes } of metadata.files) files.set(name, bytes);
  };
  const read = async (key: string): Promise<void> => {
    const stored = files.has(key) ? undefined : await location.get(key, { signal });
    if (stored) files.set(key, stored.bytes);
  };
  const arrayKeys = keys.filter((key) => ARRAY_FILE.test(key));
  await forEachConcurrent(arrayKeys, { signal }, watch);
  await forEachConcurrent(keys.filter(isMetadataKey), { signal }, read);
  return { files, check: () => forEachConcurrent(checks, { signal }, (check) => check()) };
}
