// The same OME-Zarr metadata as version 0.4 spells it, for Zarr v2, or as 0.5 does, for v3.
import { isPlainObject } from "../../base/json-text.js";
import type { Attributes } from "../../storage/node.js";
import { omitAttributes, pickAttributes } from "../cf-attributes.js";
import { COLLECTION_ATTRIBUTE, objectOf, objectsIn, textsUnder } from "./attributes.js";

/** In 0.4 each of these states the version. In 0.5 it is stated once, beside them. */
const VERSIONED_KEYS = ["multiscales", "omero", "image-label", "plate", "well"];
const OME_KEYS = [...VERSIONED_KEYS, "labels", "series", COLLECTION_ATTRIBUTE];

/** Changes each object that may state a version. */
function mapVersioned(ome: Attributes, change: (part: Attributes) => Attributes): Attributes {
  const changed = (value: unknown): unknown => (isPlainObject(value) ? change(value) : value);
  const parts = Object.entries(pickAttributes(ome, VERSIONED_KEYS)).map(([key, value]) => [
    key,
    Array.isArray(value) ? value.map(changed) : changed(value),
  ]);
  return { ...ome, ...Object.fromEntries(parts) };
}

/** A writer's own suffix stays, as in `0.4-dev-spatialdata`. */
function renumbered(version: unknown, number: string): string {
  return typeof version === "string" ? version.replace(/^[\d.]*/, number) : number;
}

/** Before version 0.4, a well had only its path, which ends in its row and its column. */
export function wellsOf(plate: Attributes): Attributes[] {
  const rows = textsUnder(plate.rows, "name");
  const columns = textsUnder(plate.columns, "name");
  return objectsIn(plate.wells).map((well) => {
    const [row, column] = String(well.path).split("/").slice(-2);
    return {
      ...well,
      rowIndex: well.rowIndex ?? rows.indexOf(row),
      columnIndex: well.columnIndex ?? columns.indexOf(column),
    };
  });
}

/** Whether the attribute `ome` is that of version 0.5. ome-zarr-py may leave out the version. */
export function isVersion05(attrs: Attributes): boolean {
  return ["version", ...OME_KEYS].some((key) => key in objectOf(attrs.ome));
}

/** A group's attributes, with OME's moved under `ome`. */
export function asVersion05(attrs: Attributes): Attributes {
  const own = pickAttributes(attrs, OME_KEYS);
  const version = renumbered(objectsIn(own.multiscales)[0]?.version, "0.5");
  const ome = mapVersioned(own, (part) => omitAttributes(part, ["version"]));
  if (isPlainObject(ome.plate)) ome.plate = { ...ome.plate, wells: wellsOf(ome.plate) };
  return { ome: { version, ...ome }, ...omitAttributes(attrs, OME_KEYS) };
}

/** A group's attributes, with those under `ome` moved to the top. */
export function asVersion04(attrs: Attributes): Attributes {
  const { version: stated, ...ome } = objectOf(attrs.ome);
  const version = renumbered(stated, "0.4");
  const own = mapVersioned(ome, (part) => ({ version, ...omitAttributes(part, ["version"]) }));
  return { ...omitAttributes(attrs, ["ome"]), ...own };
}
