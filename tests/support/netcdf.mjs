// Writes and reads stores with netCDF's own tools.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { requireNetcdfTools } from "../../scripts/netcdf-tools.mjs";
import { runProgram, tempFolder } from "./kit.mjs";

requireNetcdfTools();

/** How netCDF's tools name a store. The mode `zarr` leaves out NCZarr's entries. */
export const netcdfUrl = (path, mode = "nczarr") => `file://${path}#mode=${mode},file`;

/** Makes a netCDF-4 file from CDL text, and returns its path. */
export async function netcdfFile(cdl) {
  const folder = tempFolder();
  writeFileSync(join(folder, "in.cdl"), cdl);
  await runProgram("ncgen", ["-4", "-o", "in.nc", "in.cdl"], { cwd: folder });
  return join(folder, "in.nc");
}

/** Makes a store from CDL text, and returns its path. */
export async function netcdfStore(cdl, mode) {
  const folder = tempFolder();
  const path = join(folder, "in.zarr");
  writeFileSync(join(folder, "in.cdl"), cdl);
  await runProgram("ncgen", ["-4", "-o", netcdfUrl(path, mode), "in.cdl"], { cwd: folder });
  return path;
}

/** The CDL that ncdump prints, without its first line and with all white space as one space. */
export async function ncdump(path, mode) {
  const cdl = await runProgram("ncdump", [netcdfUrl(path, mode)]);
  return cdl.replace(/^.*\n/, "").replace(/\s+/g, " ");
}
