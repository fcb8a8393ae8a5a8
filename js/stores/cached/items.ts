// How a CachedStore names what it keeps.
//
// In layout 1, an item is the key `/zarr-wasm-cache-1/<id>/<slot>,<size>,<version>`. Its key says
// all that is needed to manage it, so there is no index for two tabs to disagree about.
import type { ByteRange, Version } from "../store.js";

/** One thing that the cache holds. */
export interface CacheItem {
  /** Which key of which store it is about. */
  id: string;
  /** What it holds of that key: one of `SLOT`, or a range as `slotOfRange` writes it. */
  slot: string;
  /** The number of its bytes. */
  size: number;
  version?: Version;
}

/** The slots that are not ranges. */
export const SLOT = {
  /** All the bytes of the key. */
  whole: "whole",
  /** A record that the key does not exist. */
  absent: "absent",
  /** A record that reading the key failed with a `PerhapsAbsent`. */
  perhapsAbsent: "doubt",
};

/** The folder of the cache store that holds all the items. */
export const CACHE_ROOT = "/zarr-wasm-cache-1/";

/** The slot for a range, which is `<offset>+<length>` or `-<suffixLength>`. */
export function slotOfRange(range: ByteRange): string {
  return "suffixLength" in range ? `-${range.suffixLength}` : `${range.offset}+${range.length}`;
}

/** Where in its key an item's bytes start, if its slot is a range with an offset. */
export function offsetOfSlot(slot: string): number | undefined {
  return slot.includes("+") ? Number.parseInt(slot, 10) : undefined;
}

/** The folder of the cache store that holds the items at and below an id. */
export function folderOfId(id: string): string {
  // The underscore keeps each segment from being empty or dots.
  const folders = id.split("/").map((segment) => `_${encodeURIComponent(segment)}/`);
  return CACHE_ROOT + folders.join("");
}

/** A version is written as 1 if it is strong or 0 if not, and then its tag. */
function formatVersion(version: Version | undefined): string {
  if (!version) return "";
  return `${Number(version.strong)}${encodeURIComponent(version.tag)}`;
}

function parseVersion(text: string | undefined): Version | undefined {
  if (!text) return undefined;
  return { strong: text[0] === "1", tag: decodeURIComponent(text.slice(1)) };
}

/** The key under which the cache store holds an item. */
export function keyOfItem({ id, slot, size, version }: CacheItem): string {
  return `${folderOfId(id)}${slot},${size},${formatVersion(version)}`;
}

/** The inverse of `keyOfItem`. */
export function itemOfKey(key: string): CacheItem {
  const segments = key.slice(CACHE_ROOT.length).split("/");
  const folders = segments.slice(0, -1);
  const fileName = segments[segments.length - 1];
  const id = folders.map((folder) => decodeURIComponent(folder.slice(1))).join("/");
  const [slot, size, version] = fileName.split(",");
  return { id, slot, size: Number(size) || 0, version: parseVersion(version) };
}
