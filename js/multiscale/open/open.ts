// Finds out which convention a multiscale group follows.
import { hasCode, show, withContext, ZarrError } from "../../base/errors.js";
import {
  fieldPathsOf,
  isCollection,
  levelPathsOf,
  multiscalesOf,
  objectOf,
  objectsIn,
  unknownVersionOf,
  wellPathsOf,
} from "../../model/ome/attributes.js";
import { seriesOf } from "../../ops/hierarchy/declared-members.js";
import { type OpenNode, openDescendant } from "../../ops/hierarchy/group.js";
import type { Attributes } from "../../storage/node.js";
import { openGeoImage } from "./geo.js";
import { type ImageData, type OpenMultiscaleOptions, openAll } from "./image.js";
import { openOmeImage } from "./ome.js";

/** The levels in the multiscales convention. */
function layoutOf(attrs: Attributes): Attributes[] {
  return objectsIn(objectOf(attrs.multiscales).layout).filter(
    ({ asset }) => typeof asset === "string",
  );
}

/** Whether a group with these attributes is an image, or holds a series of them. */
export function describesImage(attrs: Attributes): boolean {
  const lists = [layoutOf(attrs), multiscalesOf(attrs), fieldPathsOf(attrs)];
  return lists.some((list) => list.length > 0) || isCollection(attrs);
}

/** Undefined if the group is no image itself. */
async function openOwnImage(group: OpenNode, options: OpenMultiscaleOptions) {
  const { attrs } = group.metadata;
  const version = unknownVersionOf(attrs);
  if (version !== undefined) {
    throw new ZarrError("UNSUPPORTED", `OME-Zarr ${version} is not supported, only 0.1 to 0.5`);
  }
  const layout = layoutOf(attrs);
  const [multiscale] = multiscalesOf(attrs);
  // A group may follow both conventions. OME's then says more.
  const paths = multiscale ? levelPathsOf(multiscale) : layout.map(({ asset }) => asset as string);
  if (paths.length === 0) return undefined;
  const nodes = await openAll(group, paths, options.signal);
  if (multiscale && nodes.every(({ metadata }) => metadata.kind === "array")) {
    return openOmeImage({ group, multiscale, nodes }, options.signal);
  }
  const assets = paths.map((path, index) => ({
    path,
    node: nodes[index],
    entry: multiscale ? {} : layout[index],
  }));
  const image = await openGeoImage(group, assets, options);
  return { ...image, convention: multiscale ? "ndpyramid" : "geozarr" } satisfies ImageData;
}

/** Like `openOwnImage`, but an error in the metadata is prefixed with the group's address. */
async function openOwnImageWithContext(group: OpenNode, options: OpenMultiscaleOptions) {
  try {
    return await openOwnImage(group, options);
  } catch (error) {
    const isFaultOfGroup = hasCode(error, "INVALID_METADATA", "UNSUPPORTED");
    throw isFaultOfGroup ? withContext(group.location.label(), error) : error;
  }
}

export async function openImage(
  group: OpenNode,
  options: OpenMultiscaleOptions,
): Promise<ImageData> {
  const { signal } = options;
  const own = await openOwnImageWithContext(group, options);
  if (own) return own;

  const { attrs } = group.metadata;
  const [firstWell] = wellPathsOf(attrs);
  if (firstWell !== undefined) {
    throw new ZarrError(
      "NOT_FOUND",
      `${group.location.label()} is a plate, not an image; use openPlate, or give the path of a ` +
        `well, such as ${show(firstWell)}`,
    );
  }
  const series = isCollection(attrs) ? await seriesOf(group, signal) : fieldPathsOf(attrs);
  const first = series.length > 0 && (await openDescendant(group, series[0], { signal }));
  const image = first && (await openOwnImageWithContext(first, options));
  if (image) return { ...image, series };
  throw new ZarrError(
    "NOT_FOUND",
    `${group.location.label()} is no multiscale image: its attributes name no levels`,
  );
}
