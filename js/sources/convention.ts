// The kind of pyramid that suits a source, for a user who has not said.
import type { PyramidOptions, ZarrArray, ZarrGroup } from "../api/index.js";

/** An array and an OME-Zarr image become OME-Zarr, and any other group GeoZarr. */
export function usualConvention(node: ZarrArray | ZarrGroup): PyramidOptions["convention"] {
  if (node.kind === "array" || "ome" in node.attrs) return "ome";
  const { multiscales } = node.attrs;
  // ndpyramid's maps have a list of this name too, but it describes no axes.
  const isOme =
    Array.isArray(multiscales) && Boolean(multiscales[0]?.axes ?? multiscales[0]?.version);
  return isOme ? "ome" : "geozarr";
}
