// Reads the layout of an OME-Zarr plate.
import { forEachConcurrent } from "../../base/concurrent.js";
import { show, unlessCode, ZarrError } from "../../base/errors.js";
import { fieldPathsOf, objectOf, omeAttributesOf, textsUnder } from "../../model/ome/attributes.js";
import { wellsOf } from "../../model/ome/versions.js";
import { type OpenNode, openDescendant } from "../../ops/hierarchy/group.js";

/** One well of an OME-Zarr plate. */
export interface Well {
  /** The name of the well's row, such as `"A"`. */
  row: string;
  /** The name of the well's column, such as `"1"`. */
  column: string;
  /** The well's path below the plate, such as `"A/1"`. */
  path: string;
  /**
   * The paths below the plate of the well's images (its fields of view), such as `"A/1/0"`. The
   * list is empty if the well is not stored.
   */
  fields: string[];
}

/** The layout of an OME-Zarr plate, as `openPlate` returns it. */
export interface Plate {
  name?: string;
  /** The names of all the rows, including those that have no wells. */
  rows: string[];
  /** The names of all the columns, including those that have no wells. */
  columns: string[];
  wells: Well[];
}

export async function readPlate(group: OpenNode, signal: AbortSignal | undefined): Promise<Plate> {
  const { attrs, format: zarrFormat } = group.metadata;
  const plate = objectOf(omeAttributesOf(attrs).plate);
  if (!Array.isArray(plate.wells)) {
    const message = `${group.location.label()} is no plate: its attributes name no wells`;
    throw new ZarrError("NOT_FOUND", message);
  }
  const rows = textsUnder(plate.rows, "name");
  const columns = textsUnder(plate.columns, "name");
  const wells = wellsOf(plate).map(({ path, rowIndex, columnIndex }): Well => {
    const row = rows[rowIndex as number];
    const column = columns[columnIndex as number];
    if (typeof path === "string" && row !== undefined && column !== undefined) {
      return { row, column, path, fields: [] };
    }
    throw new ZarrError(
      "INVALID_METADATA",
      `${group.location.label()}: the well ${show(path)} is in no row and column`,
    );
  });
  await forEachConcurrent(wells, { signal }, async (well, ownSignal) => {
    const opening = openDescendant(group, well.path, { signal: ownSignal, zarrFormat });
    const node = await unlessCode(opening, "NOT_FOUND");
    well.fields = fieldPathsOf(node?.metadata.attrs ?? {}).map((field) => `${well.path}/${field}`);
  });
  return { ...(typeof plate.name === "string" && { name: plate.name }), rows, columns, wells };
}
