import { abortableWrite } from "../base/abort.js";
import type { PyramidOptions } from "../multiscale/build/options.js";
import type { Source } from "../stores/source.js";
import type { Copyable } from "./copy.js";
import type { Dataset } from "./dataset.js";
import { ZarrGroup } from "./group.js";
import { loadPyramids } from "./lazy.js";
import { type Multiscale, openMultiscale } from "./multiscale.js";
import { toPyramidRequest } from "./pyramid-source.js";
import { locateTarget, withTempOpened } from "./source.js";

/**
 * Builds a multiscale image in OME-Zarr or GeoZarr, and returns it. The finest level is a copy of
 * the source, and each further level is downsampled from the one before.
 *
 * Like `copy`, it keeps within `maxMem`, and the result cannot be opened until it is complete.
 *
 * @example
 * await zarr.pyramid(array, "image.zarr", { convention: "ome", chunks: { y: 512, x: 512 } });
 */
export async function pyramid(
  source: Copyable | Dataset | Multiscale,
  target: Source,
  options: PyramidOptions,
): Promise<Multiscale> {
  const { buildPyramid } = await loadPyramids();
  const request = await toPyramidRequest(source, options);
  const location = await locateTarget(target, options);
  const building = buildPyramid(request, location, withTempOpened(options));
  return openMultiscale(new ZarrGroup(await abortableWrite(building, options.signal)));
}
