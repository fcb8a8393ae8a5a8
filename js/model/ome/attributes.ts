// Finds OME-Zarr's metadata among a group's attributes: https://ngff.openmicroscopy.org
//
// A store may hold anything, so nothing here assumes that an attribute has the type that it should.
import { isPlainObject } from "../../base/json-text.js";
import type { Attributes } from "../../storage/node.js";

/** Marks a group that holds several images, as the program bioformats2raw writes them. */
export const COLLECTION_ATTRIBUTE = "bioformats2raw.layout";
/** In such a collection, the group that lists the images and holds their OME-XML. */
export const COLLECTION_INDEX = "OME";
/** The member of an image that holds its label images. */
export const LABELS_GROUP = "labels";

const KNOWN_VERSION = /^0\.[1-5](?!\d)/;

/** From version 0.5 on, the metadata is under the attribute `ome`, if its writer put all there. */
export function omeAttributesOf(attrs: Attributes): Attributes {
  return isPlainObject(attrs.ome) ? { ...attrs, ...attrs.ome } : attrs;
}

/** The value if it is a JSON object, and otherwise an empty one. */
export function objectOf(value: unknown): Attributes {
  return isPlainObject(value) ? value : {};
}

/** The JSON objects in a list. Anything but a list has none. */
export function objectsIn(value: unknown): Attributes[] {
  return Array.isArray(value) ? value.filter(isPlainObject) : [];
}

/** The strings in a list. Anything but a list has none. */
export function stringsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** What the objects in a list have under a key, where that is text. */
export function textsUnder(list: unknown, key: string): string[] {
  return stringsIn(objectsIn(list).map((item) => item[key]));
}

/** The entries of `multiscales` that have levels. ndpyramid spells its own in the same way. */
export function multiscalesOf(attrs: Attributes): Attributes[] {
  const entries = objectsIn(omeAttributesOf(attrs).multiscales);
  return entries.filter((entry) => levelPathsOf(entry).length > 0);
}

export function levelPathsOf(multiscale: Attributes): string[] {
  return textsUnder(multiscale.datasets, "path");
}

/** The paths of a plate's wells. Another group has none. */
export function wellPathsOf(attrs: Attributes): string[] {
  return textsUnder(objectOf(omeAttributesOf(attrs).plate).wells, "path");
}

/** The paths of a well's fields of view. Another group has none. */
export function fieldPathsOf(attrs: Attributes): string[] {
  return textsUnder(objectOf(omeAttributesOf(attrs).well).images, "path");
}

export function isCollection(attrs: Attributes): boolean {
  return omeAttributesOf(attrs)[COLLECTION_ATTRIBUTE] !== undefined;
}

/** The version that the group states, if it is none of those from 0.1 to 0.5. */
export function unknownVersionOf(attrs: Attributes): string | undefined {
  const version = objectOf(attrs.ome).version ?? multiscalesOf(attrs)[0]?.version;
  return version === undefined || KNOWN_VERSION.test(String(version)) ? undefined : String(version);
}
