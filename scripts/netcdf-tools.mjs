// Finds or installs the command-line tools of netCDF and GDAL.
import { canInstallWithApt, installWithApt } from "./apt.mjs";
import { ask } from "./shell.mjs";

const PROGRAMS_BY_PACKAGE = {
  "netcdf-bin": ["ncgen", "nccopy", "ncdump"],
  "gdal-bin": ["gdal_translate", "gdalmdimtranslate", "gdalmdiminfo"],
};

function missingPackages() {
  return Object.entries(PROGRAMS_BY_PACKAGE)
    .filter(([, programs]) => !programs.every((program) => ask("which", [program])))
    .map(([name]) => name);
}

/** Makes sure that the tools are on the PATH. They are installed if that is possible. */
export function requireNetcdfTools() {
  if (missingPackages().length > 0 && canInstallWithApt()) {
    installWithApt(["--no-install-recommends", ...missingPackages()]);
  }
  const missing = missingPackages();
  if (missing.length > 0) {
    throw new Error(`The tests need the programs of ${missing.join(" and ")}. Install them.`);
  }
}
